package client

import (
	"bufio"
	"context"
	"errors"
	"io"
	"iter"
	"math"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/rigger/rigger/client/exact"
)

// silence is how long a stream may say nothing before it is taken for dead and opened again.
const silence = time.Minute

// PastEveryLine is the line to follow a run after for none of its log. That needs no right to read the log.
const PastEveryLine = math.MaxInt32

// Event is news of a run: exactly one field is set.
type Event struct {
	Line *LogLine
	Run  *Run
}

// Follow yields a run's changes and each log line after the one numbered after, once and in order, across dropped
// connections and restarts of the API. It ends with an error, or with the finished run after the last line. It goes on
// while the run awaits approval.
func (c *Client) Follow(ctx context.Context, id string, after int64) iter.Seq2[Event, error] {
	return func(yield func(Event, error) bool) {
		after := after
		pauses, heard := newPauses(), time.Now()
		for {
			done, err := c.listen(ctx, id, after, func(news Event) bool {
				if news.Line != nil {
					after = news.Line.Seq
				}
				// A heartbeat is not passed on, but it shows that the API is there.
				more := news == (Event{}) || yield(news, nil)
				pauses.Reset()
				heard = time.Now()
				return more
			})
			if done {
				return
			}
			if !IsFinal(err) {
				err = pause(ctx, pauses, heard.Add(c.StreamPatience), err)
			}
			if err != nil {
				yield(Event{}, err)
				return
			}
		}
	}
}

// Wait returns the run once it has finished, or has one of the statuses until. A run that failed is not an error.
func (c *Client) Wait(ctx context.Context, id string, until ...RunStatus) (run *Run, err error) {
	for news, err := range c.Follow(ctx, id, PastEveryLine) {
		if err != nil {
			return nil, err
		}
		run = news.Run
		if run != nil && slices.Contains(until, run.Status) {
			break
		}
	}
	return run, nil
}

// listen reads one connection. It returns either done, when nothing more is wanted, or why the connection ended.
func (c *Client) listen(ctx context.Context, id string, after int64, emit func(Event) bool) (done bool, err error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	watchdog := time.AfterFunc(silence, cancel)
	defer watchdog.Stop()

	header := http.Header{"Accept": {"text/event-stream"}}
	body, err := c.open(ctx, call{
		method: http.MethodGet, path: route("runs", id, "logs"), query: query("after", itoa(after)), header: header,
	})
	if err != nil {
		return false, err
	}
	defer func() { _ = body.Close() }()

	var event, data string
	for lines := bufio.NewReader(body); ; watchdog.Reset(silence) {
		line, err := lines.ReadString('\n')
		if errors.Is(err, io.EOF) {
			err = io.ErrUnexpectedEOF
		}
		if err != nil {
			return false, c.unreachable(err)
		}
		line = strings.TrimRight(line, "\r\n")
		if line != "" {
			switch field, value, _ := strings.Cut(line, ":"); field {
			case "event":
				event = strings.TrimSpace(value)
			case "data":
				data += value + "\n"
			}
			continue
		}
		news, err := parseEvent(event, data)
		if err != nil {
			return false, c.notRigger(err.Error())
		}
		if !emit(news) || event == "end" {
			return true, nil
		}
		event, data = "", ""
	}
}

// parseEvent returns the zero Event for an event that tells nothing.
func parseEvent(event, data string) (news Event, err error) {
	switch event {
	case "log":
		err = exact.Unmarshal([]byte(data), &news.Line)
	case "run", "end":
		err = exact.Unmarshal([]byte(data), &news.Run)
	}
	// Lines may still follow a run event, so only the end event is allowed to say that the run has finished.
	if event == "run" && news.Run != nil && news.Run.Status.Finished() {
		return Event{}, err
	}
	return news, err
}

package worker

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/work"
	"github.com/rigger/rigger/worker/internal/mask"
)

// Limits on a run's log. Whatever passes them is visibly cut.
const (
	maxLineBytes = 32 << 10
	maxLogBytes  = 8 << 20
	// flushDelay is how long lines gather before they are written in one statement.
	flushDelay = 100 * time.Millisecond
)

// runLog writes a run's log in batches. Adding a line never waits for the database, so Terraform never blocks on it.
type runLog struct {
	sink  Log
	lease work.Lease
	// secrets are hidden in every line. inputs has the distinctive ones among those that the request gave.
	secrets mask.Mask
	inputs  []string

	mu      sync.Mutex
	step    string
	pending []resource.LogLine
	// size counts this attempt's bytes, which bounds pending during an outage.
	size  int
	timer *time.Timer
	ended bool

	// flushing guards what follows, and keeps batches in order.
	flushing sync.Mutex
	last     int64
	stored   int
	// batch is numbered and not yet known to be stored.
	batch []resource.LogLine
}

func newRunLog(sink Log, claim work.Claim) *runLog {
	return &runLog{sink: sink, lease: claim.Lease, last: claim.Logged.Last, stored: claim.Logged.Bytes}
}

func (l *runLog) enter(step string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.step = step
}

func (l *runLog) infof(format string, args ...any) {
	l.add(resource.LevelInfo, fmt.Sprintf(format, args...))
}

func (l *runLog) warnf(format string, args ...any) {
	l.add(resource.LevelWarn, fmt.Sprintf(format, args...))
}

func (l *runLog) add(level, text string) {
	text = l.secrets.Hide(text)
	if over := len(text) - maxLineBytes; over > 0 {
		text = fmt.Sprintf("%s [%d more bytes cut]", text[:maxLineBytes], over)
	}
	text = strings.ToValidUTF8(strings.ReplaceAll(text, "\x00", ""), "\uFFFD")

	l.mu.Lock()
	defer l.mu.Unlock()
	if l.ended || l.size > maxLogBytes+maxLineBytes {
		return
	}
	l.size += len(text)
	l.pending = append(l.pending, resource.LogLine{Time: time.Now().UTC(), Level: level, Step: l.step, Text: text})
	l.schedule(flushDelay)
}

// schedule arranges a flush unless one is due already. The caller holds mu.
func (l *runLog) schedule(delay time.Duration) {
	if l.timer != nil || l.ended {
		return
	}
	l.timer = time.AfterFunc(delay, func() {
		ctx, cancel := context.WithTimeout(context.Background(), 10*time.Second)
		defer cancel()
		err := l.flush(ctx)
		l.mu.Lock()
		defer l.mu.Unlock()
		l.timer = nil
		if err != nil {
			l.schedule(time.Second)
		} else if len(l.pending) > 0 {
			l.schedule(flushDelay)
		}
	})
}

func (l *runLog) flush(ctx context.Context) (err error) {
	l.flushing.Lock()
	defer l.flushing.Unlock()
	l.mu.Lock()
	lines := l.pending
	l.pending = nil
	l.mu.Unlock()

	for _, line := range lines {
		if l.stored > maxLogBytes {
			break
		}
		l.stored += len(line.Text)
		if l.stored > maxLogBytes {
			line.Level, line.Text = resource.LevelWarn, fmt.Sprintf("[The log is cut here, at %d MiB. The run goes on.]", maxLogBytes>>20)
			l.stored += maxLogBytes // Never to be under the limit again in this attempt.
		}
		l.last++
		line.Seq = l.last
		l.batch = append(l.batch, line)
	}
	if len(l.batch) == 0 {
		return nil
	}
	if err = l.sink.Append(ctx, l.lease, l.batch); err == nil {
		l.batch = nil
	}
	return err
}

// close takes no more lines and stores the rest. It can be called again after a failure.
func (l *runLog) close(ctx context.Context) error {
	l.abandon()
	return l.flush(ctx)
}

// abandon takes no more lines and schedules no more writes.
func (l *runLog) abandon() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.ended = true
}

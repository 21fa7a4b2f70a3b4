package worker

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/store"
	"github.com/rigger/rigger/worker/internal/mask"
)

// Limits on a run's log. Whatever passes them is visibly cut.
const (
	maxLineBytes = 32 << 10
	maxLogBytes  = 8 << 20
	// flushDelay is how long lines gather before they are written in one statement.
	flushDelay = 100 * time.Millisecond
)

// journal writes a run's log in batches. Adding a line never waits for the database, so Terraform never blocks on it.
type journal struct {
	store *store.Store
	lease store.Lease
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
	loaded   bool
	last     int64
	stored   int
	// batch is numbered and not yet known to be stored.
	batch []resource.LogLine
}

func newJournal(db *store.Store, lease store.Lease) *journal {
	return &journal{store: db, lease: lease}
}

func (j *journal) enter(step string) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.step = step
}

func (j *journal) infof(format string, args ...any) {
	j.add(resource.LevelInfo, fmt.Sprintf(format, args...))
}

func (j *journal) warnf(format string, args ...any) {
	j.add(resource.LevelWarn, fmt.Sprintf(format, args...))
}

func (j *journal) add(level, text string) {
	text = j.secrets.Hide(text)
	if over := len(text) - maxLineBytes; over > 0 {
		text = fmt.Sprintf("%s [%d more bytes cut]", text[:maxLineBytes], over)
	}
	text = strings.ToValidUTF8(strings.ReplaceAll(text, "\x00", ""), "\uFFFD")

	j.mu.Lock()
	defer j.mu.Unlock()
	if j.ended || j.size > maxLogBytes+maxLineBytes {
		return
	}
	j.size += len(text)
	j.pending = append(j.pending, resource.LogLine{Time: time.Now().UTC(), Level: level, Step: j.step, Text: text})
	j.schedule(flushDelay)
}

// schedule arranges a flush unless one is due already. The caller holds mu.
func (j *journal) schedule(delay time.Duration) {
	if j.timer != nil || j.ended {
		return
	}
	j.timer = time.AfterFunc(delay, func() {
		ctx, cancel := context.WithTimeout(context.Background(), 10*time.Second)
		defer cancel()
		err := j.flush(ctx)
		j.mu.Lock()
		defer j.mu.Unlock()
		j.timer = nil
		if err != nil {
			j.schedule(time.Second)
		} else if len(j.pending) > 0 {
			j.schedule(flushDelay)
		}
	})
}

func (j *journal) flush(ctx context.Context) (err error) {
	j.flushing.Lock()
	defer j.flushing.Unlock()
	if !j.loaded {
		if j.last, j.stored, err = j.store.LogExtent(ctx, j.lease.RunID); err != nil {
			return err
		}
		j.loaded = true
	}
	j.mu.Lock()
	lines := j.pending
	j.pending = nil
	j.mu.Unlock()

	for _, line := range lines {
		if j.stored > maxLogBytes {
			break
		}
		if j.stored += len(line.Text); j.stored > maxLogBytes {
			line.Level, line.Text = resource.LevelWarn, fmt.Sprintf("[The log is cut here, at %d MiB. The run goes on.]", maxLogBytes>>20)
			j.stored += maxLogBytes // Never to be under the limit again in this attempt.
		}
		j.last++
		line.Seq = j.last
		j.batch = append(j.batch, line)
	}
	if len(j.batch) == 0 {
		return nil
	}
	if err = j.store.AppendLog(ctx, j.lease, j.batch); err == nil {
		j.batch = nil
	}
	return err
}

// close takes no more lines and stores the rest. It can be called again after a failure.
func (j *journal) close(ctx context.Context) error {
	j.abandon()
	return j.flush(ctx)
}

// abandon takes no more lines and schedules no more writes.
func (j *journal) abandon() {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.ended = true
}

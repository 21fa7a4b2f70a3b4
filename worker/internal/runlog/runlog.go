// Package runlog writes what people read of a run.
package runlog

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
	maxLineBytes = 32 << 10 // Limit: bytes in a line that Rigger logs; the rest is cut.
	maxLogBytes  = 8 << 20  // Limit: bytes in a run's log; the rest is cut, and the run goes on.
	// flushDelay is how long lines gather before they are written in one statement.
	flushDelay = 100 * time.Millisecond
)

// Sink stores numbered lines, and passes over those that it has.
type Sink interface {
	Append(context.Context, work.Lease, []resource.LogLine) error
}

// Log writes a run's log in batches. Adding a line never waits for the database, so Terraform never blocks on it.
type Log struct {
	sink  Sink
	lease work.Lease
	// Secrets are hidden in every line.
	Secrets mask.Mask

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

// New returns the log of a claimed run, which goes on from where earlier attempts have left it.
func New(sink Sink, claim work.Claim) *Log {
	return &Log{sink: sink, lease: claim.Lease, last: claim.Logged.Last, stored: claim.Logged.Bytes}
}

// Enter puts the lines that follow under a step.
func (l *Log) Enter(step string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.step = step
}

// Infof adds a line.
func (l *Log) Infof(format string, args ...any) {
	l.Add(resource.LevelInfo, fmt.Sprintf(format, args...))
}

// Warnf adds a warning.
func (l *Log) Warnf(format string, args ...any) {
	l.Add(resource.LevelWarn, fmt.Sprintf(format, args...))
}

// Add adds a line at a level from package resource.
func (l *Log) Add(level, text string) {
	text = l.Secrets.Hide(text)
	over := len(text) - maxLineBytes
	if over > 0 {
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
func (l *Log) schedule(delay time.Duration) {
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

func (l *Log) flush(ctx context.Context) error {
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
			line.Level = resource.LevelWarn
			line.Text = fmt.Sprintf("[The log is cut here, at %d MiB. The run goes on.]", maxLogBytes>>20)
			l.stored += maxLogBytes // Never to be under the limit again in this attempt.
		}
		l.last++
		line.Seq = l.last
		l.batch = append(l.batch, line)
	}
	if len(l.batch) == 0 {
		return nil
	}
	if err := l.sink.Append(ctx, l.lease, l.batch); err != nil {
		return err
	}
	l.batch = nil
	return nil
}

// Close takes no more lines and stores the rest. It can be called again after a failure.
func (l *Log) Close(ctx context.Context) error {
	l.Abandon()
	return l.flush(ctx)
}

// Abandon takes no more lines and schedules no more writes.
func (l *Log) Abandon() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.ended = true
}

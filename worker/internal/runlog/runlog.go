// Package runlog writes what people read of a run.
package runlog

import (
	"context"
	"fmt"
	"slices"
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

	mu   sync.Mutex
	step string
	// pending are numbered, and not yet known to be stored.
	pending []resource.LogLine
	last    int64
	// size counts the bytes of all attempts, which also bounds pending during an outage.
	size  int
	timer *time.Timer
	ended bool
}

// New returns the log of a claimed run, which goes on from where earlier attempts have left it.
func New(sink Sink, claim work.Claim) *Log {
	return &Log{sink: sink, lease: claim.Lease, last: claim.Logged.Last, size: claim.Logged.Bytes}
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
	if l.ended || l.size > maxLogBytes {
		return
	}
	l.size += len(text)
	if l.size > maxLogBytes {
		level, text = resource.LevelWarn, fmt.Sprintf("[The log is cut here, at %d MiB. The run goes on.]", maxLogBytes>>20)
	}
	l.last++
	line := resource.LogLine{Seq: l.last, Time: time.Now().UTC(), Level: level, Step: l.step, Text: text}
	l.pending = append(l.pending, line)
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

// flush has only one caller at a time, which keeps batches in order.
func (l *Log) flush(ctx context.Context) error {
	l.mu.Lock()
	batch := slices.Clone(l.pending)
	l.mu.Unlock()
	if err := l.sink.Append(ctx, l.lease, batch); err != nil {
		return err
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.pending = l.pending[len(batch):]
	return nil
}

// Close takes no more lines and schedules no more writes. It returns the lines that are not known to be stored.
func (l *Log) Close() []resource.LogLine {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.ended = true
	if l.timer != nil {
		l.timer.Stop()
	}
	return slices.Clone(l.pending)
}

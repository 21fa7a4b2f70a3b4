// Package periodic repeats background tasks that each do a single pass.
package periodic

import (
	"context"
	"log/slog"
	"sync"
	"time"
)

// Task is one pass of some upkeep, and the pause between passes.
type Task struct {
	Name  string
	Every time.Duration
	Pass  func(context.Context) error
}

// Run repeats each task until ctx ends, and returns when all have stopped. A failure is logged when it first happens,
// not on each pass of an outage.
func Run(ctx context.Context, log *slog.Logger, tasks ...Task) {
	var running sync.WaitGroup
	for _, task := range tasks {
		running.Go(func() {
			for failing := false; ctx.Err() == nil; {
				err := task.Pass(ctx)
				if err != nil && !failing && ctx.Err() == nil {
					log.Warn("a periodic task failed and will be tried again", "task", task.Name, "error", err)
				}
				failing = err != nil
				_ = Sleep(ctx, task.Every)
			}
		})
	}
	running.Wait()
}

// Sleep waits for d, or returns ctx's error if that ends first.
func Sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(d):
		return nil
	}
}

// Backoff is a wait that doubles with each failure in a row.
type Backoff struct{ First, Longest time.Duration }

// The usual waits: Patient for an outage, and Eager for what should change in a moment.
var (
	Patient = Backoff{First: time.Second, Longest: 30 * time.Second}
	Eager   = Backoff{First: 100 * time.Millisecond, Longest: 2 * time.Second}
)

// After returns the wait after a number of failures, counted from 1.
func (b Backoff) After(failures int) time.Duration {
	return min(b.First<<min(max(failures-1, 0), 16), b.Longest)
}

// Sleep waits that long, or until ctx ends.
func (b Backoff) Sleep(ctx context.Context, failures int) error { return Sleep(ctx, b.After(failures)) }

package worker

import (
	"context"
	"errors"
	"sync/atomic"
	"time"

	"github.com/rigger/rigger/internal/periodic"
	"github.com/rigger/rigger/internal/work"
)

// errLeaseLapsed stops an attempt that could not renew its lease in time. Unlike work.ErrLeaseLost, the run may still
// be this worker's.
var errLeaseLapsed = errors.New("the lease could not be renewed in time")

// tenure keeps an attempt's lease alive and says when the attempt must stop.
type tenure struct {
	// held ends when Terraform must be killed at once: another worker may be about to take the run.
	held context.Context
	// working also ends when a drain runs out, and wanted also when someone cancels. Terraform may then stop gracefully.
	working, wanted context.Context

	// safeUntil is on this process's clock and ahead of the lease's end on the database's.
	safeUntil atomic.Pointer[time.Time]
	// news signals when the run may have changed.
	news    chan struct{}
	release func()
}

// keepLease renews a lease that was asked for at a given time, until release is called.
func (w *Worker) keepLease(attempt *attempt, asked time.Time) *tenure {
	lease, length := attempt.Lease, w.config.Worker.Lease
	held, lose := context.WithCancelCause(context.WithoutCancel(w.working))
	working, stop := context.WithCancelCause(held)
	wanted, cancel := context.WithCancelCause(working)
	unhook := context.AfterFunc(w.working, func() { stop(errShutdown) })
	lapse := time.AfterFunc(length, func() { lose(errLeaseLapsed) })

	t := &tenure{held: held, working: working, wanted: wanted, news: make(chan struct{}, 1)}
	t.release = func() {
		unhook()
		lapse.Stop()
		lose(nil)
	}
	extend := func(from time.Time) {
		until := from.Add(length * 4 / 5)
		t.safeUntil.Store(&until)
		lapse.Reset(time.Until(until))
	}
	extend(asked)
	if attempt.Run.CancelledBy != "" {
		cancel(work.ErrCancelled)
	}

	go func() {
		for pause := length / 5; ; {
			if w.control.Await(held, lease, pause) != nil && periodic.Sleep(held, length/20) != nil {
				return
			}
			select {
			case t.news <- struct{}{}:
			default:
			}
			asked := time.Now()
			// One connection that hangs, as after a failover, must leave time to try another.
			ctx, done := context.WithTimeout(held, length/4)
			standing, err := w.control.Renew(ctx, lease)
			done()
			switch {
			case errors.Is(err, work.ErrLeaseLost):
				lose(err)
			case err != nil:
				pause = length / 20
			default:
				pause = length / 5
				extend(asked)
				if standing.Cancelled {
					cancel(work.ErrCancelled)
				}
			}
		}
	}()
	return t
}

// safe reports whether the lease certainly holds at this instant. A process that thaws after a freeze must ask this
// before it acts, because the timer that ends held may not have fired yet.
func (t *tenure) safe() bool {
	return t.held.Err() == nil && time.Now().Before(*t.safeUntil.Load())
}

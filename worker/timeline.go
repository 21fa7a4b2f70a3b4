package worker

import (
	"context"

	"github.com/rigger/rigger/worker/internal/lease"
)

// timeline is the step that an attempt is at.
type timeline struct {
	step string
	// stored gets the result of storing it.
	stored chan error
}

// enter begins a step, and has it stored beside the step's work. It waits only for the step before it to be stored,
// which keeps the two in order.
func (a *attempt) enter(ctx context.Context, step string) error {
	if a.timeline.stored != nil {
		select {
		case <-ctx.Done():
		case err := <-a.timeline.stored:
			if err != nil {
				return err
			}
		}
	}
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	if !a.tenure.Safe() {
		return lease.ErrLapsed
	}
	stored := make(chan error, 1)
	a.timeline = timeline{step, stored}
	a.runLog.Enter(step)
	go func() {
		stored <- a.tenure.Persist(func(ctx context.Context) error { return a.control.Enter(ctx, a.Lease, step) })
	}()
	return nil
}

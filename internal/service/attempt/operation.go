package attempt

import (
	"context"

	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/work"
)

// Advance notes how far the run has come with its operation.
func (c *Control) Advance(ctx context.Context, lease work.Lease, progress resource.Progress) error {
	return c.fenced(ctx, lease, func(t turn) error {
		t.run.Options.Progress = &progress
		return t.SaveRun(ctx, t.run)
	})
}

// invocationEffects says what a run that ended early has done by its action, which no plan can tell.
func invocationEffects(run *resource.Run) []string {
	switch progress := run.Options.Progress; {
	case progress == nil || !progress.Sent:
		return nil
	case progress.Returned:
		return []string{run.Options.Invoke + " was invoked."}
	}
	return []string{run.Options.Invoke + " may have taken effect."}
}

package worker

import (
	"context"

	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/worker/internal/recovery"
)

// recover brings into the state what earlier attempts have left out of it.
func (b *bench) recover(ctx context.Context) error {
	if b.Resource.UnsettledAt == nil {
		return b.recovery().TakeIn(ctx)
	}
	if err := b.recovery().AwaitLists(ctx); err != nil {
		return err
	}
	past, err := b.control.Past(ctx, b.Lease)
	if err != nil {
		return err
	}
	// What an abandoned update made may have no place in this run's revision.
	takeIn := func(other *bench) error { return other.recovery().TakeIn(ctx) }
	if past.Begun != 0 && past.Begun != b.Run.Revision {
		err := b.under(ctx, past.Begun, true, takeIn)
		if !resource.IsFinal(err) || resource.CodeOf(err) == recovery.CodeUnsure {
			return err
		}
	}
	if len(b.held.MovesTo(b.versions)) > 0 {
		return b.under(ctx, b.Run.Revision, true, takeIn)
	}
	return takeIn(b)
}

func (b *bench) recovery() recovery.Recovery {
	return recovery.Recovery{
		Run: b.Run, InterruptedAt: b.InterruptedAt, Lag: b.config.Worker.Settle,
		Replacing: b.doomed(), Made: b.succeeded,
		Site: b.sentry.Site, Dialect: b.dialect, Resource: b.wanted, Sessions: b.sessions(), Blueprint: b.blueprint,
		Workspace: b.workspace, State: b.state, Journal: b.journal(), Log: b.runLog,
	}
}

func (b *bench) journal() *recovery.Journal {
	return &recovery.Journal{Books: b.control, Tenure: b.tenure, Witness: b.sentry, Logger: b.log}
}

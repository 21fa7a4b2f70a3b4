package worker

import (
	"context"
	"time"

	"github.com/rigger/rigger/internal/cloud"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/worker/internal/terraform"
)

// ownWaitLimit bounds, within worker.apply_timeout, the waits that no provider's timeout does: to stop, start or resize
// an instance, and to verify a change.
const ownWaitLimit = 30 * time.Minute

// limit returns the context of a step. The first step of a phase sets the deadline for all of them. It also ends when
// the credentials are about to.
func (a *attempt) limit(s step, deadlines map[phase]time.Time) (context.Context, context.CancelFunc) {
	ctx, limit := a.tenure.Wanted, a.config.Worker.PlanTimeout
	if s.phase == changing {
		limit = a.config.Worker.ApplyTimeout
	}
	if deadlines[s.phase].IsZero() {
		deadlines[s.phase] = time.Now().Add(limit)
	}
	deadline := deadlines[s.phase]
	if s.committed {
		// Nobody can cancel it, so it must not hold the resource for long.
		ctx = a.tenure.Working
		if time.Until(deadline) > ownWaitLimit {
			deadline, limit = time.Now().Add(ownWaitLimit), ownWaitLimit
		}
	}
	ctx, interrupt := context.WithCancelCause(ctx)
	unhook := context.AfterFunc(a.authorized, func() { interrupt(context.Cause(a.authorized)) })
	ctx, cancel := context.WithDeadlineCause(ctx, deadline, tooLong("The "+s.name+" step", limit))
	return ctx, func() {
		unhook()
		cancel()
		interrupt(nil)
	}
}

func tooLong(what string, limit time.Duration) error {
	return resource.Errorf(terraform.CodeTimeout, "%s did not end within %s.", what, resource.FormatDuration(limit)).
		WithHint("Read the log for what it waited on, then retry.")
}

// impatient gives up on an instance that is stuck, so that it is put back long before an apply's deadline.
type impatient struct{ cloud.Powerer }

func (i impatient) SetPower(ctx context.Context, id string, running bool) error {
	return awaitInstance(ctx, id, func(ctx context.Context) error { return i.Powerer.SetPower(ctx, id, running) })
}

func (i impatient) SetType(ctx context.Context, id, size string) error {
	return awaitInstance(ctx, id, func(ctx context.Context) error { return i.Powerer.SetType(ctx, id, size) })
}

func awaitInstance(ctx context.Context, id string, change func(context.Context) error) error {
	limited, cancel := context.WithTimeout(ctx, ownWaitLimit)
	defer cancel()
	err := change(limited)
	if err != nil && limited.Err() != nil && ctx.Err() == nil {
		return tooLong("The change to instance "+id, ownWaitLimit)
	}
	return err
}

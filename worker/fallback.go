package worker

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/rigger/rigger/internal/periodic"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/work"
	"github.com/rigger/rigger/worker/internal/lease"
)

// retreat is what came of putting instances back.
type retreat struct {
	// restarted is set if that took a restart.
	restarted bool
	// note says how a cancelled run has left them.
	note *resource.Error
}

// fallBack ends an attempt that did not succeed. It leaves the instances that the run may have stopped as they were,
// and returns the attempt's error with a word on them. If it cannot do so now, the error is one that has the run
// attempted again, even a cancelled one.
func (a *attempt) fallBack(cause error) (fell retreat, _ error) {
	owed := a.owed()
	if len(owed) == 0 || errors.Is(cause, work.ErrLeaseLost) {
		return fell, cause
	}
	ctx, cancel := context.WithTimeout(a.tenure.Working, a.config.Worker.PlanTimeout)
	defer cancel()
	if !a.tenure.Safe() || ctx.Err() != nil {
		return fell, cmp.Or(context.Cause(a.tenure.Working), lease.ErrLapsed)
	}
	a.runLog.Warnf("The change did not finish. Leaving what it stopped as it was.")
	restarted, failure := a.restore(ctx, owed)
	fell.restarted = restarted
	if failure != nil && !resource.IsFinal(failure) && !a.outOfPatience() {
		return fell, cmp.Or(context.Cause(a.tenure.Working), failure)
	}

	report := a.report(ctx, owed, failure)
	a.runLog.Warnf("%s", report)
	var note *resource.Error
	if errors.Is(cause, work.ErrCancelled) {
		note = resource.Errorf(resource.CodeCancelled, "%s", report)
	}
	oweNothing := func(ctx context.Context) error { return a.control.Owe(ctx, a.Lease, nil) }
	if err := a.tenure.Persist(oweNothing); err != nil {
		return fell, err
	}
	fell.note = note
	var told resource.Error
	switch {
	case failure != nil && note != nil:
		told = resource.Error{Code: a.explain(failure).Code, Message: "The run was cancelled. " + report}
	case note != nil || cause == nil || !resource.IsFinal(cause) && resource.CodeOf(cause) == "":
		return fell, cause
	default:
		told = *a.explain(cause)
		told.Message += " " + report
	}
	if failure != nil {
		told.Hint = "Check the resource, then start it or apply it again."
	}
	return fell, &told
}

// staleFor is the most that is waited for the cloud to show a stop that was asked for just before an interruption.
const staleFor = 5 * time.Second

func (a *attempt) restore(ctx context.Context, owed []resource.Stance) (restarted bool, failure error) {
	if err := a.openBench(ctx); err != nil {
		return restarted, err
	}
	b := a.opened
	if err := b.authorize(ctx, changing); err != nil {
		return restarted, err
	}
	for _, pause := range []time.Duration{0, min(staleFor, b.config.Worker.Settle)} {
		if failure != nil || periodic.Sleep(ctx, pause) != nil {
			break
		}
		for _, stance := range owed {
			restarted = restarted || b.interrupted(ctx, stance)
			// Should the old type be refused, it is still better running on the new one.
			resizing := b.powerer().SetType(ctx, stance.ID, stance.Type)
			failure = cmp.Or(failure, resizing, b.powerer().SetPower(ctx, stance.ID, stance.Running))
		}
	}
	return restarted, cmp.Or(failure, ctx.Err())
}

// interrupted reports whether an instance that was running is not as the run found it, so that putting it back means a
// restart. One that cannot be looked at is taken to be.
func (b *bench) interrupted(ctx context.Context, stance resource.Stance) bool {
	if !stance.Running || stance.Resized {
		return false
	}
	found, err := b.powerer().Instance(ctx, stance.ID)
	machine := b.dialect.Machine
	return err != nil || machine.State(found.Attributes) != "running" || machine.Size(found.Attributes) != stance.Type
}

// report says how the instances are.
func (a *attempt) report(ctx context.Context, owed []resource.Stance, failure error) string {
	var sentences []string
	say := func(format string, args ...any) { sentences = append(sentences, fmt.Sprintf(format, args...)) }
	for _, stance := range owed {
		actual, power := "", ""
		if failure == nil {
			actual, power = stance.Type, stateOf(stance.Running)
		} else if a.opened != nil && a.opened.session != nil {
			found, _ := a.opened.powerer().Instance(ctx, stance.ID)
			actual, power = a.dialect.Machine.Size(found.Attributes), a.dialect.Machine.State(found.Attributes)
		}
		switch {
		case actual == "":
			say("Instance %s may be stopped.", stance.ID)
		case failure != nil:
			say("Instance %s is %s, as %s.", stance.ID, power, actual)
		case stance.Resized:
			say("Instance %s is %s on its new type, %s; retry the run to keep that type.", stance.ID, power, actual)
		case stance.Running:
			say("Instance %s is running on its old type, %s.", stance.ID, actual)
		default:
			say("Instance %s is still stopped, on its old type, %s.", stance.ID, actual)
		}
	}
	if failure != nil {
		sentences = append(sentences, "Putting it back failed too. "+a.explain(failure).Message)
	}
	return strings.Join(sentences, " ")
}

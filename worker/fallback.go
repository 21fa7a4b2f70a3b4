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
)

// fallBack ends an attempt that did not succeed. It leaves the instances that the run may have stopped as they were,
// and returns the attempt's error with a word on them. If it cannot do so now, the error is one that has the run
// attempted again, even a cancelled one.
func (j *job) fallBack(cause error) error {
	owed := j.attempt.Owed()
	if len(owed) == 0 || cause == nil && j.approval == nil || errors.Is(cause, work.ErrLeaseLost) {
		return cause
	}
	ctx, cancel := context.WithTimeout(j.tenure.working, j.config.Worker.PlanTimeout)
	defer cancel()
	if !j.tenure.safe() || ctx.Err() != nil {
		return cmp.Or(context.Cause(j.tenure.working), errLeaseLapsed)
	}
	j.runLog.warnf("The change did not finish. Leaving what it stopped as it was.")
	failure := j.restore(ctx, owed)
	if failure != nil && !resource.IsFinal(failure) && !j.outOfPatience() {
		return cmp.Or(context.Cause(j.tenure.working), failure)
	}

	report := j.report(ctx, owed, failure)
	j.runLog.warnf("%s", report)
	var note *resource.Error
	if errors.Is(cause, work.ErrCancelled) {
		note = resource.Errorf(resource.CodeCancelled, "%s", report)
	}
	if err := j.persist(func(ctx context.Context) error { return j.control.Owe(ctx, j.lease, nil) }); err != nil {
		return err
	}
	j.note = note
	var told resource.Error
	switch {
	case failure != nil && note != nil:
		told = resource.Error{Code: j.explain(failure).Code, Message: "The run was cancelled. " + report}
	case note != nil || cause == nil || !resource.IsFinal(cause) && resource.CodeOf(cause) == "":
		return cause
	default:
		told = *j.explain(cause)
		told.Message += " " + report
	}
	if failure != nil {
		told.Hint = "Check the resource, then start it or apply it again."
	}
	return &told
}

// staleFor is the most that is waited for the cloud to show a stop that was asked for just before an interruption.
const staleFor = 5 * time.Second

func (j *job) restore(ctx context.Context, owed []resource.Stance) error {
	if j.workspace == nil {
		if err := j.prepare(ctx); err != nil {
			return err
		}
	}
	j.writable = false // After a deadline, the credentials in use are about to expire.
	if err := j.authorize(ctx, changing); err != nil {
		return err
	}
	var failure error
	for _, pause := range []time.Duration{0, min(staleFor, j.config.Worker.Settle)} {
		if failure != nil || periodic.Sleep(ctx, pause) != nil {
			break
		}
		for _, stance := range owed {
			j.restarted = j.restarted || j.interrupted(ctx, stance)
			// Should the old type be refused, it is still better running on the new one.
			failure = cmp.Or(failure, j.powerer().SetType(ctx, stance.ID, stance.Type), j.powerer().SetPower(ctx, stance.ID, stance.Running))
		}
	}
	return cmp.Or(failure, ctx.Err())
}

// interrupted reports whether an instance that was running is not as the run found it, so that putting it back means a
// restart. One that cannot be looked at is taken to be.
func (j *job) interrupted(ctx context.Context, stance resource.Stance) bool {
	if !stance.Running || stance.Resized {
		return false
	}
	found, err := j.powerer().Instance(ctx, stance.ID)
	machine := j.dialect.Machine
	return err != nil || machine.State(found.Attributes) != "running" || machine.Size(found.Attributes) != stance.Type
}

// report says how the instances are.
func (j *job) report(ctx context.Context, owed []resource.Stance, failure error) string {
	var sentences []string
	for _, stance := range owed {
		actual, power := "", ""
		if failure == nil {
			actual, power = stance.Type, map[bool]string{true: "running", false: "stopped"}[stance.Running]
		} else if j.session != nil {
			found, _ := j.powerer().Instance(ctx, stance.ID)
			actual, power = j.dialect.Machine.Size(found.Attributes), j.dialect.Machine.State(found.Attributes)
		}
		switch {
		case actual == "":
			sentences = append(sentences, fmt.Sprintf("Instance %s may be stopped.", stance.ID))
		case failure != nil:
			sentences = append(sentences, fmt.Sprintf("Instance %s is %s, as %s.", stance.ID, power, actual))
		case stance.Resized:
			sentences = append(sentences, fmt.Sprintf("Instance %s is %s on its new type, %s; retry the run to keep that type.", stance.ID, power, actual))
		case stance.Running:
			sentences = append(sentences, fmt.Sprintf("Instance %s is running on its old type, %s.", stance.ID, actual))
		default:
			sentences = append(sentences, fmt.Sprintf("Instance %s is still stopped, on its old type, %s.", stance.ID, actual))
		}
	}
	if failure != nil {
		sentences = append(sentences, "Putting it back failed too. "+j.explain(failure).Message)
	}
	return strings.Join(sentences, " ")
}

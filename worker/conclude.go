package worker

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/rigger/rigger/internal/periodic"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/work"
	"github.com/rigger/rigger/worker/internal/lease"
)

// windUp leaves things in order, however the steps have ended, and adds to their outcome what a run that ends early
// has left.
func (a *attempt) windUp(outcome work.Outcome, err error) (work.Outcome, error) {
	defer a.cleanUp()
	waits := outcome.Approval != nil
	var fell retreat
	if err != nil || waits {
		fell, err = a.fallBack(err)
	}
	outcome.Note, outcome.Providers = fell.note, a.versions
	if resource.IsFinal(err) {
		err = cmp.Or(a.tenure.AwaitRepository(a.tenure.Wanted), err)
	}
	err = errors.Join(err, a.secureState())
	if a.began && (waits || errors.Is(err, work.ErrCancelled) || a.failsWith(err)) {
		outcome.Left = a.lookBack(fell.restarted)
	}
	return outcome, err
}

func (a *attempt) secureState() error {
	if a.opened == nil {
		return nil
	}
	return a.opened.state.Secure(a.opened.workspace)
}

func (a *attempt) cleanUp() {
	for _, cleanup := range slices.Backward(a.cleanups) {
		if err := cleanup(); err != nil {
			a.log.Warn("cleaning up", "error", err)
		}
	}
}

// conclude gives the run up, in the way that err calls for, and names that end.
func (a *attempt) conclude(outcome work.Outcome, err error) string {
	const lost = "lost"
	switch {
	case errors.Is(err, work.ErrLeaseLost):
		return lost
	case err == nil && outcome.Approval != nil:
		a.runLog.Infof("Waiting for a %s. %s", outcome.Approval.Kind, strings.Join(outcome.Approval.Reasons, " "))
		outcome.End = work.Held
	case err == nil:
		a.runLog.Infof("The %s succeeded.", a.Run.Action)
		outcome.End = work.Succeeded
	case errors.Is(err, work.ErrCancelled):
		a.runLog.Warnf("The run was cancelled.")
		outcome.End = work.Cancelled
	case a.failsWith(err):
		outcome.End, outcome.Cause = work.Failed, a.explain(err)
		a.runLog.Add(resource.LevelError, outcome.Cause.Error())
	default:
		outcome.End, outcome.Wait = work.Requeued, periodic.Patient.After(a.Run.Attempt)
		a.runLog.Warnf("%s Trying again in %s.", a.explain(err).Message, outcome.Wait)
	}
	outcome.Step, outcome.Log = a.timeline.step, a.runLog.Close()
	finish := func(ctx context.Context) error { return a.control.Finish(ctx, a.Lease, outcome) }
	if a.tenure.Persist(finish) != nil {
		return lost
	}
	return string(outcome.End)
}

// failsWith reports whether an error ends the run, and not just the attempt.
func (a *attempt) failsWith(err error) bool {
	if err == nil || a.tenure.Ahead() {
		return false
	}
	return resource.IsFinal(err) || a.outOfPatience() && !errors.Is(err, lease.ErrShutdown)
}

func (a *attempt) outOfPatience() bool {
	since := *a.Run.StartedAt
	if a.Run.Approval != nil && a.Run.Approval.DecidedAt != nil {
		since = *a.Run.Approval.DecidedAt
	}
	return time.Since(since) > a.config.Worker.RetryFor
}

// explain returns err as people may see it. The cloud and the guardrails can quote a secret as Terraform does. An
// unclassified error can name hosts and users, so it stays in the worker's own log.
func (a *attempt) explain(err error) *resource.Error {
	known, classified := errors.AsType[*resource.Error](err)
	if classified {
		hidden := *known
		hidden.Message, hidden.Hint = a.runLog.Secrets.Hide(known.Message), a.runLog.Secrets.Hide(known.Hint)
		return &hidden
	}
	for _, plain := range []error{lease.ErrShutdown, lease.ErrLapsed} {
		if errors.Is(err, plain) {
			return resource.Errorf(resource.CodeUnavailable, "The attempt was interrupted: %s.", plain).
				WithHint("Retry the run.")
		}
	}
	const hint = "The platform team can find the details in the worker's log under run %s."
	if errors.Is(err, work.ErrUnreachable) {
		return resource.Errorf(resource.CodeUnavailable, "Rigger's database or API did not answer.").WithHint(hint, a.Run.ID)
	}
	return resource.Errorf(resource.CodeInternal, "The worker met an unexpected fault.").WithHint(hint, a.Run.ID)
}

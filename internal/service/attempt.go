package service

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/store"
)

// Attempt is a worker's hold on a run. Each of its writes is fenced: once the run has ended or been taken over, the
// write does nothing and returns store.ErrLeaseLost. Each may be repeated after a lost reply.
type Attempt struct {
	store.Lease
	// Run and Resource are as they were at the claim. Wanted is the resource with the run's revision in force.
	Run      *resource.Run
	Resource *resource.Resource
	Wanted   *resource.Resource
	// TakenOver is set if the run's last worker fell silent.
	TakenOver bool

	service *Service
	// ignore is the revision's own list. Wanted's also has the drift that this run spares.
	ignore []string
	// cancelNote says how a cancelled run has left things.
	cancelNote *resource.Error
}

// Claim leases the run that is next in line. It returns nil if there is none.
func (s *Service) Claim(ctx context.Context) (*Attempt, error) {
	var attempt *Attempt
	err := s.Store.InTx(ctx, func(tx *store.Tx) error {
		res, run, err := tx.LockNextRun(ctx)
		if errors.Is(err, store.ErrNotFound) {
			return nil
		} else if err != nil {
			return err
		}
		takenOver := run.Held()
		if err := run.Claim(now()); err != nil {
			return err
		}
		attempt = &Attempt{
			Lease: store.Lease{RunID: run.ID, Attempt: run.Attempt}, Run: run, Resource: res, TakenOver: takenOver, service: s,
		}
		if err := tx.FreeAfter(ctx, run.ID, s.Config.Worker.Lease); err != nil {
			return err
		}
		return tx.SaveRun(ctx, run)
	})
	if err != nil {
		return nil, err
	}
	return attempt, nil
}

// Load fills in Wanted.
func (a *Attempt) Load(ctx context.Context) (err error) {
	if a.Wanted, err = a.service.At(ctx, a.Resource, a.Run.Revision); err != nil {
		return err
	}
	a.ignore = a.Wanted.Ignore
	bp, err := a.service.Blueprint(ctx, a.Wanted.BlueprintDigest)
	if err != nil {
		return err
	}
	for _, attribute := range a.Resource.Watch.BriefFor(a.Run).Spared {
		if address, path, ok := SplitAttribute(bp, attribute); ok {
			a.Wanted.Ignore = append(slices.Clip(a.Wanted.Ignore), address+"."+path)
		}
	}
	return nil
}

// Outcome returns Wanted as the run's success will leave it.
func (a *Attempt) Outcome() *resource.Resource {
	outcome := *a.Wanted
	outcome.Ignore = a.ignore
	switch halted := a.Resource.Watch.BriefFor(a.Run).Halted; {
	case a.Run.Action == resource.Stop || a.Run.Action == resource.Start:
		outcome.Halted = a.Run.Action == resource.Stop
	case halted != nil:
		outcome.Halted = *halted
	}
	return &outcome
}

func (a *Attempt) fenced(ctx context.Context, fn func(*store.Tx, *resource.Resource, *resource.Run) error) error {
	return a.service.Store.InTx(ctx, func(tx *store.Tx) error {
		res, run, err := tx.LockLeased(ctx, a.Lease)
		if err != nil {
			return err
		}
		return fn(tx, res, run)
	})
}

// advance makes one transition of the run, with all that follows from it.
func (a *Attempt) advance(ctx context.Context, fn func(*store.Tx, *resource.Resource, *resource.Run) error) error {
	return a.fenced(ctx, func(tx *store.Tx, res *resource.Resource, run *resource.Run) error {
		if err := fn(tx, res, run); err != nil {
			return err
		}
		return a.service.save(ctx, tx, res, run)
	})
}

// Enter begins a step of the run's timeline.
func (a *Attempt) Enter(ctx context.Context, step string) error {
	return a.fenced(ctx, func(tx *store.Tx, _ *resource.Resource, run *resource.Run) error {
		run.Enter(step, now())
		return tx.SaveRun(ctx, run)
	})
}

// Judge prices a plan, records it, and holds it against the guardrails. plan is nil for an action that makes none. It
// returns the approval that the run needs before it may go on, if any. A denial is a final error.
func (a *Attempt) Judge(ctx context.Context, plan *resource.Plan) (needed *resource.Approval, err error) {
	judged := plan
	if plan == nil {
		judged = &resource.Plan{}
	} else {
		plan.CostBefore, plan.CostAfter = costs(a.Run.Action, a.Resource, a.Wanted)
	}
	var refusal error
	err = a.fenced(ctx, func(tx *store.Tx, res *resource.Resource, run *resource.Run) error {
		var review []string
		if review, refusal = a.service.Policy.Evaluate(run, a.Wanted, weigh(a.Resource, a.Wanted, plan)); refusal == nil {
			needed, refusal = resource.Gate(res, run, judged, review)
		}
		// A resumed run goes on showing the whole plan that it began to apply, not the remainder.
		if run.AppliedAt == nil || needed != nil || refusal != nil {
			run.Plan = plan
		}
		return tx.SaveRun(ctx, run)
	})
	if err != nil {
		return nil, err
	}
	return needed, refusal
}

// costs returns what a resource, which is nil if it is new, costs before an action and after it.
func costs(action resource.Action, current, wanted *resource.Resource) (before, after *resource.Cost) {
	before, after = &resource.Cost{}, wanted.Cost
	if current != nil && (current.Applied || action == resource.Adopt) {
		before = current.Cost
	}
	if action == resource.Destroy {
		after = &resource.Cost{}
	}
	return before, after
}

// weigh returns a plan as the guardrails should see it. To its new owner the whole cost of a resource is new.
// Otherwise a resize under a laxer owner could be handed back unseen.
func weigh(current, wanted *resource.Resource, plan *resource.Plan) *resource.Plan {
	if plan == nil || current == nil || current.Owner == wanted.Owner {
		return plan
	}
	weighed := *plan
	weighed.CostBefore = &resource.Cost{}
	return &weighed
}

// Hold gives the run up until a person has decided.
func (a *Attempt) Hold(ctx context.Context, approval resource.Approval) error {
	return a.advance(ctx, func(tx *store.Tx, _ *resource.Resource, run *resource.Run) error {
		if run.CancelledBy != "" {
			return run.Finish(resource.RunCancelled, a.cancelNote, now())
		}
		approval.ExpiresAt = now().Add(a.service.Config.ApprovalTTL)
		return errors.Join(run.Hold(approval, now()), tx.FreeAfter(ctx, run.ID, 0))
	})
}

// ErrCancelled says that someone has asked to cancel the run.
var ErrCancelled = errors.New("the run was cancelled")

// BeginApply must succeed before anything is changed in AWS. If objects may be created or deleted, it marks the
// resource unsettled, so that whichever run comes next looks for what this one leaves.
func (a *Attempt) BeginApply(ctx context.Context, unsettles bool) error {
	return a.advance(ctx, func(_ *store.Tx, res *resource.Resource, run *resource.Run) error {
		if run.CancelledBy != "" {
			return ErrCancelled
		}
		if unsettles {
			res.UnsettledAt = new(now())
		}
		if run.Status == resource.RunApplying {
			return nil
		}
		return run.BeginApply(now())
	})
}

// Requeue gives the run up for another attempt after a wait.
func (a *Attempt) Requeue(ctx context.Context, wait time.Duration) error {
	return a.advance(ctx, func(tx *store.Tx, res *resource.Resource, run *resource.Run) error {
		if run.CancelledBy != "" && len(res.Watch.Owed(run)) == 0 {
			return run.Finish(resource.RunCancelled, a.cancelNote, now())
		}
		return errors.Join(run.Requeue(now()), tx.FreeAfter(ctx, run.ID, wait))
	})
}

// Abort ends the run as failed, with a cause, or as cancelled, without.
func (a *Attempt) Abort(ctx context.Context, cause *resource.Error) error {
	if a.Run.Action == resource.Check && cause != nil {
		return a.endCheck(ctx, Result{Fingerprint: a.Resource.Watch.Known}, cause)
	}
	return a.advance(ctx, func(_ *store.Tx, _ *resource.Resource, run *resource.Run) error {
		if cause == nil {
			return run.Finish(resource.RunCancelled, a.cancelNote, now())
		}
		return run.Finish(resource.RunFailed, cause, now())
	})
}

// Result is what a successful run learnt.
type Result struct {
	// Outputs replaces the resource's, unless it is nil.
	Outputs map[string]any
	// Halted is set when an adopted instance turns out to be stopped.
	Halted bool
	// Drift is what a check found, or an apply left.
	Drift []resource.Change
	// Lasting and Access replace those of the resource's Watch.
	Lasting []string
	Access  map[string]resource.Access
	// Fingerprint is that of the resource's objects as the run last read them.
	Fingerprint resource.Fingerprint
}

// endCheck ends a check with its result or, given a cause, as failed.
func (a *Attempt) endCheck(ctx context.Context, result Result, cause *resource.Error) error {
	return a.fenced(ctx, func(tx *store.Tx, res *resource.Resource, run *resource.Run) error {
		status, drift := resource.RunSucceeded, resource.NewDrift(result.Drift, new(now()))
		if cause != nil {
			// Drift that is known stays so; its absence no longer is.
			if status, drift.Status = resource.RunFailed, resource.DriftUnknown; len(res.Drift.Changes) > 0 {
				drift = res.Drift
			}
		} else {
			res.Watch.Access, res.Watch.Lasting = result.Access, result.Lasting
		}
		if err := run.Finish(status, cause, now()); err != nil {
			return err
		}
		if err := a.service.save(ctx, tx, res, run); err != nil {
			return err
		}
		res.Watch.Learn(run, result.Fingerprint, now())
		return a.service.recordCheck(ctx, tx, res, run, drift)
	})
}

// Succeed ends the run and makes its result the resource's.
func (a *Attempt) Succeed(ctx context.Context, result Result) error {
	if a.Run.Action == resource.Check {
		return a.endCheck(ctx, result, nil)
	}
	return a.advance(ctx, func(tx *store.Tx, res *resource.Resource, run *resource.Run) error {
		if result.Outputs != nil {
			res.Outputs = result.Outputs
		}
		switch run.Action {
		case resource.Apply, resource.Adopt:
			outcome, spared, known := a.Outcome(), res.Watch.BriefFor(run).Spared, res.Drift
			res.Revision, res.Spec = outcome.Revision, outcome.Spec
			res.InstanceType, res.Cost, res.DependsOn = outcome.InstanceType, outcome.Cost, outcome.DependsOn
			res.Applied, res.UnsettledAt, res.Halted = true, nil, outcome.Halted || result.Halted
			res.Drift = res.Drift.Keep(func(address, path string) bool { return slices.Contains(spared, address+"."+path) })
			if spared == nil {
				res.Drift = resource.NewDrift(nil, new(now()))
			}
			res.Watch.Learn(run, result.Fingerprint, now())
			res.Watch.Reverted = ""
			if err := a.service.recordLasting(ctx, tx, res, run, known, result); err != nil {
				return err
			}
		case resource.Destroy, resource.Release:
			res.UnsettledAt, res.ScheduledAt, res.Drift = nil, nil, resource.NewDrift(nil, new(now()))
		case resource.Stop, resource.Start:
			// No plan was made, so nothing but the power is known to be right.
			res.Halted = run.Action == resource.Stop
			res.Drift = res.Drift.Keep(func(_, path string) bool { return path != resource.PowerPath })
			res.Watch.Known, res.Watch.Seen = res.Watch.Known.Powered(), res.Watch.Seen.Powered()
		case resource.Check, resource.PlanOnly:
		}
		return run.Finish(resource.RunSucceeded, nil, now())
	})
}

// SaveState stores the next version of the resource's state.
func (a *Attempt) SaveState(ctx context.Context, state *store.State) error {
	return a.fenced(ctx, func(tx *store.Tx, res *resource.Resource, _ *resource.Run) error {
		state.RunID = a.RunID
		return tx.AddState(ctx, res.ID, state)
	})
}

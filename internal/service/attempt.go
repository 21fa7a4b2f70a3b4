package service

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/rigger/rigger/internal/gate"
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
	// Shown is the plan that the run shows, and Began says whether any attempt has begun to apply it.
	Shown *resource.Plan
	Began bool

	service *Service
	// judged is what Judge last asked the gate, and pass what BeginApply got from it.
	judged *gate.Change
	pass   gate.Pass
	// saw is set once the worker has looked at what the run has left.
	saw bool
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
		if err := run.Claim(resource.Now()); err != nil {
			return err
		}
		attempt = &Attempt{
			Lease: store.Lease{RunID: run.ID, Attempt: run.Attempt}, Run: run, Resource: res, TakenOver: takenOver, service: s,
			Shown: run.Plan, Began: run.AppliedAt != nil,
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
	a.Wanted, err = a.service.Ledger.At(ctx, a.service.Store.Queries, a.Resource, a.Run.Revision)
	return err
}

// Outcome returns Wanted as the run's success will leave it.
func (a *Attempt) Outcome() *resource.Resource {
	outcome := *a.Wanted
	switch halted := a.Resource.Watch.BriefFor(a.Run).Halted; {
	case a.Run.Action.Powers():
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
		tx.Present(a.pass)
		return fn(tx, res, run)
	})
}

// advance makes one transition of the run, with all that follows from it.
func (a *Attempt) advance(ctx context.Context, fn func(*store.Tx, *resource.Resource, *resource.Run) error) error {
	return a.fenced(ctx, func(tx *store.Tx, res *resource.Resource, run *resource.Run) error {
		if err := fn(tx, res, run); err != nil {
			return err
		}
		return a.service.Ledger.Save(ctx, tx, res, run)
	})
}

// Enter begins a step of the run's timeline.
func (a *Attempt) Enter(ctx context.Context, step string) error {
	return a.fenced(ctx, func(tx *store.Tx, _ *resource.Resource, run *resource.Run) error {
		run.Enter(step, resource.Now())
		return tx.SaveRun(ctx, run)
	})
}

// Hold gives the run up until a person has decided.
func (a *Attempt) Hold(ctx context.Context, approval resource.Approval) error {
	return a.advance(ctx, func(tx *store.Tx, res *resource.Resource, run *resource.Run) error {
		if err := a.presumeTheWorst(ctx, tx, res, run); err != nil {
			return err
		}
		if run.CancelledBy != "" {
			return run.Finish(resource.RunCancelled, a.cancelNote, resource.Now())
		}
		approval.ExpiresAt = resource.Now().Add(a.service.Config.ApprovalTTL)
		return errors.Join(run.Hold(approval, resource.Now()), tx.FreeAfter(ctx, run.ID, 0))
	})
}

// ErrCancelled says that someone has asked to cancel the run.
var ErrCancelled = errors.New("the run was cancelled")

// BeginApply must succeed before anything is changed in the cloud. It asks the gate again. If objects may be created
// or deleted, it marks the resource unsettled, so that whichever run comes next looks for what this one leaves.
func (a *Attempt) BeginApply(ctx context.Context, unsettles bool) error {
	return a.advance(ctx, func(tx *store.Tx, res *resource.Resource, run *resource.Run) (err error) {
		if run.CancelledBy != "" {
			return ErrCancelled
		}
		if a.pass, err = a.judgeAgain(); err != nil {
			return err
		}
		tx.Present(a.pass)
		run.Undone = false
		if unsettles {
			res.UnsettledAt = new(resource.Now())
		}
		if run.Status == resource.RunApplying {
			return nil
		}
		// Until now a half-made resource kept the Spec that made it, for the rules to see.
		if !res.Applied && run.Action == resource.Apply {
			res.Revision, res.Spec = a.Wanted.Revision, a.Wanted.Spec
		}
		a.Began = true
		return errors.Join(run.Timing.Commit(res, resource.Now()), run.BeginApply(resource.Now()))
	})
}

// Requeue gives the run up for another attempt after a wait.
func (a *Attempt) Requeue(ctx context.Context, wait time.Duration) error {
	return a.advance(ctx, func(tx *store.Tx, res *resource.Resource, run *resource.Run) error {
		// A forge's outage must not use up the time for retries, which runs from the start.
		if run.AwaitsRepository(res) {
			run.StartedAt = nil
		}
		if run.CancelledBy != "" && run.AppliedAt == nil {
			return run.Finish(resource.RunCancelled, a.cancelNote, resource.Now())
		}
		return errors.Join(run.Requeue(resource.Now()), tx.FreeAfter(ctx, run.ID, wait))
	})
}

// Abort ends the run as failed, with a cause, or as cancelled, without.
func (a *Attempt) Abort(ctx context.Context, cause *resource.Error) error {
	if a.Run.Action == resource.Check && cause != nil {
		return a.endCheck(ctx, Result{Fingerprint: a.Resource.Watch.Known}, cause)
	}
	return a.advance(ctx, func(tx *store.Tx, res *resource.Resource, run *resource.Run) error {
		if err := a.presumeTheWorst(ctx, tx, res, run); err != nil {
			return err
		}
		if cause == nil {
			return run.Finish(resource.RunCancelled, a.cancelNote, resource.Now())
		}
		return run.Finish(resource.RunFailed, run.WithHalfDone(cause, res), resource.Now())
	})
}

// Result is what a successful run learnt.
type Result struct {
	// Seen is what exists now. Given nil, the resource is taken to be as asked.
	Seen *resource.Observation
	// Delivered is the secret that the run has left in Vault, if any.
	Delivered *resource.Delivered
	// Halted is set when an adopted instance turns out to be stopped.
	Halted bool
	// Drift is what a check found, or an apply left.
	Drift []resource.Change
	// Lasting and Access replace those of the resource's Watch.
	Lasting []string
	Access  map[string]resource.Access
	// Reads, unless nil, replaces that of the resource's Watch after an apply or an adoption.
	Reads []string
	// Fingerprint is that of the resource's objects as the run last read them.
	Fingerprint resource.Fingerprint
}

// endCheck ends a check with its result or, given a cause, as failed.
func (a *Attempt) endCheck(ctx context.Context, result Result, cause *resource.Error) error {
	return a.fenced(ctx, func(tx *store.Tx, res *resource.Resource, run *resource.Run) error {
		status, drift := resource.RunSucceeded, res.Watch.Outside(resource.NewDrift(result.Drift, new(resource.Now())))
		if cause != nil {
			// Drift that is known stays so; its absence no longer is.
			if status, drift.Status = resource.RunFailed, resource.DriftUnknown; len(res.Drift.Changes) > 0 {
				drift = res.Drift
			}
		} else {
			res.Watch.Access, res.Watch.Lasting = result.Access, result.Lasting
			res.Observe(result.Seen)
		}
		if err := run.Finish(status, cause, resource.Now()); err != nil {
			return err
		}
		if err := a.service.Ledger.Save(ctx, tx, res, run); err != nil {
			return err
		}
		res.Watch.Learn(run, result.Fingerprint, resource.Now())
		return a.service.recordCheck(ctx, tx, res, run, drift)
	})
}

// Succeed ends the run and makes its result the resource's.
func (a *Attempt) Succeed(ctx context.Context, result Result) error {
	if a.Run.Action == resource.Check {
		return a.endCheck(ctx, result, nil)
	}
	return a.advance(ctx, func(tx *store.Tx, res *resource.Resource, run *resource.Run) error {
		if run.Effects = nil; !run.Background {
			res.Observe(result.Seen)
			res.Delivered = result.Delivered
		}
		if run.Action.Creates() || run.Action.Retires() {
			if err := tx.DropCreate(ctx, res.ID, ""); err != nil {
				return err
			}
			if err := tx.DropDoubts(ctx, res.ID); err != nil {
				return err
			}
		}
		switch {
		case run.Action.Creates():
			outcome, known := a.Outcome(), res.Drift
			changed := resource.ChangedInputs(res.Spec, outcome.Spec)
			res.StaleReferences = slices.DeleteFunc(res.StaleReferences, func(input string) bool { return slices.Contains(changed, input) })
			res.Revision, res.Spec = outcome.Revision, outcome.Spec
			res.Applied, res.UnsettledAt, res.Halted = true, nil, outcome.Halted || result.Halted
			res.Drift = resource.NewDrift(result.Drift, new(resource.Now()))
			res.Watch.Learn(run, result.Fingerprint, resource.Now())
			if result.Reads != nil {
				res.Watch.Reads = result.Reads
			}
			res.Watch.Access, res.Watch.Lasting, res.Watch.Reverted, res.Watch.Left = result.Access, result.Lasting, "", nil
			res.Watch.Forgotten = nil
			if err := errors.Join(run.Timing.Commit(res, resource.Now()), a.service.tellOfDrift(ctx, tx, res, run, known)); err != nil {
				return err
			}
		case run.Action.Retires():
			res.UnsettledAt, res.ScheduledAt, res.Drift = nil, nil, resource.NewDrift(nil, new(resource.Now()))
		case run.Action.Powers():
			// No plan was made, so nothing but the power is known to be right.
			res.Halted = run.Action == resource.Stop
			res.Drift = res.Drift.Keep(func(_, path string) bool { return path != resource.PowerPath })
			res.Watch.Known, res.Watch.Seen = res.Watch.Known.Powered(), res.Watch.Seen.Powered()
		}
		return run.Finish(resource.RunSucceeded, nil, resource.Now())
	})
}

// SaveState stores the next version of the resource's state.
func (a *Attempt) SaveState(ctx context.Context, state *store.State) error {
	return a.fenced(ctx, func(tx *store.Tx, res *resource.Resource, _ *resource.Run) error {
		state.RunID = a.RunID
		return tx.AddState(ctx, res.ID, state)
	})
}

// Intend writes down a create before it is made.
func (a *Attempt) Intend(ctx context.Context, create store.Create) error {
	return a.fenced(ctx, func(tx *store.Tx, res *resource.Resource, _ *resource.Run) error {
		return tx.AddCreate(ctx, res.ID, create)
	})
}

// Settle takes a create out of the journal, once the state has its object or there is none.
func (a *Attempt) Settle(ctx context.Context, createID string) error {
	return a.fenced(ctx, func(tx *store.Tx, res *resource.Resource, _ *resource.Run) error {
		return tx.DropCreate(ctx, res.ID, createID)
	})
}

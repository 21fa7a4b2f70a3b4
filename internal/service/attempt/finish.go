package attempt

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/store"
	"github.com/rigger/rigger/internal/work"
)

// Finish gives the run up.
func (c *Control) Finish(ctx context.Context, lease work.Lease, outcome work.Outcome) error {
	if outcome.Left != nil {
		// On its own, so that a finding which cannot be stored does not keep the run from ending.
		err := c.fenced(ctx, lease, func(t turn) error { return c.saw(ctx, t, *outcome.Left) })
		if resource.IsFinal(err) || errors.Is(err, work.ErrRefused) {
			outcome.Left = nil
		} else if err != nil {
			return err
		}
	}
	err := c.fenced(ctx, lease, func(t turn) error {
		if err := takeTheRest(ctx, t, outcome); err != nil {
			return err
		}
		if err := vouch(ctx, t, &outcome); err != nil {
			return err
		}
		if err := t.EndAttempts(ctx, t.run.ID); err != nil {
			return err
		}
		if t.run.Providers == nil {
			t.run.Providers = outcome.Providers
		}
		if t.run.Action == resource.Check && (outcome.End == work.Succeeded || outcome.End == work.Failed) {
			return c.endCheck(ctx, t, outcome)
		}
		if err := c.end(ctx, t, outcome); err != nil {
			return err
		}
		if t.res.IsMember() && t.run.AppliedAt != nil {
			if err := t.WakeSiblings(ctx, t.res); err != nil {
				return err
			}
		}
		return c.svc.Ledger.Save(ctx, t.Tx, t.res, t.run)
	})
	if err == nil || errors.Is(err, work.ErrLeaseLost) {
		c.sealers.Remove(lease)
	}
	return err
}

// takeTheRest completes the timeline and the log, so that whoever sees the run end has seen all of both.
func takeTheRest(ctx context.Context, t turn, outcome work.Outcome) error {
	if outcome.Step != "" {
		t.run.Enter(outcome.Step, resource.Now())
	}
	if len(outcome.Log) == 0 {
		return nil
	}
	return t.AppendLog(ctx, t.lease, outcome.Log)
}

// vouch holds an outcome to what the gate has said in this attempt. A run waits for the gate's own words, whatever its
// worker has sent, and changes nothing by succeeding without a pass.
func vouch(ctx context.Context, t turn, outcome *work.Outcome) (err error) {
	freesAName := t.run.Action.Retires() && !t.res.Exists()
	switch {
	case outcome.End == work.Held && outcome.Approval != nil:
		outcome.Approval, err = t.Asked(ctx, t.lease, outcome.Approval.PlanDigest)
	case outcome.End == work.Succeeded && !t.run.Background && !freesAName && !t.held.Pass.Given():
		err = store.ErrNoPass
	}
	return err
}

func (c *Control) end(ctx context.Context, t turn, outcome work.Outcome) error {
	run, now := t.run, resource.Now()
	cancelled := run.CancelledBy != ""
	switch outcome.End {
	case work.Succeeded:
		return c.succeed(ctx, t, outcome.Result)
	case work.Requeued:
		// A forge's outage must not use up the time for retries, which runs from the start.
		if run.AwaitsRepository(t.res) {
			run.StartedAt = nil
		}
		if cancelled && run.AppliedAt == nil {
			return run.Finish(resource.RunCancelled, outcome.Note, now)
		}
		return errors.Join(run.Requeue(now), t.FreeAfter(ctx, run.ID, outcome.Wait))
	}

	if outcome.Left == nil {
		if err := presumeTheWorst(ctx, t); err != nil {
			return err
		}
	}
	switch {
	case outcome.End == work.Cancelled, outcome.End == work.Held && cancelled:
		return run.Finish(resource.RunCancelled, outcome.Note, now)
	case outcome.End == work.Failed && outcome.Cause != nil:
		return run.Finish(resource.RunFailed, run.WithHalfDone(outcome.Cause, t.res), now)
	case outcome.End == work.Held && outcome.Approval != nil:
		approval := *outcome.Approval
		approval.ExpiresAt = now.Add(c.svc.Config.ApprovalTTL)
		return errors.Join(run.Hold(approval, now), t.FreeAfter(ctx, run.ID, 0))
	}
	return fmt.Errorf("%w: the outcome %q is unknown or incomplete", work.ErrRefused, outcome.End)
}

// succeed ends the run and makes its result the resource's.
func (c *Control) succeed(ctx context.Context, t turn, result work.Result) error {
	res, run := t.res, t.run
	run.Effects = nil
	if !run.Background {
		res.Observe(result.Seen)
		res.Delivered = t.held.Delivered
	}
	if run.Action.Creates() || run.Action.Retires() {
		if err := t.DropCreate(ctx, res.ID, ""); err != nil {
			return err
		}
		if err := t.DropDoubts(ctx, res.ID); err != nil {
			return err
		}
	}
	switch {
	case run.Options.Invoke != "":
		// No object was planned, so the drift stays as it was known.
	case run.Action.Creates():
		if err := c.commit(ctx, t, result); err != nil {
			return err
		}
	case run.Action.Retires():
		res.UnsettledAt, res.ScheduledAt = nil, nil
		res.Drift = resource.NewDrift(nil, new(resource.Now()))
	case run.Action.Powers():
		// No plan was made, so nothing but the power is known to be right.
		res.Halted = run.Action == resource.Stop
		res.Drift = res.Drift.Keep(func(_, path string) bool { return path != resource.PowerPath })
		res.Watch.Known, res.Watch.Seen = res.Watch.Known.Powered(), res.Watch.Seen.Powered()
	}
	return run.Finish(resource.RunSucceeded, nil, resource.Now())
}

// commit puts the revision of an apply or an adoption in force.
func (c *Control) commit(ctx context.Context, t turn, result work.Result) error {
	wanted, err := c.wanted(ctx, t.Queries, t.held)
	if err != nil {
		return err
	}
	res, run, now := t.res, t.run, resource.Now()
	outcome, known := run.Outcome(t.held.Resource, wanted), res.Drift
	changed := resource.ChangedInputs(res.Spec, outcome.Spec)
	res.StaleReferences = slices.DeleteFunc(res.StaleReferences, func(input string) bool {
		return slices.Contains(changed, input)
	})
	res.Revision, res.Spec = outcome.Revision, outcome.Spec
	res.Applied, res.UnsettledAt = true, nil
	res.Arrive()
	res.Halted = outcome.Halted || result.Halted
	res.Drift = resource.NewDrift(result.Drift, &now)

	res.Watch.Learn(run, result.Fingerprint, now)
	if result.Reads != nil {
		res.Watch.Reads = result.Reads
	}
	res.Watch.Access, res.Watch.Lasting = result.Access, result.Lasting
	res.Watch.Reverted, res.Watch.Left, res.Watch.Forgotten = "", nil, nil
	if !run.Options.Narrow {
		res.Watch.Doubt = ""
		res.ShedAliases()
	}
	return errors.Join(run.Timing.Commit(res, now), c.tellOfDrift(ctx, t, known))
}

package attempt

import (
	"context"
	"errors"
	"slices"

	"github.com/rigger/rigger/internal/gate"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/service/judge"
	"github.com/rigger/rigger/internal/store"
	"github.com/rigger/rigger/internal/work"
)

// Judge prices a plan, records it, and takes it to the gate.
func (c *Control) Judge(ctx context.Context, lease work.Lease, proposal work.Proposal) (work.Verdict, error) {
	var verdict work.Verdict
	if _, err := c.admit(ctx, lease); err != nil {
		return verdict, err
	}
	if err := c.keepOrigins(ctx, &proposal.Plan); err != nil {
		return verdict, coded(err)
	}
	err := c.fenced(ctx, lease, func(t turn) (err error) {
		verdict, _, err = c.judge(ctx, t, proposal)
		if err == nil && verdict.Needed != nil {
			err = t.NoteAsked(ctx, lease, *verdict.Needed)
		}
		if err != nil {
			return err
		}
		return t.SaveRun(ctx, t.run)
	})
	return verdict, err
}

// judge has the run show a plan, and returns the gate's answer. The gate's refusal is no error here.
func (c *Control) judge(
	ctx context.Context, t turn, proposal work.Proposal,
) (verdict work.Verdict, _ gate.Pass, _ error) {
	plan := proposal.Whole()
	wanted, err := c.wanted(ctx, t.Queries, t.held)
	if err != nil {
		return verdict, gate.Pass{}, err
	}
	if t.run.AsJudged().Action.CarriesSpec() {
		if err := judge.KeepOffRetired(ctx, t.Queries, t.run, t.res, wanted.BlueprintDigest); err != nil {
			return verdict, gate.Pass{}, err
		}
		plan.Warnings, err = c.svc.Judge.WarnOfAllUsers(ctx, t.Queries, t.res, plan.Withdrawn)
		if err != nil {
			return verdict, gate.Pass{}, err
		}
	}
	if !t.run.Action.Powers() {
		plan.Identify(wanted.Spec)
	}
	plan.BindProviders(t.res.Providers, proposal.Providers)
	t.run.Providers = proposal.Providers
	outcome := t.run.Outcome(t.held.Resource, wanted)
	judged := t.run.AsJudged()
	given, err := c.svc.Judge.Plan(ctx, t.Tx, t.res, judged, outcome, plan)
	t.run.GuardrailsVersion = judged.GuardrailsVersion
	if err != nil && !resource.IsFinal(err) {
		return verdict, gate.Pass{}, err
	}
	verdict.Needed = given.Approval
	verdict.Refusal, _ = errors.AsType[*resource.Error](err)
	// A resumed run goes on showing the whole plan that it began to apply, not the remainder.
	if !t.run.Action.Powers() && (t.run.AppliedAt == nil || verdict.Needed != nil || verdict.Refusal != nil) {
		t.run.Plan = plan
	}
	verdict.Shown = t.run.Plan
	return verdict, given.Pass, nil
}

// Consent returns the approval that some uses must wait for, or nil if they need none.
func (c *Control) Consent(ctx context.Context, lease work.Lease, uses []resource.Use) (*resource.Approval, error) {
	h, err := c.recall(ctx, lease)
	if err != nil {
		return nil, err
	}
	q := c.svc.Store.Queries
	wanted, err := c.wanted(ctx, q, h)
	if err != nil {
		return nil, err
	}
	change := judge.Change{Run: h.run, Existing: h.Resource, Held: h.Resource, Wanted: wanted}
	demands, err := c.svc.Judge.Demands(ctx, q, change, uses)
	if err != nil || !slices.ContainsFunc(demands, func(due judge.Demand) bool { return concerns(due, uses) }) {
		return nil, coded(err)
	}
	var reviews []resource.Signoff
	var permits []string
	for _, due := range demands {
		reviews = resource.Demand(reviews, due.Review, due.Reason)
		permits = append(permits, due.Permit)
	}
	reviews = c.svc.Policy.Staffed(reviews, wanted.Environment)
	needed := h.run.AskConsent(reviews, permits, h.run.AppliedAt != nil)
	return needed, coded(q.NoteAsked(ctx, lease, *needed))
}

// concerns tells a demand for one of some uses from that for a reference to another resource, which the gate will make.
func concerns(due judge.Demand, uses []resource.Use) bool {
	return slices.ContainsFunc(uses, func(use resource.Use) bool {
		return slices.ContainsFunc(use.Holders, func(holder resource.Holder) bool {
			return holder.ResourceID == due.SourceID || holder.Permit(use.Deed) == due.Permit
		})
	})
}

// BeginApply asks the gate again, and marks the run as applying.
func (c *Control) BeginApply(ctx context.Context, lease work.Lease, proposal work.Proposal, unsettles bool) error {
	var stopped *resource.Error
	err := c.fenced(ctx, lease, func(t turn) (err error) {
		if t.run.CancelledBy != "" {
			return work.ErrCancelled
		}
		if t.held.Pass.Given() {
			return nil // The call is being repeated.
		}
		stopped, err = c.judgeAgain(ctx, t, proposal)
		switch {
		case err != nil:
			return err
		case stopped != nil:
			// So that the run shows what has stopped it.
			return t.SaveRun(ctx, t.run)
		}
		if err := c.begin(ctx, t, unsettles); err != nil {
			return err
		}
		return c.svc.Ledger.Save(ctx, t.Tx, t.res, t.run)
	})
	if err == nil && stopped != nil {
		return stopped
	}
	return err
}

// judgeAgain asks the gate once more, just before the apply. It returns what stops the run, or else keeps the pass for
// the rest of the attempt.
func (c *Control) judgeAgain(ctx context.Context, t turn, proposal work.Proposal) (*resource.Error, error) {
	if t.run.Background {
		return nil, store.ErrNoPass
	}
	verdict, pass, err := c.judge(ctx, t, proposal)
	switch {
	case err != nil || verdict.Refusal != nil:
		return verdict.Refusal, err
	case verdict.Needed != nil:
		// The next attempt's Judge says the same, and that attempt waits.
		due := resource.Errorf(resource.CodeReviewRequired, "The change has come to need a review since it was checked.")
		due.Temporary = true
		return due, nil
	}
	t.Present(pass)
	t.held.Pass = pass
	return nil, t.remember(ctx)
}

// begin marks a run that has its pass as applying.
func (c *Control) begin(ctx context.Context, t turn, unsettles bool) error {
	res, run, now := t.res, t.run, resource.Now()
	wanted, err := c.wanted(ctx, t.Queries, t.held)
	if err != nil {
		return err
	}
	if err := holdToProviders(ctx, t, wanted); err != nil {
		return err
	}
	res.UsedAliases = res.UsedAliases.With(wanted.Aliases)
	run.Undone = false
	if unsettles {
		res.UnsettledAt = &now
	}
	if run.Status == resource.RunApplying {
		return nil
	}
	// Until now a half-made resource kept the Spec that made it, for the rules to see.
	if !res.Applied && run.Action == resource.Apply {
		res.Revision, res.Spec = wanted.Revision, wanted.Spec
	}
	return errors.Join(run.Timing.Commit(res, now), run.BeginApply(now))
}

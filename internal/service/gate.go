package service

import (
	"cmp"
	"context"
	"slices"

	"github.com/rigger/rigger/internal/gate"
	"github.com/rigger/rigger/internal/policy"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/store"
)

// Judge prices a plan, records it, and takes it to the gate.
// The plan of a stop or a start has only its objects. It returns the approval that the run
// needs before it may go on, if any. A denial is a final error.
func (a *Attempt) Judge(ctx context.Context, plan *resource.Plan) (needed *resource.Approval, err error) {
	var refusal error
	err = a.fenced(ctx, func(tx *store.Tx, res *resource.Resource, run *resource.Run) error {
		if run.Action.CarriesSpec() {
			warnings, err := warnOfUsers(ctx, tx.Queries, res, plan.Withdrawn)
			if err != nil {
				return err
			}
			plan.Warnings = warnings
		}
		if needed, refusal = a.judge(ctx, tx, res, run, plan); refusal != nil && !resource.IsFinal(refusal) {
			return refusal
		}
		// A resumed run goes on showing the whole plan that it began to apply, not the remainder.
		if !run.Action.Powers() && (run.AppliedAt == nil || needed != nil || refusal != nil) {
			run.Plan = plan
		}
		a.Shown = run.Plan
		return tx.SaveRun(ctx, run)
	})
	if err != nil {
		return nil, err
	}
	return needed, refusal
}

// change is a run with the three things that the guardrails compare.
type change struct {
	run *resource.Run
	// existing is the record, held is the same resource as it was asked for, and wanted is what the run asks for.
	existing, held, wanted *resource.Resource
}

// changeOf takes the run's expiry and schedule for part of what is wanted, whether or not they already show.
func (s *Service) changeOf(
	ctx context.Context, q store.Queries, res *resource.Resource, run *resource.Run, wanted *resource.Resource,
) (change, error) {
	existing, after := *res, *wanted
	run.Timing.Without(&existing)
	after.SetClock(res.Clock())
	held, err := s.at(ctx, q, &existing, res.Revision)
	return change{run, &existing, held, &after}, cmp.Or(err, run.Timing.With(&after, run.CreatedAt))
}

func (a *Attempt) judge(
	ctx context.Context, tx *store.Tx, res *resource.Resource, run *resource.Run, plan *resource.Plan,
) (*resource.Approval, error) {
	s := a.service
	c, err := s.changeOf(ctx, tx.Queries, res, run, a.Outcome())
	if err != nil {
		return nil, err
	}
	if plan.Inputs, err = s.inputChanges(ctx, tx.Queries, c); err != nil {
		return nil, err
	}
	found, planned, err := s.price(ctx, tx.Queries, c, plan)
	if err != nil {
		return nil, err
	}
	if s.Policy.Mentions("objects") {
		bp, err := s.BlueprintAt(ctx, tx.Queries, c.wanted.BlueprintDigest)
		if err != nil {
			return nil, err
		}
		bp.MarkComputed(plan.Objects)
	}
	judged := *plan
	// What a failed create has left was never let through, so to the gate all of the cost is new.
	if !c.held.Applied && run.Action != resource.Adopt {
		judged.CostBefore = &resource.Cost{}
	}
	showCosts(c, plan)
	question, err := s.questionOfRun(ctx, tx.Queries, c, &judged)
	if err != nil {
		return nil, err
	}
	if c.wanted.InstanceType != "" && len(planned.Instances) == 1 {
		question.After.InstanceType = planned.InstanceType
	}
	verdict, err := gate.Judge(s.Policy, question)
	if err == nil && (run.Action.CarriesSpec() || run.Action == resource.Start) {
		err = s.claimQuota(ctx, tx, c, found, planned, plan.Unpriced)
	}
	if err != nil {
		return nil, err
	}
	a.judged, plan.Reviews = &question, verdict.Reviews
	return verdict.Approval, nil
}

// judgeAgain asks the gate once more, just before the apply. Only the time has moved since Judge.
func (a *Attempt) judgeAgain() (gate.Pass, error) {
	if a.judged == nil {
		return gate.Pass{}, store.ErrNoPass
	}
	a.judged.Now = Now()
	verdict, err := gate.Judge(a.service.Policy, *a.judged)
	if verdict.Approval != nil {
		// The next attempt's Judge says the same, and that attempt waits.
		due := resource.Errorf(CodeReviewRequired, "The change has come to need a review since it was checked.")
		due.Temporary = true
		return gate.Pass{}, due
	}
	return verdict.Pass, err
}

// question puts a change as the gate takes it, whatever its way in.
func (s *Service) question(
	ctx context.Context, q store.Queries, c change, plan *resource.Plan,
) (question gate.Change, err error) {
	question = gate.Change{
		Change:   policy.Change{Run: c.run, Plan: weigh(c, plan), Now: Now()},
		Existing: c.existing, Held: c.held, Wanted: c.wanted,
	}
	asked := c.wanted
	if c.run.Options.Forced() {
		if asked, err = s.withForce(ctx, q, c.wanted); err != nil {
			return question, err
		}
	}
	if question.After, err = s.forRules(ctx, q, asked); err != nil {
		return question, err
	}
	if c.existing.Exists() {
		question.Before, err = s.forRules(ctx, q, c.existing)
	}
	if err == nil && (c.run.Action.CarriesSpec() && c.run.Options.Edit == nil || c.run.Options.Forced()) {
		question.Inputs, err = s.limitedInputs(ctx, q, c.held, asked)
	}
	return question, err
}

// questionOfRun adds the reviews that other owners and resources call for.
func (s *Service) questionOfRun(
	ctx context.Context, q store.Queries, c change, plan *resource.Plan,
) (gate.Change, error) {
	question, err := s.question(ctx, q, c, plan)
	if err != nil || !c.run.Action.CarriesSpec() {
		return question, err
	}
	reviews, err := askReceiver(ctx, q, c, s.reviewReferences(c, nil))
	if err != nil {
		return question, err
	}
	question.Consents, err = s.consents(ctx, q, c, plan.Uses, reviews)
	return question, err
}

// foresee gives on arrival as much of the gate's answer as needs no plan. current is nil if the name is free.
func (s *Service) foresee(
	ctx context.Context, q store.Queries, run *resource.Run, current, wanted *resource.Resource,
) (gate.Verdict, error) {
	existing := cmp.Or(current, wanted)
	// These runs never come to the gate, as they change nothing in the cloud.
	if run.Action == resource.Check || run.Action.Retires() && !existing.Exists() {
		return gate.Verdict{}, nil
	}
	held, err := s.at(ctx, q, existing, existing.Revision)
	if err != nil {
		return gate.Verdict{}, err
	}
	var plan resource.Plan
	plan.CostBefore, plan.CostAfter = costs(run.Action, held, wanted)
	question, err := s.questionOfRun(ctx, q, change{run, existing, held, wanted}, &plan)
	if err != nil {
		return gate.Verdict{}, err
	}
	question.Unplanned = true
	return gate.Judge(s.Policy, question)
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

// weigh returns a plan as the rules should see it. To its new owner the whole cost of a resource is new, or a resize
// under a laxer owner could be handed back unseen. And asking for what was done in AWS by hand is still a rise.
func weigh(c change, plan *resource.Plan) *resource.Plan {
	weighed := *plan
	known := !slices.Contains([]*resource.Cost{c.held.Cost, c.wanted.Cost, plan.CostBefore}, nil)
	switch {
	case c.held.Owner != c.wanted.Owner:
		weighed.CostBefore = &resource.Cost{}
	case known && c.held.Cost.MonthlyUSD < min(c.wanted.Cost.MonthlyUSD, plan.CostBefore.MonthlyUSD):
		weighed.CostBefore = c.held.Cost
	}
	return &weighed
}

package service

import (
	"cmp"
	"context"
	"slices"

	"github.com/rigger/rigger/internal/policy"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/store"
)

// Judge is the one gate that every change passes, whatever asked for it. It prices a plan, records it, and holds it
// against the guardrails. The plan of a stop or a start has only its objects. It returns the approval that the run
// needs before it may go on, if any. A denial is a final error.
func (a *Attempt) Judge(ctx context.Context, plan *resource.Plan) (needed *resource.Approval, err error) {
	var refusal error
	err = a.fenced(ctx, func(tx *store.Tx, res *resource.Resource, run *resource.Run) error {
		if needed, refusal = a.service.gate(ctx, tx, res, run, a.Outcome(), plan); refusal != nil && !resource.IsFinal(refusal) {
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
func (s *Service) changeOf(ctx context.Context, q store.Queries, res *resource.Resource, run *resource.Run, wanted *resource.Resource) (change, error) {
	existing, after := *res, *wanted
	run.Timing.Without(&existing)
	after.SetClock(res.Clock())
	held, err := s.at(ctx, q, &existing, res.Revision)
	return change{run, &existing, held, &after}, cmp.Or(err, run.Timing.With(&after, run.CreatedAt))
}

func (s *Service) gate(ctx context.Context, tx *store.Tx, res *resource.Resource, run *resource.Run, wanted *resource.Resource, plan *resource.Plan) (*resource.Approval, error) {
	c, err := s.changeOf(ctx, tx.Queries, res, run, wanted)
	if err != nil {
		return nil, err
	}
	found, planned, err := s.price(ctx, tx.Queries, c, plan)
	if err != nil {
		return nil, err
	}
	var unsure []string
	switch {
	case run.Action.Converges():
		if err = s.Policy.Admit(c.held, c.wanted, run.CreatedAt); err == nil {
			unsure, err = s.Policy.AdmitObjects(c.wanted, c.held.Owner != c.wanted.Owner, append(slices.Clip(plan.Objects), c.inputs()))
		}
	case run.Action == resource.Release:
		err = res.Releasable()
	}
	if err == nil && (run.Action.CarriesSpec() || run.Action == resource.Start) {
		err = s.claimQuota(ctx, tx, c, found, planned, plan.Unpriced)
	}
	if err != nil {
		return nil, err
	}
	if c.wanted.InstanceType != "" && len(planned.Instances) == 1 {
		c.wanted.InstanceType = planned.InstanceType
	}
	verdict, err := s.judge(ctx, tx.Queries, c, plan, false)
	if err != nil {
		return nil, err
	}
	for _, reason := range unsure {
		verdict.Reviews = resource.Demand(verdict.Reviews, resource.Signoff{Owner: wanted.Owner}, reason)
	}
	return resource.Gate(res, run, plan, verdict.Reviews)
}

// inputs presents them as one more object, since a map of tags is unknown in the plan as soon as one of its keys is.
func (c change) inputs() resource.Object {
	object := resource.Object{Address: "an input", After: map[string]any{"inputs": c.wanted.Inputs}}
	if c.held.Applied {
		object.Before = map[string]any{"inputs": c.held.Inputs}
	}
	return object
}

// judge asks the rules and the other owners. With unplanned set, only the plan's costs are known.
func (s *Service) judge(ctx context.Context, q store.Queries, c change, plan *resource.Plan, unplanned bool) (policy.Verdict, error) {
	question := policy.Change{Run: c.run, After: c.wanted, Plan: weigh(c, plan), Unplanned: unplanned}
	if c.existing.Exists() {
		question.Before = c.existing
	}
	verdict, err := s.Policy.Evaluate(question)
	if err != nil || !c.run.Action.CarriesSpec() {
		return verdict, err
	}
	verdict.Reviews, err = s.consents(ctx, q, c, plan.Uses, s.reviewReferences(c, verdict.Reviews))
	return verdict, err
}

// foresee gives on arrival as much of the gate's answer as needs no plan. current is nil if the name is free.
func (s *Service) foresee(ctx context.Context, q store.Queries, run *resource.Run, current, wanted *resource.Resource) (policy.Verdict, error) {
	existing := cmp.Or(current, wanted)
	held, err := s.at(ctx, q, existing, existing.Revision)
	if err != nil {
		return policy.Verdict{}, err
	}
	var plan resource.Plan
	plan.CostBefore, plan.CostAfter = costs(run.Action, held, wanted)
	return s.judge(ctx, q, change{run, existing, held, wanted}, &plan, true)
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

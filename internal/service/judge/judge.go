// Package judge gathers the facts that package gate decides on, and keeps the quotas.
package judge

import (
	"cmp"
	"context"
	"slices"

	"github.com/rigger/rigger/internal/config"
	"github.com/rigger/rigger/internal/gate"
	"github.com/rigger/rigger/internal/policy"
	"github.com/rigger/rigger/internal/price"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/service/catalog"
	"github.com/rigger/rigger/internal/service/ledger"
	"github.com/rigger/rigger/internal/service/rulebook"
	"github.com/rigger/rigger/internal/service/seal"
	"github.com/rigger/rigger/internal/store"
)

// Judge takes every change to the gate, whatever its way in.
type Judge struct {
	Config  *config.Config
	Policy  *policy.Policy
	Meters  price.Meters
	Catalog *catalog.Catalog
	Secrets *seal.Keeper
	Ledger  *ledger.Ledger
}

// Change is a run with the three things that the guardrails compare.
type Change struct {
	Run *resource.Run
	// Existing is the record, Held is the same resource as it was asked for, and Wanted is what the run asks for.
	Existing, Held, Wanted *resource.Resource
}

// changeOf takes the run's expiry and schedule for part of what is wanted, whether or not they already show.
func (s *Judge) changeOf(
	ctx context.Context, q store.Queries, res *resource.Resource, run *resource.Run, wanted *resource.Resource,
) (Change, error) {
	existing, after := *res, *wanted
	run.Timing.Without(&existing)
	after.SetClock(res.Clock())
	held, err := s.Ledger.At(ctx, q, &existing, res.Revision)
	return Change{run, &existing, held, &after}, cmp.Or(err, run.Timing.With(&after, run.CreatedAt))
}

// Plan prices a run's plan, takes it to the gate and claims its share of the quota. outcome is the resource as the
// run's success would leave it.
func (s *Judge) Plan(
	ctx context.Context, tx *store.Tx, res *resource.Resource, run *resource.Run, outcome *resource.Resource,
	plan *resource.Plan,
) (gate.Verdict, error) {
	if err := rulebook.Refresh(ctx, tx.Queries, s.Policy); err != nil {
		return gate.Verdict{}, err
	}
	c, err := s.changeOf(ctx, tx.Queries, res, run, outcome)
	if err != nil {
		return gate.Verdict{}, err
	}
	plan.Inputs, err = s.inputChanges(ctx, tx.Queries, c)
	if err != nil {
		return gate.Verdict{}, err
	}
	found, planned, err := s.price(ctx, tx.Queries, c, plan)
	if err != nil {
		return gate.Verdict{}, err
	}
	if s.Policy.Mentions("objects") {
		bp, err := s.Catalog.BlueprintAt(ctx, tx.Queries, c.Wanted.BlueprintDigest)
		if err != nil {
			return gate.Verdict{}, err
		}
		bp.MarkComputed(plan.Objects)
	}
	judged := *plan
	// What a failed create has left was never let through, so to the gate all of the cost is new.
	if !c.Held.Applied && run.Action != resource.Adopt {
		judged.CostBefore = &resource.Cost{}
	}
	showCosts(c, plan)
	question, err := s.questionOfRun(ctx, tx.Queries, c, &judged)
	if err != nil {
		return gate.Verdict{}, err
	}
	// The question has taken up the stored guardrails, and so the scanners.
	question.Run.GuardrailsVersion = s.Policy.Version()
	if err := s.Policy.AssessScans(run, c.Wanted, plan, resource.Now()); err != nil {
		return gate.Verdict{}, err
	}
	question.Plan.Findings, question.Plan.Digest = plan.Findings, plan.Digest
	if c.Wanted.CanPower() && len(planned.Instances) == 1 {
		question.After.InstanceType = planned.InstanceType
	}
	verdict, err := s.Gate(question)
	if err == nil && (run.Action.CarriesSpec() || run.Action == resource.Start) {
		err = s.claimQuota(ctx, tx, c, found, planned, plan.Unpriced)
	}
	if err != nil {
		return gate.Verdict{}, err
	}
	plan.Reviews = verdict.Reviews
	return verdict, nil
}

// Gate asks the gate under one version of the guardrails, which the question's run records.
func (s *Judge) Gate(question gate.Change) (gate.Verdict, error) {
	inForce := s.Policy.Fixed()
	question.Run.GuardrailsVersion = inForce.Version()
	return gate.Judge(inForce, question)
}

// Question puts a change as the gate takes it, whatever its way in. It first takes up the stored guardrails, so that
// none is judged by an older version.
func (s *Judge) Question(
	ctx context.Context, q store.Queries, c Change, plan *resource.Plan,
) (question gate.Change, err error) {
	if err := rulebook.Refresh(ctx, q, s.Policy); err != nil {
		return question, err
	}
	return s.question(ctx, q, c, plan)
}

// QuestionUnder is Question for a gate that has other guardrails than those in force.
func (s *Judge) QuestionUnder(
	ctx context.Context, q store.Queries, supposed *policy.Policy, c Change, plan *resource.Plan,
) (gate.Change, error) {
	other := *s
	other.Policy = supposed
	return other.question(ctx, q, c, plan)
}

func (s *Judge) question(
	ctx context.Context, q store.Queries, c Change, plan *resource.Plan,
) (question gate.Change, err error) {
	question = gate.Change{
		Change:   policy.Change{Run: c.Run, Plan: weigh(c, plan), Now: resource.Now()},
		Existing: c.Existing, Held: c.Held, Wanted: c.Wanted,
	}
	asked := c.Wanted
	if c.Run.Options.Forced() {
		asked, err = s.WithForce(ctx, q, c.Wanted)
		if err != nil {
			return question, err
		}
	}
	question.After, err = s.forRules(ctx, q, asked)
	if err != nil {
		return question, err
	}
	if c.Existing.Exists() {
		question.Before, err = s.forRules(ctx, q, c.Existing)
	}
	if err == nil && (c.Run.Action.CarriesSpec() && c.Run.Options.Edit == nil || c.Run.Options.Forced()) {
		question.Inputs, err = s.limitedInputs(ctx, q, c.Held, asked)
	}
	return question, err
}

// questionOfRun adds the reviews that other owners and resources call for.
func (s *Judge) questionOfRun(
	ctx context.Context, q store.Queries, c Change, plan *resource.Plan,
) (gate.Change, error) {
	question, err := s.Question(ctx, q, c, plan)
	if err != nil {
		return question, err
	}
	question.Consents, err = s.askReaders(ctx, q, c)
	if err != nil || !c.Run.Action.CarriesSpec() {
		return question, err
	}
	renamed, err := s.inWantedTerms(ctx, q, c)
	if err != nil {
		return question, err
	}
	reviews, err := askReceiver(ctx, q, c, s.reviewOperation(c, s.reviewReferences(renamed, question.Consents)))
	if err != nil {
		return question, err
	}
	demands, err := s.Demands(ctx, q, c, plan.Uses)
	for _, due := range demands {
		reviews = resource.Demand(reviews, due.Review, due.Reason)
	}
	question.Consents = reviews
	return question, err
}

// Forecast gives on arrival as much of the gate's answer as needs no plan. current is nil if the name is free.
func (s *Judge) Forecast(
	ctx context.Context, q store.Queries, run *resource.Run, current, wanted *resource.Resource,
) (gate.Verdict, error) {
	existing := cmp.Or(current, wanted)
	// These runs never come to the gate, as they change nothing in the cloud.
	if run.Action == resource.Check || run.Action.Retires() && !existing.Exists() {
		return gate.Verdict{}, nil
	}
	held, err := s.Ledger.At(ctx, q, existing, existing.Revision)
	if err != nil {
		return gate.Verdict{}, err
	}
	var plan resource.Plan
	plan.CostBefore, plan.CostAfter = costs(run.Action, held, wanted)
	question, err := s.questionOfRun(ctx, q, Change{run, existing, held, wanted}, &plan)
	if err != nil {
		return gate.Verdict{}, err
	}
	question.Unplanned = true
	return s.Gate(question)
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
// under a laxer owner could be handed back unseen. And asking for what was done by hand is still a rise.
func weigh(c Change, plan *resource.Plan) *resource.Plan {
	weighed := *plan
	known := !slices.Contains([]*resource.Cost{c.Held.Cost, c.Wanted.Cost, plan.CostBefore}, nil)
	switch {
	case c.Held.Owner != c.Wanted.Owner:
		weighed.CostBefore = &resource.Cost{}
	case known && c.Held.Cost.MonthlyUSD < min(c.Wanted.Cost.MonthlyUSD, plan.CostBefore.MonthlyUSD):
		weighed.CostBefore = c.Held.Cost
	}
	return &weighed
}

// ObjectsForRules returns the present objects of a resource, if any rule would read them.
func (s *Judge) ObjectsForRules(
	ctx context.Context, q store.Queries, res *resource.Resource,
) ([]resource.Object, error) {
	if !s.Policy.Mentions("objects") {
		return nil, nil
	}
	held, err := s.Holdings(ctx, q, res, 0)
	return held.Objects, err
}

package stack

import (
	"cmp"
	"context"
	"slices"

	"github.com/rigger/rigger/internal/policy"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/service/batch"
	"github.com/rigger/rigger/internal/store"
)

// codePlannedLater means that a member needs outputs which only the apply of another will tell, so the plan has only
// its inputs and an estimate. It is only a warning. Next step: none. The member waits again if it does more than was shown.
const codePlannedLater = "planned_later"

// Weigh gives a run the plan of the whole, and takes that to the gate.
func (s *Leader) Weigh(ctx context.Context, tx *store.Tx, lead batch.Lead) ([]resource.Signoff, error) {
	stack, run := lead.Stack, lead.Run
	// As for any resource, these change nothing in the cloud.
	if run.Action == resource.Check || actionOf(run).Retires() && !stack.Exists() {
		return nil, nil
	}
	plan, err := s.join(ctx, tx.Queries, lead)
	if err != nil {
		return nil, err
	}
	reviews, err := s.Judge.Whole(ctx, tx.Queries, stack, run, plan)
	if !run.Action.Powers() {
		run.Plan = plan
	}
	if err != nil {
		return nil, err
	}
	plan.Reviews = withMembersReviews(reviews, lead.Batch.Items)
	return reviews, s.fitQuota(ctx, tx, lead)
}

// join returns the members' plans as one. That of a member's turn takes the place of what was foreseen.
func (s *Leader) join(ctx context.Context, q store.Queries, lead batch.Lead) (*resource.Plan, error) {
	live, err := madeMembers(ctx, q, lead.Stack)
	if err != nil {
		return nil, err
	}
	var shares []resource.Share
	var later []*resource.Error
	for _, item := range lead.Batch.Items {
		plan, err := latestPlan(ctx, q, item)
		if err != nil {
			return nil, err
		}
		if plan == nil && item.Unplanned && item.Action == resource.Apply && item.Status.Ahead() {
			later = append(later, resource.Errorf(codePlannedLater, "The member %s (%s) %s.",
				item.Member, item.Blueprint, plannedLater(item)))
		}
		plan = cmp.Or(plan, item.Plan)
		if plan != nil {
			shares = append(shares, resource.Share{Member: item.Member, Plan: plan})
			delete(live, item.Member)
		}
	}
	for key, member := range live {
		shares = append(shares, resource.Share{Member: key, Cost: member.Billed(), Charges: member.Charges})
	}
	whole := resource.Join(shares)
	whole.Warnings = append(whole.Warnings, later...)
	return whole, nil
}

// latestPlan returns the whole plan of an item's turn, or else the one made before, or nil.
func latestPlan(ctx context.Context, q store.Queries, item *resource.BatchItem) (*resource.Plan, error) {
	for _, id := range []string{item.RunID, item.PlanRunID} {
		if id == "" {
			continue
		}
		run, err := q.Run(ctx, id)
		if err != nil {
			return nil, err
		}
		if run.Plan != nil {
			return run.Plan, nil
		}
	}
	return nil, nil
}

// rejoin has a run that waits again, or has ended, show what its members' own runs have planned.
func (s *Leader) rejoin(ctx context.Context, q store.Queries, lead batch.Lead) error {
	b, shown := lead.Batch, lead.Run.Plan
	if shown == nil || !b.Begun || b.Status != resource.BatchWaiting && !b.Status.Finished() {
		return nil
	}
	plan, err := s.join(ctx, q, lead)
	if err != nil {
		return err
	}
	// The gate has added those about the stack's own outputs.
	for _, warning := range shown.Warnings {
		repeated := slices.ContainsFunc(plan.Warnings, func(other *resource.Error) bool { return *other == *warning })
		if warning.Code != codePlannedLater && !repeated {
			plan.Warnings = append(plan.Warnings, warning)
		}
	}
	plan.Inputs, plan.Reviews, lead.Run.Plan = shown.Inputs, shown.Reviews, plan
	return nil
}

// withMembersReviews returns all that a run will wait for, as a pull request says it.
func withMembersReviews(own []resource.Signoff, items []*resource.BatchItem) (all []resource.Signoff) {
	all = resource.MergeReviews(own)
	for _, item := range items {
		all = resource.MergeReviews(all, item.Reviews)
	}
	return all
}

// fitQuota refuses an apply or a start whose members fit their owner's quota one by one, but not together.
func (s *Leader) fitQuota(ctx context.Context, tx *store.Tx, lead batch.Lead) error {
	// Once it has begun, the members' own runs have claimed their shares.
	if action := actionOf(lead.Run); !action.Converges() && action != resource.Start || lead.Batch.Begun {
		return nil
	}
	wanted, err := s.Ledger.At(ctx, tx.Queries, lead.Stack, lead.Run.Revision)
	if err != nil {
		return err
	}
	live, err := tx.MembersByKey(ctx, lead.Stack.Name)
	if err != nil {
		return err
	}
	return s.Judge.CheckGrowth(ctx, tx, wanted, growthOf(lead.Batch.Items, live, wanted.Owner))
}

// growthOf returns what the items add to what an owner's quota counts already. A saving frees nothing until it is made.
func growthOf(items []*resource.BatchItem, live map[string]*resource.Resource, owner string) (growth policy.Growth) {
	for _, item := range items {
		member := live[item.Member]
		if item.Action == resource.Start && member != nil && member.Cost != nil {
			growth.MonthlyUSD += max(member.Cost.MonthlyUSD-member.AskedUSD, 0)
		}
		if item.Action != resource.Apply {
			continue
		}
		var counted float64
		if member != nil && member.Owner == owner {
			counted = member.AskedUSD
		} else {
			growth.Resources++
		}
		if item.Plan == nil || item.Plan.CostAfter == nil {
			continue
		}
		after := item.Plan.CostAfter
		if item.Plan.CostWhileRunning {
			after = after.At(resource.PowerStopped)
		}
		growth.MonthlyUSD += max(after.MonthlyUSD-counted, 0)
	}
	return growth
}

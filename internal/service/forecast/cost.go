package forecast

import (
	"context"
	"fmt"
	"slices"

	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/service/judge"
	"github.com/rigger/rigger/internal/service/request"
)

// estimate returns the costs that the plan of a draft is expected to have. Only a Spec can change them.
func (s *Forecaster) estimate(ctx context.Context, draft request.Draft) (*resource.Plan, error) {
	if action := draft.Order.Action; action != resource.Apply && action != resource.PlanOnly {
		return &resource.Plan{CostAfter: draft.Wanted.Cost}, nil
	}
	return s.Judge.EstimateCost(ctx, s.Store.Queries, draft.Current, draft.Wanted, draft.Deferred)
}

// isOpen reports whether an estimate has no cost where a plan may have one.
func isOpen(estimate *resource.Plan) bool {
	return estimate.CostAfter == nil && slices.ContainsFunc(estimate.Charges, judge.Untold)
}

// exceeds reports whether an estimate rises to more than a limit.
func exceeds(estimate *resource.Plan, limitUSD float64) bool {
	before, after := estimate.CostBefore, estimate.CostAfter
	return before != nil && after != nil && after.MonthlyUSD > max(limitUSD, before.MonthlyUSD)
}

// setCosts gives a forecast its costs before and after.
func setCosts(f *resource.Forecast, action resource.Action, wanted *resource.Resource, estimated *resource.Cost) {
	before, was := &resource.Cost{}, resource.PowerAbsent
	if f.Current != nil {
		before, was = f.Current.Cost, f.Current.Power
	}
	after, will := before, was
	switch action {
	case resource.Destroy:
		after, will = &resource.Cost{}, resource.PowerAbsent
	case resource.Stop:
		will = resource.PowerStopped
	case resource.Start:
		will = resource.PowerRunning
	case resource.Apply, resource.Adopt, resource.PlanOnly:
		switch {
		case wanted.CanPower() && was == resource.PowerAbsent:
			after, will = estimated, resource.PowerRunning
		case wanted.CanPower():
			after, will = estimated, wanted.WantedPower()
		case action != resource.Adopt:
			after = estimated
		}
	default:
	}
	f.CostBefore, f.CostAfter, f.CostWhileRunning = resource.Compare(before, after, was, will)
}

func costSentence(f *resource.Forecast, action resource.Action, wanted *resource.Resource, open bool) string {
	before, after := f.CostBefore, f.CostAfter
	subject := "Its cost"
	if f.CostWhileRunning {
		subject = "Its cost while it runs"
	}
	launches := wanted.CanPower() && (f.Current == nil || f.Current.Power == resource.PowerAbsent)
	switch {
	case f.Effect == resource.EffectOther && !action.Powers():
		return ""
	case f.Effect == resource.EffectDestroy && (before == nil || before.MonthlyUSD == 0):
		return ""
	case f.Effect == resource.EffectDestroy:
		return "That saves " + monthly(before) + "."
	case open:
		return "Its plan will show what it costs."
	case after == nil:
		return "Rigger has no price for it."
	case wanted.IsStack() && after.MonthlyUSD == 0 && (before == nil || before.MonthlyUSD == 0):
		return "Rigger knows of no fixed cost for its members. Some may be billed by use."
	case launches:
		return "It will cost " + monthly(after) + " while it runs."
	case before == nil, f.Effect == resource.EffectCreate:
		return "It will cost " + monthly(after) + "."
	case before.MonthlyUSD == after.MonthlyUSD:
		return subject + " stays at " + monthly(after) + "."
	}
	return fmt.Sprintf("%s goes from $%.2f to %s.", subject, before.MonthlyUSD, monthly(after))
}

func monthly(cost *resource.Cost) string {
	amount := fmt.Sprintf("$%.2f a month", cost.MonthlyUSD)
	if cost.Approximate {
		return "about " + amount
	}
	return amount
}

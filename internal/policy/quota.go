package policy

import (
	"math"

	"github.com/rigger/rigger/internal/resource"
)

// Quota checks that a change keeps the owner within the layer's limits on count and cost. others totals the scope's
// other resources, and before is nil for a new one. A change that uses no more than before always passes, so an owner
// who is over a limit can get back under it.
func (l Layer) Quota(others resource.OwnerSummary, before, after *resource.Resource) error {
	was, will := useOf(l.Owner, before), useOf(l.Owner, after)
	if l.MaxResources > 0 && will.counts && !was.counts && others.Resources >= l.MaxResources {
		return resource.Errorf(resource.CodeQuota, "%s has reached its limit on resources: %d of %d.", l, others.Resources,
			l.MaxResources).
			WithHint("Destroy one, or ask an administrator to raise max_resources.")
	}
	if l.MaxMonthlyUSD == 0 ||
		will.instanceType != "" && will.instanceType == was.instanceType && will.monthlyUSD <= was.monthlyUSD {
		return nil
	}
	if will.instanceType != "" && after.Cost == nil {
		return resource.Errorf(resource.CodeQuota, "The instance type %.80q has no known price, and %s has a limit on cost.",
			will.instanceType, l).
			WithHint("Choose another type, or ask an administrator to refresh the prices.")
	}
	total := others.MonthlyUSD + will.monthlyUSD
	if will.monthlyUSD > was.monthlyUSD && math.Round(total*100) > math.Round(l.MaxMonthlyUSD*100) {
		return resource.Errorf(resource.CodeQuota, "This would bring %s to %.2f USD a month; its limit is %.2f.", l, total,
			l.MaxMonthlyUSD).
			WithHint("Choose a smaller type, stop or destroy something, or ask an administrator to raise max_monthly_usd.")
	}
	return nil
}

// use is what one resource takes of an owner's quota. A stopped instance counts, but costs only what is beside it.
type use struct {
	counts       bool
	instanceType string
	monthlyUSD   float64
}

func useOf(owner string, res *resource.Resource) use {
	if res == nil || res.IsStack() || res.Retired() || res.Owner != owner {
		return use{}
	}
	u := use{counts: true, monthlyUSD: res.AskedMonthly()}
	if !res.Halted {
		u.instanceType = res.InstanceType
	}
	return u
}

package policy

import (
	"math"

	"github.com/rigger/rigger/internal/resource"
)

// Growth is what several resources would add to their owner's usage.
type Growth struct {
	Resources  int
	MonthlyUSD float64
}

// Room refuses a growth that does not fit the layer's quota as a whole.
func (l Layer) Room(usage resource.OwnerSummary, growth Growth) error {
	count, total := usage.Resources+growth.Resources, usage.MonthlyUSD+growth.MonthlyUSD
	switch {
	case l.MaxResources > 0 && growth.Resources > 0 && count > l.MaxResources:
		return resource.Errorf(resource.CodeQuota, "The members would bring %s to %d resources; its limit is %d.", l, count,
			l.MaxResources).
			WithHint("Destroy some, or ask an administrator to raise max_resources.")
	case l.MaxMonthlyUSD > 0 && growth.MonthlyUSD > 0 && math.Round(total*100) > math.Round(l.MaxMonthlyUSD*100):
		return resource.Errorf(resource.CodeQuota, "The members would bring %s to %.2f USD a month; its limit is %.2f.", l,
			total, l.MaxMonthlyUSD).
			WithHint("Choose smaller sizes, stop or destroy something, or ask an administrator to raise max_monthly_usd.")
	}
	return nil
}

package resource_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/internal/resource"
)

func TestOnlyASizeWithoutAPriceMakesAStacksCostUnknown(t *testing.T) {
	known := &resource.Cost{MonthlyUSD: 13.98}
	database := resource.Share{Member: "db", Plan: &resource.Plan{CostBefore: known, CostAfter: known}}
	for basis, want := range map[resource.Basis]*resource.Cost{
		resource.ByUse: known, resource.NotPriced: known, resource.PriceUnknown: nil,
	} {
		charges := []resource.Charge{{Basis: basis}}
		for _, other := range []resource.Share{{Plan: &resource.Plan{Charges: charges}}, {Charges: charges}} {
			whole := resource.Join([]resource.Share{database, other})
			require.Equal(t, []*resource.Cost{want, want}, []*resource.Cost{whole.CostBefore, whole.CostAfter}, basis)
		}
		stack := &resource.Resource{Members: []resource.Member{{Member: "db"}, {Member: "other"}}}
		stack.Survey(map[string]*resource.Resource{
			"db": {Applied: true, Status: resource.Ready, Cost: known}, "other": {Applied: true, Status: resource.Ready, Charges: charges},
		})
		if want == nil {
			require.Nil(t, stack.Cost)
		} else {
			require.Equal(t, want.MonthlyUSD, stack.Cost.MonthlyUSD)
		}
	}
}

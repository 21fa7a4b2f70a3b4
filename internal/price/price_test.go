package price_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/internal/price"
	"github.com/rigger/rigger/internal/resource"
)

func TestMonthly(t *testing.T) {
	table := price.Shipped()
	require.Equal(t, &resource.Cost{MonthlyUSD: 7.59}, table.Monthly(resource.Vendors[0], "us-east-1", "t3.micro"))
	require.Equal(t, &resource.Cost{MonthlyUSD: 560.64}, table.Monthly(resource.Vendors[0], " US-East-1 ", "M5.4xlarge"))
	require.Equal(t, &resource.Cost{MonthlyUSD: 7.59, Approximate: true}, table.Monthly(resource.Vendors[0], "sa-east-1", "t3.micro"))
	require.Nil(t, table.Monthly(resource.Vendors[0], "us-east-1", "z99.large"))
	require.Nil(t, table.Monthly(resource.Vendors[0], "us-east-1", ""))
}

func TestEveryShippedTypeHasAPrice(t *testing.T) {
	types := price.Shipped().Types(resource.Vendors[0])
	require.Greater(t, len(types), 1000)
	require.IsIncreasing(t, types)
	for _, name := range types {
		require.Positive(t, price.Shipped().Monthly(resource.Vendors[0], "us-east-1", name).MonthlyUSD, name)
	}
}

func TestWithRefreshesACopy(t *testing.T) {
	table := price.Shipped().
		With("sa-east-1", map[string]float64{"t3.micro": 0.02, "z99.large": 1, "t3.small": 0}).
		With("us-east-1", map[string]float64{"t3.nano": 0.01})

	require.Equal(t, &resource.Cost{MonthlyUSD: 14.6}, table.Monthly(resource.Vendors[0], "sa-east-1", "t3.micro"))
	require.Equal(t, &resource.Cost{MonthlyUSD: 15.18, Approximate: true}, table.Monthly(resource.Vendors[0], "sa-east-1", "t3.small"))
	require.Equal(t, &resource.Cost{MonthlyUSD: 7.3}, table.Monthly(resource.Vendors[0], "us-east-1", "t3.nano"))
	require.Equal(t, &resource.Cost{MonthlyUSD: 7.59}, table.Monthly(resource.Vendors[0], "us-east-1", "t3.micro"))
	require.Contains(t, table.Types(resource.Vendors[0]), "z99.large")
	require.Nil(t, table.Monthly(resource.Vendors[0], "us-east-1", "z99.large"))

	require.NotContains(t, price.Shipped().Types(resource.Vendors[0]), "z99.large")
	require.Equal(t, &resource.Cost{MonthlyUSD: 3.8}, price.Shipped().Monthly(resource.Vendors[0], "us-east-1", "t3.nano"))
}

func TestTheCostOfSeveralInstances(t *testing.T) {
	cost := func(powers map[string]resource.Power) *resource.Cost {
		var instances []resource.Instance
		for size, power := range powers {
			instances = append(instances, resource.Instance{Type: size, Region: "us-east-1", Power: power})
		}
		return price.Shipped().Cost(resource.Vendors[0], instances, nil)
	}
	const on, off = resource.PowerRunning, resource.PowerStopped
	both := &resource.Cost{MonthlyUSD: 11.39}
	require.Equal(t, both, cost(map[string]resource.Power{"t3.micro": on, "t3.nano": on}))
	require.Equal(t, both, cost(map[string]resource.Power{"t3.micro": off, "t3.nano": off}), "as it is once started")
	require.Equal(t, &resource.Cost{MonthlyUSD: 7.59}, cost(map[string]resource.Power{"t3.micro": on, "z99.large": off}))
	require.Nil(t, cost(map[string]resource.Power{"t3.micro": on, "z99.large": on}))
	require.Nil(t, cost(nil))
}

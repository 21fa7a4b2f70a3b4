package stack_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/internal/config"
	"github.com/rigger/rigger/internal/resource"
	st "github.com/rigger/rigger/internal/service/servicetest"
)

func TestAServiceIsPricedWholeBeforeAnyPlan(t *testing.T) {
	w := st.NewWorld(t, func(c *config.Config) { c.Defaults.ApprovalAboveUSD, c.Defaults.MaxMonthlyUSD = 45, 100 })
	forecast := func(inputs map[string]any) *resource.Forecast {
		return w.Forecast(st.DevB, st.Made("aws-service", inputs))
	}
	small := forecast(map[string]any{"nat": "none"})
	require.Contains(t, small.Summary, "It will cost $13.98 a month.", "the bucket and the queue add nothing")
	require.Nil(t, small.Approval)

	// Neither the gateway nor the database would need approval alone.
	connected := forecast(map[string]any{"nat": "single"})
	require.Equal(t, &resource.Cost{MonthlyUSD: 50.48}, connected.CostAfter)
	require.Contains(t, connected.Approval.Reasons[0], "50.48")

	large := forecast(map[string]any{"nat": "single", "storage_gb": 500})
	require.Len(t, large.Problems, 1)
	require.Equal(t, resource.CodeQuota, large.Problems[0].Code)

	w.Govern(func(c *config.Config) { c.Defaults.MaxMonthlyUSD = 0 })
	rare := forecast(map[string]any{"size": "db.x2g.16xlarge"})
	require.Equal(t, resource.EffectCreate, rare.Effect, rare.Summary)
	require.Nil(t, rare.CostAfter)
}

func TestAStackThatIsBilledByUseIsNotSaidToBeFree(t *testing.T) {
	w := st.NewWorld(t, st.WithPublishers)
	st.PublishStack(t, w.Service, "name: queues\nmembers: {jobs: {blueprint: aws-sqs-queue}}")
	require.Contains(t, w.Forecast(st.DevB, st.Made("queues", nil)).Summary,
		"Rigger knows of no fixed cost for its members. Some may be billed by use.")
}

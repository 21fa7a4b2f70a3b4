package cli

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/client"
)

func TestCostsShowWhatIsBilledAndWhatIsAskedForApart(t *testing.T) {
	s := newScript(t)
	stopped := client.Resource{
		Name: "idle", Status: client.Stopped, Power: client.PowerStopped,
		Cost: &client.Cost{MonthlyUSD: 12.84, StoppedUSD: 1.6},
	}
	waiting := client.Resource{Name: "huge", Cost: &client.Cost{}, AskedCost: &client.Cost{MonthlyUSD: 565.89}}
	s.answer("GET /v1/resources", page(stopped, waiting))
	s.answer("GET /v1/resources/idle", stopped)
	s.answer("GET /v1/summary", page(client.OwnerSummary{Owner: "team-a", Resources: 2, MonthlyUSD: 1.6, AskedUSD: 565.89}))

	require.Regexp(t, `MONTHLY +UNPRICED +ASKED\n.*team-a +2 +\$1\.60 +0 +\+\$565\.89`, piped(t, "costs").stdout)
	require.Regexp(t, `idle .* \$1\.60 .*\nhuge .* \$0\.00 .* \$565\.89`, piped(t, "list").stdout)
	require.Contains(t, piped(t, "get", "idle").stdout, "$1.60, and $12.84 while it runs")
}

func TestACreateWithoutAPriceIsNotShownAsFree(t *testing.T) {
	s := newScript(t)
	waiting := client.Resource{Name: "edge", Cost: &client.Cost{}, ActiveRunID: "run-1"}
	s.answer("GET /v1/resources", page(waiting))
	s.answer("GET /v1/resources/edge", waiting)
	require.Regexp(t, `edge .* unknown`, piped(t, "list").stdout)
	require.Contains(t, piped(t, "get", "edge").stdout, "price unknown; nothing exists yet")
}

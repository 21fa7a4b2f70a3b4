package store_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/internal/store"
)

func TestTheUpgradeTakesWhatDoesNotExistOutOfTheTotals(t *testing.T) {
	b := newBench(t)
	for _, name := range []string{"waiting", "missing", "running", "unpriced"} {
		b.queue(name, teamA)
	}
	b.sql(`
		UPDATE resources SET cost = '{"monthly_usd": 560.64}' WHERE name = 'waiting';
		UPDATE resources SET cost = '{"monthly_usd": 11.24, "stopped_usd": 3.65}', applied = true WHERE name = 'missing';
		UPDATE resources SET cost = '{"monthly_usd": 32}', applied = true, power = 'running' WHERE name = 'running';
		UPDATE resources SET cost = NULL, power = '' WHERE name = 'unpriced'`)

	b.migrateAgain("asked_costs", `ALTER TABLE resources DROP asked_cost; ALTER TABLE runs DROP undone`)
	total := must(b.Summary(t.Context(), store.ResourceFilter{}, false))[0]
	require.Equal(t, []any{35.65, 568.23, 0}, []any{total.MonthlyUSD, total.AskedUSD, total.Unpriced})
}

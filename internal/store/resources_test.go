package store_test

import (
	"testing"

	"github.com/google/uuid"
	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/store"
)

func TestPagesHoldEachResourceOnce(t *testing.T) {
	b, ctx := newBench(t), t.Context()
	for i, name := range []string{"web-3", "db-1", "web-1", "db-2", "web-2"} {
		b.queue(name, []string{teamA, teamB}[i%2])
	}
	list := func(filter store.ResourceFilter, limit int) (names []string) {
		for paging := (store.Paging{Limit: limit}); ; {
			page := must(b.Resources(ctx, filter, paging))
			require.LessOrEqual(t, len(page.Items), limit)
			for _, res := range page.Items {
				names = append(names, res.Name)
			}
			if paging.Cursor = page.NextCursor; paging.Cursor == "" {
				return names
			}
		}
	}
	for limit := 1; limit <= 6; limit++ {
		require.Equal(t, []string{"db-1", "db-2", "web-1", "web-2", "web-3"}, list(store.ResourceFilter{}, limit))
		require.Equal(t, []string{"db-1", "db-2"}, list(store.ResourceFilter{Owner: teamB}, limit))
	}
	require.Equal(t, []string{"db-1", "web-1"}, list(store.ResourceFilter{NameContains: "b-1"}, 10))
	require.Empty(t, list(store.ResourceFilter{NameContains: "%"}, 10), "what was typed is no pattern")
}

func TestANameMeansItsLiveBearer(t *testing.T) {
	b, ctx := newBench(t), t.Context()
	old := b.queue("web-1", teamA)
	b.inTx(func(tx *store.Tx) error {
		res := must(tx.LockResource(ctx, old.ResourceID))
		res.Settled, res.Status = resource.Destroyed, resource.Destroyed
		return tx.SaveResource(ctx, res)
	})
	require.Equal(t, old.ResourceID, must(b.Resource(ctx, "web-1")).ID)
	require.Empty(t, must(b.Resources(ctx, store.ResourceFilter{}, store.Paging{Limit: 10})).Items)

	fresh := b.queue("web-1", teamB)
	require.Equal(t, fresh.ResourceID, must(b.Resource(ctx, "web-1")).ID)
	require.Equal(t, teamA, must(b.Resource(ctx, old.ResourceID)).Owner)
}

func TestUsageCountsWhatIsOnlyAskedFor(t *testing.T) {
	b := newBench(t)
	one := b.queue("web-1", teamA)
	b.queue("web-2", teamA)
	b.queue("web-3", teamB)
	b.inTx(func(tx *store.Tx) error {
		all, others := must(tx.Usage(t.Context(), resource.Scope{Owner: teamA}, uuid.NewString())), must(tx.Usage(t.Context(), resource.Scope{Owner: teamA}, one.ResourceID))
		require.Equal(t, []int{2, 1}, []int{all.Resources, others.Resources})
		require.Positive(t, others.MonthlyUSD)
		require.InDelta(t, 2*others.MonthlyUSD, all.MonthlyUSD, 0.001)
		return nil
	})
}

package store_test

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/store"
)

func (b bench) connect() *pgx.Conn {
	db := must(pgx.Connect(b.t.Context(), b.svc.Config.Database.URL))
	b.t.Cleanup(func() { _ = db.Close(b.t.Context()) })
	return db
}

func TestTotalsAreThoseOfTheRowsWhateverWritersDo(t *testing.T) {
	b := newBench(t)
	const writers, each = 4, 3
	ctx, owners := t.Context(), []string{teamA, teamB}
	var all errgroup.Group
	for w := range writers {
		var ids []string
		for i := range each {
			ids = append(ids, b.queue(fmt.Sprint("web-", w*each+i), teamA).ResourceID)
		}
		db, random := b.connect(), rand.New(rand.NewPCG(1, uint64(w)))
		pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
		all.Go(func() error {
			for range 100 {
				id := pick(ids...)
				_, err := db.Exec(ctx, fmt.Sprintf(`BEGIN;
					UPDATE resources SET status = '%s', settled = '%s', power = '%s', environment = '%s', asked_usd = %d / 7.0, cost = %s,
						spec = spec || '{"owner": "%s"}' WHERE id = '%s';
					UPDATE runs SET owner = '%s', monthly_usd = %d / 3.0, finished_at = %s WHERE resource_id = '%[8]s'; %[12]s`,
					pick("running", "failed"), pick("running", "running", "destroyed"), pick("running", "stopped"), pick("", "dev"), random.IntN(90),
					pick("NULL", `'{"monthly_usd": 9.19, "stopped_usd": 1.6}'`), pick(owners...), id,
					pick(owners...), random.IntN(60), pick("NULL", "now()"), pick("COMMIT", "COMMIT", "ROLLBACK")))
				if err != nil {
					return err
				}
			}
			return nil
		})
	}
	require.NoError(t, all.Wait())

	db := b.connect()
	require.NotEmpty(t, must(b.Summary(ctx, store.ResourceFilter{}, false)))
	for _, f := range []store.ResourceFilter{{}, {Retired: true}, {Owner: teamB}, {Statuses: []string{"failed"}}, {Environment: "dev"}} {
		tallied := must(b.Summary(ctx, f, true))
		f.NameContains = "web-" // That has each row counted.
		require.Equal(t, must(b.Summary(ctx, f, true)), tallied)
	}
	for _, res := range must(b.Resources(ctx, store.ResourceFilter{Retired: true}, store.Paging{Limit: 100})).Items {
		var counted resource.OwnerSummary
		require.NoError(t, db.QueryRow(ctx, `
			SELECT count(*), coalesce(sum(usd), 0) FROM (SELECT max(usd) AS usd FROM (
				SELECT id, greatest(asked_usd, CASE WHEN power = 'running' THEN (cost ->> 'monthly_usd')::float8 END) AS usd
				FROM resources WHERE owner = $1 AND $3 IN ('', environment) AND NOT retired
				UNION ALL SELECT resource_id, monthly_usd FROM runs WHERE owner = $1 AND $3 IN ('', environment) AND finished_at IS NULL
			) claims WHERE id <> $2 GROUP BY id) each_resource`, res.Owner, res.ID, res.Environment).Scan(&counted.Resources, &counted.MonthlyUSD))
		b.inTx(func(tx *store.Tx) error {
			usage, err := tx.Usage(ctx, res.Scope(), res.ID)
			require.Equal(t, counted.Resources, usage.Resources)
			require.InDelta(t, counted.MonthlyUSD, usage.MonthlyUSD, 1e-6)
			return err
		})
	}
}

func TestAFrozenWriterHoldsUpNoTally(t *testing.T) {
	b := newBench(t)
	ctx, frozen, other := t.Context(), b.connect(), b.connect()
	for _, name := range []string{"one", "two", "three"} {
		b.queue(name, teamA)
	}
	must(frozen.Exec(ctx, `BEGIN; UPDATE resources SET status = 'failed' WHERE name = 'one'`))
	must(other.Exec(ctx, `SET lock_timeout = '1s'; UPDATE resources SET status = 'failed' WHERE name = 'two'`))
	require.Equal(t, map[string]float64{"creating": 2, "failed": 1}, must(b.Census(ctx)).Resources)
	must(frozen.Exec(ctx, `COMMIT`))
	must(other.Exec(ctx, `UPDATE resources SET status = 'failed' WHERE name = 'three'`))

	var rows int
	require.NoError(t, other.QueryRow(ctx, `SELECT count(*) FROM tallies`).Scan(&rows))
	require.Equal(t, 1, rows, "the next writer folds them")
	require.Equal(t, map[string]float64{"failed": 3}, must(b.Census(ctx)).Resources)
}

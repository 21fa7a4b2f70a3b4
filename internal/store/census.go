package store

import "context"

// Census counts what an operator watches. Destroyed and released resources are left out.
type Census struct {
	// Resources counts by status, Drift by drift status, and Runs the unfinished runs by status.
	Resources, Drift, Runs map[string]float64
	// Batches counts by status the unfinished ones that no stack leads.
	Batches map[string]float64
	// QueueDepth is how many runs are due and have no worker. QueueSeconds is the longest that a requested one has been
	// due.
	QueueDepth, QueueSeconds float64
	Strays                   float64
	// FailingRecords is how many repositories lag after a failed try.
	FailingRecords float64
	// MonthlyUSD is what exists costs, and AskedUSD what unfinished runs would add.
	MonthlyUSD, AskedUSD float64
}

// Census takes every count from one snapshot.
func (q Queries) Census(ctx context.Context) (c Census, err error) {
	err = q.db.QueryRow(ctx, `
		WITH live AS (SELECT status, drift, resources, monthly_usd FROM tallies WHERE NOT retired),
		due AS (SELECT runs.free_at, runs.background `+claimable+`)
		SELECT
			(SELECT jsonb_object_agg(status, n) FROM (SELECT status, sum(resources) AS n FROM live GROUP BY 1) counted WHERE n > 0),
			(SELECT jsonb_object_agg(drift, n) FROM (SELECT drift, sum(resources) AS n FROM live WHERE drift <> '' GROUP BY 1) counted WHERE n > 0),
			(SELECT jsonb_object_agg(status, n) FROM (SELECT status, count(*) AS n FROM runs WHERE finished_at IS NULL GROUP BY 1) counted),
			(SELECT jsonb_object_agg(status, n) FROM (
				SELECT status, count(*) AS n FROM batches WHERE finished_at IS NULL AND run_id = '' GROUP BY 1) counted),
			(SELECT count(*)::float8 FROM due),
			(SELECT coalesce(extract(epoch FROM now() - min(free_at)), 0)::float8 FROM due WHERE NOT background),
			(SELECT count(DISTINCT (account_id, type, cloud_id))::float8 FROM strays),
			(SELECT count(*)::float8 FROM records WHERE due_at IS NOT NULL AND failures > 0),
			(SELECT coalesce(round(sum(monthly_usd), 2), 0)::float8 FROM live),
			(SELECT `+askedRise+` FROM resources`+withCosts+`WHERE `+asking+`)`,
	).Scan(&c.Resources, &c.Drift, &c.Runs, &c.Batches, &c.QueueDepth, &c.QueueSeconds, &c.Strays,
		&c.FailingRecords, &c.MonthlyUSD, &c.AskedUSD)
	return c, err
}

package store

import (
	"context"
	"time"

	"github.com/rigger/rigger/internal/resource"
)

// lostWorkersShown is how long a worker that fell silent is still listed.
const lostWorkersShown = 10 * time.Minute

// Workforce lists the workers that have reported lately. One whose token has ended is not present.
func (q Queries) Workforce(ctx context.Context) ([]resource.Worker, error) {
	return structs[resource.Worker](ctx, q, `
		SELECT workers.id, host, version, coalesce(workers.pool_id::text, ''), coalesce(token_id::text, ''), account_ids,
			(SELECT count(*) `+held+` AND worker_id = workers.id::text), slots, unconfined, started_at, seen_at,
			seen_at > now() - $1::interval AND (expires_at IS NULL OR expires_at > now()), expires_at IS NOT NULL
		FROM workers LEFT JOIN pool_tokens ON pool_tokens.id = token_id
		WHERE seen_at > now() - $2::interval ORDER BY host, started_at`,
		resource.WorkerSilence, lostWorkersShown)
}

// Backlog is the due runs that need one set of accounts.
type Backlog struct {
	AccountIDs []string
	resource.Queue
}

// Backlogs counts the runs that are due and have no worker.
func (q Queries) Backlogs(ctx context.Context) ([]Backlog, error) {
	return structs[Backlog](ctx, q,
		`SELECT ARRAY[resources.account_id], count(*), min(runs.free_at) `+claimable+` GROUP BY 1`)
}

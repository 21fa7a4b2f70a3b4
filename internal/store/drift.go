package store

import (
	"context"
	"time"

	"github.com/rigger/rigger/internal/resource"
)

// checkable matches the resources that Rigger may check of its own accord: made, settled, and with no run of any kind
// but a preview that has been left for a quarter of an hour. A stack is checked by way of its members.
const checkable = `NOT retired AND applied AND unsettled_at IS NULL AND members IS NULL AND NOT ` + ledByStack + `
	AND NOT EXISTS (SELECT FROM runs WHERE runs.resource_id = resources.id AND finished_at IS NULL
		AND NOT (` + unconfirmed + ` AND runs.started_at < now() - interval '15 minutes'))`

// Checkable reports whether Rigger may check a locked resource of its own accord.
func (t *Tx) Checkable(ctx context.Context, id string) (bool, error) {
	return scalar[bool](ctx, t.Queries, `SELECT EXISTS (SELECT FROM resources WHERE id = $1 AND `+checkable+`)`, id)
}

// Watched returns the checkable resources of a site that have not changed since a time, longest unplanned first.
func (q Queries) Watched(ctx context.Context, site Site, since time.Time) ([]*resource.Resource, error) {
	return resources.all(ctx, q, `WHERE account_id = $1 AND region = $2 AND updated_at < $3 AND `+checkable+`
		ORDER BY (watch ->> 'planned_at')::timestamptz NULLS FIRST`, site.AccountID, site.Region, since)
}

// Unplanned returns the ids of checkable resources that have had no full plan since a time, the longest first. They
// are at most a share of all live resources, rounded up.
func (q Queries) Unplanned(ctx context.Context, since time.Time, share float64) ([]string, error) {
	return scalars[string](ctx, q, `
		SELECT id FROM resources, coalesce((watch ->> 'planned_at')::timestamptz, created_at) AS planned_at
		WHERE planned_at < $1 AND `+checkable+`
		ORDER BY planned_at LIMIT (SELECT ceil(count(*) * $2::float8) FROM resources WHERE NOT retired)`, since, share)
}

// OpenChecks counts the checks that are queued or in progress.
func (q Queries) OpenChecks(ctx context.Context) (int, error) {
	return scalar[int](ctx, q, `SELECT count(*) FROM runs WHERE finished_at IS NULL AND action = 'check'`)
}

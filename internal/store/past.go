package store

import (
	"context"
	"fmt"
	"time"

	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/work"
)

// deletions selects the keys of what an upload took out of a state, and has not come back. Only an upload of
// Terraform's tells of an object's life: a restored or rescued state that lacks it says nothing.
const deletions = `
	SELECT DISTINCT resource_id::text, id FROM (
		SELECT resource_id, source, created_at, cloud_ids,
		       lag(cloud_ids) OVER history AS earlier, last_value(cloud_ids) OVER history AS latest
		FROM states WHERE source <> 'rejected' AND resource_id IN (SELECT id FROM resources WHERE %s)
		WINDOW history AS (
			PARTITION BY resource_id ORDER BY version ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING)
	) versions, unnest(earlier) AS id
	WHERE source = 'terraform' AND created_at > $2 AND id <> '' AND id <> ALL (coalesce(cloud_ids, '{}') || latest)`

// Past returns what the earlier runs and states of a resource tell, in one statement.
func (q Queries) Past(ctx context.Context, resourceID string) (past work.Past, err error) {
	err = q.db.QueryRow(ctx, `
		SELECT `+lastBegun+`,
		       EXISTS (SELECT FROM runs WHERE resource_id = $1 AND action = 'adopt'),
		       ARRAY (SELECT DISTINCT key FROM states, unnest(cloud_ids) key WHERE resource_id = $1),
		       ARRAY (SELECT id FROM (`+fmt.Sprintf(deletions, `id = $1`)+`) deleted),
		       ARRAY (SELECT key FROM forgotten WHERE resource_id = $1 AND (key = '' OR key <> ALL (coalesce((
		           SELECT cloud_ids FROM states WHERE resource_id = $1 AND source <> 'rejected'
		           ORDER BY version DESC LIMIT 1
		       ), '{}')))),
		       ARRAY (SELECT type FROM doubts WHERE resource_id = $1)`, resourceID, time.Time{}).
		Scan(&past.Begun, &past.Adopted, &past.Held, &past.Deleted, &past.Forgotten, &past.Doubts)
	return past, err
}

// InterruptedAt returns the end of the attempt during which a resource became unsettled, or nil for a settled one.
// Where no attempt did it, as with a restored state, it returns that moment itself.
func (q Queries) InterruptedAt(ctx context.Context, res *resource.Resource) (*time.Time, error) {
	if res.UnsettledAt == nil {
		return nil, nil
	}
	return scalar[*time.Time](ctx, q, `
		SELECT greatest($2, max(ended)) FROM (
			SELECT max(coalesce(step.finished_at, runs.finished_at)) AS ended
			FROM runs, jsonb_to_recordset(nullif(steps, 'null'))
				AS step (attempt int, started_at timestamptz, finished_at timestamptz)
			WHERE resource_id = $1 AND applied_at IS NOT NULL
			GROUP BY runs.id, step.attempt HAVING min(step.started_at) <= $2
		) AS begun`, res.ID, *res.UnsettledAt)
}

// DeletedAt returns, by resource id, the objects at a site that the provider has reported gone since a time.
func (q Queries) DeletedAt(ctx context.Context, site Site, since time.Time) (map[string]work.Keys, error) {
	query := fmt.Sprintf(deletions, `updated_at > $2 AND (account_id = $1 AND region = $3 OR EXISTS (
		SELECT FROM alias_sites(used_aliases) other WHERE other.account_id = $1))`)
	rows, err := structs[struct{ ResourceID, Key string }](ctx, q, query, site.AccountID, since, site.Region)
	deleted := map[string]work.Keys{}
	for _, row := range rows {
		deleted[row.ResourceID] = append(deleted[row.ResourceID], row.Key)
	}
	return deleted, err
}

// lastBegun selects the revision of the latest apply that began to change the resource in $1, or 0.
const lastBegun = `coalesce((
	SELECT revision FROM runs
	WHERE resource_id = $1 AND action = 'apply' AND applied_at IS NOT NULL AND options -> 'edit' IS NULL
	ORDER BY seq DESC LIMIT 1), 0)`

// LastBegun returns the Begun of a resource's Past.
func (q Queries) LastBegun(ctx context.Context, resourceID string) (int, error) {
	return scalar[int](ctx, q, `SELECT `+lastBegun, resourceID)
}

// Doubt notes that a create of some type was sent for a resource, and that what became of it is not known.
func (q Queries) Doubt(ctx context.Context, resourceID, objectType string) error {
	return q.exec(ctx, `INSERT INTO doubts VALUES ($1, $2) ON CONFLICT DO NOTHING`, resourceID, objectType)
}

// DropDoubts forgets those of a locked resource, whose state has come to hold all that it asks for.
func (t *Tx) DropDoubts(ctx context.Context, resourceID string) error {
	return t.exec(ctx, `DELETE FROM doubts WHERE resource_id = $1`, resourceID)
}

package store

import "context"

// Reserve keeps the identities of some objects for a run that is to create them. It returns those that another resource
// has reserved, and the caller must then roll back. A reservation counts while a worker holds its run, and after that
// for as long as what the run began is unsettled.
func (t *Tx) Reserve(ctx context.Context, resourceID, runID string, keys []string) (taken []string, _ error) {
	return scalars[string](ctx, t.Queries, `
		WITH reserved AS (
			INSERT INTO creating (key, resource_id, run_id)
			SELECT DISTINCT cloud_key(key), $1::uuid, $2::uuid FROM unnest($3::text[]) key ORDER BY 1
			ON CONFLICT (key) DO UPDATE SET resource_id = excluded.resource_id, run_id = excluded.run_id
			WHERE creating.resource_id = excluded.resource_id OR EXISTS (
				SELECT FROM runs JOIN resources ON resources.id = runs.resource_id
				WHERE runs.id = creating.run_id AND runs.status NOT IN ('planning', 'applying')
				  AND (runs.applied_at IS NULL OR unsettled_at IS NULL OR retired))
			RETURNING key
		) SELECT key FROM unnest($3::text[]) key WHERE cloud_key(key) NOT IN (TABLE reserved)`, resourceID, runID, keys)
}

// Unreserve gives up one reservation of a resource.
func (t *Tx) Unreserve(ctx context.Context, resourceID, key string) error {
	return t.exec(ctx, `DELETE FROM creating WHERE resource_id = $1 AND key = cloud_key($2)`, resourceID, key)
}

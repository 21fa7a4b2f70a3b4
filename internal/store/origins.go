package store

import (
	"context"

	"github.com/rigger/rigger/internal/work"
)

// NoteOrigins records for good that a resource has had the objects which snapshots know by some origins.
func (q Queries) NoteOrigins(ctx context.Context, resourceID string, origins []string) error {
	if len(origins) == 0 {
		return nil
	}
	return q.exec(ctx, `INSERT INTO origins SELECT unnest($2::text[]), $1::uuid ON CONFLICT DO NOTHING`,
		resourceID, origins)
}

// Origins returns those of a resource.
func (q Queries) Origins(ctx context.Context, resourceID string) ([]string, error) {
	return scalars[string](ctx, q, `SELECT origin FROM origins WHERE resource_id = $1 ORDER BY origin`, resourceID)
}

// Bygones returns the objects that a resource had before origins were kept.
func (q Queries) Bygones(ctx context.Context, resourceID string) (work.Keys, error) {
	return scalars[string](ctx, q, `SELECT key FROM bygones WHERE resource_id = $1`, resourceID)
}

// Originator returns the id of the resource that has the object with an origin or, failing that, had it last. It is
// empty if none ever did. An object stays in its account, so a later claim from another does not count.
func (q Queries) Originator(ctx context.Context, origin string) (string, error) {
	return scalar[string](ctx, q, `
		WITH claims AS (
			SELECT id, account_id, retired, created_at FROM resources WHERE id IN (
				SELECT resource_id FROM origins WHERE origin = $1
				UNION SELECT resource_id FROM bygones WHERE key = cloud_key($1)))
		SELECT coalesce((
			SELECT id::text FROM claims WHERE account_id = (SELECT account_id FROM claims ORDER BY created_at LIMIT 1)
			ORDER BY retired, created_at DESC LIMIT 1
		), '')`, origin)
}

// EarlierBearers returns the latest resources that had a resource's name before it, with its owner and in its place,
// and that may have left snapshots.
func (q Queries) EarlierBearers(ctx context.Context, resourceID string, most int) ([]string, error) {
	return scalars[string](ctx, q, `
		SELECT earlier.id::text FROM resources later
		JOIN resources earlier USING (name, owner, environment, account_id, region)
		WHERE later.id = $1 AND earlier.retired AND earlier.created_at < later.created_at AND (
			EXISTS (SELECT FROM origins WHERE resource_id = earlier.id)
			OR EXISTS (SELECT FROM bygones WHERE resource_id = earlier.id))
		ORDER BY earlier.created_at DESC LIMIT $2`, resourceID, most)
}

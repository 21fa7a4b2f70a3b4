package store

import "context"

// Doubt notes that a create of some type was sent for a resource, and that what became of it is not known.
func (q Queries) Doubt(ctx context.Context, resourceID, objectType string) error {
	return q.exec(ctx, `INSERT INTO doubts VALUES ($1, $2) ON CONFLICT DO NOTHING`, resourceID, objectType)
}

// InDoubt reports whether a resource may have an object of a type that is in neither its journal nor its state.
func (q Queries) InDoubt(ctx context.Context, resourceID, objectType string) (bool, error) {
	return scalar[bool](ctx, q, `SELECT EXISTS (SELECT FROM doubts WHERE resource_id = $1 AND type IN ('', $2))`,
		resourceID, objectType)
}

// OnceHeld reports whether any version of a resource's state has had an object that goes by one of some ids.
func (q Queries) OnceHeld(ctx context.Context, resourceID string, ids []string) (bool, error) {
	return scalar[bool](ctx, q, `
		SELECT EXISTS (
			SELECT FROM states, unnest($2::text[]) AS id
			WHERE resource_id = $1 AND id <> '' AND cloud_key(id) = ANY (cloud_ids))`, resourceID, ids)
}

// DropDoubts forgets those of a locked resource, whose state has come to hold all that it asks for.
func (t *Tx) DropDoubts(ctx context.Context, resourceID string) error {
	return t.exec(ctx, `DELETE FROM doubts WHERE resource_id = $1`, resourceID)
}

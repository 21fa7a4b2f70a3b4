package store

import (
	"context"

	"github.com/rigger/rigger/internal/resource"
)

// referring selects each name that a live resource refers to, or is about to. One that was never made uses nothing.
const referring = `
	SELECT name, owner, depends_on FROM resources WHERE NOT retired AND depends_on IS NOT NULL AND (applied OR unsettled_at IS NOT NULL)
	UNION ALL
	SELECT resource_name COLLATE "C", owner, depends_on FROM runs WHERE ` + claiming

// LockReferences makes those who add a reference, and those who end a resource, take turns until the transaction ends.
// Take it after a resource's own lock and before a quota's. Locking each source instead could deadlock.
func (t *Tx) LockReferences(ctx context.Context) error { return t.Lock(ctx, "references") }

// Dependents lists the first 100 resources that refer to one.
func (q Queries) Dependents(ctx context.Context, name string) ([]resource.Dependent, error) {
	return structs[resource.Dependent](ctx, q, `
		SELECT DISTINCT ON (name) name, owner FROM (`+referring+`) users WHERE depends_on @> ARRAY[$1] ORDER BY name LIMIT 100`, name)
}

// Reaches reports whether one resource refers to another, directly or through others.
func (q Queries) Reaches(ctx context.Context, from, to string) (bool, error) {
	return scalar[bool](ctx, q, `
		WITH RECURSIVE reached (name) AS (
			SELECT $1::text COLLATE "C"
			UNION
			SELECT unnest(depends_on) COLLATE "C" FROM (`+referring+`) users JOIN reached USING (name)
		) SELECT EXISTS (SELECT FROM reached WHERE name = $2)`, from, to)
}

// Followers returns the ids of idle resources whose references may have moved.
func (q Queries) Followers(ctx context.Context) ([]string, error) {
	return scalars[string](ctx, q, `
		SELECT DISTINCT resource_id FROM followers
		WHERE NOT EXISTS (SELECT FROM runs WHERE runs.resource_id = followers.resource_id AND finished_at IS NULL) LIMIT 500`)
}

// TakeFollower takes a locked resource off that list. Read its sources afterwards, so that no change is missed.
func (t *Tx) TakeFollower(ctx context.Context, resourceID string) error {
	return t.exec(ctx, `DELETE FROM followers WHERE resource_id = $1`, resourceID)
}

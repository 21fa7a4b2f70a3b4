package store

import (
	"context"
	"strconv"

	"github.com/rigger/rigger/internal/resource"
)

var revisions = newTable("revisions", func(r *resource.Revision) []column {
	return []column{{"number", &r.Number}, {"spec", &r.Spec}, {
		"secrets", &r.Secrets,
	}, {"author", &r.Author}, {"created_at", &r.CreatedAt}}
})

// AddRevision stores a Spec under a locked resource's next number, and returns that number.
func (t *Tx) AddRevision(ctx context.Context, resourceID string, spec resource.Spec, author string) (int, error) {
	return scalar[int](ctx, t.Queries, `
		INSERT INTO revisions (resource_id, number, spec, secrets, author, created_at)
		SELECT $1, coalesce(max(number), 0) + 1, $2, $3, $4, now() FROM revisions WHERE resource_id = $1
		RETURNING number`, resourceID, spec, spec.Secrets, author)
}

// Revision reads one revision.
func (q Queries) Revision(ctx context.Context, resourceID string, number int) (*resource.Revision, error) {
	return revisions.one(ctx, q, `WHERE resource_id = $1 AND number = $2::bigint`, resourceID, number)
}

// inForce matches the revisions of the resource $1 that are or have been in force, given the number of its own.
const inForce = `(number = ? OR number IN (
	SELECT revision FROM runs WHERE resource_id = $1 AND status = 'succeeded' AND NOT background))`

// VersionSecrets names the inputs that a resource has kept secret while on one version.
type VersionSecrets struct {
	Digest string
	Inputs []string
}

// SecretInputs returns those of each version in a revision that is or has been in force.
func (q Queries) SecretInputs(ctx context.Context, res *resource.Resource) ([]VersionSecrets, error) {
	where := new(filter).given("resource_id = ?", res.ID).when(true, inForce, res.Revision)
	return structs[VersionSecrets](ctx, q, `
		SELECT spec ->> 'blueprint_digest', array_remove(array_agg(DISTINCT input), NULL)
		FROM revisions LEFT JOIN jsonb_array_elements_text(spec -> 'sensitive_inputs') input ON true `+
		where.String()+` GROUP BY 1`, where.args...)
}

// Revisions lists, newest first, the revisions that are or have been in force.
func (q Queries) Revisions(
	ctx context.Context, res *resource.Resource, paging Paging,
) (resource.Page[*resource.Revision], error) {
	where := new(filter).
		given("resource_id = ?", res.ID).
		when(true, inForce, res.Revision).
		given("number < ?::bigint", paging.Cursor)
	return revisions.page(ctx, q, where, "number DESC", paging.Limit, func(r *resource.Revision) string {
		return strconv.Itoa(r.Number)
	})
}

package store

import (
	"context"
	"time"
)

// Grant says who was given a live resource's repository.
type Grant struct {
	ResourceID, Owner string
	// Organization is the repository's.
	Organization string
	Granted      []string
}

// Grants returns one repository for each combination of owner, organization and grantees: the one that has gone longest
// without a try, if that is at least age. The longest come first.
func (q Queries) Grants(ctx context.Context, age time.Duration) ([]Grant, error) {
	return structs[Grant](ctx, q, `
		SELECT resource_id, owner, organization, granted FROM (
			SELECT DISTINCT ON (owner, organization, granted) resource_id, owner, repo ->> 'owner' AS organization, granted, granted_at
			FROM records JOIN resources ON id = resource_id
			WHERE repo_url <> '' AND NOT retired AND granted_at <= now() - $1::interval
			ORDER BY owner, organization, granted, granted_at
		) oldest ORDER BY granted_at`, age)
}

// SaveGrants stores the outcome of a try.
func (q Queries) SaveGrants(ctx context.Context, r *Record) error {
	return q.exec(ctx,
		`UPDATE records SET granted = coalesce($2::text[], '{}'), granted_for = $3, granted_at = now() WHERE resource_id = $1`,
		r.ResourceID, r.Granted, r.GrantedFor)
}

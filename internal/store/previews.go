package store

import "context"

// OnlyPreviewedSince reports whether every run that asked for a later revision of a resource was one person's preview.
func (q Queries) OnlyPreviewedSince(ctx context.Context, resourceID string, revision int, user string) (bool, error) {
	return scalar[bool](ctx, q, `
		SELECT coalesce(bool_and(requester = $3 AND options @> '{"preview": true}'), false)
		FROM runs WHERE resource_id = $1 AND revision > $2::bigint AND NOT background`, resourceID, revision, user)
}

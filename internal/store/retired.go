package store

import "context"

// RetiredAmong returns those of some digests whose versions are retired.
func (q Queries) RetiredAmong(ctx context.Context, digests []string) ([]string, error) {
	return scalars[string](ctx, q, `
		SELECT digest FROM blueprint_versions WHERE retired_at IS NOT NULL AND digest = ANY ($1)`, digests)
}

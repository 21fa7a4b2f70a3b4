package store

import (
	"context"

	"github.com/rigger/rigger/internal/resource"
)

// LeftBehind reports whether the repository that res asks for was that of a released resource, or of another owner's
// destroyed one.
func (q Queries) LeftBehind(ctx context.Context, res *resource.Resource) (bool, error) {
	return scalar[bool](ctx, q, `
		SELECT EXISTS (SELECT FROM resources WHERE retired AND (owner <> $1 OR settled = 'released') AND repo_url <> ''
			AND stack = '' AND lower(repo ->> 'owner') = lower($2) AND lower(repo ->> 'name') = lower($3))`,
		res.Owner, res.Repo.Owner, res.Repo.Name)
}

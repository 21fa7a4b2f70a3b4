package store

import (
	"context"

	"github.com/rigger/rigger/internal/resource"
)

// LeftByAnother reports whether a destroyed resource of another owner had the repository that res asks for.
func (q Queries) LeftByAnother(ctx context.Context, res *resource.Resource) (bool, error) {
	return scalar[bool](ctx, q, `
		SELECT EXISTS (SELECT FROM resources WHERE owner <> $1 AND settled = 'destroyed' AND repo_url <> ''
			AND lower(repo ->> 'owner') = lower($2) AND lower(repo ->> 'name') = lower($3))`,
		res.Owner, res.Repo.Owner, res.Repo.Name)
}

package store

import (
	"context"

	"github.com/rigger/rigger/internal/pins"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/work"
)

const unpinned = `providers IS NULL AND members IS NULL AND NOT retired AND (applied OR unsettled_at IS NOT NULL)`

// Unpinned groups the resources in some accounts that exist and are held to no versions.
func (q Queries) Unpinned(ctx context.Context, accountIDs []string) ([]work.Unpinned, error) {
	return structs[work.Unpinned](ctx, q,
		`SELECT DISTINCT spec ->> 'blueprint_digest', cloud FROM resources WHERE account_id = ANY ($1) AND `+unpinned,
		accountIDs)
}

// Pin holds a group to some versions. It waits for nobody, and so leaves a locked resource for the next call.
func (q Queries) Pin(ctx context.Context, accountIDs []string, group work.Unpinned, providers resource.Providers) error {
	return q.exec(ctx, `
		UPDATE resources SET providers = $3 WHERE id = ANY (ARRAY(
			SELECT id FROM resources WHERE spec ->> 'blueprint_digest' = $1 AND cloud = $2 AND account_id = ANY ($4) AND `+unpinned+`
			FOR NO KEY UPDATE SKIP LOCKED))`, group.Digest, group.Cloud, providers, accountIDs)
}

// ReportMirror notes what a mirror holds, and forgets those that nobody has told of for long.
func (q Queries) ReportMirror(ctx context.Context, poolID, name string, mirror pins.Mirror) error {
	return q.exec(ctx, `
		WITH forgotten AS (DELETE FROM mirrors WHERE name <> $1 AND seen_at < now() - interval '1 day')
		INSERT INTO mirrors VALUES ($1, $2, now(), $3)
		ON CONFLICT (name) DO UPDATE SET releases = excluded.releases, seen_at = excluded.seen_at`,
		poolID+"/"+name, mirror, poolID)
}

// Mirrors returns what the workers' mirrors hold between them. While no worker runs, it goes by those that ran last.
func (q Queries) Mirrors(ctx context.Context) (pins.Mirror, error) { return q.mirrors(ctx, nil, "") }

// PoolMirrors is Mirrors for one pool, apart from the mirror of a name.
func (q Queries) PoolMirrors(ctx context.Context, poolID, except string) (pins.Mirror, error) {
	return q.mirrors(ctx, &poolID, poolID+"/"+except)
}

func (q Queries) mirrors(ctx context.Context, poolID *string, except string) (all pins.Mirror, _ error) {
	mirrors, err := scalars[pins.Mirror](ctx, q, `
		SELECT releases FROM mirrors
		WHERE pool_id = coalesce($3, pool_id) AND name <> $1 AND seen_at > (SELECT max(seen_at) FROM mirrors) - $2::interval`,
		except, work.MirrorLife, poolID)
	for _, mirror := range mirrors {
		all = all.With(mirror)
	}
	return all, err
}

// UseFilter says which uses of providers to count.
type UseFilter struct {
	// Blueprint is empty for all.
	Blueprint string
	// Former counts the versions that a rollback would return to.
	Former bool
	// Stacks counts each stack as well as its members, on the oldest of their versions.
	Stacks bool
}

// ProviderUses counts the live resources on each version of a provider, by their blueprint's digest.
func (q Queries) ProviderUses(ctx context.Context, f UseFilter) (map[string][]resource.ProviderUse, error) {
	rows, err := structs[struct {
		Digest, Source, Version string
		Resources               int
	}](ctx, q, `
		SELECT digest, key, value, sum(n)::bigint FROM (
			SELECT spec ->> 'blueprint_digest' AS digest, providers AS present,
			       CASE WHEN $2 THEN former -> -1 -> 'providers' ELSE providers END AS held, count(*) AS n
			FROM resources WHERE NOT retired AND $1 IN ('', blueprint) AND ($3 OR members IS NULL) GROUP BY 1, 2, 3
		) alike, jsonb_each_text(held)
		WHERE NOT $2 OR present ->> key <> value GROUP BY 1, 2, 3 ORDER BY 2, 3`, f.Blueprint, f.Former, f.Stacks)
	uses := map[string][]resource.ProviderUse{}
	for _, row := range rows {
		use := resource.ProviderUse{Source: row.Source, Version: row.Version, Resources: row.Resources}
		uses[row.Digest] = append(uses[row.Digest], use)
	}
	return uses, err
}

// StateVersion returns the number of a resource's current state, or 0.
func (q Queries) StateVersion(ctx context.Context, resourceID string) (int, error) {
	return scalar[int](ctx, q,
		`SELECT coalesce(max(version), 0) FROM states WHERE resource_id = $1 AND source <> 'rejected'`, resourceID)
}

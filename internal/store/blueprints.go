package store

import (
	"context"

	"github.com/rigger/rigger/internal/resource"
)

// KeepBlueprint stores under its digest, once, a blueprint that follows no other.
func (q Queries) KeepBlueprint(ctx context.Context, digest, name string, archive []byte) error {
	return q.KeepVersion(ctx, StoredBlueprint{Digest: digest, Name: name, Archive: archive})
}

// CurrentDigests returns the current version of each published blueprint, or of the one with a name.
func (q Queries) CurrentDigests(ctx context.Context, name string) ([]string, error) {
	return scalars[string](ctx, q, `
		SELECT DISTINCT ON (name) digest FROM blueprint_versions WHERE retired_at IS NULL AND $1 IN ('', name) ORDER BY name, seq DESC`, name)
}

// BlueprintVersions lists the versions that are published, in use or among some digests, of one blueprint or of all.
// Among all, it passes over the generated ones. It leaves Current unset, and Label too for a version that was not
// published.
func (q Queries) BlueprintVersions(
	ctx context.Context, name string, digests []string,
) ([]resource.BlueprintVersion, error) {
	return structs[resource.BlueprintVersion](ctx, q, `
		SELECT blueprints.name, digest, coalesce(label, ''), coalesce(source, ''), false, coalesce(published_by, ''), published_at,
		       retired_at, warnings, reviewed_at, coalesce(resources, 0), owners
		FROM blueprints LEFT JOIN blueprint_versions USING (digest) LEFT JOIN (
			SELECT digest, sum(n)::bigint AS resources, array_agg(owner ORDER BY owner) AS owners FROM (
				SELECT digest, owner, sum(resources) AS n FROM tallies WHERE NOT retired AND $1 IN ('', blueprint) GROUP BY 1, 2
			) each_owner WHERE n > 0 GROUP BY 1
		) used USING (digest)
		WHERE $1 IN ('', blueprints.name) AND (seq IS NOT NULL OR digest = ANY ($2) OR resources > 0 AND ($1 <> '' OR NOT starts_with(blueprints.name, $3)))
		ORDER BY 1, seq DESC NULLS LAST, digest = ANY ($2) DESC, digest`, name, digests, resource.GeneratedPrefix)
}

// AddVersion makes a stored blueprint the current one of its name, even if it was retired, and due for a review.
func (t *Tx) AddVersion(ctx context.Context, v resource.BlueprintVersion) error {
	return t.exec(ctx, `
		INSERT INTO blueprint_versions (digest, name, label, source, published_by, published_at) VALUES ($1, $2, $3, $4, $5, now())
		ON CONFLICT (digest) DO UPDATE SET label = excluded.label, seq = excluded.seq, retired_at = NULL, reviewed_at = NULL,
			published_by = excluded.published_by, published_at = excluded.published_at`,
		v.Digest, v.Blueprint, v.Label, v.Source, v.PublishedBy)
}

// RetiredLabel returns the label of a version if that is retired, and otherwise "".
func (q Queries) RetiredLabel(ctx context.Context, digest string) (string, error) {
	return scalar[string](ctx, q, `
		SELECT coalesce(min(label), '') FROM blueprint_versions WHERE digest = $1 AND retired_at IS NOT NULL`, digest)
}

// RetireVersion marks a published version.
func (t *Tx) RetireVersion(ctx context.Context, digest string) error {
	return t.exec(ctx, `UPDATE blueprint_versions SET retired_at = now() WHERE digest = $1`, digest)
}

// SaveReview stores what a worker found lacking for a version.
func (q Queries) SaveReview(ctx context.Context, digest string, warnings []string) error {
	return q.exec(ctx,
		`UPDATE blueprint_versions SET warnings = coalesce($2::text[], '{}'), reviewed_at = now() WHERE digest = $1`,
		digest, warnings)
}

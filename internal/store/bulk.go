package store

import (
	"context"

	"github.com/rigger/rigger/internal/resource"
)

// Covered lists by name all the resources that a filter matches and that, if any ids are given, have one of them.
func (q Queries) Covered(ctx context.Context, ids []string, f ResourceFilter) ([]*resource.Resource, error) {
	where := f.where().when(len(ids) > 0, "id = ANY (?::text[]::uuid[])", ids)
	return resources.all(ctx, q, where.String()+" ORDER BY name, id", where.args...)
}

// Promotions returns, for each environment, those from which its live resources were promoted.
func (q Queries) Promotions(ctx context.Context) (map[string][]string, error) {
	pairs, err := structs[struct{ Target, Source string }](ctx, q, `
		SELECT DISTINCT target.environment, source.environment
		FROM resources target JOIN resources source ON source.name = target.spec ->> 'promoted_from' AND NOT source.retired
		WHERE NOT target.retired`)
	sources := map[string][]string{}
	for _, pair := range pairs {
		sources[pair.Target] = append(sources[pair.Target], pair.Source)
	}
	return sources, err
}

// Claim is what a new batch would work on.
type Claim struct {
	// Kinds are those of the batches with which it cannot share any of this.
	Kinds []resource.BatchKind
	// Blueprint is claimed only for Owners, so that no team waits for another's rollout.
	Blueprint       string
	Owners          []string
	Names, CloudIDs []string
}

// Rival is an unfinished batch that has a part of a Claim.
type Rival struct {
	ID, Title, Requester string
	Status               resource.BatchStatus
	// Broken names its items that have failed or were cancelled.
	Broken []string
}

// Rival returns the oldest, or nil.
func (q Queries) Rival(ctx context.Context, claim Claim) (*Rival, error) {
	found, err := structs[Rival](ctx, q, `
		SELECT id::text, title, requester, status, ARRAY(
			SELECT name FROM batch_items WHERE batch_id = batches.id AND status IN ('failed', 'cancelled') ORDER BY position)
		FROM batches
		WHERE finished_at IS NULL AND NOT dry_run AND kind = ANY ($1) AND (blueprint <> '' AND blueprint = $2 AND EXISTS (
			SELECT FROM batch_items WHERE batch_id = batches.id AND item ->> 'owner' = ANY ($5)
		) OR EXISTS (
			SELECT FROM batch_items
			WHERE batch_id = batches.id AND (name = ANY ($3) OR cloud_id <> '' AND cloud_id = ANY ($4))
			  AND status NOT IN ('succeeded', 'unchanged', 'proposed', 'skipped')
			  -- Only a rollout comes back to what has failed.
			  AND (status NOT IN ('failed', 'cancelled') OR batches.kind = 'rollout')))
		ORDER BY seq LIMIT 1`, claim.Kinds, claim.Blueprint, claim.Names, claim.CloudIDs, claim.Owners)
	if err != nil || len(found) == 0 {
		return nil, err
	}
	return &found[0], nil
}

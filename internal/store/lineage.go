package store

import (
	"context"

	"github.com/rigger/rigger/internal/resource"
)

// StoredBlueprint is one version of a blueprint, with its place among the others.
type StoredBlueprint struct {
	Digest, Name string
	Archive      []byte
	// Follows is the digest of the version before it, or "".
	Follows string
	Origins map[string]string
}

// KeepVersion stores a version once, so its place never changes.
func (q Queries) KeepVersion(ctx context.Context, v StoredBlueprint) error {
	return q.exec(ctx, `
		INSERT INTO blueprints (digest, name, archive, follows, origins) VALUES ($1, $2, $3, $4, $5)
		ON CONFLICT DO NOTHING`, v.Digest, v.Name, v.Archive, v.Follows, v.Origins)
}

// StoredBlueprint reads a version.
func (q Queries) StoredBlueprint(ctx context.Context, digest string) (v StoredBlueprint, err error) {
	err = q.db.QueryRow(ctx, `SELECT digest, name, archive, follows, origins FROM blueprints WHERE digest = $1`, digest).
		Scan(&v.Digest, &v.Name, &v.Archive, &v.Follows, &v.Origins)
	return v, err
}

// Kin is a version of a blueprint without its files.
type Kin struct {
	Digest, Follows string
	Origins         map[string]string
}

// Family lists every stored version of a blueprint, in the order that they were first stored.
func (q Queries) Family(ctx context.Context, name string) ([]Kin, error) {
	return structs[Kin](ctx, q, `SELECT digest, follows, origins FROM blueprints WHERE name = $1 ORDER BY born`, name)
}

// revisionOfRun joins runs to the revisions that they are for.
const revisionOfRun = `runs JOIN revisions ON (revisions.resource_id, number) = (runs.resource_id, revision)`

// stateOriginal selects the number of the version that a row of states descends from by edits alone. A restored one is
// a copy, byte for byte.
const stateOriginal = `(
	SELECT coalesce((
		SELECT min(twin.version) FROM states twin
		WHERE made.source = 'restored' AND twin.resource_id = made.resource_id AND twin.sealed = made.sealed), made.version)
	FROM states made
	WHERE made.resource_id = states.resource_id AND made.version <= states.version AND made.source <> 'forgotten'
	  AND (made.source <> 'rejected' OR made.version = states.version)
	ORDER BY made.version DESC LIMIT 1)`

// stateBlueprint selects the digest of the version whose addresses a row of states has, or "". If the row does not say,
// an upload has those of its run. One that missed its upload has those of the last apply begun, whichever run found it.
const stateBlueprint = `coalesce(states.blueprint, (
	SELECT coalesce(written.blueprint, spec ->> 'blueprint_digest')
	FROM ` + stateOriginal + ` original (version), states written, ` + revisionOfRun + `
	WHERE written.resource_id = states.resource_id AND written.version <= original.version
	  AND (written.source <> 'rejected' OR written.version = original.version) AND runs.resource_id = states.resource_id
	  AND CASE WHEN written.source IN ('rescued', 'rejected')
	           THEN runs.action = 'apply' AND runs.applied_at <= written.created_at
	           ELSE runs.id::text = written.run_id END
	ORDER BY written.version DESC, runs.applied_at DESC LIMIT 1), '')`

// Writers returns the digests of the versions that have begun to change a resource.
func (q Queries) Writers(ctx context.Context, resourceID string) ([]string, error) {
	return scalars[string](ctx, q, `
		SELECT DISTINCT spec ->> 'blueprint_digest' FROM `+revisionOfRun+`
		WHERE runs.resource_id = $1 AND applied_at IS NOT NULL ORDER BY 1`, resourceID)
}

// LastStateUnder returns the number of the latest state that has the addresses of a version, or 0.
func (q Queries) LastStateUnder(ctx context.Context, resourceID, digest string) (int, error) {
	return scalar[int](ctx, q, `
		SELECT coalesce((
			SELECT version FROM states WHERE resource_id = $1 AND source <> 'rejected' AND `+stateBlueprint+` = $2
			ORDER BY version DESC LIMIT 1), 0)`, resourceID, digest)
}

// Member is what a comparison of versions needs of a live resource. It holds no value.
type Member struct {
	Digest, Owner, Environment string
	// Inputs names those that it sets.
	Inputs []string
	// Count is the number of resources that are alike in all this.
	Count int
}

// Scope returns whose guardrails hold for it.
func (m Member) Scope() resource.Scope {
	return resource.Scope{Owner: m.Owner, Environment: m.Environment}
}

// Members lists the live resources of a blueprint.
func (q Queries) Members(ctx context.Context, name string) ([]Member, error) {
	return structs[Member](ctx, q, `
		SELECT spec ->> 'blueprint_digest', owner, environment,
		       ARRAY (SELECT jsonb_object_keys(nullif(spec -> 'inputs', 'null'))
		              UNION ALL SELECT jsonb_array_elements_text(spec -> 'sensitive_inputs')), count(*)
		FROM resources WHERE NOT retired AND blueprint = $1 GROUP BY 1, 2, 3, 4`, name)
}

// Referrer is a live resource that takes an input from an output of a resource on some version.
type Referrer struct {
	Name, Owner, Environment, Digest, Output string
}

// Referrers lists those that refer to the resources of a blueprint.
func (q Queries) Referrers(ctx context.Context, name string) ([]Referrer, error) {
	return structs[Referrer](ctx, q, `
		SELECT DISTINCT users.name, users.owner, users.environment, source.spec ->> 'blueprint_digest',
		       split_part(reference.value, '.', 2)
		FROM resources users, jsonb_each_text(users.spec -> 'references') reference, resources source
		WHERE NOT users.retired AND users.depends_on IS NOT NULL
		  AND source.name = split_part(reference.value, '.', 1) AND NOT source.retired AND source.blueprint = $1`, name)
}

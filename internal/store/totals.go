package store

import (
	"context"

	"github.com/rigger/rigger/internal/resource"
)

// Triggers keep the table tallies in step with the resources, so a total costs the same however many there are.

// Summary totals resources by owner, and by environment too if asked, dearest first.
func (q Queries) Summary(ctx context.Context, f ResourceFilter, byEnvironment bool) ([]resource.OwnerSummary, error) {
	stacks, err := q.namesStacks(ctx, f)
	if err != nil {
		return nil, err
	}
	where := f.kinds().given("digest = ?", f.Digest)
	from := `tallies ` + where.String()
	switch {
	case stacks:
		// The filter leaves out their members, so here the stacks bear the cost.
		where = f.where()
		from = `(SELECT jsonb_populate_record(resources, '{"members": null}') AS r FROM resources ` + where.String() +
			`) matches, tally_of(r, 1)`
	case f.Component+f.System+f.Stack+f.NameContains != "":
		where = f.where()
		from = `(SELECT resources AS r FROM resources ` + where.String() + `) matches, tally_of(r, 1)`
	}
	environment := `''::text`
	if byEnvironment {
		environment = `environment`
	}
	totals, err := structs[resource.OwnerSummary](ctx, q, `
		SELECT owner, sum(resources)::bigint, coalesce(round(sum(monthly_usd) FILTER (WHERE NOT retired), 2), 0)::float8,
		       coalesce(sum(unpriced) FILTER (WHERE NOT retired), 0)::bigint, `+environment+`, 0::float8
		FROM `+from+` GROUP BY 1, 5 HAVING sum(resources) > 0 ORDER BY 3 DESC, 1, 5`, where.args...)
	if err != nil {
		return nil, err
	}
	return totals, q.addAsked(ctx, totals, f, environment)
}

// namesStacks reports whether a filter asks for a blueprint that has live stacks.
func (q Queries) namesStacks(ctx context.Context, f ResourceFilter) (bool, error) {
	if f.Blueprint+f.Digest == "" {
		return false, nil
	}
	where := f.where().when(true, "members IS NOT NULL AND NOT retired")
	return scalar[bool](ctx, q, `SELECT EXISTS (SELECT FROM resources `+where.String()+`)`, where.args...)
}

// asking matches the few resources whose run would change their cost, and askedRise totals what those runs would add.
// A saving is left out, or a destroy that waits could hide a dear request beside it. A stack's run asks for its
// members, whose own runs for it are left out.
const (
	asking = `id = ANY (ARRAY(SELECT resource_id FROM runs WHERE finished_at IS NULL)) AND active_run_id <> ''
		AND NOT (stack <> '' AND (SELECT batch_id <> '' FROM runs WHERE id = nullif(active_run_id, '')::uuid))`
	askedRise = `coalesce(round(sum(greatest((asked_cost ->> 'monthly_usd')::numeric - monthly_usd, 0)), 2), 0)::float8`
	withCosts = `, LATERAL (
		SELECT CASE WHEN members IS NULL THEN monthly_usd ELSE coalesce((cost ->> 'monthly_usd')::numeric, 0) END
		FROM tally_of(resources, 1)) billed (monthly_usd) `
)

func (q Queries) addAsked(
	ctx context.Context, totals []resource.OwnerSummary, f ResourceFilter, environment string,
) error {
	type rise struct {
		Owner, Environment string
		USD                float64
	}
	where := f.where().when(true, asking)
	rises, err := structs[rise](ctx, q, `
		SELECT owner, `+environment+`, `+askedRise+` FROM resources`+withCosts+where.String()+` GROUP BY 1, 2`, where.args...)
	byScope := map[resource.Scope]float64{}
	for _, rise := range rises {
		byScope[resource.Scope{Owner: rise.Owner, Environment: rise.Environment}] = rise.USD
	}
	for i, total := range totals {
		totals[i].AskedUSD = byScope[resource.Scope{Owner: total.Owner, Environment: total.Environment}]
	}
	return err
}

// Usage totals a scope's resources but one, each at the most of what runs, what was asked for and what a run will make.
// A stack counts only by its members. It locks the owner's quota, so the figures hold until the transaction ends.
func (t *Tx) Usage(
	ctx context.Context, scope resource.Scope, exceptID string,
) (usage resource.OwnerSummary, err error) {
	if err := t.Lock(ctx, "quota:"+scope.Owner); err != nil {
		return usage, err
	}
	usage.Owner = scope.Owner
	const inScope = `owner = $1 AND $3 IN ('', environment)`
	// A transfer that waits takes nothing from its receiver. The gate checks the quota again once it is accepted.
	const offered = `(status = 'awaiting_approval' AND options ->> 'from' IS NOT NULL)`
	// The few resources that have a run, and the exception, are taken out of the tallies and counted by themselves.
	err = t.db.QueryRow(ctx, `
		WITH claims AS (
			SELECT resource_id AS id, monthly_usd::numeric AS usd FROM runs WHERE `+inScope+` AND `+claiming+`
			   AND NOT `+offered+` AND NOT EXISTS (SELECT FROM resources WHERE id = resource_id AND members IS NOT NULL)
		), apart AS (
			SELECT id, quota_usd AS usd FROM (
				SELECT id, resources AS r FROM resources WHERE id = ANY (ARRAY(SELECT id FROM claims) || $2::uuid)
				   AND members IS NULL OFFSET 0
			) few, tally_of(r, 1) WHERE `+inScope+` AND NOT retired
		)
		SELECT coalesce(sum(n), 0)::bigint, coalesce(sum(usd), 0)::float8 FROM (
			SELECT resources AS n, quota_usd AS usd FROM tallies WHERE `+inScope+` AND NOT retired
			UNION ALL SELECT -count(*), 0 FROM resources WHERE `+inScope+` AND members IS NOT NULL AND NOT retired
			UNION ALL SELECT -1, -usd FROM apart
			UNION ALL SELECT 1, max(usd) FROM (TABLE claims UNION ALL TABLE apart) shares WHERE id <> $2 GROUP BY id
		) parts`, scope.Owner, exceptID, scope.Environment).Scan(&usage.Resources, &usage.MonthlyUSD)
	return usage, err
}

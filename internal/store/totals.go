package store

import (
	"context"

	"github.com/rigger/rigger/internal/resource"
)

// Triggers keep the table tallies in step with the resources, so a total costs the same however many there are.

// Summary totals resources by owner, and by environment too if asked, dearest first.
func (q Queries) Summary(ctx context.Context, f ResourceFilter, byEnvironment bool) ([]resource.OwnerSummary, error) {
	where := f.kinds().given("digest = ?", f.Digest)
	from := `tallies ` + where.String()
	if f.Component+f.System+f.NameContains != "" {
		where = f.where()
		from = `(SELECT resources AS r FROM resources ` + where.String() + `) matches, tally_of(r, 1)`
	}
	return structs[resource.OwnerSummary](ctx, q, `
		SELECT owner, sum(resources)::bigint, coalesce(round(sum(monthly_usd) FILTER (WHERE NOT retired), 2), 0)::float8,
		       coalesce(sum(unpriced) FILTER (WHERE NOT retired), 0)::bigint, `+map[bool]string{true: "environment", false: "''::text"}[byEnvironment]+`
		FROM `+from+` GROUP BY 1, 5 HAVING sum(resources) > 0 ORDER BY 3 DESC, 1, 5`, where.args...)
}

// Usage totals a scope's resources but one, each at the most of what runs, what was asked for and what a run will make.
// It locks the owner's quota, so the figures hold until the transaction ends.
func (t *Tx) Usage(ctx context.Context, scope resource.Scope, exceptID string) (usage resource.OwnerSummary, err error) {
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
			   AND NOT `+offered+`
		), apart AS (
			SELECT id, quota_usd AS usd FROM (
				SELECT id, resources AS r FROM resources WHERE id = ANY (ARRAY(SELECT id FROM claims) || $2::uuid) OFFSET 0
			) few, tally_of(r, 1) WHERE `+inScope+` AND NOT retired
		)
		SELECT coalesce(sum(n), 0)::bigint, coalesce(sum(usd), 0)::float8 FROM (
			SELECT resources AS n, quota_usd AS usd FROM tallies WHERE `+inScope+` AND NOT retired
			UNION ALL SELECT -1, -usd FROM apart
			UNION ALL SELECT 1, max(usd) FROM (TABLE claims UNION ALL TABLE apart) shares WHERE id <> $2 GROUP BY id
		) parts`, scope.Owner, exceptID, scope.Environment).Scan(&usage.Resources, &usage.MonthlyUSD)
	return usage, err
}

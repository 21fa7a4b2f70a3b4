package store

import (
	"context"
	"strconv"
	"time"

	"github.com/rigger/rigger/internal/config"
	"github.com/rigger/rigger/internal/resource"
)

var guardrails = newTable("guardrails", func(v *resource.GuardrailsVersion) []column {
	return []column{
		{"version", &v.Version}, {"digest", &v.Digest}, {"text", &v.Text}, {"changes", &v.Changes}, {"host", &v.Host},
		{"created_at", &v.CreatedAt},
	}
})

// RulebookAfter returns the one in force, or ErrNotFound unless that is later than a version.
func (q Queries) RulebookAfter(ctx context.Context, known int) (version int, book config.Rulebook, _ error) {
	err := q.db.QueryRow(ctx, `SELECT version, rulebook FROM guardrails WHERE version > $1 ORDER BY version DESC LIMIT 1`,
		known).Scan(&version, &book)
	return version, book, err
}

// FirstWithDigest returns the first version with a digest, among a known one and those that have lately followed it.
// It returns 0 if there is none.
func (q Queries) FirstWithDigest(ctx context.Context, digest string, known int, lately time.Duration) (int, error) {
	return scalar[int](ctx, q, `
		SELECT coalesce(min(version), 0) FROM guardrails WHERE digest = $1 AND (
			version = $2 OR version > $2 AND (created_at > now() - $3::interval OR version = (SELECT max(version) FROM guardrails)))`,
		digest, known, lately)
}

// AddGuardrails stores the next version.
func (t *Tx) AddGuardrails(ctx context.Context, v *resource.GuardrailsVersion, book config.Rulebook) error {
	return t.exec(ctx, `INSERT INTO guardrails VALUES ($1, $2, $3, $4, coalesce($5::text[], '{}'), $6, now())`,
		v.Version, v.Digest, book, v.Text, v.Changes, v.Host)
}

// Guardrails reads a version, or for 0 the one in force.
func (q Queries) Guardrails(ctx context.Context, version int) (*resource.GuardrailsVersion, error) {
	return guardrails.one(ctx, q, `WHERE $1 IN (0, version) ORDER BY version DESC LIMIT 1`, version)
}

// GuardrailsVersions lists them, newest first.
func (q Queries) GuardrailsVersions(
	ctx context.Context, paging Paging,
) (resource.Page[*resource.GuardrailsVersion], error) {
	where := new(filter).given("version < ?::bigint", paging.Cursor)
	return guardrails.page(ctx, q, where, "version DESC", paging.Limit, func(v *resource.GuardrailsVersion) string {
		return strconv.Itoa(v.Version)
	})
}

// NoteGuardrailsProblem says why the API on a host cannot follow its file. An empty problem is none.
func (q Queries) NoteGuardrailsProblem(ctx context.Context, host, problem string) error {
	return q.exec(ctx, `
		WITH forgotten AS (DELETE FROM guardrail_problems WHERE host <> $1 AND seen_at < now() - interval '1 day')
		INSERT INTO guardrail_problems VALUES ($1, $2, now())
		ON CONFLICT (host) DO UPDATE SET problem = excluded.problem, seen_at = excluded.seen_at`, host, problem)
}

// GuardrailsProblems returns those that were noted lately, each after its host.
func (q Queries) GuardrailsProblems(ctx context.Context, within time.Duration) ([]string, error) {
	return scalars[string](ctx, q, `
		SELECT host || ': ' || problem FROM guardrail_problems WHERE problem <> '' AND seen_at > now() - $1::interval
		ORDER BY host`, within)
}

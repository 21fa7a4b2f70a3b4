package store

import (
	"context"
	"time"
)

// Pulse notes, twice a minute at most, that a worker is looking at the clock. A longer silence than the given one is
// kept as an outage. The database may then have been restored, and so lack the creates of the runs that it shows as
// applying, which puts those in doubt.
func (q Queries) Pulse(ctx context.Context, silence time.Duration) error {
	return q.exec(ctx, `
		WITH first AS (
			INSERT INTO turns SELECT 'pulse', now() WHERE NOT EXISTS (SELECT FROM turns WHERE task = 'pulse')
			ON CONFLICT DO NOTHING
		), last AS (
			SELECT due_at FROM turns WHERE task = 'pulse' AND due_at < now() - interval '30s' FOR UPDATE
		), beat AS (
			UPDATE turns SET due_at = now() FROM last WHERE task = 'pulse'
		), outage AS (
			INSERT INTO outages SELECT due_at, now() FROM last WHERE due_at < now() - $1::interval RETURNING began
		)
		INSERT INTO doubts SELECT resource_id, '' FROM runs
		WHERE EXISTS (SELECT FROM outage) AND finished_at IS NULL AND applied_at IS NOT NULL AND action = 'apply'
		ON CONFLICT DO NOTHING`, silence)
}

// InOutage reports whether a moment fell in one.
func (q Queries) InOutage(ctx context.Context, at time.Time) (bool, error) {
	return scalar[bool](ctx, q, `SELECT EXISTS (SELECT FROM outages WHERE $1 BETWEEN began AND ended)`, at)
}

package store

import (
	"context"
	"time"
)

// SpendWrite takes one write from the budget that all processes have on the forge, and returns zero. A write is earned
// back after cost, and at most depth may be owed. If there is no room, or one of the named pauses lasts, it takes
// nothing and returns how long to wait.
func (q Queries) SpendWrite(ctx context.Context, cost, depth time.Duration, pauses []string) (time.Duration, error) {
	return scalar[time.Duration](ctx, q, `
		WITH paused AS (
			SELECT until FROM forge_limits WHERE name = ANY ($3) AND until > now()
		), spent AS (
			UPDATE forge_limits SET until = greatest(until, now()) + $1::interval
			WHERE name = 'budget' AND until + $1::interval <= now() + $2::interval AND NOT EXISTS (SELECT FROM paused) RETURNING name
		)
		SELECT CASE WHEN EXISTS (SELECT FROM spent) THEN interval '0'
			ELSE greatest((SELECT max(until) FROM paused) - now(), until + $1::interval - $2::interval - now(), interval '1ms') END
		FROM forge_limits WHERE name = 'budget'`, cost, depth, pauses)
}

// PauseWrites begins a pause, or extends it.
func (q Queries) PauseWrites(ctx context.Context, name string, wait time.Duration) error {
	return q.exec(ctx, `
		INSERT INTO forge_limits VALUES ($1, now() + $2::interval)
		ON CONFLICT (name) DO UPDATE SET until = greatest(forge_limits.until, excluded.until)`, name, wait)
}

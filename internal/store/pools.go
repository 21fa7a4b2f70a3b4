package store

import (
	"context"
	"time"

	"github.com/rigger/rigger/internal/resource"
)

var pools = newTable("pools", func(p *resource.Pool) []column {
	return []column{
		{"id", &p.ID}, {"name", &p.Name}, {"account_ids", &p.AccountIDs},
		{"created_by", &p.CreatedBy}, {"created_at", &p.CreatedAt},
	}
})

// InsertPool stores a new pool. It returns ErrNotFound if the name is taken.
func (q Queries) InsertPool(ctx context.Context, p *resource.Pool) error {
	_, err := scalar[string](ctx, q,
		`INSERT INTO pools VALUES ($1, $2, $3, $4, $5) ON CONFLICT (name) DO NOTHING RETURNING id`,
		p.ID, p.Name, p.AccountIDs, p.CreatedBy, p.CreatedAt)
	return err
}

// InsertPoolToken stores a pool's token under the hash of its secret.
func (q Queries) InsertPoolToken(ctx context.Context, id, poolID string, hash []byte, now time.Time) error {
	return q.exec(ctx, `INSERT INTO pool_tokens VALUES ($1, $2, $3, $4)`, id, poolID, hash, now)
}

// PoolByToken finds the pool of the token with a hash, and the token's id, unless that has ended.
func (q Queries) PoolByToken(ctx context.Context, hash []byte) (pool resource.Pool, tokenID string, err error) {
	err = q.db.QueryRow(ctx, `
		SELECT pools.id, name, account_ids, pool_tokens.id FROM pool_tokens JOIN pools ON pools.id = pool_id
		WHERE hash = $1 AND (expires_at IS NULL OR expires_at > now())`,
		hash).Scan(&pool.ID, &pool.Name, &pool.AccountIDs, &tokenID)
	return pool, tokenID, err
}

// HasPools reports whether there is any.
func (q Queries) HasPools(ctx context.Context) (bool, error) {
	return scalar[bool](ctx, q, `SELECT EXISTS (SELECT FROM pools)`)
}

// Pools lists all, by name.
func (q Queries) Pools(ctx context.Context) ([]*resource.Pool, error) {
	return pools.all(ctx, q, `ORDER BY name`)
}

// LockPool reads a pool for changing it or its tokens.
func (t *Tx) LockPool(ctx context.Context, name string) (*resource.Pool, error) {
	return pools.one(ctx, t.Queries, `WHERE name = $1 FOR NO KEY UPDATE`, name)
}

// SavePool writes back a locked pool.
func (t *Tx) SavePool(ctx context.Context, p *resource.Pool) error {
	return pools.update(ctx, t.Queries, p)
}

// DeletePool removes a locked pool, with its tokens and its workers.
func (t *Tx) DeletePool(ctx context.Context, id string) error {
	return t.exec(ctx, `DELETE FROM pools WHERE id = $1`, id)
}

// held matches the latest attempt at each run that a worker has.
const held = `
	FROM runs JOIN attempts ON attempts.run_id = runs.id AND attempts.attempt = runs.attempt
	WHERE runs.status IN ('planning', 'applying')`

// HeldByPool names the resources whose runs a pool has. No run is claimed until the transaction ends.
func (t *Tx) HeldByPool(ctx context.Context, poolID string) ([]string, error) {
	if err := t.Lock(ctx, "claim"); err != nil {
		return nil, err
	}
	return scalars[string](ctx, t.Queries, `SELECT resource_name `+held+` AND pool_id = $1 ORDER BY 1`, poolID)
}

// PoolTokens lists the tokens that have not ended, newest first.
func (q Queries) PoolTokens(ctx context.Context) ([]resource.PoolToken, error) {
	return structs[resource.PoolToken](ctx, q, `
		SELECT id, pool_id, created_at, expires_at FROM pool_tokens
		WHERE expires_at IS NULL OR expires_at > now() ORDER BY created_at DESC, id`)
}

// EndPoolTokens has a pool's tokens end after a grace, unless they end sooner. It returns when the last does, or nil if
// all had ended before.
func (t *Tx) EndPoolTokens(ctx context.Context, poolID string, grace time.Duration) (*time.Time, error) {
	return scalar[*time.Time](ctx, t.Queries, `
		WITH ended AS (
			UPDATE pool_tokens SET expires_at = least(expires_at, now() + $2::interval)
			WHERE pool_id = $1 AND (expires_at IS NULL OR expires_at > now()) RETURNING expires_at
		)
		SELECT max(expires_at) FROM ended`, poolID, grace)
}

// EndPoolToken ends one of a pool's tokens at once.
func (t *Tx) EndPoolToken(ctx context.Context, poolID, id string) error {
	if !isID(id) {
		return ErrNotFound
	}
	_, err := scalar[string](ctx, t.Queries, `
		UPDATE pool_tokens SET expires_at = least(expires_at, now()) WHERE pool_id = $1 AND id = $2 RETURNING id`,
		poolID, id)
	return err
}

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

// Package pool keeps the pools of workers, and their tokens.
package pool

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"errors"

	"github.com/google/uuid"

	"github.com/rigger/rigger/internal/config"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/store"
	"github.com/rigger/rigger/internal/work"
)

// Registry stores only the hash of a token's secret.
type Registry struct {
	Config *config.Config
	Store  *store.Store
}

// Bearer is whoever has shown a pool's token.
type Bearer struct {
	Pool    resource.Pool
	TokenID string
}

// A secret is 130 random bits, so a fast hash is enough.
func hashOf(secret string) []byte {
	sum := sha256.Sum256([]byte(secret))
	return sum[:]
}

// Issue gives a pool one more token, and returns its secret.
func Issue(ctx context.Context, q store.Queries, poolID string) (string, error) {
	secret := work.TokenPrefix + rand.Text()
	return secret, q.InsertPoolToken(ctx, uuid.NewString(), poolID, hashOf(secret), resource.Now())
}

// Authenticate says whose a token is.
func (r *Registry) Authenticate(ctx context.Context, secret string) (bearer Bearer, err error) {
	bearer.Pool, bearer.TokenID, err = r.Store.PoolByToken(ctx, hashOf(secret))
	if errors.Is(err, store.ErrNotFound) {
		err = resource.Errorf(resource.CodeUnauthenticated, "The pool's token is unknown, expired or revoked.").
			WithHint("An administrator gets a new one with rigger pool rotate.")
	}
	return bearer, err
}

// Package pool keeps the pools of workers, and their tokens.
package pool

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"time"

	"github.com/google/uuid"

	"github.com/rigger/rigger/internal/config"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/store"
	"github.com/rigger/rigger/internal/work"
)

const (
	defaultGrace = 24 * time.Hour
	maxGrace     = 30 * 24 * time.Hour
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

// issue gives a pool one more token.
func issue(ctx context.Context, q store.Queries, pool *resource.Pool) (*resource.IssuedPoolToken, error) {
	token := &resource.IssuedPoolToken{ID: uuid.NewString(), Pool: pool.Name, Secret: work.TokenPrefix + rand.Text()}
	return token, q.InsertPoolToken(ctx, token.ID, pool.ID, hashOf(token.Secret), resource.Now())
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

// Rotate gives a pool a new token. Its others go on for a grace, or until an end that they already have.
func (r *Registry) Rotate(
	ctx context.Context, caller resource.Caller, name, typedGrace string,
) (token *resource.IssuedPoolToken, err error) {
	err = r.change(ctx, caller, name, "pool.rotate", func(tx *store.Tx, pool *resource.Pool) (string, error) {
		grace, err := parseGrace(typedGrace)
		if err != nil {
			return "", err
		}
		end, err := tx.EndPoolTokens(ctx, pool.ID, grace)
		if err != nil {
			return "", err
		}
		token, err = issue(ctx, tx.Queries, pool)
		token.OthersEndAt = end
		return fmt.Sprintf("token %s, with a grace of %s", token.ID, resource.FormatDuration(grace)), err
	})
	return token, err
}

func parseGrace(typed string) (time.Duration, error) {
	if resource.Fold(typed) == "" {
		return defaultGrace, nil
	}
	if none, err := time.ParseDuration(resource.Fold(typed)); err == nil && none == 0 {
		return 0, nil
	}
	grace, err := resource.ParseDuration("grace", typed)
	if grace > maxGrace {
		return 0, resource.Invalid("grace", "Old tokens go on for %s at most.", resource.FormatDuration(maxGrace))
	}
	return grace, err
}

// Revoke ends one of a pool's tokens at once.
func (r *Registry) Revoke(ctx context.Context, caller resource.Caller, name, tokenID string) error {
	return r.change(ctx, caller, name, "pool.revoke", func(tx *store.Tx, pool *resource.Pool) (string, error) {
		id := resource.Fold(tokenID)
		err := tx.EndPoolToken(ctx, pool.ID, id)
		if errors.Is(err, store.ErrNotFound) {
			// What was typed may be a secret, so it is not repeated.
			err = resource.Errorf(resource.CodeNotFound, "The pool %s has no token with that id.", pool.Name).
				WithHint("rigger pool show %s lists the ids.", pool.Name)
		}
		return "token " + id, err
	})
}

// RevokeAll ends every token of a pool at once. A rotation gives it a new one.
func (r *Registry) RevokeAll(ctx context.Context, caller resource.Caller, name string) error {
	return r.change(ctx, caller, name, "pool.revoke", func(tx *store.Tx, pool *resource.Pool) (string, error) {
		_, err := tx.EndPoolTokens(ctx, pool.ID, 0)
		return "every token", err
	})
}

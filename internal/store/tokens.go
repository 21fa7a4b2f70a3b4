package store

import (
	"context"

	"github.com/rigger/rigger/internal/resource"
)

var tokens = newTable("tokens", func(t *resource.Token) []column {
	return []column{
		{"id", &t.ID}, {"name", &t.Name}, {"user_ref", &t.User}, {"groups", &t.Groups},
		{"created_at", &t.CreatedAt}, {"expires_at", &t.ExpiresAt}, {"revoked_at", &t.RevokedAt}, {"direct", &t.Direct},
		{"issuers", &t.Issuers},
	}
})

// InsertToken stores a token under the hash of its secret. It returns ErrNotFound if another has that hash.
func (q Queries) InsertToken(ctx context.Context, t *resource.Token, hash []byte) error {
	_, err := scalar[string](ctx, q, `
		INSERT INTO tokens VALUES ($1, $2, $3, $4, $5, $6, $7, NULL, $8, $9) ON CONFLICT (hash) DO NOTHING RETURNING id`,
		t.ID, hash, t.Name, t.User, t.Groups, t.CreatedAt, t.ExpiresAt, t.Direct, t.Issuers)
	return err
}

// ValidToken finds the token with a hash, unless it has expired or been revoked.
func (q Queries) ValidToken(ctx context.Context, hash []byte) (*resource.Token, error) {
	return tokens.one(ctx, q, `WHERE hash = $1 AND revoked_at IS NULL AND expires_at > now()`, hash)
}

// Tokens lists one user's tokens, or everyone's for "", newest first.
func (q Queries) Tokens(ctx context.Context, user string, paging Paging) (resource.Page[*resource.Token], error) {
	where := new(filter).
		given("user_ref = ?", user).
		given("(created_at, id) < ((SELECT created_at FROM tokens WHERE id = ?), ?)", paging.Cursor)
	return tokens.page(ctx, q, where, "created_at DESC, id DESC", paging.Limit, func(t *resource.Token) string {
		return t.ID
	})
}

// RevokeToken ends one of a user's tokens, or anyone's for "".
func (q Queries) RevokeToken(ctx context.Context, id, user string) error {
	if !isID(id) {
		return ErrNotFound
	}
	_, err := scalar[string](ctx, q, `
		UPDATE tokens SET revoked_at = coalesce(revoked_at, now()) WHERE id = $1 AND $2 IN ('', user_ref) RETURNING id`,
		id, user)
	return err
}

// Revoked reports whether a token has been.
func (q Queries) Revoked(ctx context.Context, id string) (bool, error) {
	return scalar[bool](ctx, q, `SELECT EXISTS (SELECT FROM tokens WHERE id = $1 AND revoked_at IS NOT NULL)`, id)
}

// Package token issues, checks and revokes API tokens.
package token

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/rigger/rigger/internal/config"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/service/access"
	"github.com/rigger/rigger/internal/store"
)

// Issuer stores only the hash of a secret.
type Issuer struct {
	Config *config.Config
	Store  *store.Store
}

// Prefix starts every API token, so that secret scanners and Rigger itself can tell one from a Backstage token.
const Prefix = "rgr_"

const (
	defaultTokenTTL = "90d"
	maxTokenTTL     = 365 * 24 * time.Hour
)

// A secret is 130 random bits, so a fast hash is enough.
func hashToken(secret string) []byte {
	sum := sha256.Sum256([]byte(secret))
	return sum[:]
}

// Authenticate returns the identity behind an API token.
func (s *Issuer) Authenticate(ctx context.Context, secret string) (resource.Caller, error) {
	token, err := s.Store.ValidToken(ctx, hashToken(secret))
	if errors.Is(err, store.ErrNotFound) {
		return resource.Caller{},
			resource.Errorf(resource.CodeUnauthenticated, "The API token is unknown, expired or revoked.")
	} else if err != nil {
		return resource.Caller{}, err
	}
	return resource.Caller{
		User: token.User, Groups: token.Groups, Via: "token", Until: &token.ExpiresAt, Direct: token.Direct,
		TokenID: token.ID, TokenIssuers: token.Issuers,
	}, nil
}

// IssueToken makes an API token with the caller's identity or, for an administrator, anyone's. The token keeps the
// groups it was issued with until it ends.
func (s *Issuer) IssueToken(
	ctx context.Context, caller resource.Caller, request resource.TokenRequest,
) (*resource.IssuedToken, error) {
	token := resource.Token{
		ID: uuid.NewString(), Name: strings.TrimSpace(request.Name), CreatedAt: resource.Now(), Direct: caller.Direct,
	}
	if token.Name == "" {
		return nil, resource.Invalid("name", "A token needs a name that says what it is for.")
	}
	var err error
	token.User, token.Groups, err = bearer(caller, request)
	if err != nil {
		return nil, err
	}
	token.Issuers = caller.IssuersFor(token.User)
	ttl, err := resource.ParseDuration("ttl", cmp.Or(request.TTL, defaultTokenTTL))
	if err != nil {
		return nil, err
	}
	if ttl > maxTokenTTL {
		return nil, resource.Invalid("ttl", "A token lasts %s at most.", resource.FormatDuration(maxTokenTTL))
	}
	token.ExpiresAt = token.CreatedAt.Add(ttl)
	if caller.Until != nil && caller.Until.Before(token.ExpiresAt) {
		token.ExpiresAt = *caller.Until
	}

	issued := &resource.IssuedToken{Token: token, Secret: Prefix + rand.Text()}
	return issued, s.Store.InTx(ctx, func(tx *store.Tx) error {
		if err := tx.InsertToken(ctx, &token, hashToken(issued.Secret)); err != nil {
			return err
		}
		return tx.Audit(ctx, caller, resource.AuditEntry{
			Action: "token.create", Detail: fmt.Sprintf("%s for %s", token.ID, token.User),
		})
	})
}

// Login makes a command line's secret, of which only the hash is known, a short-lived token of a person in the portal.
func (s *Issuer) Login(ctx context.Context, caller resource.Caller, hash []byte) (*resource.Token, error) {
	// A token that could sign in again would never end.
	if caller.User == "" || caller.Until != nil {
		return nil, resource.Errorf(resource.CodeForbidden,
			"Only a person who is signed in to the portal can let a command line in.")
	}
	token := &resource.Token{
		ID: uuid.NewString(), Name: "rigger login", User: caller.User, Groups: append([]string{}, caller.Groups...),
		CreatedAt: resource.Now(),
	}
	token.ExpiresAt = token.CreatedAt.Add(s.Config.LoginTTL)
	return token, s.Store.InTx(ctx, func(tx *store.Tx) error {
		if err := tx.InsertToken(ctx, token, hash); errors.Is(err, store.ErrNotFound) {
			return resource.Errorf(resource.CodeConflict, "This link has been used.").WithHint("Run rigger login again.")
		} else if err != nil {
			return err
		}
		return tx.Audit(ctx, caller, resource.AuditEntry{Action: "token.login", Detail: token.ID})
	})
}

func bearer(caller resource.Caller, request resource.TokenRequest) (user string, groups []string, err error) {
	if err := requireUser(caller); err != nil {
		return "", nil, err
	}
	groups = []string{}
	if request.User == "" && request.Groups == nil {
		return caller.User, append(groups, caller.Groups...), nil
	}
	if err := access.RequireAdmin(caller); err != nil {
		return "", nil, err
	}
	for _, typed := range request.Groups {
		group, err := resource.ParseRef("groups", typed, "group")
		if err != nil {
			return "", nil, err
		}
		groups = append(groups, group)
	}
	user, err = resource.ParseRef("user", cmp.Or(request.User, caller.User), "user")
	return user, groups, err
}

func requireUser(caller resource.Caller) error {
	if caller.User == "" {
		return resource.Errorf(resource.CodeForbidden, "A plugin that acts for nobody has no tokens.")
	} else if caller.Subject != "" {
		return resource.Errorf(resource.CodeForbidden, "A workload that signs in through OIDC has no API tokens.")
	}
	return nil
}

// tokenScope returns whose tokens the caller may see and revoke, "" being everyone's.
func tokenScope(caller resource.Caller) (string, error) {
	if caller.Admin {
		return "", nil
	}
	return caller.User, requireUser(caller)
}

// List lists the caller's tokens, or all for an administrator.
func (s *Issuer) List(
	ctx context.Context, caller resource.Caller, paging store.Paging,
) (page resource.Page[*resource.Token], err error) {
	user, err := tokenScope(caller)
	if err != nil {
		return page, err
	}
	return s.Store.Tokens(ctx, user, paging)
}

// RevokeToken ends a token at once.
func (s *Issuer) RevokeToken(ctx context.Context, caller resource.Caller, id string) error {
	user, err := tokenScope(caller)
	if err != nil {
		return err
	}
	return s.Store.InTx(ctx, func(tx *store.Tx) error {
		if err := tx.RevokeToken(ctx, resource.Fold(id), user); err != nil {
			return store.Missing(err, "token", id)
		}
		return tx.Audit(ctx, caller, resource.AuditEntry{Action: "token.revoke", Detail: resource.Fold(id)})
	})
}

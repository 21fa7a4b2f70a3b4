package service_test

import (
	"maps"
	"slices"

	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/internal/config"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/service/pool"
	st "github.com/rigger/rigger/internal/service/servicetest"
)

// onPool makes a move that creates a pool, does something to it and deletes it. Each is an administrator's alone.
func onPool(do func(*game, resource.Caller, *resource.IssuedPoolToken) error) func(*game, turn) move {
	return looking(func(g *game, t turn) error {
		ctx := g.T.Context()
		withVault := *g.Config
		withVault.API.VaultAuth = config.VaultAuth{Method: "token"}
		registry := pool.Registry{Config: &withVault, Store: g.Store}
		_, err := registry.Create(ctx, t.by, "spare", g.accounts())
		require.Equal(g.T, resource.CodeForbidden, resource.CodeOf(err))
		token, err := registry.Create(ctx, st.Admin, "spare", g.accounts())
		require.NoError(g.T, err)
		if do != nil {
			require.Equal(g.T, resource.CodeForbidden, resource.CodeOf(do(g, t.by, token)))
			require.NoError(g.T, do(g, st.Admin, token))
		}
		require.Equal(g.T, resource.CodeForbidden, resource.CodeOf(g.Pools.Delete(ctx, t.by, "spare", true)))
		return g.Pools.Delete(ctx, st.Admin, "spare", false)
	})
}

func (g *game) accounts() []string { return slices.Sorted(maps.Keys(g.Config.Accounts)) }

func (g *game) updatePool(by resource.Caller, token *resource.IssuedPoolToken) error {
	return g.Pools.Update(g.T.Context(), by, token.Pool, g.accounts()[:1])
}

func (g *game) rotatePool(by resource.Caller, token *resource.IssuedPoolToken) error {
	_, err := g.Pools.Rotate(g.T.Context(), by, token.Pool, "1h")
	return err
}

func (g *game) revokePoolToken(by resource.Caller, token *resource.IssuedPoolToken) error {
	return g.Pools.Revoke(g.T.Context(), by, token.Pool, token.ID)
}

func (g *game) revokePoolTokens(by resource.Caller, token *resource.IssuedPoolToken) error {
	return g.Pools.RevokeAll(g.T.Context(), by, token.Pool)
}

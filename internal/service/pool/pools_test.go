package pool_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/internal/config"
	"github.com/rigger/rigger/internal/resource"
	st "github.com/rigger/rigger/internal/service/servicetest"
	"github.com/rigger/rigger/internal/store"
)

const mainID, prodID = "123456789012", "210987654321"

type world struct {
	*st.World
}

func newWorld(t *testing.T) world {
	return world{st.NewWorld(t, func(c *config.Config) {
		c.API.VaultAuth.Method = "token"
		c.Accounts["prod"] = config.Account{ID: prodID}
		c.Defaults.Account = "main"
		st.WithPublishers(c)
	})}
}

func (w world) create(name string, accounts ...string) *resource.IssuedPoolToken {
	token, err := w.Pools.Create(w.T.Context(), st.Admin, name, accounts)
	require.NoError(w.T, err)
	return token
}

func (w world) rotate(name, grace string) *resource.IssuedPoolToken {
	token, err := w.Pools.Rotate(w.T.Context(), st.Admin, name, grace)
	require.NoError(w.T, err)
	return token
}

func (w world) status(name string) *resource.PoolStatus {
	status, err := w.Pools.Status(w.T.Context(), st.Admin, name)
	require.NoError(w.T, err)
	return status
}

func (w world) valid(tokens ...*resource.IssuedPoolToken) (valid []bool) {
	for _, token := range tokens {
		_, err := w.Pools.Authenticate(w.T.Context(), token.Secret)
		require.True(w.T, err == nil || resource.CodeOf(err) == resource.CodeUnauthenticated, err)
		valid = append(valid, err == nil)
	}
	return valid
}

func TestAPoolTakesItsAccountsAsPeopleTypeThem(t *testing.T) {
	w := newWorld(t)
	token := w.create(" Both ", "PROD", " "+mainID, "", "main")
	bearer, err := w.Pools.Authenticate(t.Context(), token.Secret)
	require.NoError(t, err)
	require.Equal(t, []string{mainID, prodID}, bearer.Pool.AccountIDs)
	require.Equal(t, []string{"main", "prod"}, w.status("BOTH").Accounts)

	require.NoError(t, w.Pools.Update(t.Context(), st.Admin, "Both", []string{prodID}))
	require.Equal(t, []string{"prod"}, w.status("both").Accounts)
	delete(w.Config.Accounts, "prod")
	require.Equal(t, []string{prodID}, w.status("both").Accounts)
}

func TestARefusedPoolSaysWhy(t *testing.T) {
	w := newWorld(t)
	w.create("taken", "main")
	for words, cause := range map[string]string{
		"taken prod": "There is a pool taken already", "a_b main": "not valid", "new": "at least one account",
		"new main staging": `no account "staging"`,
	} {
		typed := strings.Fields(words)
		_, err := w.Pools.Create(t.Context(), st.Admin, typed[0], typed[1:])
		require.ErrorContains(t, err, cause)
	}
	require.ErrorContains(t, w.Pools.Update(t.Context(), st.Admin, "taken", nil), "at least one account")
	require.Equal(t, []string{"main"}, w.status("taken").Accounts)

	w.Config.API.VaultAuth = config.VaultAuth{}
	_, err := w.Pools.Create(t.Context(), st.Admin, "new", []string{"main"})
	require.ErrorContains(t, err, "no login to Vault")
	_, err = w.Pools.Status(t.Context(), st.Admin, "new")
	require.Equal(t, resource.CodeNotFound, resource.CodeOf(err))
	_, err = w.Pools.Status(t.Context(), st.DevA, "taken")
	require.Equal(t, resource.CodeForbidden, resource.CodeOf(err))
}

func TestOldTokensGoOnForTheGraceAndNoLonger(t *testing.T) {
	w := newWorld(t)
	first, other := w.create("dev", "main"), w.create("prod", "prod")
	second := w.rotate("dev", "2 Hours")
	require.WithinDuration(t, time.Now().Add(2*time.Hour), *second.OthersEndAt, time.Minute)
	third := w.rotate("dev", "")
	require.WithinDuration(t, time.Now().Add(24*time.Hour), *third.OthersEndAt, time.Minute)
	require.Equal(t, []bool{true, true, true}, w.valid(first, second, third))
	require.Equal(t, second.OthersEndAt, w.status("dev").Tokens[2].ExpiresAt, "a rotation prolonged a token")

	for _, grace := range []string{"31d", "-1h", "soon"} {
		_, err := w.Pools.Rotate(t.Context(), st.Admin, "dev", grace)
		require.Equal(t, resource.CodeInvalid, resource.CodeOf(err))
	}
	fourth := w.rotate("dev", "0")
	require.Equal(t, []bool{false, false, false, true, true}, w.valid(first, second, third, fourth, other))
	require.Len(t, w.status("dev").Tokens, 1)
}

func TestTokensEndAtOnceAndNoRecordHasTheirSecrets(t *testing.T) {
	w, ctx := newWorld(t), t.Context()
	first, other := w.create("dev", "main"), w.create("prod", "prod")
	second := w.rotate("dev", "1h")
	for _, wrong := range []string{other.ID, second.Secret} {
		require.ErrorContains(t, w.Pools.Revoke(ctx, st.Admin, "dev", wrong), "The pool dev has no token with that id.")
	}
	for range 2 {
		require.NoError(t, w.Pools.Revoke(ctx, st.Admin, "dev", strings.ToUpper(first.ID)))
	}
	require.Equal(t, []bool{false, true, true}, w.valid(first, second, other))
	require.NoError(t, w.Pools.RevokeAll(ctx, st.Admin, "dev"))
	third := w.rotate("dev", "1h")
	require.Nil(t, third.OthersEndAt)
	require.Equal(t, []bool{false, false, true}, w.valid(first, second, third))
	require.NoError(t, w.Pools.Delete(ctx, st.Admin, "dev", false))
	require.Equal(t, []bool{false, true}, w.valid(third, other))

	entries, err := w.Store.AuditEntries(ctx, store.AuditFilter{Action: "pool"}, store.Paging{Limit: 20})
	require.NoError(t, err)
	var actions []string
	for _, entry := range entries.Items {
		actions = append(actions, strings.TrimPrefix(entry.Action, "pool."))
		require.NotContains(t, entry.Detail, "rgr_")
	}
	require.Equal(t, strings.Fields("delete rotate revoke revoke revoke rotate create create"), actions)
}

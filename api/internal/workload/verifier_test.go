package workload

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/internal/config"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/sandbox/sandboxtest"
)

func TestKeysAreFetchedSparinglyAndFollowARotation(t *testing.T) {
	from, forger := sandboxtest.NewIssuer(t), sandboxtest.NewIssuer(t)
	v, err := NewVerifier([]config.Workload{{
		Name: "ci", Issuer: from.URL, Audience: "rigger", Owner: "group:default/team-a", Claims: map[string][]string{"repository": {"ACME/Orders"}, "ref": {"refs/heads/*"}},
	}})
	require.NoError(t, err)
	code := func(token string) string {
		_, err := v.Verify(t.Context(), token)
		return resource.CodeOf(err)
	}
	later := func() { clear(v.issuers[from.URL].documents.known) }
	require.False(t, v.Knows(forger.Token(nil)))
	require.Empty(t, code(from.Token(nil)))

	began, forged := time.Now(), forger.Token(map[string]any{"iss": from.URL})
	for range 50 {
		require.Equal(t, resource.CodeUnauthenticated, code(forged))
	}
	require.LessOrEqual(t, from.Fetches.Load(), int64(2+time.Since(began)/refetchAfter))

	from.Rotate()
	later()
	require.Empty(t, code(from.Token(nil)))
	known := from.Token(nil)
	from.Rotate()
	from.Close()
	later()
	require.Empty(t, code(known))
	require.Equal(t, resource.CodeUnavailable, code(from.Token(nil)))
}

func TestAClustersKeysAreReadWithAServiceAccountsToken(t *testing.T) {
	cluster, file := sandboxtest.NewIssuer(t), filepath.Join(t.TempDir(), "token")
	entry := config.Workload{
		Name: "shop", Issuer: cluster.URL, Audience: "rigger", Claims: map[string][]string{"repository": {"acme/orders"}},
	}
	verify := func(v *Verifier) error {
		clear(v.issuers[cluster.URL].documents.known)
		_, err := v.Verify(t.Context(), cluster.Token(nil))
		return err
	}
	renew := func(token string) {
		cluster.Reader.Store(&token)
		require.NoError(t, os.WriteFile(file, []byte(token+"\n"), 0o600))
	}
	renew("first")
	anonymous, err := NewVerifier([]config.Workload{entry})
	require.NoError(t, err)
	require.ErrorContains(t, verify(anonymous), "token_file")

	entry.TokenFile = file
	v, err := NewVerifier([]config.Workload{entry})
	require.NoError(t, err)
	require.NoError(t, verify(v))
	renew("second")
	cluster.Rotate()
	require.NoError(t, verify(v), "the kubelet replaces the token every hour")
}

func TestOnlyThePodsOwnClusterGetsItsTokenUnasked(t *testing.T) {
	const issuer, keys = "https://kubernetes.default.svc.cluster.local", "https://kubernetes.default.svc/openid/v1/jwks"
	dir := t.TempDir()
	require.Equal(t, config.Workload{Issuer: issuer}, inOwnCluster(config.Workload{Issuer: issuer}, dir), "outside a pod")
	token := filepath.Join(dir, "token")
	require.NoError(t, os.WriteFile(token, nil, 0o600))
	require.Equal(t, config.Workload{Issuer: issuer, JWKSURL: keys, TokenFile: token, CACert: filepath.Join(dir, "ca.crt")},
		inOwnCluster(config.Workload{Issuer: issuer}, dir))
	require.Equal(t, token, inOwnCluster(config.Workload{Issuer: "https://oidc.example.com", JWKSURL: keys}, dir).TokenFile)
	for _, other := range []config.Workload{
		{Issuer: "https://kubernetes.default.svc.example.com"}, {Issuer: issuer, JWKSURL: "https://other.example.com/keys"},
	} {
		require.Equal(t, other, inOwnCluster(other, dir))
	}
}

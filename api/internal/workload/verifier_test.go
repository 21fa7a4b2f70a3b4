package workload

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/internal/config"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/sandbox/sandboxtest"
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

package e2e

import (
	"net/http"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/client"
	"github.com/rigger/rigger/internal/config"
	"github.com/rigger/rigger/sandbox/sandboxtest"
)

func TestMainPathAJobSignsInWithItsOwnToken(t *testing.T) {
	issuer, forger := sandboxtest.NewIssuer(t), sandboxtest.NewIssuer(t)
	s := newStack(t, servers.AddEnvironments, func(c *config.Config) {
		c.OIDC = []config.Workload{
			{Name: "orders", Issuer: issuer.URL, Audience: "rigger", Owner: teamA, Claims: map[string][]string{"repository": {"acme/orders"}, "ref": {"refs/heads/main"}}},
			{Name: "platform", Issuer: issuer.URL, Audience: "rigger", Owner: "platform", Claims: map[string][]string{"repository": {"acme/platform"}}},
		}
	})
	ctx := t.Context()
	job := exec.CommandContext(ctx, program, "apply", "oidc-assets", "--blueprint", "aws-s3-bucket", "--region", region, "--owner", "team-a")
	job.Env = append(issuer.JobEnvironment(), "RIGGER_URL="+s.url)
	out, err := job.CombinedOutput()
	require.NoError(t, err, "%s", out)
	require.Equal(t, []any{client.Ready, "user:oidc/orders"}, []any{s.get("oidc-assets").Status, s.get("oidc-assets").CreatedBy})

	good := strings.Split(issuer.Token(nil), ".")
	for why, token := range map[string]string{
		"audience":   issuer.Token(map[string]any{"aud": "sts.amazonaws.com"}),
		"repository": issuer.Token(map[string]any{"repository": "acme/orders-fork"}),
		"branch":     issuer.Token(map[string]any{"ref": "refs/heads/Main"}),
		"no branch":  issuer.Token(map[string]any{"ref": nil}),
		"expired":    issuer.Token(map[string]any{"exp": time.Now().Add(-time.Second).Unix()}),
		"no expiry":  issuer.Token(map[string]any{"exp": nil}),
		"early":      issuer.Token(map[string]any{"nbf": time.Now().Add(time.Hour).Unix()}),
		"signature":  forger.Token(map[string]any{"iss": issuer.URL}),
		"issuer":     forger.Token(nil),
		"unsigned":   "eyJhbGciOiJub25lIn0." + good[1] + ".",
	} {
		_, err := client.New(s.url, token).Me(ctx)
		require.Equal(t, http.StatusUnauthorized, client.StatusOf(err), why)
	}

	// Its owner is the administrators' group, which gives a workload no office.
	platform := client.New(s.url, issuer.Token(map[string]any{"repository": "acme/platform"}))
	me, err := platform.Me(ctx)
	require.NoError(t, err)
	require.False(t, me.Admin)
	reviewed := bucket("oidc-prod")
	reviewed.Environment = "prod"
	_, err = platform.Approve(ctx, s.await(s.submit(s.a, reviewed), client.RunWaiting).ID, client.Decision{})
	refused(t, err, http.StatusForbidden, client.CodeForbidden)
	_, err = platform.CreateToken(ctx, client.TokenRequest{Name: "lasting"})
	refused(t, err, http.StatusForbidden, client.CodeForbidden)
	_, err = platform.Submit(ctx, action("oidc-assets", client.Destroy))
	refused(t, err, http.StatusForbidden, client.CodeForbidden)
}

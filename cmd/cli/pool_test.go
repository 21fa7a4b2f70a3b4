package cli

import (
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/client"
)

func TestAPoolsTokenIsAllOfStandardOutput(t *testing.T) {
	s := newScript(t)
	token := client.IssuedPoolToken{Pool: "prod", Secret: "rgr_pool_SECRET"}
	s.answer("POST /v1/pools", token)
	s.answer("POST /v1/pools/prod/tokens", token)
	for _, line := range []string{"create prod --account a b --account c,d", "rotate prod --grace 2h"} {
		out := piped(t, strings.Fields("pool "+line)...)
		require.Equal(t, "rgr_pool_SECRET\n", out.stdout, out.stderr)
		require.NotContains(t, out.stderr, "SECRET")
	}
	require.Regexp(t, `(?s)"accounts":\["a","c","d","b"\].*"grace":"2h"`, strings.Join(s.sent(), ""))
}

func TestARevocationMustSayWhichTokenByItsID(t *testing.T) {
	s := newScript(t)
	s.answer("DELETE /v1/pools/prod/tokens", nil)
	for _, line := range []string{"", "an-id --all", "rgr_pool_SECRET"} {
		require.Contains(t, piped(t, strings.Fields("pool revoke prod "+line)...).stderr, "either a token's id or --all")
	}
	require.Contains(t, typed(t, "n", "pool", "revoke", "prod", "--all").stderr, "Not confirmed")
	require.Empty(t, s.sent())
	require.Contains(t, piped(t, "pool", "revoke", "Prod", "--all").stdout, "Every token of prod is revoked")
}

func TestAWaitForAnAbsentWorkerIsExplainedOnce(t *testing.T) {
	s := newScript(t)
	run := client.Run{ID: "r1", Status: client.RunQueued, Stranded: &client.Error{Message: "None is there.", Hint: "Start one."}}
	s.answer("GET /v1/runs/r1", run)
	s.HandleFunc("GET /v1/runs/r1/logs", func(w http.ResponseWriter, _ *http.Request) {
		event(w, "run", run)
		event(w, "run", run)
		event(w, "end", client.Run{ID: "r1", Status: client.RunSucceeded})
	})
	require.Equal(t, "Waiting for a worker. None is there.\nStart one.\n", piped(t, "logs", "r1", "--follow").stderr)
}

package repo

import (
	"context"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/internal/config"
	"github.com/rigger/rigger/internal/resource"
)

func TestBadSettings(t *testing.T) {
	app := config.GitHubApp{ID: 1, InstallationID: 2, PrivateKeyFile: t.TempDir() + "/absent.pem"}
	for cause, cfg := range map[string]config.Forge{
		"forge.url":        {Kind: "github", URL: "example.test", Token: "t"},
		"forge.kind":       {Kind: "gitlab", URL: "https://example.test", Token: "t"},
		"exactly one":      {Kind: "github", URL: "https://example.test"},
		"one of":           {Kind: "github", URL: "https://example.test", Token: "t", App: app},
		"needs GitHub":     {Kind: "gitea", URL: "https://example.test", App: app},
		"installation_id":  {Kind: "github", URL: "https://example.test", App: config.GitHubApp{ID: 1}},
		"private_key_file": {Kind: "github", URL: "https://example.test", App: app},
	} {
		_, err := New(cfg, nil)
		require.ErrorContains(t, err, cause)
	}
}

func TestAPIAddress(t *testing.T) {
	for settings, want := range map[string]string{
		"GitHub https://GitHub.com/":      "https://api.github.com/",
		"github https://acme.ghe.com":     "https://api.acme.ghe.com/",
		"github https://git.example.test": "https://git.example.test/api/v3/",
		"gitea http://example.test/git/":  "http://example.test/git/api/v1/",
	} {
		kind, address, _ := strings.Cut(settings, " ")
		f, err := New(config.Forge{Kind: kind, URL: address, Token: "t"}, nil)
		require.NoError(t, err)
		require.Equal(t, want, f.api.BaseURL.String())
	}
}

func TestFinalFailures(t *testing.T) {
	t.Parallel()
	b := newBench(t)
	require.NoError(t, b.Check(t.Context()))
	for cause, edit := range map[string]func(*config.Forge){
		"401":             func(cfg *config.Forge) { cfg.Token = "expired" },
		"no organization": func(cfg *config.Forge) { cfg.Organization = "nowhere" },
		"404":             func(cfg *config.Forge) { cfg.Kind = "github" },
	} {
		cfg := b.cfg
		edit(&cfg)
		f, err := New(cfg, nil)
		require.NoError(t, err)
		requireFinal(t, f.Check(t.Context()), CodeRefused, cause)
		_, err = f.Ensure(t.Context(), b.want, "", testID, nil)
		requireFinal(t, err, CodeRefused, cause)
	}
	b.inject(http.MethodPost, "/repos", reply(http.StatusForbidden, "Resource not accessible by integration"))
	_, err := b.Ensure(t.Context(), b.want, "", testID, nil)
	requireFinal(t, err, CodeRefused, "not accessible")
}

func TestPassingFailures(t *testing.T) {
	t.Parallel()
	b := newBench(t)
	down := reply(http.StatusBadGateway, "Bad Gateway")
	b.inject(http.MethodPost, "/repos", down, down, down, down)
	_, err := b.Ensure(t.Context(), b.want, "", testID, nil)
	require.ErrorContains(t, err, "502")
	require.Empty(t, resource.CodeOf(err))
	b.ensure()
}

func TestCancellationEndsAHungCall(t *testing.T) {
	t.Parallel()
	b := newBench(t)
	ctx, cancel := context.WithCancel(t.Context())
	b.inject(http.MethodGet, "/orgs/infra", func(_ http.ResponseWriter, r *http.Request) {
		cancel()
		<-r.Context().Done()
	})
	require.ErrorIs(t, b.Check(ctx), context.Canceled)
}

func TestTokenDoesNotFollowARedirectElsewhere(t *testing.T) {
	t.Parallel()
	b := newBench(t)
	elsewhere := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("the redirect was followed") }))
	t.Cleanup(elsewhere.Close)
	b.inject(http.MethodGet, "/orgs/infra", reply(http.StatusFound, "", "Location", elsewhere.URL))
	requireFinal(t, b.Check(t.Context()), CodeRefused, "another host")
}

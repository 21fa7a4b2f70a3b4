// Package repo keeps a resource's repository on GitHub, GitHub Enterprise Server or Gitea. It reads through the REST
// API and writes commits with a git push from memory, which is the combination that all three accept.
//
// Every method is safe to repeat. A failure that retrying cannot cure is a *resource.Error, a long wait that the forge
// asks for is a *RateLimitError, and any other error is taken to pass.
package repo

import (
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"

	"github.com/bradleyfalzon/ghinstallation/v2"
	"github.com/go-git/go-git/v5/plumbing/transport"
	githttp "github.com/go-git/go-git/v5/plumbing/transport/http"
	"github.com/google/go-github/v60/github"
	"golang.org/x/time/rate"

	"github.com/rigger/rigger/internal/config"
	"github.com/rigger/rigger/internal/resource"
)

// Forge is a client for one forge. It is safe for concurrent use, and one should serve the whole process, since it
// keeps count of rate limits.
type Forge struct {
	cfg   config.Forge
	gitea bool
	web   *url.URL
	api   *github.Client
	git   transport.Transport
	// app speaks as the GitHub App itself rather than as its installation. It is nil with a token.
	app     *github.Client
	login   atomic.Pointer[string]
	surveys surveys
}

// New checks the settings and returns a client. It does not call the forge. A client that only reads needs no budget.
func New(cfg config.Forge, budget Budget) (*Forge, error) {
	return newForge(cfg, budget, http.DefaultTransport)
}

func newForge(cfg config.Forge, budget Budget, network http.RoundTripper) (*Forge, error) {
	web, err := url.Parse(strings.TrimRight(strings.TrimSpace(cfg.URL), "/"))
	if err != nil || web.Host == "" || (web.Scheme != "http" && web.Scheme != "https") {
		return nil, fmt.Errorf("forge.url %q is not an http or https address", cfg.URL)
	}
	web.Host = strings.ToLower(web.Host)
	kind := resource.Fold(cfg.Kind)
	if kind != "github" && kind != "gitea" {
		return nil, fmt.Errorf("forge.kind is %q; use github or gitea", cfg.Kind)
	}
	f := &Forge{cfg: cfg, gitea: kind == "gitea", web: web}
	f.surveys.allowance = rate.NewLimiter(rate.Every(surveyEvery), surveyBurst)
	apiURL := f.apiURL()
	paced := &pacer{network: network}
	if !f.gitea {
		paced.budget = budget
	}

	token := strings.TrimSpace(cfg.Token)
	auth := &authenticator{next: paced, hosts: []string{web.Host, apiURL.Host}}
	switch hasApp := cfg.App != (config.GitHubApp{}); {
	case hasApp == (token != ""):
		return nil, errors.New("set exactly one of forge.token and forge.app")
	case !hasApp:
		auth.token = token
	case f.gitea:
		return nil, errors.New("forge.app needs GitHub; set forge.token for Gitea")
	case cfg.App.ID == 0 || cfg.App.InstallationID == 0:
		return nil, errors.New("forge.app needs both id and installation_id")
	default:
		app, err := ghinstallation.NewAppsTransportKeyFromFile(paced, cfg.App.ID, cfg.App.PrivateKeyFile)
		if err != nil {
			return nil, fmt.Errorf("reading forge.app.private_key_file: %w", err)
		}
		app.BaseURL = apiURL.String()
		auth.installation = &installation{app: app, id: cfg.App.InstallationID}
		f.app = restClient(app, apiURL)
	}
	f.api = restClient(auth, apiURL)
	f.git = githttp.NewClient(&http.Client{Transport: auth})
	return f, nil
}

func (f *Forge) apiURL() *url.URL {
	switch {
	case f.gitea:
		return rooted(f.web.JoinPath("api/v1/"))
	case f.web.Host == "github.com" || strings.HasSuffix(f.web.Host, ".ghe.com"):
		return &url.URL{Scheme: f.web.Scheme, Host: "api." + f.web.Host, Path: "/"}
	default:
		return rooted(f.web.JoinPath("api/v3/"))
	}
}

// rooted restores the leading slash that JoinPath leaves off when the address has no path.
func rooted(u *url.URL) *url.URL {
	u.Path = "/" + strings.TrimPrefix(u.Path, "/")
	return u
}

func restClient(rt http.RoundTripper, base *url.URL) *github.Client {
	client := github.NewClient(&http.Client{Transport: rt})
	client.BaseURL = base
	client.UserAgent = "rigger"
	return client
}

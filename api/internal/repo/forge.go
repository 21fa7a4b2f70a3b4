// Package repo keeps a resource's repository on GitHub, GitHub Enterprise Server or Gitea. It reads through the REST
// API and writes commits with a git push from memory, which is the combination that all three accept.
//
// Every method is safe to repeat. A failure that retrying cannot cure is a *resource.Error, a long wait that the forge
// asks for is a *RateLimitError, and any other error is taken to pass.
package repo

import (
	"context"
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
	app   *github.Client
	login atomic.Pointer[string]
}

// New checks the settings and returns a client. It does not call the forge.
func New(cfg config.Forge) (*Forge, error) {
	return newForge(cfg, http.DefaultTransport)
}

func newForge(cfg config.Forge, network http.RoundTripper) (*Forge, error) {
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
	apiURL := f.apiURL()
	paced := newPacer(network, !f.gitea)

	token := strings.TrimSpace(cfg.Token)
	auth := &authenticator{next: paced, hosts: []string{web.Host, apiURL.Host}}
	switch hasApp := cfg.App != (config.GitHubApp{}); {
	case hasApp == (token != ""):
		return nil, errors.New("set exactly one of forge.token and forge.app")
	case !hasApp:
		auth.token = func(context.Context) (string, error) { return token, nil }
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
		auth.token = installationToken(ghinstallation.NewFromAppsTransport(app, cfg.App.InstallationID))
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

// installationToken keeps a refusal to issue a token from being read as the answer to the call that needed it: a 404
// here does not mean that a repository is gone.
func installationToken(installation *ghinstallation.Transport) func(context.Context) (string, error) {
	return func(ctx context.Context) (string, error) {
		token, err := installation.Token(ctx)
		if reply, ok := errors.AsType[*statusError](err); ok && reply.refuses() {
			return "", resource.Errorf(CodeRefused, "GitHub issued no token to the App: %v.", reply).
				WithHint("Check forge.app's id, installation_id and private key, and that the App is not suspended.")
		}
		return token, err
	}
}

// Login returns the name under which Rigger's comments and pull requests appear.
func (f *Forge) Login(ctx context.Context) (string, error) {
	return attempt(ctx, "identify itself", f.whoAmI)
}

func (f *Forge) whoAmI(ctx context.Context) (string, error) {
	if known := f.login.Load(); known != nil {
		return *known, nil
	}
	var login string
	if f.app != nil {
		app, _, err := f.app.Apps.Get(ctx, "")
		if err != nil {
			return "", err
		}
		login = app.GetSlug() + "[bot]"
	} else {
		user, _, err := f.api.Users.Get(ctx, "")
		if err != nil {
			return "", err
		}
		login = user.GetLogin()
	}
	f.login.Store(&login)
	return login, nil
}

// Check confirms that the forge answers, accepts the credentials and knows the configured organization. It writes
// nothing, so it cannot prove the right to create repositories.
func (f *Forge) Check(ctx context.Context) error {
	owner := strings.TrimSpace(f.cfg.Organization)
	return do(ctx, "read the organization "+owner, func(ctx context.Context) error {
		_, _, err := f.api.Organizations.Get(ctx, url.PathEscape(owner))
		if !hasStatus(err, http.StatusNotFound) {
			return err
		}
		return f.requireOwnAccount(ctx, owner)
	})
}

// requireOwnAccount judges an owner that is no organization: only the token's own account will do instead.
func (f *Forge) requireOwnAccount(ctx context.Context, owner string) error {
	login, err := f.whoAmI(ctx)
	if err != nil || strings.EqualFold(login, owner) {
		return err
	}
	refusal := resource.Errorf(CodeRefused, "The forge shows Rigger no organization named %q.", owner).
		WithHint("Check the spelling, and give %s access to the organization.", login)
	refusal.Field = "repo.owner"
	return refusal
}

package repo

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"strings"

	"github.com/bradleyfalzon/ghinstallation/v2"

	"github.com/rigger/rigger/internal/resource"
)

// installationToken keeps a refusal to issue a token from being read as the answer to the call that needed it: a 404
// here does not mean that a repository is gone.
func installationToken(installation *ghinstallation.Transport) func(context.Context) (string, error) {
	// Without options the request's body is null, which GitHub's description of its API does not allow.
	allocate(&installation.InstallationTokenOptions)
	return func(ctx context.Context) (string, error) {
		token, err := installation.Token(ctx)
		if reply, ok := errors.AsType[*statusError](err); ok && reply.refuses() {
			return "", resource.Errorf(CodeRefused, "GitHub issued no token to the App: %v.", reply).
				WithHint("Check forge.app's id, installation_id and private key, and that the App is not suspended.")
		}
		return token, err
	}
}

// allocate spares naming the type, which belongs to another major version of go-github.
func allocate[T any](pointer **T) {
	*pointer = new(T)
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

package repo

import (
	"context"
	"net/http"
	"net/url"
	"strings"

	"github.com/rigger/rigger/internal/resource"
)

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
	return do(ctx, "read the organization "+owner, func(ctx context.Context) error { return f.requireOwner(ctx, owner) })
}

// requireOwner confirms that Rigger can reach the organization or account that is to own a repository.
func (f *Forge) requireOwner(ctx context.Context, owner string) error {
	_, _, err := f.api.Organizations.Get(ctx, url.PathEscape(owner))
	if hasStatus(err, http.StatusNotFound) {
		return f.requireOwnAccount(ctx, owner)
	}
	if err != nil || f.app == nil {
		return err
	}
	// GitHub shows an App any organization, though it can act in one alone.
	installed, _, err := f.app.Apps.GetInstallation(ctx, f.cfg.App.InstallationID)
	if home := installed.GetAccount().GetLogin(); err == nil && !strings.EqualFold(home, owner) {
		refusal := resource.Errorf(CodeRefused, "Rigger's App is installed in %s, and cannot reach %s.", home, owner).
			WithHint("Keep the repository in %s.", home)
		refusal.Field = "repo.owner"
		return refusal
	}
	return err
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

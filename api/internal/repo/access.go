package repo

import (
	"context"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/google/go-github/v60/github"

	"github.com/rigger/rigger/internal/resource"
)

// A grantee is one of these, followed by the slug of a team in the repository's organization or by a login.
const (
	Team = "team:"
	User = "user:"
)

// writeLevels are the forges' words for a level of access that lets one push and merge.
var writeLevels = []string{"write", "admin", "owner"}

// Grant lets a team or a user push and merge. It never lowers the access that they have.
func (f *Forge) Grant(ctx context.Context, repo Repository, grantee string) error {
	_, err := within(ctx, f, repo, "give "+grantee+" access to", func(ctx context.Context, repo Repository) (any, error) {
		if slug, ok := strings.CutPrefix(grantee, Team); ok {
			return nil, f.grantTeam(ctx, repo, slug)
		}
		return nil, f.grantUser(ctx, repo, strings.TrimPrefix(grantee, User))
	})
	return err
}

// Revoke takes away what Grant gave.
func (f *Forge) Revoke(ctx context.Context, repo Repository, grantee string) error {
	_, err := within(ctx, f, repo, "take "+grantee+" off", func(ctx context.Context, repo Repository) (_ any, err error) {
		switch slug, team := strings.CutPrefix(grantee, Team); {
		case !team:
			_, err = f.api.Repositories.RemoveCollaborator(ctx, repo.Owner,
				repo.Name, url.PathEscape(strings.TrimPrefix(grantee, User)))
		case f.gitea:
			err = f.callGitea(ctx, http.MethodDelete, giteaTeamRoute(repo, slug), nil)
		default:
			_, err = f.api.Teams.RemoveTeamRepoBySlug(ctx, repo.Owner, url.PathEscape(slug), repo.Owner, repo.Name)
		}
		// Whoever no longer exists, or has been taken off by hand, has no access either.
		if hasStatus(err, http.StatusNotFound) || f.gitea && hasStatus(err, http.StatusUnprocessableEntity) {
			return nil, nil
		}
		return nil, err
	})
	return err
}

func (f *Forge) grantTeam(ctx context.Context, repo Repository, slug string) error {
	if err := f.requireTeam(ctx, repo.Owner, slug); err != nil {
		return err
	}
	if f.gitea {
		// A team of Gitea's has one level for all its repositories.
		err := f.callGitea(ctx, http.MethodGet, giteaTeamRoute(repo, slug), nil)
		if hasStatus(err, http.StatusNotFound) {
			return f.callGitea(ctx, http.MethodPut, giteaTeamRoute(repo, slug), nil)
		}
		return err
	}
	has, _, err := f.api.Teams.IsTeamRepoBySlug(ctx, repo.Owner, url.PathEscape(slug), repo.Owner, repo.Name)
	if has.GetPermissions()["push"] || err != nil && !hasStatus(err, http.StatusNotFound) {
		return err
	}
	_, err = f.api.Teams.AddTeamRepoBySlug(ctx, repo.Owner, url.PathEscape(slug),
		repo.Owner, repo.Name, &github.TeamAddTeamRepoOptions{Permission: "push"})
	return err
}

func (f *Forge) grantUser(ctx context.Context, repo Repository, login string) error {
	has, _, err := f.api.Repositories.GetPermissionLevel(ctx, repo.Owner, repo.Name, url.PathEscape(login))
	if hasStatus(err, http.StatusNotFound) {
		return resource.Errorf(CodeRefused, "The forge has no user %s.", login).WithHint("Correct forge_users.")
	} else if err != nil || slices.Contains(writeLevels, has.GetPermission()) {
		return err
	}
	level := &github.RepositoryAddCollaboratorOptions{Permission: "push"}
	if f.gitea {
		level.Permission = "write"
	}
	_, _, err = f.api.Repositories.AddCollaborator(ctx, repo.Owner, repo.Name, url.PathEscape(login), level)
	return err
}

// CheckTeam says why a team could not be given an organization's repositories, or returns nil.
func (f *Forge) CheckTeam(ctx context.Context, org, slug string) error {
	return do(ctx, "read the team "+org+"/"+slug, func(ctx context.Context) error { return f.requireTeam(ctx, org, slug) })
}

// CheckTeams says if the App lacks the permission to see teams. What a token may see shows only in CheckTeam.
func (f *Forge) CheckTeams(ctx context.Context) error {
	if f.app == nil {
		return nil
	}
	return do(ctx, "read the App's permissions", func(ctx context.Context) error {
		installed, _, err := f.app.Apps.GetInstallation(ctx, f.cfg.App.InstallationID)
		if err == nil && installed.GetPermissions().GetMembers() == "" {
			return f.blindToTeams(installed.GetAccount().GetLogin())
		}
		return err
	})
}

func (f *Forge) requireTeam(ctx context.Context, org, slug string) (err error) {
	if f.gitea {
		err = f.requireGiteaTeam(ctx, org, slug)
	} else {
		_, _, err = f.api.Teams.GetTeamBySlug(ctx, org, url.PathEscape(slug))
	}
	switch {
	case hasStatus(err, http.StatusForbidden):
		return f.blindToTeams(org)
	case hasStatus(err, http.StatusNotFound):
		return noTeam(org, slug)
	}
	return err
}

func (f *Forge) requireGiteaTeam(ctx context.Context, org, slug string) error {
	var found struct {
		Data []struct {
			Name  string
			Units map[string]string `json:"units_map"`
		}
	}
	if err := f.callGitea(ctx, http.MethodGet,
		"orgs/"+org+"/teams/search?limit=50&q="+url.QueryEscape(slug), &found); err != nil {
		return err
	}
	for _, team := range found.Data {
		if !strings.EqualFold(team.Name, slug) {
			continue
		}
		if slices.Contains(writeLevels, team.Units["repo.code"]) {
			return nil
		}
		return resource.Errorf(CodeRefused, "The team %s/%s may not write code.", org, slug).
			WithHint("Give the team write access to code and pull requests.")
	}
	return noTeam(org, slug)
}

func noTeam(org, slug string) error {
	return resource.Errorf(CodeRefused, "%s has no team %s that Rigger can see.", org, slug).
		WithHint("Create the team, or name the owner's team under forge.teams.")
}

func (f *Forge) blindToTeams(org string) error {
	refusal := resource.Errorf(CodeRefused, "Rigger may not see the teams of %s.", org)
	if f.app == nil {
		return refusal.WithHint("Let forge.token read the organization's members and teams.")
	}
	return refusal.WithHint(
		"Give the App the organization permission Members: read, and accept that on its installation's page.",
	)
}

func giteaTeamRoute(repo Repository, slug string) string {
	return "repos/" + repo.String() + "/teams/" + url.PathEscape(slug)
}

// callGitea calls a route that GitHub does not have.
func (f *Forge) callGitea(ctx context.Context, method, route string, reply any) error {
	request, err := f.api.NewRequest(method, route, nil)
	if err == nil {
		_, err = f.api.Do(ctx, request, reply)
	}
	return err
}

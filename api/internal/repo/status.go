package repo

import (
	"context"
	"net/http"

	"github.com/google/go-github/v60/github"

	"github.com/rigger/rigger/internal/resource"
)

// State is the state of a commit status.
type State string

// The states that both forges know.
const (
	Pending State = "pending"
	Success State = "success"
	Failure State = "failure"
	Errored State = "error"
)

const (
	// statusContext is the name by which branch protection can require Rigger's status.
	statusContext        = "rigger"
	maxStatusDescription = 140
)

// SetStatus replaces Rigger's status on a commit. An archived repository takes none, which is not an error.
func (f *Forge) SetStatus(
	ctx context.Context, repo Repository, sha string, state State, description, targetURL string,
) error {
	status := &github.RepoStatus{
		Context:     new(statusContext),
		State:       new(string(state)),
		Description: new(shorten(oneLine(narrow(description)), maxStatusDescription)),
	}
	if targetURL != "" {
		status.TargetURL = &targetURL
	}
	_, err := within(ctx, f, repo, "set a commit status in", func(
		ctx context.Context, repo Repository,
	) (*github.RepoStatus, error) {
		if repo.archived {
			return nil, archived(repo)
		}
		created, _, err := f.api.Repositories.CreateStatus(ctx, repo.Owner, repo.Name, sha, status)
		// GitHub takes 1,000 statuses for a commit, which a schedule reaches within a year.
		if hasStatus(err, http.StatusUnprocessableEntity) {
			return nil, resource.Errorf(CodeStatusRefused, "The forge refuses a status for %.12s in %s: %v.", sha, repo, err)
		}
		return created, err
	})
	if resource.CodeOf(err) == CodeArchived {
		return nil
	}
	return err
}

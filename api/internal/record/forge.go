package record

import (
	"context"
	"time"

	"github.com/rigger/rigger/api/internal/repo"
	"github.com/rigger/rigger/internal/resource"
)

// Forge is a *repo.Forge, or a model of one.
type Forge interface {
	Locate(want resource.Repo) (resource.Repo, error)
	Available(ctx context.Context, want resource.Repo, ours []string) (bool, error)
	Obstacle(ctx context.Context, want resource.Repo, ours []string) (*resource.Error, error)
	Ensure(ctx context.Context, want resource.Repo, description, id string, earlierIDs []string) (repo.Repository, error)
	State(context.Context, repo.Repository) (resource.RepoState, error)
	Archive(context.Context, repo.Repository) error
	Unarchive(context.Context, repo.Repository) error
	Grant(ctx context.Context, in repo.Repository, grantee string) error
	Revoke(ctx context.Context, in repo.Repository, grantee string) error

	Glance(context.Context, repo.Repository) (repo.Glance, error)
	Sound(context.Context, repo.Repository) (repo.Glance, error)
	Commit(
		ctx context.Context, in repo.Repository, files repo.Files, message, author string, executable ...string,
	) (string, error)
	Differs(ctx context.Context, in repo.Repository, sha string, files repo.Files) ([]string, error)
	ReadFile(ctx context.Context, in repo.Repository, sha, path string) ([]byte, error)
	SetStatus(ctx context.Context, in repo.Repository, sha string, state repo.State, description, targetURL string) error

	OpenPullRequest(context.Context, repo.Repository, repo.Proposal) (repo.PullRequest, error)
	PullRequests(ctx context.Context, in repo.Repository, since time.Time) ([]repo.PullRequest, error)
	Span(ctx context.Context, in repo.Repository, number int) (base, head string, err error)
	ChangedFiles(context.Context, repo.Repository, repo.PullRequest) ([]string, error)
	Comment(ctx context.Context, in repo.Repository, number int, body string) error
}

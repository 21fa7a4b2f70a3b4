package repo

import (
	"context"
	"fmt"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/google/go-github/v60/github"

	"github.com/rigger/rigger/internal/resource"
)

const maxTitle = 250

// Proposal is a change to offer as a pull request.
type Proposal struct {
	// Branch identifies the proposal, so each needs its own: rigger/RUN_ID, for example.
	Branch string
	// Title is also the commit's message. Body is Markdown.
	Title string
	Body  string
	// Author is a user's entity reference.
	Author string
	// Files are written over the default branch. None is removed.
	Files Files
}

// OpenPullRequest offers a change to the default branch. If the proposal's branch already has a pull request, it
// returns that, whatever its state. If the files change nothing, the error has the code resource.CodeConflict.
func (f *Forge) OpenPullRequest(ctx context.Context, repo Repository, proposal Proposal) (PullRequest, error) {
	if err := plumbing.NewBranchReferenceName(proposal.Branch).Validate(); err != nil {
		return PullRequest{}, resource.Errorf(resource.CodeInvalid, "%.80q is not a name for a branch.", proposal.Branch)
	}
	return within(ctx, f, repo, "open a pull request in", func(ctx context.Context, repo Repository) (PullRequest, error) {
		if pull, found, err := f.findPull(ctx, repo, proposal.Branch); found || err != nil {
			return pull, err
		}
		if repo.archived {
			return PullRequest{}, archived(repo)
		}
		if err := f.ensureBranch(ctx, repo, proposal); err != nil {
			return PullRequest{}, err
		}
		created, _, err := f.api.PullRequests.Create(ctx, repo.Owner, repo.Name, &github.NewPullRequest{
			Title: new(shorten(oneLine(proposal.Title), maxTitle)),
			Body:  new(shorten(proposal.Body, maxBody)),
			Head:  &proposal.Branch,
			Base:  &repo.DefaultBranch,
		})
		if alreadyExists(err) {
			return PullRequest{}, fmt.Errorf("the branch %s got a pull request meanwhile", proposal.Branch)
		}
		if err != nil {
			return PullRequest{}, err
		}
		return f.describePull(repo, created), nil
	})
}

// findPull reads one page: GitHub filters by head, and Gitea, which does not, lists the newest first.
func (f *Forge) findPull(ctx context.Context, repo Repository, branch string) (PullRequest, bool, error) {
	pulls, _, err := f.api.PullRequests.List(ctx, repo.Owner, repo.Name,
		&github.PullRequestListOptions{State: "all", Head: repo.Owner + ":" + branch})
	for _, found := range pulls {
		if f.describePull(repo, found).Branch == branch {
			pull, err := f.readPull(ctx, repo, found.GetNumber())
			return pull, true, err
		}
	}
	return PullRequest{}, false, err
}

func (f *Forge) ensureBranch(ctx context.Context, repo Repository, proposal Proposal) error {
	remote, err := f.connect(ctx, repo, true)
	if err != nil || !remote.branch(proposal.Branch).IsZero() {
		return err
	}
	head := remote.branch(repo.DefaultBranch)
	if head.IsZero() {
		return resource.Errorf(resource.CodeConflict,
			"The repository %s has no commit to compare a pull request with.", repo).
			WithHint("Restore its files first.")
	}
	have, err := f.readTree(ctx, repo, head)
	if err != nil {
		return err
	}
	if len(have.outdated(proposal.Files)) == 0 {
		return resource.Errorf(resource.CodeConflict,
			"The repository %s already holds these values, so there is nothing to review.", repo).
			WithHint("Retry the run that was to apply them, or restore the repository and ask again.")
	}
	_, err = f.push(ctx, remote, proposal.Branch, change{
		parent: head, base: have, files: proposal.Files, message: proposal.Title, author: proposal.Author,
	})
	return err
}

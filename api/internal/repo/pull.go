package repo

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/google/go-github/v60/github"

	"github.com/rigger/rigger/internal/resource"
)

const (
	pageSize = 100
	// maxItems bounds each list: pull requests, their files and their comments.
	maxItems = 1000 // Limit: files in a pull request.
)

// PullRequest is a pull request in a resource's repository.
type PullRequest struct {
	Number int
	URL    string
	// Author and MergedBy are logins on the forge.
	Author  string
	HeadSHA string
	// Branch is the head's branch. It is empty for a pull request from a fork.
	Branch string
	// Base is the branch to merge into, and IntoDefault says whether that is the default branch.
	Base        string
	IntoDefault bool
	Open        bool
	Merged      bool
	MergedBy    string
	MergedAt    time.Time
	MergeCommit string
}

// PullRequest returns one pull request. If there is none, the error has the code resource.CodeNotFound.
func (f *Forge) PullRequest(ctx context.Context, repo Repository, number int) (PullRequest, error) {
	return within(ctx, f, repo, "read a pull request in", func(ctx context.Context, repo Repository) (PullRequest, error) {
		return f.readPull(ctx, repo, number)
	})
}

func (f *Forge) readPull(ctx context.Context, repo Repository, number int) (PullRequest, error) {
	found, _, err := f.api.PullRequests.Get(ctx, repo.Owner, repo.Name, number)
	if hasStatus(err, http.StatusNotFound) {
		return PullRequest{}, resource.Errorf(resource.CodeNotFound,
			"The repository %s has no pull request %d.", repo, number)
	}
	if err != nil {
		return PullRequest{}, err
	}
	return f.describePull(repo, found), nil
}

// PullRequests returns the pull requests merged since a time, in the order of their merging, and then the open ones.
func (f *Forge) PullRequests(ctx context.Context, repo Repository, since time.Time) ([]PullRequest, error) {
	return within(ctx, f, repo, "list the pull requests of", func(
		ctx context.Context, repo Repository,
	) ([]PullRequest, error) {
		// Open ones are read first, so that one merged between the two calls is in both lists rather than in neither.
		open, err := f.listPulls(ctx, repo, "open", time.Time{})
		if err != nil {
			return nil, err
		}
		closed, err := f.listPulls(ctx, repo, "closed", since)
		if err != nil {
			return nil, err
		}
		var pulls []PullRequest
		for _, found := range closed {
			open = slices.DeleteFunc(open, func(other *github.PullRequest) bool {
				return other.GetNumber() == found.GetNumber()
			})
			if found.MergedAt == nil || found.MergedAt.Before(since.Truncate(time.Second)) {
				continue
			}
			// GitHub's list does not say who merged.
			pull, err := f.readPull(ctx, repo, found.GetNumber())
			if err != nil {
				return nil, err
			}
			pulls = append(pulls, pull)
		}
		slices.Reverse(pulls)
		slices.SortStableFunc(pulls, func(a, b PullRequest) int { return a.MergedAt.Compare(b.MergedAt) })
		for _, found := range slices.Backward(open) {
			pulls = append(pulls, f.describePull(repo, found))
		}
		return pulls, nil
	})
}

// listPulls returns the pull requests in a state, latest change first, at least as far back as since.
func (f *Forge) listPulls(
	ctx context.Context, repo Repository, state string, since time.Time,
) ([]*github.PullRequest, error) {
	options := &github.PullRequestListOptions{State: state, Sort: "updated", Direction: "desc"}
	if f.gitea {
		options.Sort = "recentupdate"
	}
	return collect(state+" pull requests", func(page github.ListOptions) ([]*github.PullRequest, *github.Response, error) {
		options.ListOptions = page
		found, resp, err := f.api.PullRequests.List(ctx, repo.Owner, repo.Name, options)
		if len(found) > 0 && found[len(found)-1].GetUpdatedAt().Before(since.Truncate(time.Second)) {
			resp.NextPage = 0
		}
		return found, resp, err
	})
}

// ChangedFiles lists, in order, the paths that a pull request changes against its merge base. A rename counts under
// both names. The list is that of pull.HeadSHA: if the pull request has moved on, the error passes, and the caller
// should read the pull request again.
func (f *Forge) ChangedFiles(ctx context.Context, repo Repository, pull PullRequest) ([]string, error) {
	return within(ctx, f, repo, "read a pull request in", func(ctx context.Context, repo Repository) ([]string, error) {
		if err := f.requireHead(ctx, repo, pull); err != nil {
			return nil, err
		}
		files, err := collect("changed files", func(page github.ListOptions) ([]*github.CommitFile, *github.Response, error) {
			return f.api.PullRequests.ListFiles(ctx, repo.Owner, repo.Name, pull.Number, &page)
		})
		if err != nil {
			return nil, err
		}
		var paths []string
		for _, file := range files {
			paths = append(paths, file.GetFilename())
			if earlier := file.GetPreviousFilename(); earlier != "" {
				paths = append(paths, earlier)
			}
		}
		slices.Sort(paths)
		return slices.Compact(paths), f.requireHead(ctx, repo, pull)
	})
}

// requireHead checks the reference from which the forge lists a pull request's files. It lags behind a push.
func (f *Forge) requireHead(ctx context.Context, repo Repository, pull PullRequest) error {
	remote, err := f.connect(ctx, repo, false)
	if err != nil {
		return err
	}
	if head := remote.refs[fmt.Sprintf("refs/pull/%d/head", pull.Number)].String(); head != pull.HeadSHA {
		return fmt.Errorf("pull request %d is at %.7s, not %.7s", pull.Number, head, pull.HeadSHA)
	}
	return nil
}

func (f *Forge) describePull(repo Repository, found *github.PullRequest) PullRequest {
	pull := PullRequest{
		Number:      found.GetNumber(),
		URL:         found.GetHTMLURL(),
		Author:      found.GetUser().GetLogin(),
		HeadSHA:     found.GetHead().GetSHA(),
		Base:        found.GetBase().GetRef(),
		IntoDefault: found.GetBase().GetRef() == repo.DefaultBranch,
		Open:        found.GetState() == "open",
		Merged:      found.MergedAt != nil,
	}
	if head := found.GetHead(); head.GetRepo().GetID() == repo.ID {
		pull.Branch = head.GetRef()
		if f.gitea {
			pull.Branch = head.GetLabel() // Gitea's ref changes once the branch is deleted.
		}
	}
	// Until the merge, GitHub's merge_commit_sha is a trial.
	if pull.Merged {
		pull.MergedBy, pull.MergedAt, pull.MergeCommit = found.GetMergedBy().
			GetLogin(), found.GetMergedAt().UTC(), found.GetMergeCommitSHA()
	}
	return pull
}

// collect gathers every page of a list.
func collect[T any](what string, list func(github.ListOptions) ([]T, *github.Response, error)) ([]T, error) {
	var all []T
	for page := 1; page != 0; {
		items, resp, err := list(github.ListOptions{Page: page, PerPage: pageSize})
		if err != nil {
			return nil, err
		}
		all = append(all, items...)
		if len(all) > maxItems {
			return nil, resource.Errorf(CodeTooLarge, "There are more than %d %s.", maxItems, what).
				WithHint("Reduce their number.")
		}
		page = resp.NextPage
	}
	return all, nil
}

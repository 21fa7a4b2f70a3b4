package repo

import (
	"context"
	"fmt"
	"net/http"

	"github.com/google/go-github/v60/github"
)

// Span returns the commits between which a pull request makes its change: the merge base and the head. The head comes
// from the pull request's own reference, which stops at the merge; Gitea's reply goes on following the branch.
func (f *Forge) Span(ctx context.Context, repo Repository, number int) (base, head string, err error) {
	base, err = within(ctx, f, repo, "read a pull request in", func(ctx context.Context, repo Repository) (string, error) {
		remote, err := f.connect(ctx, repo, false)
		if err != nil {
			return "", err
		}
		ref, ok := remote.refs[fmt.Sprintf("refs/pull/%d/head", number)]
		if !ok {
			return "", fmt.Errorf("pull request %d has no reference yet", number)
		}
		head = ref.String()
		return f.mergeBase(ctx, repo, number, head)
	})
	return base, head, err
}

func (f *Forge) mergeBase(ctx context.Context, repo Repository, number int, head string) (string, error) {
	if f.gitea {
		request, err := f.api.NewRequest(http.MethodGet, fmt.Sprintf("repos/%s/pulls/%d", repo, number), nil)
		if err != nil {
			return "", err
		}
		var found struct {
			MergeBase string `json:"merge_base"`
		}
		_, err = f.api.Do(ctx, request, &found)
		return found.MergeBase, err
	}
	found, _, err := f.api.PullRequests.Get(ctx, repo.Owner, repo.Name, number)
	if err != nil {
		return "", err
	}
	compared, _, err := f.api.Repositories.CompareCommits(ctx, repo.Owner,
		repo.Name, found.GetBase().GetSHA(), head, &github.ListOptions{PerPage: 1})
	return compared.GetMergeBaseCommit().GetSHA(), err
}

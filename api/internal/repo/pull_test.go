package repo

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/internal/resource"
)

func resizing() Proposal {
	return Proposal{Branch: "rigger/run-1", Title: "Resize", Body: "To t3.large.", Author: testAuthor, Files: Files{ValuesFile: sized("t3.large")[ValuesFile]}}
}

func TestPullRequestFromOpeningToMerge(t *testing.T) {
	t.Parallel()
	b, ctx, began := newBench(t), t.Context(), time.Now()
	repo := b.ensure()
	b.commit(repo, sized("t3.micro"))

	b.inject(http.MethodPost, "/git-receive-pack", b.loseReply)
	b.inject(http.MethodPost, "/pulls", b.loseReply)
	pull, err := b.OpenPullRequest(ctx, repo, resizing())
	require.NoError(t, err)
	require.Equal(t, PullRequest{
		Number: 1, URL: repo.URL + "/pulls/1", Author: "rigger", HeadSHA: pull.HeadSHA, Branch: "rigger/run-1",
		Base: "main", IntoDefault: true, Open: true,
	}, pull)
	pulls, err := b.PullRequests(ctx, repo, began)
	require.NoError(t, err)
	require.Equal(t, []PullRequest{pull}, pulls)

	b.edit(fields{}, write("later.md", "On main, after the merge base"))
	changed, err := b.ChangedFiles(ctx, repo, pull)
	require.NoError(t, err)
	require.Equal(t, []string{ValuesFile}, changed)
	values, err := b.ReadFile(ctx, repo, pull.HeadSHA, ValuesFile)
	require.NoError(t, err)
	require.Contains(t, string(values), "t3.large")

	merger := newName()
	_, err = b.gitea.AddUser(ctx, merger)
	require.NoError(t, err)
	eventually(t, func() error {
		return b.gitea.Call(ctx, http.MethodPost, b.path("/pulls/1/merge?sudo="+merger), fields{"Do": "squash", "delete_branch_after_merge": true}, nil)
	})
	merged, err := b.OpenPullRequest(ctx, repo, resizing())
	require.NoError(t, err)
	pull.Open, pull.Merged, pull.MergedBy, pull.MergedAt, pull.MergeCommit = false, true, merger, merged.MergedAt, b.history()[0].SHA
	require.Equal(t, pull, merged)
	changed, err = b.ChangedFiles(ctx, repo, merged)
	require.NoError(t, err)
	require.Equal(t, []string{ValuesFile}, changed)

	pulls, err = b.PullRequests(ctx, repo, began)
	require.NoError(t, err)
	require.Equal(t, []PullRequest{merged}, pulls)
	pulls, err = b.PullRequests(ctx, repo, merged.MergedAt.Add(time.Second))
	require.NoError(t, err)
	require.Empty(t, pulls)

	again := resizing()
	again.Branch = "rigger/run-2"
	_, err = b.OpenPullRequest(ctx, repo, again)
	require.Equal(t, resource.CodeConflict, resource.CodeOf(err))
	_, err = b.PullRequest(ctx, repo, 2)
	require.Equal(t, resource.CodeNotFound, resource.CodeOf(err))
}

func TestChangedFilesAreThoseOfOneHead(t *testing.T) {
	t.Parallel()
	b, ctx := newBench(t), t.Context()
	repo := b.ensure()
	b.commit(repo, sized("t3.micro"))
	stale, err := b.OpenPullRequest(ctx, repo, resizing())
	require.NoError(t, err)
	b.edit(fields{"branch": stale.Branch}, write("added.tf", "#"), fields{"operation": "rename", "from_path": "main.tf", "path": "main.txt"})

	var changed []string
	eventually(t, func() error {
		pull, err := b.PullRequest(ctx, repo, stale.Number)
		if err == nil {
			changed, err = b.ChangedFiles(ctx, repo, pull)
		}
		return err
	})
	require.Equal(t, []string{"added.tf", "main.tf", "main.txt", ValuesFile}, changed)
	_, err = b.ChangedFiles(ctx, repo, stale)
	require.ErrorContains(t, err, "not "+stale.HeadSHA[:7])
	require.False(t, resource.IsFinal(err))
}

func TestOneCommentIsKeptUpToDate(t *testing.T) {
	t.Parallel()
	b, ctx := newBench(t), t.Context()
	repo := b.ensure()
	b.commit(repo, sized("t3.micro"))
	pull, err := b.OpenPullRequest(ctx, repo, resizing())
	require.NoError(t, err)
	other := newName()
	_, err = b.gitea.AddUser(ctx, other)
	require.NoError(t, err)
	b.call(http.MethodPost, b.path("/issues/1/comments?sudo="+other), fields{"body": commentMarker + "A copy"}, nil)

	b.inject(http.MethodPost, "/comments", b.loseReply)
	require.NoError(t, b.Comment(ctx, repo, pull.Number, "Planning"))
	require.NoError(t, b.Comment(ctx, repo, pull.Number, "1 to change"))

	var comments []struct{ Body string }
	b.call(http.MethodGet, b.path("/issues/1/comments"), nil, &comments)
	require.Equal(t, []struct{ Body string }{{commentMarker + "A copy"}, {commentMarker + "1 to change"}}, comments)
}

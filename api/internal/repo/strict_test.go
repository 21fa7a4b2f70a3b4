package repo

import (
	"net/http"
	"testing"
	"time"

	"github.com/google/go-github/v60/github"
	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/internal/config"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/sandbox"
	"github.com/rigger/rigger/sandbox/githubfront"
)

// onGitHub returns a bench whose Forge is the App of a GitHub of the test's own. Its tokens work at once, unless
// the rules say otherwise.
func onGitHub(t *testing.T, rules ...func(*githubfront.Rules)) (*bench, *sandbox.GitHub) {
	t.Helper()
	b := newBench(t)
	hub, err := sandbox.StartGitHub(b.gitea, t.TempDir())
	require.NoError(t, err)
	t.Cleanup(hub.Close)
	hub.Adjust(func(r *githubfront.Rules) { r.TokenLag = 0 })
	for _, change := range rules {
		hub.Adjust(change)
	}
	var settings config.Forge
	hub.Use(&settings)
	b.Forge, err = New(settings, nil)
	require.NoError(t, err)
	return b, hub
}

// person returns a client for the REST API as someone's personal token.
func (b *bench) person(token string) *github.Client {
	return restClient(http.DefaultTransport, b.apiURL()).WithAuthToken(token)
}

func TestANewTokenIsWaitedFor(t *testing.T) {
	t.Parallel()
	b, _ := onGitHub(t, func(r *githubfront.Rules) { r.TokenLag = 2 * time.Second })
	require.Equal(t, b.commit(b.ensure(), sized("t3.micro")), b.history()[0].SHA)
}

func TestATokenThatEndsEarlyIsReplaced(t *testing.T) {
	t.Parallel()
	b, hub := onGitHub(t)
	repo := b.ensure()
	hub.Adjust(func(r *githubfront.Rules) { r.TokenLife = tokenLag })
	require.Never(t, func() bool { _, err := b.Sound(t.Context(), repo); return err != nil }, tokenLag+2*time.Second, time.Second)
}

func TestAPersonChangesValuesThroughGitHubsAPI(t *testing.T) {
	t.Parallel()
	b, hub := onGitHub(t)
	ctx, repo := t.Context(), b.ensure()
	base := b.commit(repo, sized("t3.micro"))
	b.history()
	login := newName()
	token, err := b.gitea.AddUser(ctx, login)
	require.NoError(t, err)
	person := b.person(token)

	main, _, err := person.Git.GetRef(ctx, repo.Owner, repo.Name, "heads/main")
	require.NoError(t, err)
	_, _, err = person.Git.CreateRef(ctx, repo.Owner, repo.Name, &github.Reference{Ref: new("refs/heads/grow"), Object: main.Object})
	require.NoError(t, err)
	file, _, _, err := person.Repositories.GetContents(ctx, repo.Owner, repo.Name, ValuesFile, nil)
	require.NoError(t, err)
	edited, _, err := person.Repositories.UpdateFile(ctx, repo.Owner, repo.Name, ValuesFile,
		&github.RepositoryContentFileOptions{Message: new("Grow"), Branch: new("grow"), SHA: file.SHA, Content: sized("t3.large")[ValuesFile]})
	require.NoError(t, err)
	_, _, err = person.PullRequests.Create(ctx, repo.Owner, repo.Name, &github.NewPullRequest{Title: new("Grow"), Head: new("grow"), Base: new("main")})
	require.NoError(t, err)
	require.NoError(t, b.Comment(ctx, repo, 1, "Planning"))
	require.NoError(t, b.Comment(ctx, repo, 1, "Planned"))
	eventually(t, func() error {
		_, _, err := person.PullRequests.Merge(ctx, repo.Owner, repo.Name, 1, "", nil)
		return err
	})

	pulls, err := b.PullRequests(ctx, repo, time.Time{})
	require.NoError(t, err)
	require.Len(t, pulls, 1)
	require.Equal(t, []string{login, "grow", hub.URL + "/" + repo.String() + "/pull/1"}, []string{pulls[0].MergedBy, pulls[0].Branch, pulls[0].URL})
	from, to, err := b.Span(ctx, repo, 1)
	require.NoError(t, err)
	require.Equal(t, []string{base, edited.GetSHA()}, []string{from, to})
	changed, err := b.ChangedFiles(ctx, repo, pulls[0])
	require.NoError(t, err)
	require.Equal(t, []string{ValuesFile}, changed)
	comments, _, err := person.Issues.ListComments(ctx, repo.Owner, repo.Name, 1, nil)
	require.NoError(t, err)
	require.Len(t, comments, 1)
	require.Equal(t, "rigger[bot]", comments[0].GetUser().GetLogin())
}

func TestObstaclesAreSeenWithoutWriting(t *testing.T) {
	t.Parallel()
	b, hub := onGitHub(t)
	b.ensure()
	hub.Adjust(func(r *githubfront.Rules) { r.WritesPerHour = 0 })
	elsewhere := newName()
	b.call(http.MethodPost, "/orgs", fields{"username": elsewhere}, nil)
	field := func(want resource.Repo, ours ...string) string {
		obstacle, err := b.Obstacle(t.Context(), want, ours)
		require.NoError(t, err)
		if obstacle == nil {
			return ""
		}
		return obstacle.Field
	}
	require.Empty(t, field(resource.Repo{Name: newName()}))
	require.Empty(t, field(b.want, testID))
	require.Equal(t, "repo.owner", field(resource.Repo{Owner: newName(), Name: "a"}))
	require.Equal(t, "repo.owner", field(resource.Repo{Owner: elsewhere, Name: "a"}), "the App is not installed there")
	require.Equal(t, "repo.name", field(b.want, "another"))
	hub.Close()
	require.Equal(t, "repo.name", field(b.want, "another"), "the answer is remembered")
}

func TestAThrottledCreationPausesCreationsAlone(t *testing.T) {
	t.Parallel()
	b, hub := onGitHub(t)
	repo := b.ensure()
	hub.Adjust(func(r *githubfront.Rules) { r.ThrottledCreations = 1 })
	budget := newBudget(t)
	// The second process would succeed if it asked.
	for range 2 {
		process, err := New(b.cfg, budget)
		require.NoError(t, err)
		_, err = process.Ensure(t.Context(), resource.Repo{Name: newName()}, "", testID, nil)
		var limited *RateLimitError
		require.ErrorAs(t, err, &limited)
		require.NoError(t, process.Archive(t.Context(), repo))
	}
}

func TestStatusesThatGitHubWouldRefuse(t *testing.T) {
	t.Parallel()
	b, _ := onGitHub(t, func(r *githubfront.Rules) { r.StatusesPerCommit = 1 })
	repo := b.ensure()
	sha := b.commit(repo, sized("t3.micro"))
	b.history()
	require.NoError(t, b.SetStatus(t.Context(), repo, sha, Failure, "No 🚀 today", ""))
	require.Equal(t, CodeStatusRefused, resource.CodeOf(b.SetStatus(t.Context(), repo, sha, Success, "Applied", "")))
}

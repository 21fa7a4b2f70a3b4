package repo

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"
	"pgregory.net/rapid"

	"github.com/rigger/rigger/internal/resource"
)

func TestCreate(t *testing.T) {
	t.Parallel()
	b := newBench(t)
	repo := b.ensure()
	sha := b.commit(repo, sized("t3.micro"))
	require.Len(t, b.seen(), 4, "create, read, list references, push")

	address := b.gitea.URL + "/infra/" + b.want.Name
	require.Equal(t, Repository{
		ID: repo.ID, ResourceID: testID, Owner: "infra", Name: b.want.Name, DefaultBranch: "main", URL: address,
		CloneURL: address + ".git", CatalogURL: address + "/src/branch/main/catalog-info.yaml", CreatedAt: repo.CreatedAt,
	}, repo)
	require.Subset(t, b.settings(), fields{"private": true, "description": "A server [rigger:" + testID + "]"})
	require.Equal(t, sha, b.history()[0].SHA)
	require.Equal(t, testAuthor, b.history()[0].Commit.Author.Name)

	stored, err := json.Marshal(repo)
	require.NoError(t, err)
	var loaded Repository
	require.NoError(t, json.Unmarshal(stored, &loaded))
	require.Equal(t, repo, loaded)
}

func TestReturnedNameAndBranchAreUsed(t *testing.T) {
	t.Parallel()
	b := newBench(t)
	asked, given := b.want, newName()
	b.inject(http.MethodPost, "/repos", func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		body = bytes.Replace(body, []byte(`"`+asked.Name+`"`), []byte(`"`+given+`","default_branch":"release/trunk"`), 1)
		r.Body, r.ContentLength = io.NopCloser(bytes.NewReader(body)), int64(len(body))
		b.pass.ServeHTTP(w, r)
	})
	repo := b.ensure()
	sha := b.commit(repo, sized("t3.micro"))

	require.Equal(t, b.gitea.URL+"/infra/"+given+"/src/branch/release/trunk/catalog-info.yaml", repo.CatalogURL)
	b.want.Name = given
	require.Equal(t, sha, b.history()[0].SHA)
	require.Equal(t, "release/trunk", b.settings()["default_branch"])
}

func TestLostReplyToCreation(t *testing.T) {
	t.Parallel()
	b := newBench(t)
	b.inject(http.MethodPost, "/repos", b.loseReply)
	b.inject(http.MethodGet, b.want.Name, reply(http.StatusNotFound, "Not Found"))
	repo := b.ensure()
	require.EqualValues(t, repo.ID, b.settings()["id"])
	require.Equal(t, repo, b.ensure(), "a resubmission")
}

func TestSimultaneousCreatesShareOneRepository(t *testing.T) {
	t.Parallel()
	b := newBench(t)
	repos := make([]Repository, 4)
	var group errgroup.Group
	for i := range repos {
		group.Go(func() (err error) {
			repos[i], err = b.Ensure(t.Context(), b.want, "", testID, nil)
			return err
		})
	}
	require.NoError(t, group.Wait())
	for _, repo := range repos {
		require.EqualValues(t, b.settings()["id"], repo.ID)
	}
}

func TestSomeoneElsesRepositoryIsUntouched(t *testing.T) {
	t.Parallel()
	for name, description := range map[string]string{
		"no marker":        "",
		"another resource": "[rigger:other]",
		"a quoted marker":  marked("[rigger:"+testID+"]", "other"),
	} {
		t.Run(name, func(t *testing.T) {
			b := newBench(t)
			b.call(http.MethodPost, "/orgs/infra/repos", fields{"name": b.want.Name, "description": description}, nil)
			b.call(http.MethodPatch, b.path(""), fields{"archived": true}, nil)
			before := b.settings()

			_, err := b.Ensure(t.Context(), resource.Repo{Name: strings.ToUpper(b.want.Name)}, "", testID, []string{"", "earlier"})
			requireFinal(t, err, resource.CodeRepositoryTaken, "already exists")
			require.Equal(t, before, b.settings())
		})
	}
}

func TestDestroyedNameIsUsedAgain(t *testing.T) {
	t.Parallel()
	b := newBench(t)
	first := b.ensure()
	sha := b.commit(first, sized("t3.micro"))
	for range 2 {
		require.NoError(t, b.Archive(t.Context(), first))
	}
	require.Equal(t, true, b.settings()["archived"])
	require.Equal(t, sha, b.commit(first, sized("t3.micro")), "a repeated job finds nothing to do")
	require.NoError(t, b.SetStatus(t.Context(), first, sha, Success, "Destroyed", ""))
	_, err := b.Commit(t.Context(), first, sized("t3.large"), "Resize", testAuthor)
	requireFinal(t, err, CodeArchived, "archived")

	second, err := b.Ensure(t.Context(), b.want, "Again", "second", []string{testID})
	require.NoError(t, err)
	b.commit(second, sized("t3.small"))
	require.Equal(t, sha, b.history()[1].SHA)

	// Late work for the first resource must not reach the second.
	require.NoError(t, b.Archive(t.Context(), first))
	_, err = b.Commit(t.Context(), first, sized("t3.large"), "Resize", testAuthor)
	requireFinal(t, err, CodeGone, "no longer")
	require.Subset(t, b.settings(), fields{"archived": false, "description": "Again [rigger:second]"})
}

func TestVanishedRepository(t *testing.T) {
	t.Parallel()
	b := newBench(t)
	repo := b.ensure()
	repo.CreatedAt = repo.CreatedAt.Add(-propagation)
	b.call(http.MethodDelete, b.path(""), nil, nil)
	_, err := b.Commit(t.Context(), repo, sized("t3.micro"), "Create", testAuthor)
	requireFinal(t, err, CodeGone, repo.URL)
	require.NoError(t, b.Archive(t.Context(), repo))

	b.call(http.MethodPost, "/orgs/infra/repos", fields{"name": b.want.Name}, nil)
	_, err = b.Commit(t.Context(), repo, sized("t3.micro"), "Create", testAuthor)
	requireFinal(t, err, CodeGone, repo.URL)
	require.NoError(t, b.Archive(t.Context(), repo))
	require.Subset(t, b.settings(), fields{"empty": true, "archived": false}, "a stranger's repository of the same name")
}

func TestRenamedAndRedescribedRepositoryIsFollowed(t *testing.T) {
	t.Parallel()
	b := newBench(t)
	repo, renamed := b.ensure(), newName()
	b.call(http.MethodPatch, b.path(""), fields{"name": renamed, "description": "Ours"}, nil)
	b.want.Name = renamed
	require.Equal(t, b.commit(repo, sized("t3.micro")), b.history()[0].SHA)
}

func TestPersonalAccountAndAwkwardText(t *testing.T) {
	t.Parallel()
	b := newBench(t)
	want := resource.Repo{Owner: " Rigger ", Name: " " + b.want.Name + " é x.git"}
	repo, err := b.Ensure(t.Context(), want, "a\nb: # ${file(\"x\")} ${{ y }} <b>"+strings.Repeat("é", 400), testID, nil)
	require.NoError(t, err)
	require.Equal(t, "rigger/"+b.want.Name+"-x", repo.String())
}

func TestImpossibleNamesAreRefusedWithoutACall(t *testing.T) {
	t.Parallel()
	b := newBench(t)
	for _, want := range []resource.Repo{{}, {Name: ".."}, {Name: ".git"}, {Name: strings.Repeat("a", 101)}, {Owner: "a/../b", Name: "x"}} {
		_, err := b.Ensure(t.Context(), want, "", testID, nil)
		requireFinal(t, err, resource.CodeInvalid, "The repository's")
	}
	require.Empty(t, b.seen())
}

func TestAnyDescriptionKeepsItsMarkerAndGitHubsRules(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		description := marked(awkwardText().Draw(t, "text"), testID)
		require.Equal(t, testID, marker(description))
		require.LessOrEqual(t, utf8.RuneCountInString(description), 350)
		require.False(t, strings.ContainsFunc(description, unicode.IsControl))
	})
}

func awkwardText() *rapid.Generator[string] {
	pieces := rapid.OneOf(rapid.String(), rapid.SampledFrom([]string{
		"\n", "\r\n", "\n\n# ", ": #", `${file("x")}`, "${{ y }}", "%{if}", "<b>", "</p>", "---", "```", `\`, `"`, "&amp;",
		"[rigger:other]", "null", "1e3", "  ", strings.Repeat("long ", 80),
	}))
	return rapid.Map(rapid.SliceOfN(pieces, 0, 6), func(parts []string) string { return strings.Join(parts, "") })
}

func BenchmarkCreate(bm *testing.B) {
	b := newBench(bm)
	for bm.Loop() {
		b.want.Name = newName()
		b.commit(b.ensure(), sized("t3.micro"))
	}
}

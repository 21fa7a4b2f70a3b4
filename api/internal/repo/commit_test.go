package repo

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"
	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/internal/resource"
)

func TestCommitManagesOnlyItsOwnFiles(t *testing.T) {
	t.Parallel()
	b := newBench(t)
	repo := b.ensure()
	first := sized("t3.micro")
	first["files/boot.sh"] = []byte("true\n")
	first[listingFile] = []byte("files/boot.sh\n")
	b.commit(repo, first)
	pushed := b.edit(fields{}, write("files/nötes.md", "Mine"), write("files.txt", "Mine"), write("big.bin", strings.Repeat("x", 2*maxFileBytes)),
		write("extra/Added.TF", "#"), write("x.auto.tfvars.json", "{}"), write("main.tf", "# Edited"))

	head, err := b.Head(t.Context(), repo)
	require.NoError(t, err)
	require.Equal(t, pushed, head)
	differs, err := b.Differs(t.Context(), repo, head, first)
	require.NoError(t, err)
	require.Equal(t, []string{"extra/Added.TF", "main.tf", "x.auto.tfvars.json"}, differs)
	_, err = b.ReadFile(t.Context(), repo, head, "big.bin")
	requireFinal(t, err, CodeTooLarge, "big.bin")
	_, err = b.ReadFile(t.Context(), repo, head, "files")
	requireFinal(t, err, resource.CodeNotFound, "files")

	second := sized("t3.large")
	sha := b.commit(repo, second)
	require.ElementsMatch(t, []string{"big.bin", "files.txt", "files/nötes.md", "main.tf", ValuesFile, catalogFile}, b.paths(sha))
	values, err := b.ReadFile(t.Context(), repo, sha, ValuesFile)
	require.NoError(t, err)
	require.Equal(t, second[ValuesFile], values)
	differs, err = b.Differs(t.Context(), repo, sha, second)
	require.NoError(t, err)
	require.Empty(t, differs)

	require.Equal(t, sha, b.commit(repo, second), "nothing differs")
	require.Len(t, b.history(), 3)
}

func TestEmptyRepositoryLacksEveryFile(t *testing.T) {
	t.Parallel()
	b := newBench(t)
	repo := b.ensure()
	head, err := b.Head(t.Context(), repo)
	require.NoError(t, err)
	require.Empty(t, head)
	differs, err := b.Differs(t.Context(), repo, head, sized("t3.micro"))
	require.NoError(t, err)
	require.Equal(t, []string{catalogFile, "main.tf", ValuesFile}, differs)
}

func TestManagedFilesReplaceWhatIsInTheirWay(t *testing.T) {
	t.Parallel()
	b := newBench(t)
	repo := b.ensure()
	b.commit(repo, Files{"a/b": nil, "c": nil})
	sha, err := b.Commit(t.Context(), repo, Files{"a": nil, "c/d": nil}, "Swap", "A <b>\nparent c")
	require.NoError(t, err)
	require.Equal(t, []string{"a", "c/d"}, b.paths(sha))
	require.Equal(t, "A b parent c", b.history()[0].Commit.Author.Name)
}

func TestFirstWritesAreRetried(t *testing.T) {
	t.Parallel()
	b := newBench(t)
	repo := b.ensure()
	notFound, conflict := reply(http.StatusNotFound, "Not Found"), reply(http.StatusConflict, "Git Repository is empty.")
	b.inject(http.MethodGet, repo.Name, notFound)
	b.inject(http.MethodGet, "/info/refs", notFound)
	b.inject(http.MethodPost, "/git-receive-pack", conflict, notFound)
	require.Equal(t, b.commit(repo, sized("t3.micro")), b.history()[0].SHA)
}

func TestLostReplyToPushMakesOneCommit(t *testing.T) {
	t.Parallel()
	b := newBench(t)
	repo := b.ensure()
	b.inject(http.MethodPost, "/git-receive-pack", b.loseReply)
	sha := b.commit(repo, sized("t3.micro"))
	require.Len(t, b.history(), 1)
	require.Equal(t, sha, b.history()[0].SHA)
}

func TestMovedHeadIsBuiltUpon(t *testing.T) {
	t.Parallel()
	b := newBench(t)
	repo := b.ensure()
	b.commit(repo, sized("t3.micro"))
	b.inject(http.MethodPost, "/git-receive-pack", func(w http.ResponseWriter, r *http.Request) {
		b.edit(fields{"message": "Add notes"}, write("notes.md", "Mine"))
		b.pass.ServeHTTP(w, r)
	})
	sha := b.commit(repo, sized("t3.large"))
	require.Contains(t, b.paths(sha), "notes.md")
	require.Equal(t, "Add notes\n", b.history()[1].Commit.Message)
}

func TestProtectedBranch(t *testing.T) {
	t.Parallel()
	b := newBench(t)
	repo := b.ensure()
	b.commit(repo, sized("t3.micro"))
	b.call(http.MethodPost, b.path("/branch_protections"), fields{"rule_name": "main"}, nil)
	_, err := b.Commit(t.Context(), repo, sized("t3.large"), "Resize", testAuthor)
	requireFinal(t, err, CodeRefused, "protected branch")
}

func TestALargeModuleKeepsItsFilesAndTheirModes(t *testing.T) {
	t.Parallel()
	b := newBench(t)
	repo, files := b.ensure(), Files{"run.sh": []byte("#!/bin/sh\r\n"), "site/.well-known/empty": nil}
	for i := range 1200 {
		files[fmt.Sprintf("site/%d.html", i)] = nil
	}
	modeAfter := func(executable ...string) filemode.FileMode {
		sha, err := b.Commit(t.Context(), repo, files, "Upgrade", testAuthor, executable...)
		require.NoError(t, err)
		have, err := b.readTree(t.Context(), repo, plumbing.NewHash(sha))
		require.NoError(t, err)
		require.Empty(t, have.outdated(files))
		return have["run.sh"].mode
	}
	require.Equal(t, filemode.Executable, modeAfter("run.sh"))
	require.Equal(t, filemode.Regular, modeAfter())
}

func TestListingThatIsCutShortIsNotBuiltUpon(t *testing.T) {
	t.Parallel()
	b := newBench(t)
	repo, many := b.ensure(), Files{}
	for i := range maxEntries + 1 {
		many[fmt.Sprint(i)] = nil
	}
	b.commit(repo, many)
	_, err := b.Commit(t.Context(), repo, sized("t3.micro"), "Create", testAuthor)
	requireFinal(t, err, CodeTooLarge, "more than 4000")
}

func TestStatus(t *testing.T) {
	t.Parallel()
	b := newBench(t)
	repo := b.ensure()
	sha := b.commit(repo, sized("t3.micro"))
	require.NoError(t, b.SetStatus(t.Context(), repo, sha, Pending, "Planning", ""))
	require.NoError(t, b.SetStatus(t.Context(), repo, sha, Failure, "No\ncapacity"+strings.Repeat("é", 200), "http://127.0.0.1/runs/1"))

	var combined struct{ Statuses []fields }
	b.call(http.MethodGet, b.path("/commits/"+sha+"/status"), nil, &combined)
	require.Len(t, combined.Statuses, 1)
	require.Subset(t, combined.Statuses[0], fields{
		"context": "rigger", "status": "failure", "target_url": "http://127.0.0.1/runs/1",
		"description": "No capacity" + strings.Repeat("é", 128) + "…",
	})
}

// Gitea takes note of a first push in a queue, and its route /contents panics until then.
func TestARepositoryIsUsedBeforeGiteaHasNotedItsFirstPush(t *testing.T) {
	t.Parallel()
	b, ctx := newBench(t), t.Context()
	repo := b.ensure()
	head := b.commit(repo, sized("t3.micro"))
	require.NoError(t, b.gitea.Lag(ctx, repo.Name))
	require.ErrorContains(t, b.gitea.Call(ctx, http.MethodGet, b.path("/contents/"+ValuesFile), nil, nil), "500")

	glance, err := b.Glance(ctx, repo)
	require.NoError(t, err)
	require.Equal(t, head, glance.Head)
	values, err := b.ReadFile(ctx, repo, head, ValuesFile)
	require.NoError(t, err)
	require.Contains(t, string(values), "t3.micro")
	differing, err := b.Differs(ctx, repo, head, sized("t3.small"))
	require.NoError(t, err)
	require.Equal(t, []string{ValuesFile}, differing)
	require.NoError(t, b.SetStatus(ctx, repo, head, Pending, "Under way", ""))
	require.NotEqual(t, head, b.commit(repo, sized("t3.small")))
}

package e2e

import (
	"crypto/rand"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/client"
	"github.com/rigger/rigger/internal/config"
)

const valuesFile = "terraform.tfvars"

// forgeRepo is a resource's repository, as people use it in Gitea.
type forgeRepo struct {
	t    *testing.T
	name string
}

// forgePull is a pull request in one.
type forgePull struct {
	forgeRepo
	number int
	branch string
}

// pollEvery sets the interval. No webhook reaches a stack unless its test adds one.
func pollEvery(interval time.Duration) func(*config.Config) {
	return func(c *config.Config) { c.Forge.PollInterval = interval }
}

// forgeLogin makes a user who can write to every repository.
func forgeLogin(t *testing.T, login string) string {
	_, err := servers.Gitea.AddUser(t.Context(), login)
	require.NoError(t, err)
	return login
}

func (r forgeRepo) post(t require.TestingT, path string, in map[string]any, out any) {
	require.NoError(t, servers.Gitea.Call(r.t.Context(), http.MethodPost, "/repos/"+servers.GitOrg+"/"+r.name+path, in, out))
}

func (r forgeRepo) hook(s *stack) {
	r.post(r.t, "/hooks", map[string]any{
		"type": "gitea", "active": true, "events": []string{"push", "pull_request"},
		"config": map[string]string{"url": s.url + "/webhooks/forge", "content_type": "json", "secret": s.config.Forge.WebhookSecret},
	}, nil)
}

func (r forgeRepo) values() string { return repoFile(r.t, r.name, valuesFile) }

// write commits files to a branch, which starts from main if it is new.
func (r forgeRepo) write(field, branch string, files map[string]string) {
	var changes []map[string]any
	for path, content := range files {
		changes = append(changes, map[string]any{"operation": "upload", "path": path, "content": []byte(content)})
	}
	r.post(r.t, "/contents?sudo="+servers.GitUser, map[string]any{field: branch, "files": changes}, nil)
}

func (r forgeRepo) push(files map[string]string) { r.write("branch", "main", files) }

func (r forgeRepo) open(files map[string]string) forgePull {
	branch := rand.Text()
	r.write("new_branch", branch, files)
	var opened struct{ Number int }
	eventually(r.t, func(c *assert.CollectT) {
		r.post(c, "/pulls?sudo="+servers.GitUser, map[string]any{"title": "Change", "head": branch, "base": "main"}, &opened)
	})
	return forgePull{r, opened.Number, branch}
}

func (p forgePull) push(files map[string]string) { p.write("branch", p.branch, files) }

// merge waits for Gitea, which works out in the background whether it can.
func (p forgePull) merge(login, style string) {
	eventually(p.t, func(c *assert.CollectT) {
		p.post(c, fmt.Sprintf("/pulls/%d/merge?sudo=%s", p.number, login), map[string]any{"Do": style}, nil)
	})
}

// says waits until the pull request's only comment holds a text, and returns the comment.
func (p forgePull) says(text string) (comment string) {
	p.t.Helper()
	eventually(p.t, func(c *assert.CollectT) {
		comments := p.comments(c)
		require.Len(c, comments, 1)
		comment = comments[0].Body
		require.Contains(c, comment, text)
	})
	return comment
}

func (p forgePull) comments(t require.TestingT) []struct{ Body string } {
	return gitea[[]struct{ Body string }](t, p.name, fmt.Sprintf("/issues/%d/comments", p.number))
}

func (p forgePull) shows(state string) {
	p.t.Helper()
	eventually(p.t, func(c *assert.CollectT) {
		require.Equal(c, state, gitea[struct{ State string }](c, p.name, "/commits/"+p.branch+"/status").State)
	})
}

// differs waits until just these files of a resource's repository are said to differ.
func (s *stack) differs(name string, paths ...string) {
	s.t.Helper()
	eventually(s.t, func(c *assert.CollectT) { require.Equal(c, paths, s.get(name).RepoDiffers) })
}

// pullRuns returns a pull request's runs with an action, newest first.
func (s *stack) pullRuns(p forgePull, action client.Action) (runs []client.Run) {
	all, err := client.Collect(s.admin.RunsOf(s.t.Context(), p.name))
	require.NoError(s.t, err)
	for _, run := range all {
		if run.Options.PullRequest == p.number && run.Action == action {
			runs = append(runs, run)
		}
	}
	return runs
}

// audited returns the entries that a filter finds, newest first, each as ACTION by ACTOR.
func (s *stack) audited(filter client.AuditFilter) (entries []string) {
	for entry, err := range s.admin.Audit(s.t.Context(), filter) {
		require.NoError(s.t, err)
		entries = append(entries, entry.Action+" by "+strings.TrimPrefix(entry.Actor, "user:default/"))
	}
	return entries
}

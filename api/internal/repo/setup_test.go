package repo

import (
	"crypto/rand"
	"encoding/base64"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/internal/config"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/sandbox"
	"github.com/rigger/rigger/sandbox/sandboxtest"
)

const (
	testID     = "0b6f2c1e-first"
	testAuthor = "user:default/guest"
)

type fields = map[string]any

// bench is a Forge that reaches the real Gitea through a proxy, and a repository name that no other test has.
type bench struct {
	*Forge
	t     testing.TB
	gitea *sandbox.Gitea
	want  resource.Repo
	// pass hands a request on to Gitea.
	pass http.Handler

	mu       sync.Mutex
	faults   []fault
	requests []string
}

// fault answers the next request that has the method and whose path has the suffix.
type fault struct {
	method, suffix string
	answer         http.HandlerFunc
}

func newBench(t testing.TB) *bench {
	t.Helper()
	gitea := sandboxtest.SharedGitea(t)
	target, err := url.Parse(gitea.URL)
	require.NoError(t, err)
	b := &bench{t: t, gitea: gitea, want: resource.Repo{Name: newName()}}
	b.pass = &httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) { r.SetURL(target) }}
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { b.route(r).ServeHTTP(w, r) }))
	t.Cleanup(proxy.Close)
	b.Forge, err = New(config.Forge{Kind: "gitea", URL: proxy.URL, Organization: gitea.Org, Token: gitea.Token, WebhookSecret: "secret"}, nil)
	require.NoError(t, err)
	return b
}

func newName() string {
	return "t-" + strings.ToLower(rand.Text()[:10])
}

func (b *bench) route(r *http.Request) http.Handler {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.requests = append(b.requests, r.Method+" "+r.URL.Path)
	for i, f := range b.faults {
		if r.Method == f.method && strings.HasSuffix(r.URL.Path, f.suffix) {
			b.faults = append(b.faults[:i], b.faults[i+1:]...)
			return f.answer
		}
	}
	return b.pass
}

// inject queues answers, and fails the test unless each gets used.
func (b *bench) inject(method, suffix string, answers ...http.HandlerFunc) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, answer := range answers {
		b.faults = append(b.faults, fault{method, suffix, answer})
	}
	b.t.Cleanup(func() {
		b.mu.Lock()
		defer b.mu.Unlock()
		require.Empty(b.t, b.faults, "faults that no request met")
	})
}

// seen returns the requests since it was last called.
func (b *bench) seen() []string {
	b.mu.Lock()
	defer b.mu.Unlock()
	requests := b.requests
	b.requests = nil
	return requests
}

// reply answers with a status, a message and pairs of header name and value.
func reply(status int, message string, header ...string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		for i := 0; i < len(header); i += 2 {
			w.Header().Set(header[i], header[i+1])
		}
		w.WriteHeader(status)
		_, _ = fmt.Fprintf(w, `{"message": %q}`, message)
	}
}

// loseReply lets Gitea do the work, then drops the connection.
func (b *bench) loseReply(_ http.ResponseWriter, r *http.Request) {
	b.pass.ServeHTTP(httptest.NewRecorder(), r)
	panic(http.ErrAbortHandler)
}

func (b *bench) ensure() Repository {
	b.t.Helper()
	repo, err := b.Ensure(b.t.Context(), b.want, "A server", testID, nil)
	require.NoError(b.t, err)
	return repo
}

func (b *bench) commit(repo Repository, files Files) string {
	b.t.Helper()
	sha, err := b.Commit(b.t.Context(), repo, files, "Record the inputs", testAuthor)
	require.NoError(b.t, err)
	return sha
}

func sized(instanceType string) Files {
	return Files{
		"main.tf":   []byte("variable \"instance_type\" {}\n"),
		ValuesFile:  fmt.Appendf(nil, "instance_type = %q\n", instanceType),
		catalogFile: []byte("kind: Resource\n"),
	}
}

// The methods below go straight to Gitea, as a person or a judge would.

func (b *bench) call(method, route string, in, out any) {
	b.t.Helper()
	require.NoError(b.t, b.gitea.Call(b.t.Context(), method, route, in, out))
}

func (b *bench) path(rest string) string {
	return "/repos/" + b.gitea.Org + "/" + b.want.Name + rest
}

func (b *bench) settings() (found fields) {
	b.t.Helper()
	b.call(http.MethodGet, b.path(""), nil, &found)
	return found
}

type record struct {
	SHA    string
	Commit struct {
		Message string
		Author  struct{ Name string }
	}
}

// history returns the default branch's commits, newest first.
func (b *bench) history() (commits []record) {
	b.t.Helper()
	b.call(http.MethodGet, b.path("/commits?stat=false&files=false&verification=false"), nil, &commits)
	return commits
}

func (b *bench) paths(ref string) (paths []string) {
	b.t.Helper()
	var listing struct{ Tree []struct{ Path, Type string } }
	b.call(http.MethodGet, b.path("/git/trees/"+ref+"?recursive=true"), nil, &listing)
	for _, item := range listing.Tree {
		if item.Type != "tree" {
			paths = append(paths, item.Path)
		}
	}
	return paths
}

func (b *bench) markdown(text string) string {
	b.t.Helper()
	r := httptest.NewRequest(http.MethodPost, "/api/v1/markdown/raw", strings.NewReader(text))
	r.Header.Set("Authorization", "token "+b.gitea.Token)
	page := httptest.NewRecorder()
	b.pass.ServeHTTP(page, r)
	require.Equal(b.t, http.StatusOK, page.Code)
	return page.Body.String()
}

// edit makes one commit with the given options, such as branch or new_branch, and returns it.
func (b *bench) edit(options fields, changes ...fields) string {
	b.t.Helper()
	options["files"] = changes
	var made struct{ Commit struct{ SHA string } }
	b.call(http.MethodPost, b.path("/contents"), options, &made)
	return made.Commit.SHA
}

func write(path, content string) fields {
	return fields{"operation": "upload", "path": path, "content": base64.StdEncoding.EncodeToString([]byte(content))}
}

func requireFinal(t testing.TB, err error, code, cause string) {
	t.Helper()
	var known *resource.Error
	require.ErrorAs(t, err, &known)
	require.Equal(t, code, known.Code, known.Message)
	require.Contains(t, known.Message, cause)
	require.False(t, known.Temporary)
	require.NotEmpty(t, known.Hint)
}

// eventually waits for what Gitea does in the background.
func eventually(t testing.TB, try func() error) {
	t.Helper()
	require.EventuallyWithT(t, func(c *assert.CollectT) { require.NoError(c, try()) }, time.Minute, 100*time.Millisecond)
}

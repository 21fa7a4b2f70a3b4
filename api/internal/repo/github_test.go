package repo

import (
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/base64"
	"encoding/pem"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-jose/go-jose/v4"
	"github.com/go-jose/go-jose/v4/jwt"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/internal/config"
	"github.com/rigger/rigger/internal/resource"
)

const installationSecret = "issued-for-the-installation"

// standIn plays GitHub. Its REST API answers from a script, with every request and reply checked against GitHub's
// OpenAPI description, and its git endpoints are those of the real Gitea.
type standIn struct {
	*Forge
	t     *testing.T
	gitea *bench
	key   *rsa.PrivateKey

	mu     sync.Mutex
	script []step
}

type step struct {
	op     string
	sends  fields
	status int
	body   []byte
}

// toServer delivers requests for any host to one local server.
type toServer struct{ *httptest.Server }

func (s toServer) RoundTrip(r *http.Request) (*http.Response, error) {
	r = r.Clone(r.Context())
	r.Host = r.URL.Host
	r.URL.Scheme, r.URL.Host = "http", s.Listener.Addr().String()
	return s.Client().Transport.RoundTrip(r)
}

// newStandIn serves the REST API under api, which is a host and perhaps a path.
func newStandIn(t *testing.T, web, api string, asApp bool) *standIn {
	t.Helper()
	s := &standIn{t: t, gitea: newBench(t)}
	cfg := config.Forge{Kind: "github", URL: "https://" + web, Organization: "infra", Token: "personal"}
	if asApp {
		var err error
		s.key, err = rsa.GenerateKey(rand.Reader, 2048)
		require.NoError(t, err)
		cfg.Token, cfg.App = "", config.GitHubApp{ID: 11, InstallationID: 22, PrivateKeyFile: filepath.Join(t.TempDir(), "app.pem")}
		block := &pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(s.key)}
		require.NoError(t, os.WriteFile(cfg.App.PrivateKeyFile, pem.EncodeToMemory(block), 0o600))
	}
	mux := http.NewServeMux()
	for _, op := range operations {
		route := describedRoute(t, op)
		mux.HandleFunc(route.Method+" "+api+route.Path, func(w http.ResponseWriter, r *http.Request) {
			s.checkCredentials(op, strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer "))
			s.answer(w, op, checkRequest(t, route, r))
		})
	}
	mux.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		assert.Equal(t, web, r.Host)
		assert.Regexp(t, gitEndpoint, r.URL.Path)
		user, token, _ := r.BasicAuth()
		assert.Equal(t, "x-access-token", user)
		s.checkCredentials("git", token)
		r.SetBasicAuth(user, s.gitea.gitea.Token)
		s.gitea.pass.ServeHTTP(w, r)
	})
	server := httptest.NewServer(mux)
	t.Cleanup(func() {
		server.Close()
		assert.Empty(t, s.script, "calls that were never made")
	})
	var err error
	s.Forge, err = newForge(cfg, nil, toServer{server})
	require.NoError(t, err)
	return s
}

func (s *standIn) checkCredentials(op, token string) {
	switch {
	case s.key == nil:
		assert.Equal(s.t, "personal", token)
	case op != opIssueToken && op != opGetApp && op != opGetInstalled:
		assert.Equal(s.t, installationSecret, token)
	default:
		var claims jwt.Claims
		if signed, err := jwt.ParseSigned(token, []jose.SignatureAlgorithm{jose.RS256}); assert.NoError(s.t, err) {
			assert.NoError(s.t, signed.Claims(&s.key.PublicKey, &claims))
		}
		assert.NoError(s.t, claims.Validate(jwt.Expected{Issuer: "11"}))
	}
}

func (s *standIn) answer(w http.ResponseWriter, op string, sent fields) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !assert.NotEmpty(s.t, s.script, "unexpected %s", op) || !assert.Equal(s.t, s.script[0].op, op) {
		w.WriteHeader(http.StatusTeapot)
		return
	}
	next := s.script[0]
	s.script = s.script[1:]
	assert.Equal(s.t, next.sends, sent, op)
	// Nothing may fail merely because the allowance was used up by a call that succeeded.
	w.Header().Set("X-RateLimit-Remaining", map[bool]string{true: "0", false: "10"}[next.status < 300])
	w.Header().Set("X-RateLimit-Reset", "4102444800")
	w.WriteHeader(next.status)
	_, _ = w.Write(next.body)
}

// expect adds a call with the given body to the script.
func (s *standIn) expect(op string, sends fields, status int, reply any) {
	s.t.Helper()
	body := describedReply(s.t, describedRoute(s.t, op), status, reply)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.script = append(s.script, step{op, sends, status, body})
}

func (s *standIn) expectToken() {
	s.t.Helper()
	s.expect(opIssueToken, fields{}, http.StatusCreated, fields{"token": installationSecret, "expires_at": time.Now().Add(time.Hour).Format(time.RFC3339)})
}

func (s *standIn) repository(edits fields) fields {
	name := s.gitea.want.Name
	described := fields{
		"id": 7, "name": name, "owner": fields{"login": "infra"}, "default_branch": "main", "description": "[rigger:" + testID + "]",
		"html_url": s.cfg.URL + "/infra/" + name, "clone_url": s.cfg.URL + "/infra/" + name + ".git",
	}
	maps.Copy(described, edits)
	return described
}

// expectRefresh is the first call of all work inside a repository.
func (s *standIn) expectRefresh() {
	s.t.Helper()
	s.expect(opGetRepo, nil, http.StatusOK, s.repository(nil))
}

func (s *standIn) expectTree(files Files) {
	s.t.Helper()
	var entries []fields
	for path, content := range files {
		sha := plumbing.ComputeHash(plumbing.BlobObject, content).String()
		entries = append(entries, fields{"path": path, "mode": "100644", "type": "blob", "sha": sha, "size": len(content)})
	}
	s.expect(opGetTree, nil, http.StatusOK, fields{"tree": entries, "truncated": false})
}

func (s *standIn) creation() fields {
	return fields{"name": s.gitea.want.Name, "description": "[rigger:" + testID + "]", "private": true}
}

// create makes a repository with one commit.
func (s *standIn) create() (Repository, string) {
	s.t.Helper()
	s.gitea.ensure()
	s.expect(opCreateInOrg, s.creation(), http.StatusCreated, s.repository(nil))
	repo, err := s.Ensure(s.t.Context(), s.gitea.want, "", testID, nil)
	require.NoError(s.t, err)
	s.expectRefresh()
	sha, err := s.Commit(s.t.Context(), repo, sized("t3.micro"), "Create", testAuthor)
	require.NoError(s.t, err)
	return repo, sha
}

func TestGitHubRepository(t *testing.T) {
	t.Parallel()
	for name, tc := range map[string]struct {
		web, api string
		asApp    bool
	}{
		"token":             {"github.com", "api.github.com", false},
		"App":               {"github.com", "api.github.com", true},
		"App on Enterprise": {"git.example.test", "git.example.test/api/v3", true},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s, ctx := newStandIn(t, tc.web, tc.api, tc.asApp), t.Context()
			if tc.asApp {
				s.expectToken()
			}
			s.expect(opGetOrg, nil, http.StatusOK, nil)
			if tc.asApp {
				s.expect(opGetInstalled, nil, http.StatusOK, fields{"account": fields{"login": "infra"}})
			}
			require.NoError(t, s.Check(ctx))

			repo, _ := s.create()
			require.Equal(t, "https://"+tc.web+"/infra/"+repo.Name+"/blob/main/catalog-info.yaml", repo.CatalogURL)

			s.expectRefresh()
			s.expectTree(sized("t3.micro"))
			sha, err := s.Commit(ctx, repo, sized("t3.large"), "Resize", testAuthor)
			require.NoError(t, err)

			s.expectRefresh()
			s.expect(opCreateStatus, fields{"state": "success", "context": "rigger", "description": "Applied", "target_url": "https://example.test/1"}, http.StatusCreated, nil)
			require.NoError(t, s.SetStatus(ctx, repo, sha, Success, "Applied", "https://example.test/1"))

			s.expectRefresh()
			s.expect(opEditRepo, fields{"archived": true}, http.StatusOK, s.repository(fields{"archived": true}))
			require.NoError(t, s.Archive(ctx, repo))
		})
	}
}

func TestGitHubRefusals(t *testing.T) {
	t.Parallel()
	s, ctx := newStandIn(t, "github.com", "api.github.com", true), t.Context()
	ensure := func() error {
		_, err := s.Ensure(ctx, s.gitea.want, "", testID, []string{"earlier"})
		return err
	}
	invalid := func(field, message string) fields {
		return fields{"message": "Repository creation failed.", "errors": []fields{{"resource": "Repository", "code": "custom", "field": field, "message": message}}}
	}
	duplicate := invalid("name", "name already exists on this account")

	s.expect(opIssueToken, fields{}, http.StatusNotFound, fields{"message": "Not Found"})
	requireFinal(t, ensure(), CodeRefused, "no token to the App")

	s.expectToken()
	s.expect(opCreateInOrg, s.creation(), http.StatusUnprocessableEntity, invalid("visibility", "Visibility can't be private"))
	requireFinal(t, ensure(), CodeRefused, "Visibility can't be private")

	s.expect(opCreateInOrg, s.creation(), http.StatusUnprocessableEntity, duplicate)
	s.expect(opGetRepo, nil, http.StatusOK, s.repository(fields{"description": nil}))
	requireFinal(t, ensure(), resource.CodeRepositoryTaken, "already exists")

	s.expect(opCreateInOrg, s.creation(), http.StatusUnprocessableEntity, duplicate)
	s.expect(opGetRepo, nil, http.StatusOK, s.repository(fields{"description": "[rigger:earlier]", "archived": true}))
	s.expect(opEditRepo, fields{"archived": false}, http.StatusOK, s.repository(fields{"description": "[rigger:earlier]"}))
	s.expect(opEditRepo, fields{"description": "[rigger:" + testID + "]"}, http.StatusOK, s.repository(nil))
	require.NoError(t, ensure())

	s.expect(opGetOrg, nil, http.StatusNotFound, fields{"message": "Not Found"})
	s.expect(opGetApp, nil, http.StatusOK, fields{"slug": "rigger"})
	err := s.Check(ctx)
	requireFinal(t, err, CodeRefused, "no organization")
	require.ErrorContains(t, err, "rigger[bot]")

	s.expect(opGetRepo, nil, http.StatusNotFound, fields{"message": "Not Found"})
	_, err = s.Head(ctx, Repository{Owner: "infra", Name: "deleted"})
	requireFinal(t, err, CodeGone, "no longer")
}

func TestGitHubPersonalAccount(t *testing.T) {
	t.Parallel()
	s := newStandIn(t, "github.com", "api.github.com", false)
	// GitHub answers 404 wherever a path names nothing, though its description omits that here.
	s.script = []step{{opCreateInOrg, s.creation(), http.StatusNotFound, []byte(`{"message": "Not Found"}`)}}
	s.expect(opGetUser, nil, http.StatusOK, fields{"login": "Infra", "user_view_type": "private"})
	s.expect(opCreateOwn, s.creation(), http.StatusCreated, s.repository(nil))
	_, err := s.Ensure(t.Context(), s.gitea.want, "", testID, nil)
	require.NoError(t, err)
}

func TestGitHubPullRequest(t *testing.T) {
	t.Parallel()
	s, ctx := newStandIn(t, "github.com", "api.github.com", true), t.Context()
	s.expectToken()
	repo, _ := s.create()
	described := func(sha string, edits fields) fields {
		pull := fields{
			"number": 1, "state": "open", "html_url": repo.URL + "/pull/1", "user": fields{"login": "rigger[bot]"}, "merge_commit_sha": "trial",
			"head": fields{"sha": sha, "ref": "rigger/run-1", "label": "infra:rigger/run-1", "repo": fields{"id": 7}}, "base": fields{"ref": "main"},
		}
		maps.Copy(pull, edits)
		return pull
	}

	s.expectRefresh()
	s.expect(opListPulls, nil, http.StatusOK, nil)
	s.expectTree(sized("t3.micro"))
	s.expect(opCreatePull, fields{"title": "Resize", "body": "To t3.large.", "head": "rigger/run-1", "base": "main"}, http.StatusCreated, described("abc", nil))
	pull, err := s.OpenPullRequest(ctx, repo, resizing())
	require.NoError(t, err)
	require.Equal(t, PullRequest{
		Number: 1, URL: repo.URL + "/pull/1", Author: "rigger[bot]", HeadSHA: "abc", Branch: "rigger/run-1", Base: "main", IntoDefault: true, Open: true,
	}, pull)

	// Gitea publishes refs/pull/1/head, as GitHub would have.
	var opened struct{ Head struct{ SHA string } }
	eventually(t, func() error {
		return s.gitea.gitea.Call(ctx, http.MethodPost, s.gitea.path("/pulls"), fields{"title": "Resize", "head": pull.Branch, "base": "main"}, &opened)
	})
	pull.HeadSHA = opened.Head.SHA
	s.expectRefresh()
	s.expect(opListFiles, nil, http.StatusOK, []fields{{"filename": ValuesFile}, {"filename": "b.txt", "status": "renamed", "previous_filename": "a.tf"}})
	changed, err := s.ChangedFiles(ctx, repo, pull)
	require.NoError(t, err)
	require.Equal(t, []string{"a.tf", "b.txt", ValuesFile}, changed)

	s.expectRefresh()
	s.expect(opGetPull, nil, http.StatusOK, described(pull.HeadSHA, fields{"base": fields{"ref": "main", "sha": "tip"}}))
	s.expect(opCompare, nil, http.StatusOK, fields{"merge_base_commit": fields{"sha": "fork"}})
	base, head, err := s.Span(ctx, repo, 1)
	require.NoError(t, err)
	require.Equal(t, []string{"fork", pull.HeadSHA}, []string{base, head})

	// The script is empty here, so polling makes no call to the REST API.
	glance, err := s.peek(ctx, repo)
	require.NoError(t, err)
	require.True(t, glance.Pulls)

	want := sized("t3.large")[ValuesFile]
	encoded := base64.StdEncoding.EncodeToString(want)
	s.expectRefresh()
	s.expectTree(sized("t3.large"))
	s.expect(opGetBlob, nil, http.StatusOK, fields{"encoding": "base64", "content": encoded[:20] + "\n" + encoded[20:] + "\n"})
	values, err := s.ReadFile(ctx, repo, pull.HeadSHA, ValuesFile)
	require.NoError(t, err)
	require.Equal(t, want, values)

	s.expectRefresh()
	s.expect(opGetApp, nil, http.StatusOK, fields{"slug": "rigger"})
	s.expect(opListComments, nil, http.StatusOK, nil)
	s.expect(opCreateComment, fields{"body": commentMarker + "Planning"}, http.StatusCreated, nil)
	require.NoError(t, s.Comment(ctx, repo, 1, "Planning"))
	s.expectRefresh()
	s.expect(opListComments, nil, http.StatusOK, []fields{{"id": 5, "user": fields{"login": "rigger[bot]"}, "body": commentMarker + "Planning"}})
	s.expect(opEditComment, fields{"body": commentMarker + "1 to change"}, http.StatusOK, nil)
	require.NoError(t, s.Comment(ctx, repo, 1, "1 to change"))

	// The merge falls between the two lists.
	at := time.Date(2026, time.January, 1, 0, 0, 0, 0, time.UTC)
	merged := fields{"state": "closed", "merged_at": at, "merge_commit_sha": "def"}
	s.expectRefresh()
	s.expect(opListPulls, nil, http.StatusOK, []fields{described(pull.HeadSHA, nil)})
	s.expect(opListPulls, nil, http.StatusOK, []fields{described(pull.HeadSHA, merged), described("abandoned", fields{"number": 2, "state": "closed"})})
	merged["merged_by"] = fields{"login": "owner"}
	s.expect(opGetPull, nil, http.StatusOK, described(pull.HeadSHA, merged))
	pulls, err := s.PullRequests(ctx, repo, at)
	require.NoError(t, err)
	pull.Open, pull.Merged, pull.MergedBy, pull.MergedAt, pull.MergeCommit = false, true, "owner", at, "def"
	require.Equal(t, []PullRequest{pull}, pulls)
}

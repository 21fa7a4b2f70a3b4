package e2e

import (
	"archive/zip"
	"encoding/json"
	"io"
	"io/fs"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/client"
	"github.com/rigger/rigger/internal/config"
	"github.com/rigger/rigger/sandbox"
	"github.com/rigger/rigger/sandbox/faultproxy"
)

func usingAccount(change func(*config.Account)) func(*config.Config) {
	return func(c *config.Config) {
		for name, account := range c.Accounts {
			change(&account)
			c.Accounts[name] = account
		}
	}
}

func TestARoleThatIsDeniedEC2FailsTheRun(t *testing.T) {
	s := newStack(t, usingAccount(func(account *config.Account) { account.Role = sandbox.PlanRole }))
	failed := s.await(s.submit(s.a, instance("denied")), client.RunFailed)
	require.Equal(t, "aws_access_denied", failed.Error.Code)
	require.Contains(t, failed.Error.Message, "CreateSecurityGroup")
	require.NotEmpty(t, failed.Error.Hint)
	require.Equal(t, 1, failed.Attempt)
	require.Empty(t, instancesOf(t, failed.ResourceID))
	require.Equal(t, client.Failed, s.get("denied").Status)
}

func TestOtherSourcesOfCredentials(t *testing.T) {
	t.Parallel()
	for name, account := range map[string]config.Account{
		"iam-user": {ID: sandbox.AccountID, Role: sandbox.UserRole},
		"kv":       {ID: sandbox.AccountID, Role: sandbox.KVSecret, Engine: "kv"},
	} {
		t.Run(name, func(t *testing.T) {
			s := newStack(t, usingAccount(func(used *config.Account) { *used = account }))
			require.Contains(t, s.log(s.do(bucket("keys-"+name))), "credentials of "+account.Role)
		})
	}
}

// vaultTap stands before Vault and notes every AWS secret that it issues, by the name of the session.
func vaultTap(t *testing.T) (address string, issued func() map[string][]string) {
	target, err := url.Parse(servers.VaultAddr)
	require.NoError(t, err)
	var mu sync.Mutex
	secrets := map[string][]string{}
	proxy := httputil.NewSingleHostReverseProxy(target)
	proxy.ModifyResponse = func(reply *http.Response) error {
		body, err := io.ReadAll(reply.Body)
		reply.Body = io.NopCloser(strings.NewReader(string(body)))
		var secret struct {
			Data struct {
				SecretKey    string `json:"secret_key"`
				SessionToken string `json:"session_token"`
			}
		}
		if json.Unmarshal(body, &secret) == nil && secret.Data.SecretKey != "" {
			mu.Lock()
			defer mu.Unlock()
			session := reply.Request.URL.Query().Get("role_session_name")
			secrets[session] = append(secrets[session], secret.Data.SecretKey, secret.Data.SessionToken)
		}
		return err
	}
	server := httptest.NewServer(proxy)
	t.Cleanup(server.Close)
	return server.URL, func() map[string][]string {
		mu.Lock()
		defer mu.Unlock()
		return maps.Clone(secrets)
	}
}

// filesUnder reads every file in a folder, and every file inside those that are archives, as saved plans are.
func filesUnder(t *testing.T, dir string) map[string]string {
	files := map[string]string{}
	var read func(fsys fs.FS, prefix string)
	read = func(fsys fs.FS, prefix string) {
		require.NoError(t, fs.WalkDir(fsys, ".", func(path string, entry fs.DirEntry, err error) error {
			if err != nil || !entry.Type().IsRegular() {
				return err
			}
			content, err := fs.ReadFile(fsys, path)
			files[filepath.Join(prefix, path)] = string(content)
			if archive, notZip := zip.NewReader(strings.NewReader(string(content)), int64(len(content))); notZip == nil {
				read(archive, filepath.Join(prefix, path))
			}
			return err
		}))
	}
	read(os.DirFS(dir), "")
	return files
}

// workspace finds the folder in which a run's Terraform is working.
func (s *stack) workspace(run *client.Run) (dir string) {
	// Other tests' workspaces come and go meanwhile, so errors are passed over.
	_ = filepath.WalkDir(s.config.Engine.DataDir, func(path string, _ fs.DirEntry, _ error) error {
		if filepath.Base(path) == "label" {
			if values, _ := os.ReadFile(path); strings.Contains(string(values), run.ResourceID) {
				dir = filepath.Dir(path)
			}
		}
		return nil
	})
	require.NotEmpty(s.t, dir)
	return dir
}

// traces returns everything that a resource leaves behind in the clear, by where it is.
func (s *stack) traces(name string) map[string]string {
	t := s.t
	dump, err := exec.CommandContext(t.Context(), servers.Tools.Bin("pg_dump"), s.config.Database.URL).Output()
	require.NoError(t, err)
	places := map[string]string{"database": string(dump)}
	for _, file := range gitea[[]struct{ Path string }](t, name, "/contents") {
		places["repository/"+file.Path] = repoFile(t, name, file.Path)
	}
	for _, log := range []string{s.api.Log, s.worker.Log} {
		text, err := os.ReadFile(log)
		require.NoError(t, err)
		places[log] = string(text)
	}
	return places
}

func TestMainPathIssuedSecretsAreFoundNowhere(t *testing.T) {
	address, issued := vaultTap(t)
	s := newStack(t, func(c *config.Config) { c.Vault.Address = address })
	launch := s.aws.Inject(faultproxy.Action("RunInstances"), faultproxy.HoldReply(), 1)
	run := s.submit(s.a, instance("secretless"))
	struck(t, launch)
	places := filesUnder(t, s.workspace(run))
	require.True(t, slices.ContainsFunc(slices.Collect(maps.Keys(places)), func(path string) bool { return strings.HasSuffix(path, ".tfplan/tfplan") }),
		"the saved plan is among the files searched")
	launch.Remove()
	s.await(run, client.RunSucceeded)
	id := *onlyInstance(t, run.ResourceID, types.InstanceStateNameRunning).InstanceId

	maps.Copy(places, s.traces("secretless"))
	require.Contains(t, places["database"], "Creation complete", "the run's log is in the dump")
	versions, err := client.Collect(s.admin.StateVersions(t.Context(), "secretless"))
	require.NoError(t, err)
	for _, version := range versions {
		state, err := s.admin.State(t.Context(), "secretless", version.Version)
		require.NoError(t, err)
		places["states"] += string(state)
	}
	require.Contains(t, places["states"], id)
	var plain bool
	require.NoError(t, s.db.QueryRow(t.Context(), `SELECT bool_or(position($1::bytea IN sealed) > 0) FROM states`, []byte(id)).Scan(&plain))
	require.False(t, plain, "state is encrypted at rest")

	// The worker's upkeep may have been given some too, under a session of its own.
	require.Len(t, issued()["rigger-"+run.ID], 4, "a key and a token for the plan, and the same for the apply")
	for place, content := range places {
		for _, secret := range slices.Concat(slices.Collect(maps.Values(issued()))...) {
			require.False(t, strings.Contains(content, secret), "%s holds a secret", place)
		}
	}
}

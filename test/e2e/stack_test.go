// Package e2e tests the built program against the real PostgreSQL, Vault, Gitea, Terraform and AWS provider, with moto
// as AWS. The servers are shared, so every test gives its resources names of its own. Each test has its own database,
// API, worker, configuration and fault proxies.
package e2e

import (
	"context"
	"crypto/rand"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/client"
	"github.com/rigger/rigger/internal/config"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/service"
	"github.com/rigger/rigger/internal/store"
	"github.com/rigger/rigger/sandbox"
	"github.com/rigger/rigger/sandbox/faultproxy"
	"github.com/rigger/rigger/sandbox/process"
	"github.com/rigger/rigger/sandbox/sandboxtest"
)

var (
	servers *sandbox.Sandbox
	// program is the rigger binary under test.
	program string
)

func TestMain(m *testing.M) {
	// The tests mostly wait for the provider, so more can run at once than there are cores.
	_ = flag.Set("test.parallel", "8")
	code, err := withServers(m.Run)
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		code = 1
	}
	os.Exit(code)
}

func withServers(run func() int) (int, error) {
	ctx := context.Background()
	dir, remove, err := process.TempDir("")
	if err != nil {
		return 0, err
	}
	defer remove()
	if program, err = sandboxtest.Program(ctx, dir); err != nil {
		return 0, err
	}
	options := sandbox.Options{Dir: filepath.Join(dir, "sandbox"), ServicesOnly: true, Hurry: true, Executable: program}
	if servers, err = sandbox.Start(ctx, options); err != nil {
		return 0, err
	}
	defer servers.Close()
	return run(), nil
}

// stack is one installation of Rigger.
type stack struct {
	t   *testing.T
	url string
	// admin is an administrator; a and b are members of team-a and team-b.
	admin, a, b *client.Client
	tokens      map[*client.Client]string
	db          *pgxpool.Pool
	// aws and forge stand between Rigger and moto or Gitea.
	aws, forge  *faultproxy.Proxy
	api, worker *process.Process
	// config is what the processes were last started with.
	config *config.Config
	adjust func(*config.Config)
}

// newStack marks the test parallel and starts an API and a worker, with the sandbox's settings unless adjusted.
func newStack(t *testing.T, adjust ...func(*config.Config)) *stack {
	t.Parallel()
	s := &stack{
		t: t, aws: sandboxtest.Proxy(t, servers.AWSEndpoint), forge: sandboxtest.Proxy(t, servers.GitURL),
		tokens: map[*client.Client]string{},
	}
	database, err := servers.Postgres.CreateDatabase(t.Context(), "e2e_"+strings.ToLower(rand.Text()))
	require.NoError(t, err)
	address, err := sandbox.FreeAddress()
	require.NoError(t, err)
	s.url = "http://" + address
	s.adjust = func(c *config.Config) {
		c.Database.URL, c.API.Listen, c.Forge.URL = database, address, s.forge.URL
		c.AWS.Endpoint, c.AWS.HTTPProxy = s.aws.URL, s.aws.URL
		// A sweep would list every other test's objects too.
		c.Upkeep.SweepInterval, c.Worker.Settle = time.Hour, time.Second
		for _, change := range adjust {
			change(c)
		}
		s.config = c
	}
	s.db, err = pgxpool.New(t.Context(), database)
	require.NoError(t, err)
	t.Cleanup(s.db.Close)

	db, err := store.Open(t.Context(), database)
	require.NoError(t, err)
	defer db.Close()
	require.NoError(t, db.Migrate(t.Context()))
	svc, err := service.New(servers.Config, db, nil)
	require.NoError(t, err)
	user := func(name, group string) *client.Client {
		issued, err := svc.Tokens.IssueToken(t.Context(), resource.Caller{User: resource.System, Admin: true, Direct: true},
			resource.TokenRequest{Name: "test", User: name, Groups: []string{group}})
		require.NoError(t, err)
		c := client.New(s.url, issued.Secret)
		c.Patience, s.tokens[c] = 3*time.Minute, issued.Secret
		return c
	}
	s.admin, s.a, s.b = user("admin", "platform"), user("team-a-member", "team-a"), user("team-b-member", "team-b")
	s.worker, s.api = s.startWorker(), s.startAPI()
	return s
}

func (s *stack) adjusted(more []func(*config.Config)) func(*config.Config) {
	return func(c *config.Config) {
		s.adjust(c)
		for _, change := range more {
			change(c)
		}
	}
}

func (s *stack) startAPI(adjust ...func(*config.Config)) *process.Process {
	return s.own(servers.StartAPI(s.t.Context(), s.adjusted(adjust)))
}

func (s *stack) startWorker(adjust ...func(*config.Config)) *process.Process {
	return s.own(servers.StartWorker(s.adjusted(adjust)))
}

// own ends a process with the test, and shows the end of its log if the test failed.
func (s *stack) own(p *process.Process, err error) *process.Process {
	s.t.Helper()
	require.NoError(s.t, err)
	s.t.Cleanup(func() {
		p.Stop(syscall.SIGTERM, time.Second)
		if s.t.Failed() {
			s.t.Log(p.Err())
		}
	})
	return p
}

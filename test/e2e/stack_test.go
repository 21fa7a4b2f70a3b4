// Package e2e tests the built program against the real PostgreSQL, Vault, Gitea, Terraform and AWS provider, with moto
// as AWS. The servers are shared, so every test gives its resources names of its own. Tests share an installation too,
// unless they need a setting, a fault or a database of their own.
//
// make test runs the tests with MainPath in their names, and make test-long the others.
package e2e

import (
	"context"
	"crypto/rand"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/cenkalti/backoff/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/client"
	"github.com/rigger/rigger/internal/config"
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

// freshDatabase is migrated, and holds the sandbox's tokens.
const freshDatabase = "fresh"

func TestMain(m *testing.M) {
	// The tests often wait for a lease or a poll, so more can run at once than there are cores.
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
	// Doctor connects to the sandbox's own database, which could not be copied meanwhile.
	if _, err := servers.Postgres.CopyDatabase(ctx, "rigger", freshDatabase); err != nil {
		return 0, err
	}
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
	// shared is set in a stack from sharedStack.
	shared bool
}

// newStack marks the test parallel and starts an API and a worker, with the sandbox's settings unless adjusted.
func newStack(t *testing.T, adjust ...func(*config.Config)) *stack {
	s := proxiedStack(t, adjust...)
	s.worker, s.api = s.startWorker(), s.startAPI()
	require.NoError(t, s.awaitMirror(t.Context()))
	return s
}

// proxiedStack is newStack without the processes.
func proxiedStack(t *testing.T, adjust ...func(*config.Config)) *stack {
	t.Parallel()
	aws, forge := sandboxtest.Proxy(t, servers.AWSEndpoint), sandboxtest.Proxy(t, servers.GitURL)
	proxied := func(c *config.Config) { c.Forge.URL, c.AWS.Endpoint, c.AWS.HTTPProxy = forge.URL, aws.URL, aws.URL }
	s, err := unstarted(t.Context(), append([]func(*config.Config){proxied}, adjust...)...)
	require.NoError(t, err)
	t.Cleanup(s.db.Close)
	s.t, s.aws, s.forge = t, aws, forge
	return s
}

// sharedStack marks the test parallel and returns the installation that tests share, which has no fault proxies and no
// processes to stop. Its lists and its audit log hold what other tests did too.
func sharedStack(t *testing.T) *stack {
	t.Parallel()
	common, err := startShared()
	require.NoError(t, err)
	s := *common
	s.t = t
	return &s
}

var startShared = sync.OnceValues(func() (*stack, error) {
	ctx := context.Background()
	s, err := unstarted(ctx, func(c *config.Config) { c.API.RequestsPerSecond = 1000 })
	if err != nil {
		return nil, err
	}
	s.shared = true
	if _, err := servers.StartWorker(s.adjust); err != nil {
		return nil, err
	}
	if _, err := servers.StartAPI(ctx, s.adjust); err != nil {
		return nil, err
	}
	return s, s.awaitMirror(ctx)
})

// awaitMirror returns once the worker has told of its providers. A create before that would take one commit more.
func (s *stack) awaitMirror(ctx context.Context) error {
	_, err := backoff.Retry(ctx, func() (name string, err error) {
		err = s.db.QueryRow(ctx, `SELECT name FROM mirrors LIMIT 1`).Scan(&name)
		return name, err
	}, backoff.WithBackOff(backoff.NewConstantBackOff(20*time.Millisecond)), backoff.WithMaxElapsedTime(3*time.Minute))
	return err
}

// unstarted returns a stack that has a database, an address and users, and no process yet.
func unstarted(ctx context.Context, adjust ...func(*config.Config)) (*stack, error) {
	database, err := servers.Postgres.CopyDatabase(ctx, freshDatabase, "e2e_"+strings.ToLower(rand.Text()))
	if err != nil {
		return nil, err
	}
	address, err := sandbox.FreeAddress()
	if err != nil {
		return nil, err
	}
	s := &stack{url: "http://" + address, tokens: map[*client.Client]string{}}
	s.adjust = func(c *config.Config) {
		c.Database.URL, c.API.Listen = database, address
		// A sweep would list every other test's objects too.
		c.Upkeep.SweepInterval, c.Worker.Settle = time.Hour, time.Second
		for _, change := range adjust {
			change(c)
		}
		s.config = c
	}
	user := func(key string) *client.Client {
		c := client.New(s.url, servers.Tokens[key])
		c.Patience, s.tokens[c] = 3*time.Minute, servers.Tokens[key]
		return c
	}
	s.admin, s.a, s.b = user("admin"), user("team-a"), user("team-b")
	s.db, err = pgxpool.New(ctx, database)
	return s, err
}

// namers has, for each resource of the shared stack, the test that first named it.
var namers sync.Map

// requireOwnName keeps two tests from changing one resource unawares.
func (s *stack) requireOwnName(name string) {
	if s.shared {
		namer, _ := namers.LoadOrStore(strings.ToLower(name), s.t.Name())
		require.Equal(s.t, s.t.Name(), namer, "another test has a resource called %s", name)
	}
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

// Package sandboxtest gives tests the real PostgreSQL, Vault, moto and Gitea.
//
// The Shared functions start one server for the whole test binary, on first use, and need no TestMain. Tests that
// share a server keep apart by using names of their own. A test that stops, seals or reconfigures a server starts
// its own with a New function.
package sandboxtest

import (
	"context"
	"crypto/rand"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/sandbox"
	"github.com/rigger/rigger/sandbox/faultproxy"
	"github.com/rigger/rigger/sandbox/process"
)

type starter[S any] func(context.Context, sandbox.Tools, string) (S, error)

var (
	sharedPostgres = shared(sandbox.StartPostgres)
	sharedGitea    = shared(sandbox.StartGitea)
	sharedAWS      = shared(sandbox.StartAWS)
	sharedVault    = shared(sandbox.StartVault)

	connectShared sync.Once
	errConnect    error
)

// Tools finds the pinned programs in $RIGGER_TOOLS or the checkout's .tools.
func Tools(t testing.TB) sandbox.Tools {
	t.Helper()
	tools, err := sandbox.FindTools("")
	require.NoError(t, err)
	return tools
}

// DeployTool returns the path of a program that `make deploy-tools` installs.
func DeployTool(t testing.TB, program string) string {
	t.Helper()
	path := filepath.Join(string(Tools(t)), "deploy", "bin", program)
	require.FileExists(t, path, "run make deploy-tools")
	return path
}

// Database returns the URL of a new, empty database on the shared server.
func Database(t testing.TB) string {
	t.Helper()
	url, err := sharedPostgres(t).CreateDatabase(t.Context(), databaseName())
	require.NoError(t, err)
	return url
}

// Copies returns a function like Database, whose databases are copies of one that is filled once. That takes a
// fraction of the time of migrating each. fill must leave no connection open.
func Copies(fill func(ctx context.Context, url string) error) func(testing.TB) string {
	var (
		original = databaseName()
		filling  sync.Once
		errFill  error
	)
	return func(t testing.TB) string {
		t.Helper()
		server := sharedPostgres(t)
		filling.Do(func() {
			var url string
			url, errFill = server.CreateDatabase(t.Context(), original)
			if errFill == nil {
				errFill = fill(t.Context(), url)
			}
		})
		require.NoError(t, errFill)
		url, err := server.CopyDatabase(t.Context(), original, databaseName())
		require.NoError(t, err)
		return url
	}
}

func databaseName() string { return "test_" + strings.ToLower(rand.Text()) }

// SharedGitea returns the shared forge.
func SharedGitea(t testing.TB) *sandbox.Gitea { return sharedGitea(t) }

// SharedAWS returns the shared moto.
func SharedAWS(t testing.TB) *sandbox.AWS { return sharedAWS(t) }

// SharedVault returns the shared Vault, which is enough for Transit.
func SharedVault(t testing.TB) *sandbox.Vault { return sharedVault(t) }

// SharedVaultWithAWS returns the shared Vault once it issues credentials for the shared moto.
func SharedVaultWithAWS(t testing.TB) (*sandbox.Vault, *sandbox.AWS) {
	t.Helper()
	vault, cloud := sharedVault(t), sharedAWS(t)
	connectShared.Do(func() { errConnect = vault.ConnectAWS(t.Context(), cloud) })
	require.NoError(t, errConnect)
	return vault, cloud
}

// NewPostgres starts a server that ends with the test.
func NewPostgres(t testing.TB) *sandbox.Postgres { return own(t, sandbox.StartPostgres) }

// NewAWS starts a moto that ends with the test.
func NewAWS(t testing.TB) *sandbox.AWS { return own(t, sandbox.StartAWS) }

// NewVault starts a Vault that ends with the test. Its ConnectAWS makes it issue credentials.
func NewVault(t testing.TB) *sandbox.Vault { return own(t, sandbox.StartVault) }

// Proxy starts a fault-injecting proxy before the server at target. It ends with the test.
func Proxy(t testing.TB, target string) *faultproxy.Proxy {
	t.Helper()
	proxy, err := faultproxy.Start(target)
	require.NoError(t, err)
	t.Cleanup(proxy.Close)
	return proxy
}

func own[S interface{ Close() }](t testing.TB, start starter[S]) S {
	t.Helper()
	server, err := start(t.Context(), Tools(t), t.TempDir())
	require.NoError(t, err)
	t.Cleanup(server.Close)
	return server
}

func shared[S any](start starter[S]) func(testing.TB) S {
	var state struct {
		once   sync.Once
		server S
		err    error
		// remove is never called: holding it keeps the folder until the binary ends.
		remove func()
	}
	return func(t testing.TB) S {
		t.Helper()
		tools := Tools(t)
		state.once.Do(func() {
			var dir string
			dir, state.remove, state.err = process.TempDir("")
			if state.err == nil {
				state.server, state.err = start(context.Background(), tools, dir)
			}
		})
		require.NoError(t, state.err)
		return state.server
	}
}

package sandbox_test

import (
	"encoding/json"
	"net"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/internal/config"
	"github.com/rigger/rigger/sandbox"
	"github.com/rigger/rigger/sandbox/sandboxtest"
)

func TestSandboxServesItsTokensAndLeavesNothingRunning(t *testing.T) {
	ctx, dir := t.Context(), t.TempDir()
	rigger, err := sandboxtest.Program(ctx, t.TempDir())
	require.NoError(t, err)

	s, err := sandbox.Start(ctx, sandbox.Options{Dir: dir, Executable: rigger})
	require.NoError(t, err)
	defer s.Close()
	text, err := os.ReadFile(filepath.Join(dir, "sandbox.json"))
	require.NoError(t, err)
	var info sandbox.Info
	require.NoError(t, json.Unmarshal(text, &info))

	address, err := sandbox.FreeAddress()
	require.NoError(t, err)
	second, err := s.StartAPI(ctx, func(c *config.Config) { c.API.Listen = address })
	require.NoError(t, err)
	for _, api := range []string{info.APIURL, "http://" + address} {
		for name, status := range map[string]int{"admin": http.StatusOK, "team-a": http.StatusForbidden, "team-b": http.StatusForbidden} {
			request, err := http.NewRequestWithContext(ctx, http.MethodGet, api+"/v1/audit", nil)
			require.NoError(t, err)
			request.Header.Set("Authorization", "Bearer "+info.Tokens[name])
			response, err := http.DefaultClient.Do(request)
			require.NoError(t, err)
			require.NoError(t, response.Body.Close())
			require.Equal(t, status, response.StatusCode, name)
		}
	}

	require.NoError(t, second.Signal(syscall.SIGSTOP))
	s.Close()
	require.NoFileExists(t, filepath.Join(dir, "sandbox.json"))
	require.Error(t, s.Worker.Signal(syscall.Signal(0)))
	for _, server := range []string{"http://" + address, info.APIURL, info.DatabaseURL, info.VaultAddr, info.AWSEndpoint, info.GitURL} {
		parsed, err := url.Parse(server)
		require.NoError(t, err)
		_, err = net.Dial("tcp", parsed.Host)
		require.ErrorIs(t, err, syscall.ECONNREFUSED, server)
	}
}

func TestBadOptionsAreRefusedBeforeAnythingStarts(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "sandbox")
	for message, options := range map[string]sandbox.Options{
		"make tools":    {Dir: dir, Tools: t.TempDir()},
		"make portal":   {Dir: dir, Portal: t.TempDir()},
		"give --portal": {Dir: dir, Demo: true},
		"with --dir":    {},
	} {
		require.ErrorContains(t, sandbox.Run(t.Context(), options), message)
		require.NoDirExists(t, dir)
	}
}

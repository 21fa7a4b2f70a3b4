// Package deploy_test gives the files in this folder to the programs that will read them.
package deploy_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/internal/config"
	"github.com/rigger/rigger/sandbox/process"
	"github.com/rigger/rigger/sandbox/sandboxtest"
)

// command describes one of the programs of environment-deploy.yml, with a home of its own.
func command(t *testing.T, program string, args ...string) process.Spec {
	home := t.TempDir()
	return process.Spec{
		Path: sandboxtest.DeployTool(t, program), Args: args, Env: sandboxtest.Tools(t).Env(home), Log: filepath.Join(home, program+".log"),
	}
}

func output(t *testing.T, program string, args ...string) string {
	t.Helper()
	out, err := process.Output(t.Context(), command(t, program, args...))
	require.NoError(t, err)
	return out
}

func writeFile(t *testing.T, name, text string) string {
	path := filepath.Join(t.TempDir(), name)
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

// load reads a rigger.yaml as a process with these variables would. They stay set until the test ends.
func load(t *testing.T, path string, environment map[string]string) *config.Config {
	t.Helper()
	for name, value := range environment {
		t.Setenv(name, value)
	}
	settings, err := config.Load(path)
	require.NoError(t, err)
	return settings
}

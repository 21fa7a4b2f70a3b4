package e2e

import (
	"context"
	"net"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"

	"github.com/rigger/rigger/internal/config"
	"github.com/rigger/rigger/sandbox"
	"github.com/rigger/rigger/sandbox/sandboxtest"
)

func stacked(changes ...func(*config.Config)) func(*config.Config) {
	return func(c *config.Config) {
		for _, change := range changes {
			change(c)
		}
	}
}

// writeConfig writes a changed copy of a configuration as rigger.yaml in dir.
func writeConfig(t *testing.T, dir string, base *config.Config, changes ...func(*config.Config)) string {
	text, err := yaml.Marshal(base)
	require.NoError(t, err)
	settings := new(config.Config)
	require.NoError(t, yaml.Unmarshal(text, settings))
	stacked(changes...)(settings)
	text, err = yaml.Marshal(settings)
	require.NoError(t, err)
	path := filepath.Join(dir, "rigger.yaml")
	require.NoError(t, os.WriteFile(path, text, 0o600))
	return path
}

func freeAddress(t *testing.T) string {
	address, err := sandbox.FreeAddress()
	require.NoError(t, err)
	return address
}

// newVault starts a Vault that serves the shared moto and has a Transit key of its own.
func newVault(t *testing.T) (*sandbox.Vault, func(*config.Config)) {
	vault := sandboxtest.NewVault(t)
	require.NoError(t, vault.ConnectAWS(t.Context(), servers.AWS))
	return vault, func(c *config.Config) {
		c.Vault, c.API.VaultAuth, c.Worker.VaultAuth = vault.Config(), vault.APIAuth, vault.WorkerAuth
	}
}

// listening tells whether a process has opened its port.
func listening(address string) func(context.Context) error {
	return func(context.Context) error {
		connection, err := net.Dial("tcp", address)
		if err != nil {
			return err
		}
		return connection.Close()
	}
}

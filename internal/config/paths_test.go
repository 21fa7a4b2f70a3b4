package config

import (
	"os"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestWhatARunMayAndMayNotRead(t *testing.T) {
	dir := t.TempDir()
	t.Chdir(dir)
	read := func(text string) (*Config, error) {
		require.NoError(t, os.WriteFile("rigger.yaml", []byte(text), 0o600))
		return Load("rigger.yaml")
	}
	c, err := read("engine: {readable_paths: [ca.pem, ' /opt/python/ ']}\nworker: {vault_auth: {role: a, jwt_file: jwt}}")
	require.NoError(t, err)
	require.Equal(t, []string{dir + "/ca.pem", "/opt/python"}, c.Engine.ReadablePaths)
	require.ElementsMatch(t, []string{dir + "/rigger.yaml", dir + "/jwt"}, c.PrivateFiles())

	for _, path := range []string{"~/.kube", "/opt/*"} {
		_, err := read("engine:\n  readable_paths:\n    - " + path)
		require.ErrorContains(t, err, "line 3: engine.readable_paths.0: Expected the path of a file or a folder")
	}
}

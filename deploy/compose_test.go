package deploy_test

import (
	"encoding/json"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/sandbox/process"
)

func TestComposeGivesEachProcessWhatItNeedsAndNoMore(t *testing.T) {
	const file = "compose/compose.yaml"
	_, err := process.Output(t.Context(), command(t, "docker-compose", "--file", file, "--env-file", "compose/example.env", "config"))
	require.ErrorContains(t, err, "missing a value", "no secret has a default")

	example, err := os.ReadFile("compose/example.env")
	require.NoError(t, err)
	filled := writeFile(t, "env", strings.ReplaceAll(string(example), "=\n", "=filled\n"))
	var project struct {
		Services map[string]struct {
			Environment map[string]string
			Secrets     []struct{ Target string }
			Grace       string `json:"stop_grace_period"`
		}
	}
	require.NoError(t, json.Unmarshal([]byte(output(t, "docker-compose", "--file", file, "--env-file", filled, "config", "--format", "json")), &project))

	t.Run("migrate", func(t *testing.T) {
		require.Contains(t, load(t, "compose/rigger.yaml", project.Services["migrate"].Environment).Database.URL, "rigger:filled@postgres")
	})
	t.Run("api", func(t *testing.T) {
		api := project.Services["api"]
		settings := load(t, "compose/rigger.yaml", api.Environment)
		require.NoError(t, settings.CheckAPI())
		require.Equal(t, settings.Forge.App.PrivateKeyFile, api.Secrets[0].Target)
		require.Empty(t, settings.Worker.VaultAuth.SecretID)
		require.NotEmpty(t, settings.Backstage.EventsToken, "once there is a pool, the API tells the catalog")
	})
	t.Run("worker", func(t *testing.T) {
		worker := project.Services["worker"]
		settings := load(t, "compose/rigger.yaml", worker.Environment)
		require.NoError(t, settings.CheckWorker())
		require.Empty(t, worker.Secrets)
		grace, err := time.ParseDuration(worker.Grace)
		require.NoError(t, err)
		require.GreaterOrEqual(t, grace-settings.Worker.Drain, 2*time.Minute, "Terraform has time to stop and save")
	})
}

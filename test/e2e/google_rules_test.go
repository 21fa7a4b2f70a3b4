package e2e

import (
	"net/http"
	"path"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/client"
	"github.com/rigger/rigger/internal/config"
	"github.com/rigger/rigger/sandbox/gcpfront"
)

func TestAGoogleInstanceMovesToAnotherSubnetworkOnTheMainPath(t *testing.T) {
	s := newStack(t, withGoogle, func(c *config.Config) { c.Defaults.InstanceTypes = []string{"e2-*"} })
	const name = "g-mover"
	s.do(inGoogle("gcp-compute-instance", name))
	s.do(change(name, "subnetwork", "apps"))
	instance := google(t, http.MethodGet, "/compute/v1/"+s.get(name).Outputs["instance_id"].(string), nil)
	network := instance["networkInterfaces"].([]any)[0].(map[string]any)
	require.Equal(t, "apps", path.Base(network["subnetwork"].(string)))
	require.Equal(t, "RUNNING", instance["status"])
	s.do(action(name, client.Destroy))
}

func TestTheAdviceForALongerGoogleTokenWorksOnTheMainPath(t *testing.T) {
	t.Parallel()
	const role = "rigger-long"
	doctor := func() string {
		file := writeConfig(t, t.TempDir(), servers.Config, withGoogle, func(c *config.Config) {
			c.Worker.ApplyTimeout = 2 * time.Hour
			account := c.Accounts["sandbox-gcp"]
			account.Role, account.PlanRole = role, ""
			c.Accounts["sandbox-gcp"] = account
		})
		report, _, _ := (&stack{t: t}).cli(nil, "doctor", "--only", "worker", "--config", file)
		return report
	}
	write := func(path string, fields map[string]any) {
		require.NoError(t, servers.Vault.Call(t.Context(), http.MethodPost, path, fields, nil))
	}
	servers.Google.LongTokens.Store(true)
	write("gcp/impersonated-account/"+role, map[string]any{
		"service_account_email": gcpfront.Applier, "token_scopes": "https://www.googleapis.com/auth/cloud-platform", "ttl": "3h",
	})
	report := doctor()
	require.Contains(t, report, "lasts 1h, but the run may need it for 2h")
	require.Contains(t, report, "max_ttl in gcp/config")

	write("gcp/config", map[string]any{"max_ttl": "3h"})
	require.Contains(t, doctor(), "Google Cloud accepts Vault's credentials")
}

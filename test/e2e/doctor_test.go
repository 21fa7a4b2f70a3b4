package e2e

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/internal/config"
)

// portalDoor answers the calls of rigger doctor as Backstage does.
func portalDoor(t *testing.T) func(*config.Config) {
	const token = "the-events-token"
	routes := http.NewServeMux()
	routes.HandleFunc("GET /api/auth/.well-known/jwks.json", func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write([]byte(`{"keys": []}`)) })
	routes.HandleFunc("POST /api/rigger/events", func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "Bearer "+token {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		w.WriteHeader(http.StatusBadRequest)
	})
	routes.HandleFunc("GET /api/rigger/obstacles", func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write([]byte(`{"obstacles": []}`)) })
	portal := httptest.NewServer(routes)
	t.Cleanup(portal.Close)
	return func(c *config.Config) { c.Backstage.URL, c.Backstage.EventsToken = portal.URL, token }
}

// doctorOf returns a way to run rigger doctor on the sandbox's settings, once changed.
func doctorOf(t *testing.T) func(t *testing.T, broken func(*config.Config), args ...string) (string, int) {
	portal := portalDoor(t)
	return func(t *testing.T, broken func(*config.Config), args ...string) (string, int) {
		file := writeConfig(t, t.TempDir(), servers.Config, portal, broken)
		stdout, _, code := (&stack{t: t}).cli(nil, append([]string{"doctor", "--config", file}, args...)...)
		return stdout, code
	}
}

// This test runs alone, because doctor only warns of a cloud that answers slowly.
func TestMainPathOfDoctor(t *testing.T) {
	doctor := doctorOf(t)
	report, code := doctor(t, func(*config.Config) {})
	require.Zero(t, code, report)
	// How far runs are confined depends on the kernel.
	require.Contains(t, report, " confinement: ")
	require.Contains(t, report, "warn  workers: No worker is present for sandbox.")
	require.Equal(t, 21, strings.Count(report, "ok    ")-strings.Count(report, "ok    confinement"), report)

	withoutWorkerSecret := func(c *config.Config) { c.Worker.VaultAuth.SecretID = "" }
	report, code = doctor(t, withoutWorkerSecret, "--only", "api")
	require.Zero(t, code, report)
	report, code = doctor(t, withoutWorkerSecret)
	require.Equal(t, 1, code)
	require.Regexp(t, `(?s)FAIL  worker settings: .*worker.vault_auth.secret_id`, report)
}

func TestDoctorNamesEachBrokenSetting(t *testing.T) {
	t.Parallel()
	doctor := doctorOf(t)
	empty, err := servers.Postgres.CreateDatabase(t.Context(), "doctor_empty")
	require.NoError(t, err)
	const apply, plan = "accounts.sandbox.role", "accounts.sandbox.plan_role"
	for _, test := range []struct {
		setting string
		broken  func(*config.Config)
		// The first of the failing checks must name the setting and the remedy. The others depend on it.
		failing []string
		remedy  string
	}{
		{"database.url", func(c *config.Config) { c.Database.URL = servers.Postgres.URL("absent") }, []string{"database"}, "its user exist"},
		{"database.url", func(c *config.Config) { c.Database.URL = empty }, []string{"database"}, "rigger migrate"},
		{"vault.address", func(c *config.Config) { c.Vault.Address = "http://" + freeAddress(t) }, []string{"api.vault_auth", "worker.vault_auth", apply, plan}, "unsealed"},
		{"vault.transit_key", func(c *config.Config) { c.Vault.TransitKey = "other" }, []string{"api.vault_auth", "worker.vault_auth"}, "policy allows"},
		{"api.vault_auth", func(c *config.Config) { c.API.VaultAuth.SecretID = "wrong" }, []string{"api.vault_auth"}, "secret id"},
		{plan, usingAccount(func(a *config.Account) { a.PlanRole = "rigger-absent" }), []string{plan}, "exist"},
		{"accounts.sandbox.id", usingAccount(func(a *config.Account) { a.ID = "999999999999" }), []string{apply, plan}, "a role in that account"},
		{"forge.token", func(c *config.Config) { c.Forge.Token = "wrong" }, []string{"forge"}, "replace"},
		{"forge.organization", func(c *config.Config) { c.Forge.Organization = "absent" }, []string{"forge"}, "access to it"},
		{"backstage.url", func(c *config.Config) { c.Backstage.URL += "/api" }, []string{"Backstage keys", "Backstage events"}, "base address"},
		{"backstage.events_token", func(c *config.Config) { c.Backstage.EventsToken = "wrong" }, []string{"Backstage events"}, "the same token"},
		{"engine.path", func(c *config.Config) { c.Engine.Path += "-absent" }, []string{"engine"}, "install-engine"},
		{"engine.plugin_dir", func(c *config.Config) { c.Engine.PluginDir = t.TempDir() }, []string{"engine"}, "Unpack the provider"},
	} {
		t.Run(test.setting, func(t *testing.T) {
			report, code := doctor(t, test.broken, "--json")
			require.Equal(t, 1, code, report)
			var findings []struct {
				Check, Message, Hint string
				OK                   bool
			}
			require.NoError(t, json.Unmarshal([]byte(report), &findings))
			var failing []string
			for _, finding := range findings {
				if !finding.OK {
					failing = append(failing, finding.Check)
				}
				if finding.Check == test.failing[0] {
					t.Logf("%s: %s %s", finding.Check, finding.Message, finding.Hint)
					require.Contains(t, finding.Check+finding.Message+finding.Hint, test.setting)
					require.Contains(t, finding.Hint, test.remedy)
				}
			}
			require.Equal(t, test.failing, failing, report)
		})
	}
}

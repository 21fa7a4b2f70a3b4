package e2e

import (
	"crypto/sha256"
	"fmt"
	"os/exec"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/client"
)

func TestMainPathAStackIsMendedKeepsItsSecretAndGoesWhole(t *testing.T) {
	s := sharedStack(t)
	s.publish(folder(t, "blueprint.yaml", "name: duo-key", "module/main.tf", `
		resource "terraform_data" "this" {}
		output "key" {
		  value     = sha256("key of ${terraform_data.this.id}")
		  sensitive = true
		}`))
	s.publish(folder(t, "blueprint.yaml", "name: duo-lock", "module/main.tf", `
		variable "key" { sensitive = true }
		variable "jammed" { type = bool }
		resource "terraform_data" "this" {
		  lifecycle {
		    postcondition {
		      condition     = self.id == "" || !var.jammed
		      error_message = "The lock is jammed."
		    }
		  }
		}
		output "print" { value = nonsensitive(sha256(var.key)) }`))
	s.publish(folder(t, "blueprint.yaml", `name: duo
inputs:
  jammed: {default: false}
members:
  key: {blueprint: duo-key}
  lock:
    blueprint: duo-lock
    inputs: {jammed: "${inputs.jammed}"}
    references: {key: key.key}
outputs: {key: key.key, print: lock.print}
deliver: true
`))
	_, log, code := s.cli(s.a, "apply", "duo", "--blueprint", "duo", "--owner", "team-a", "--region", region, "--set", "jammed=true")
	require.NotZero(t, code, log)
	require.Contains(t, log, "The member lock failed.")
	require.Contains(t, log, "These members exist: key.")
	made := s.get("duo-key").LastRunID

	_, log, code = s.cli(s.a, "apply", "duo", "--set", "jammed=false")
	require.Zero(t, code, log)
	require.Equal(t, made, s.get("duo-key").LastRunID, "only the rest is done")
	secret, err := vaultAs(t, "team-a").KVv2("secret").Get(t.Context(), "rigger/apps/team-a/duo")
	require.NoError(t, err)
	key := secret.Data["key"].(string)
	require.Equal(t, map[string]any{"print": fmt.Sprintf("%x", sha256.Sum256([]byte(key)))}, s.get("duo").Outputs)
	dump, err := exec.CommandContext(t.Context(), servers.Tools.Bin("pg_dump"), s.config.Database.URL).Output()
	require.NoError(t, err)
	require.NotContains(t, log+string(dump), key)

	_, log, code = s.cli(s.a, "destroy", "duo-lock", "--yes")
	require.NotZero(t, code)
	require.Contains(t, log, "is a member of the stack duo")
	_, log, code = s.cli(s.a, "destroy", "duo", "--yes")
	require.Zero(t, code, log)
	for _, name := range []string{"duo", "duo-key", "duo-lock"} {
		require.Equal(t, client.Destroyed, s.get(name).Status)
	}
	require.False(t, inVault(t, "team-a/duo"))
}

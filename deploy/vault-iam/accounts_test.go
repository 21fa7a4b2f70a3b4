package vaultiam_test

import (
	"encoding/json"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/sts"
	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/sandbox"
)

// enter returns keys for another account of moto's. No user exists there, so moto stops checking rights.
func enter(t *testing.T, cloud *sandbox.AWS, account string) aws.Credentials {
	request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, cloud.Endpoint+"/moto-api/reset-auth", strings.NewReader("inf"))
	require.NoError(t, err)
	request.Header.Set("Content-Type", "text/plain")
	reply, err := http.DefaultClient.Do(request)
	require.NoError(t, err)
	require.NoError(t, reply.Body.Close())
	session, err := sts.NewFromConfig(cloud.SDK("us-east-1")).AssumeRole(t.Context(),
		&sts.AssumeRoleInput{RoleArn: new("arn:aws:iam::" + account + ":role/administrator"), RoleSessionName: new("test")})
	require.NoError(t, err)
	keys := session.Credentials
	return aws.Credentials{AccessKeyID: *keys.AccessKeyId, SecretAccessKey: *keys.SecretAccessKey, SessionToken: *keys.SessionToken}
}

func TestSlowAnInstallationIsUpgradedInPlace(t *testing.T) {
	t.Parallel()
	for name, mounts := range map[string]string{"its own engine": `[]`, "an existing engine": `["aws"]`} {
		t.Run(name, func(t *testing.T) {
			vault, cloud := bareServers(t)
			if mounts != `[]` {
				require.NoError(t, vault.Call(t.Context(), http.MethodPost, "sys/mounts/aws", map[string]string{"type": "aws"}, nil))
			}
			before, after := t.TempDir(), t.TempDir()
			install(t, "testdata/30017da", before, vault, cloud, administrator(cloud))("apply", "-auto-approve", "-var", "existing_mounts="+mounts)
			require.NoError(t, os.Rename(filepath.Join(before, "terraform.tfstate"), filepath.Join(after, "terraform.tfstate")))

			changes := map[string]string{}
			for line := range strings.Lines(install(t, ".", after, vault, cloud, administrator(cloud))("plan", "-json", "-var", "existing_mounts="+mounts)) {
				var event struct {
					Type   string
					Change struct {
						Resource struct{ Addr string }
						Action   string
					}
				}
				require.NoError(t, json.Unmarshal([]byte(line), &event))
				if event.Type == "planned_change" {
					changes[event.Change.Resource.Addr] = event.Change.Action
				}
			}
			require.Equal(t, map[string]string{
				`aws_iam_role_policy.blueprints["apply"]`: "update",
				// Both may now deliver secrets.
				`vault_policy.this["worker"]`: "update", `vault_policy.this["api"]`: "update",
				// Neither of these reaches Vault or AWS.
				"terraform_data.first_region": "create", "vault_transit_secret_backend_key.state[0]": "move",
			}, changes)
		})
	}
}

func TestSlowAccountsShareOneVault(t *testing.T) {
	t.Parallel()
	const second, third = "222222222222", "333333333333"
	vault, cloud := bareServers(t)
	apply := func(keys aws.Credentials, variable string) (terraform func(...string) string, account map[string]string) {
		terraform = install(t, ".", t.TempDir(), vault, cloud, keys)
		terraform("apply", "-auto-approve", "-var", variable)
		require.NoError(t, json.Unmarshal([]byte(terraform("output", "-json", "account")), &account))
		return terraform, account
	}
	requireServed := func(id string, account map[string]string) {
		require.Equal(t, id, account["id"])
		for setting, role := range map[string]string{"role": sandbox.ApplyRole, "plan_role": sandbox.PlanRole} {
			require.Regexp(t, "^rigger-", account[setting], "the worker's policy allows no other name")
			require.Equal(t, []any{"arn:aws:iam::" + id + ":role/" + role}, read(t, vault, "aws/roles/"+account[setting])["role_arns"])
		}
	}
	require.NoError(t, vault.Call(t.Context(), http.MethodPost, "sys/mounts/aws", map[string]string{"type": "aws"}, nil))
	_, first := apply(administrator(cloud), `existing_mounts=["aws"]`)
	require.Equal(t, sandbox.ApplyRole, first["role"])
	const everyMount = `existing_mounts=["aws", "transit", "approle"]`
	terraform, unaware := apply(enter(t, cloud, second), everyMount)
	_, further := apply(enter(t, cloud, third), "further_account=true")
	requireServed(second, unaware)

	terraform("destroy", "-auto-approve", "-var", everyMount)
	requireServed(sandbox.AccountID, first)
	requireServed(third, further)
	for _, shared := range []string{"transit/keys/rigger", "sys/policies/acl/rigger-worker", "auth/approle/role/rigger-worker"} {
		require.NotEmpty(t, read(t, vault, shared))
	}
}

package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
	vault "github.com/hashicorp/vault/api"
	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/client"
	"github.com/rigger/rigger/sandbox"
)

// vaultAs returns a client that holds only one team's policy.
func vaultAs(t *testing.T, team string) *vault.Client {
	var issued vault.Secret
	require.NoError(t, servers.Vault.Call(t.Context(), http.MethodPost, "auth/token/create", map[string]any{"policies": []string{"rigger-apps-" + team}}, &issued))
	c, err := vault.NewClient(&vault.Config{Address: servers.VaultAddr})
	require.NoError(t, err)
	c.SetToken(issued.Auth.ClientToken)
	return c
}

func inVault(t *testing.T, path string) bool {
	return servers.Vault.Call(t.Context(), http.MethodGet, "secret/metadata/rigger/apps/"+path, nil, nil) == nil
}

func (s *stack) approved(run *client.Run) *client.Run {
	s.t.Helper()
	_, err := s.admin.Approve(s.t.Context(), s.await(run, client.RunWaiting).ID, client.Decision{})
	require.NoError(s.t, err)
	return s.await(run, client.RunSucceeded)
}

func TestMainPathADatabaseIsPromotedAndItsPasswordReachesOnlyItsOwner(t *testing.T) {
	s := newStack(t, servers.AddEnvironments)
	ctx := t.Context()
	s.do(client.Request{
		Action: client.Apply, Name: "orders-dev", Owner: "team-a", Region: region, Environment: "dev", Blueprint: "aws-rds-postgres",
		Inputs: map[string]any{"backup_days": 3}, Component: new("orders"), System: new("shop"),
	})
	out, log, code := s.cli(s.a, "promote", "orders-prod", "--from", "orders-dev", "--environment", "prod", "--set", "instance_class=db.t4g.small", "--deliver", "orders/db", "--no-wait")
	require.Zero(t, code, log)
	run := s.approved(&client.Run{ID: out})
	prod := s.get("orders-prod")
	require.Contains(t, prod.Outputs["arn"], sandbox.ProductionID)
	require.Contains(t, s.get("orders-dev").Outputs["arn"], sandbox.AccountID)
	for account, want := range map[*sandbox.AWS]int{servers.AWS: 0, servers.AWS.Production: 1} {
		groups, err := ec2.NewFromConfig(account.SDK(region)).DescribeSecurityGroups(ctx, &ec2.DescribeSecurityGroupsInput{
			Filters: []types.Filter{{Name: new("tag:rigger:id"), Values: []string{prod.ID}}},
		})
		require.NoError(t, err)
		require.Len(t, groups.SecurityGroups, want)
	}

	secret, err := vaultAs(t, "team-a").KVv2("secret").Get(ctx, "rigger/apps/team-a/orders/db")
	require.NoError(t, err)
	password := secret.Data["password"].(string)
	held, err := s.a.Secrets(ctx, "orders-prod")
	require.NoError(t, err)
	require.Equal(t, held["password"], password)
	_, err = vaultAs(t, "team-b").KVv2("secret").Get(ctx, "rigger/apps/team-a/orders/db")
	require.ErrorContains(t, err, "permission denied")
	require.Contains(t, readByAgent(t, vaultAs(t, "team-a").Token(), prod.Delivered.VaultAgent, "orders-prod"), password)

	s.do(change("orders-dev", "backup_days", 9))
	s.approved(s.submit(s.a, client.Request{Action: client.Promote, Name: "orders-prod", From: "orders-dev"}))
	require.Equal(t, map[string]any{"backup_days": json.Number("9"), "instance_class": "db.t4g.small"}, s.get("orders-prod").Inputs)
	out, _, _ = s.cli(s.a, "siblings", "orders-dev")
	require.Regexp(t, `instance_class +db.t4g.micro \(default\) +db.t4g.small \(its own\)`, out)
	require.NotContains(t, out, "backup_days")

	entity := repoFile(t, "orders-prod", "catalog-info.yaml")
	for _, want := range []string{`"component:default/orders"`, `system: "system:default/shop"`, `rigger/environment: "prod"`} {
		require.Contains(t, entity, want)
	}
	shown, _ := json.Marshal([]any{s.get("orders-prod"), run})
	workerLog, _ := os.ReadFile(s.worker.Log)
	apiLog, _ := os.ReadFile(s.api.Log)
	dump, err := exec.CommandContext(ctx, servers.Tools.Bin("pg_dump"), s.config.Database.URL).Output()
	require.NoError(t, err)
	for _, text := range []string{entity, repoFile(t, "orders-prod", "terraform.tfvars"), repoFile(t, "orders-prod", "README.md"), s.log(run), string(shown), string(workerLog), string(apiLog), string(dump)} {
		require.NotContains(t, text, password)
	}
}

// readByAgent runs Vault Agent with the lines that Rigger shows, and returns the file that it writes.
func readByAgent(t *testing.T, token, lines, name string) string {
	dir := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(dir, "token"), []byte(token), 0o600))
	require.NoError(t, os.WriteFile(filepath.Join(dir, "agent.hcl"), fmt.Appendf(nil, `exit_after_auth = true
vault { address = %q }
auto_auth {
  method "token_file" { config = { token_file_path = "token" } }
}
%s`, servers.VaultAddr, lines), 0o600))
	agent := exec.CommandContext(t.Context(), servers.Tools.Bin("vault"), "agent", "-config", "agent.hcl")
	agent.Dir, agent.Env = dir, servers.Tools.Env(dir, "DBUS_SESSION_BUS_ADDRESS=disabled:")
	out, err := agent.CombinedOutput()
	require.NoError(t, err, "%s", out)
	text, err := os.ReadFile(filepath.Join(dir, "secrets", name+".json"))
	require.NoError(t, err)
	return string(text)
}

func TestADeliveredSecretFollowsItsResource(t *testing.T) {
	s := sharedStack(t)
	ctx := t.Context()
	to := func(name, path string) client.Request {
		request := bucket(name)
		request.Deliver = &client.Deliver{VaultPath: path}
		return request
	}
	require.NoError(t, servers.Vault.Call(ctx, http.MethodPost, "secret/data/rigger/apps/team-a/by-hand", map[string]any{"data": map[string]any{"key": "kept"}}, nil))
	failed := s.await(s.submit(s.a, to("deliver-1", "by-hand")), client.RunFailed)
	require.Equal(t, "secret_taken", failed.Error.Code)
	require.Nil(t, failed.AppliedAt)

	s.do(to("deliver-1", "files/first"))
	_, err := s.a.Submit(ctx, to("deliver-2", "Files/First"))
	refused(t, err, http.StatusConflict, "secret_taken")
	_, err = s.a.Submit(ctx, to("deliver-2", "../team-b/x"))
	refused(t, err, http.StatusUnprocessableEntity, client.CodeInvalid)

	s.do(action("deliver-1", client.Apply))
	secret, err := vaultAs(t, "team-a").KVv2("secret").Get(ctx, "rigger/apps/team-a/files/first")
	require.NoError(t, err)
	require.Equal(t, []any{1, s.get("deliver-1").Outputs}, []any{secret.VersionMetadata.Version, secret.Data})

	s.do(to("deliver-1", "files/second"))
	require.Equal(t, []bool{false, true}, []bool{inVault(t, "team-a/files/first"), inVault(t, "team-a/files/second")})
	handover := to("deliver-1", "planted")
	handover.Owner = "team-b"
	_, err = s.a.Submit(ctx, handover)
	refused(t, err, http.StatusForbidden, client.CodeForbidden)
	s.transfer("deliver-1")
	require.Equal(t, []bool{false, true}, []bool{inVault(t, "team-a/files/second"), inVault(t, "team-b/files/second")})

	s.await(s.submit(s.b, action("deliver-1", client.Destroy)), client.RunSucceeded)
	require.False(t, inVault(t, "team-b/files/second"))
	secret, err = vaultAs(t, "team-a").KVv2("secret").Get(ctx, "rigger/apps/team-a/by-hand")
	require.NoError(t, err)
	require.Equal(t, map[string]any{"key": "kept"}, secret.Data)
}

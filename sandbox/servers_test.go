package sandbox_test

import (
	"net/http"
	"os"
	"path/filepath"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	vaultapi "github.com/hashicorp/vault/api"
	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/internal/config"
	"github.com/rigger/rigger/sandbox"
	"github.com/rigger/rigger/sandbox/sandboxtest"
)

// closedTools reaches the tools through a folder that only its owner may enter, like a checkout under /root.
func closedTools(t *testing.T) sandbox.Tools {
	dir := t.TempDir()
	require.NoError(t, os.Chmod(dir, 0o700))
	require.NoError(t, os.Symlink(string(sandboxtest.Tools(t)), filepath.Join(dir, "tools")))
	return sandbox.Tools(filepath.Join(dir, "tools"))
}

func TestPostgresKeepsItsDataOverARestart(t *testing.T) {
	t.Parallel()
	ctx := t.Context()
	server, err := sandbox.StartPostgres(ctx, closedTools(t), t.TempDir())
	require.NoError(t, err)
	defer server.Close()
	url, err := server.CreateDatabase(ctx, "kept")
	require.NoError(t, err)

	server.Stop()
	_, err = pgx.Connect(ctx, url)
	require.Error(t, err)

	require.NoError(t, server.Restart(ctx))
	conn, err := pgx.Connect(ctx, url)
	require.NoError(t, err)
	defer conn.Close(ctx)

	var share string
	require.NoError(t, conn.QueryRow(ctx, "SELECT setting FROM pg_config WHERE name = 'SHAREDIR'").Scan(&share))
	usesOriginals := share == filepath.Join(string(sandboxtest.Tools(t)), "share")
	require.Equal(t, os.Geteuid() != 0, usesOriginals, "only root needs a mirror of the tools, and uses nothing else")
	_, err = conn.Exec(ctx, "SET timezone = 'Europe/Paris'")
	require.NoError(t, err)
}

func TestGiteaKeepsItsDataOverARestart(t *testing.T) {
	t.Parallel()
	ctx := t.Context()
	forge, err := sandbox.StartGitea(ctx, closedTools(t), t.TempDir())
	require.NoError(t, err)
	defer forge.Close()
	require.NoError(t, forge.Call(ctx, http.MethodPost, "/orgs/"+forge.Org+"/repos", map[string]any{"name": "kept", "auto_init": true}, nil))
	readme := "/repos/" + forge.Org + "/kept/contents/README.md"

	forge.Stop()
	require.Error(t, forge.Call(ctx, http.MethodGet, readme, nil, nil))

	require.NoError(t, forge.Restart(ctx))
	require.NoError(t, forge.Call(ctx, http.MethodGet, readme, nil, nil))
}

func logIn(t *testing.T, vault *sandbox.Vault, auth config.VaultAuth) *vaultapi.Client {
	t.Helper()
	client, err := vaultapi.NewClient(&vaultapi.Config{Address: vault.Address})
	require.NoError(t, err)
	login, err := client.Logical().Write("auth/approle/login", map[string]any{"role_id": auth.RoleID, "secret_id": auth.SecretID})
	require.NoError(t, err)
	client.SetToken(login.Auth.ClientToken)
	return client
}

func withKeys(sdk aws.Config, secret map[string]any) aws.Config {
	token, _ := secret["session_token"].(string)
	sdk.Credentials = credentials.NewStaticCredentialsProvider(secret["access_key"].(string), secret["secret_key"].(string), token)
	return sdk
}

func TestVaultGivesOnlyTheWorkerCredentialsAndMotoEnforcesThem(t *testing.T) {
	t.Parallel()
	ctx := t.Context()
	vault, cloud := sandboxtest.SharedVaultWithAWS(t)
	api, worker := logIn(t, vault, vault.APIAuth), logIn(t, vault, vault.WorkerAuth)

	for role, mayWrite := range map[string]bool{sandbox.ApplyRole: true, sandbox.UserRole: true, sandbox.PlanRole: false} {
		_, err := api.Logical().Read("aws/creds/" + role)
		require.ErrorContains(t, err, "permission denied")

		secret, err := worker.Logical().Read("aws/creds/" + role)
		require.NoError(t, err)
		compute := ec2.NewFromConfig(withKeys(cloud.SDK("us-east-1"), secret.Data))
		_, err = compute.DescribeInstances(ctx, nil)
		require.NoError(t, err)
		_, err = compute.CreateSecurityGroup(ctx, &ec2.CreateSecurityGroupInput{GroupName: &role, Description: &role})
		require.Equal(t, mayWrite, err == nil, "%s: %v", role, err)
		_, err = compute.CreateTransitGateway(ctx, nil)
		require.ErrorContains(t, err, "StatusCode: 403")
		require.NoError(t, worker.Sys().Revoke(secret.LeaseID))
	}

	static, err := worker.KVv2("secret").Get(ctx, sandbox.KVSecret)
	require.NoError(t, err)
	_, err = ec2.NewFromConfig(withKeys(cloud.SDK("us-east-1"), static.Data)).DescribeInstances(ctx, nil)
	require.NoError(t, err)

	static.Data["secret_key"] = "wrong"
	_, err = ec2.NewFromConfig(withKeys(cloud.SDK("us-east-1"), static.Data)).DescribeInstances(ctx, nil)
	require.ErrorContains(t, err, "AuthFailure")
}

func TestTransitKeyOutlastsASeal(t *testing.T) {
	t.Parallel()
	vault := sandboxtest.NewVault(t)
	api, worker := logIn(t, vault, vault.APIAuth), logIn(t, vault, vault.WorkerAuth)
	key, err := worker.Logical().Write("transit/datakey/plaintext/rigger", nil)
	require.NoError(t, err)
	wrapped := map[string]any{"ciphertext": key.Data["ciphertext"]}

	require.NoError(t, vault.Seal(t.Context()))
	_, err = api.Logical().Write("transit/decrypt/rigger", wrapped)
	require.ErrorContains(t, err, "sealed")

	require.NoError(t, vault.Unseal(t.Context()))
	opened, err := api.Logical().Write("transit/decrypt/rigger", wrapped)
	require.NoError(t, err)
	require.Equal(t, key.Data["plaintext"], opened.Data["plaintext"])
}

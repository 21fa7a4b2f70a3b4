package vaultiam_test

import (
	"encoding/json"
	"net/http"
	"net/url"
	"os"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/iam"
	vaultapi "github.com/hashicorp/vault/api"
	"github.com/stretchr/testify/require"

	vaultiam "github.com/rigger/rigger/deploy/vault-iam"
	"github.com/rigger/rigger/internal/sandbox"
	"github.com/rigger/rigger/internal/sandbox/process"
	"github.com/rigger/rigger/internal/sandbox/sandboxtest"
)

// bareServers starts Vault and moto, and removes what the sandbox seeds.
func bareServers(t *testing.T) (*sandbox.Vault, *sandbox.AWS) {
	ctx, vault, cloud := t.Context(), sandboxtest.NewVault(t), sandboxtest.NewAWS(t)
	for _, path := range []string{"sys/mounts/transit", "sys/auth/approle", "sys/policies/acl/rigger-api", "sys/policies/acl/rigger-worker"} {
		require.NoError(t, vault.Call(ctx, http.MethodDelete, path, nil, nil))
	}
	identities := iam.NewFromConfig(cloud.SDK("us-east-1"))
	for _, role := range []string{sandbox.ApplyRole, sandbox.PlanRole} {
		_, err := identities.DeleteRolePolicy(ctx, &iam.DeleteRolePolicyInput{RoleName: &role, PolicyName: aws.String("rigger")})
		require.NoError(t, err)
		_, err = identities.DeleteRole(ctx, &iam.DeleteRoleInput{RoleName: &role})
		require.NoError(t, err)
	}
	return vault, cloud
}

func TestModuleSetsUpVaultAndIAM(t *testing.T) {
	ctx, tools, dir := t.Context(), sandboxtest.Tools(t), t.TempDir()
	vault, cloud := bareServers(t)
	require.NoError(t, os.CopyFS(dir, os.DirFS(".")))
	terraform := func(args ...string) string {
		out, err := process.Output(ctx, process.Spec{Path: tools.Bin("terraform"), Args: args, Dir: dir, Env: tools.Env(dir,
			"VAULT_ADDR="+vault.Address, "VAULT_TOKEN="+vault.RootToken, "AWS_REGION=us-east-1", "AWS_ENDPOINT_URL="+cloud.Endpoint,
			"AWS_ACCESS_KEY_ID="+cloud.AccessKeyID, "AWS_SECRET_ACCESS_KEY="+cloud.SecretAccessKey,
			"TF_VAR_vault_principal_arn=arn:aws:iam::"+sandbox.AccountID+":user/administrator",
			`TF_VAR_instance_role_arns=["arn:aws:iam::`+sandbox.AccountID+`:role/web"]`,
		)})
		require.NoError(t, err)
		return out
	}
	terraform("init", "-plugin-dir", tools.Plugins())
	terraform("apply", "-auto-approve")
	require.NoError(t, vault.Call(ctx, http.MethodPost, "aws/config/root", map[string]string{
		"access_key": cloud.AccessKeyID, "secret_key": cloud.SecretAccessKey,
		"iam_endpoint": cloud.Endpoint, "sts_endpoint": cloud.Endpoint, "region": "us-east-1", "sts_region": "us-east-1",
	}, nil))

	// The sandbox's roles, on which the end-to-end tests run every blueprint, have these documents and no others.
	identities := iam.NewFromConfig(cloud.SDK("us-east-1"))
	for role, policy := range map[string]string{sandbox.ApplyRole: vaultiam.ApplyPolicy, sandbox.PlanRole: vaultiam.PlanPolicy} {
		installed, err := identities.GetRolePolicy(ctx, &iam.GetRolePolicyInput{RoleName: &role, PolicyName: aws.String("rigger")})
		require.NoError(t, err)
		document, err := url.PathUnescape(*installed.PolicyDocument)
		require.NoError(t, err)
		require.JSONEq(t, policy, document)
	}

	var logins map[string]map[string]string
	require.NoError(t, json.Unmarshal([]byte(terraform("output", "-json", "vault_auth")), &logins))
	logIn := func(name string) *vaultapi.Logical {
		client, err := vaultapi.NewClient(&vaultapi.Config{Address: vault.Address})
		require.NoError(t, err)
		client.SetToken(vault.RootToken)
		issued, err := client.Logical().Write("auth/approle/role/rigger-"+name+"/secret-id", nil)
		require.NoError(t, err)
		login, err := client.Logical().Write("auth/approle/login", map[string]any{"role_id": logins[name]["role_id"], "secret_id": issued.Data["secret_id"]})
		require.NoError(t, err)
		client.SetToken(login.Auth.ClientToken)
		return client.Logical()
	}
	api, worker := logIn("api"), logIn("worker")

	key, err := worker.Write("transit/datakey/plaintext/rigger", nil)
	require.NoError(t, err)
	_, err = api.Write("transit/decrypt/rigger", map[string]any{"ciphertext": key.Data["ciphertext"]})
	require.NoError(t, err)

	for role, mayWrite := range map[string]bool{sandbox.ApplyRole: true, sandbox.PlanRole: false} {
		_, err := api.Read("aws/sts/" + role)
		require.ErrorContains(t, err, "permission denied")
		keys, err := worker.Read("aws/sts/" + role)
		require.NoError(t, err)
		sdk := cloud.SDK("us-east-1")
		sdk.Credentials = credentials.NewStaticCredentialsProvider(
			keys.Data["access_key"].(string), keys.Data["secret_key"].(string), keys.Data["session_token"].(string))
		_, err = ec2.NewFromConfig(sdk).DescribeInstances(ctx, nil)
		require.NoError(t, err)
		_, err = ec2.NewFromConfig(sdk).CreateSecurityGroup(ctx, &ec2.CreateSecurityGroupInput{GroupName: &role, Description: &role})
		require.Equal(t, mayWrite, err == nil, "%s: %v", role, err)
	}

	require.NoError(t, vault.Call(ctx, http.MethodPost, "sys/auth/kubernetes", map[string]string{"type": "kubernetes"}, nil))
	const backup = "transit/backup/rigger"
	require.Error(t, vault.Call(ctx, http.MethodGet, backup, nil, nil))
	terraform("apply", "-auto-approve", "-var", `kubernetes={namespace="platform"}`, "-var", "exportable_key=true")
	require.NoError(t, vault.Call(ctx, http.MethodGet, backup, nil, nil))
	var bound struct{ Data map[string]any }
	require.NoError(t, vault.Call(ctx, http.MethodGet, "auth/kubernetes/role/rigger-worker", nil, &bound))
	require.Equal(t, []any{"rigger-worker"}, bound.Data["bound_service_account_names"])
	require.Equal(t, []any{"platform"}, bound.Data["bound_service_account_namespaces"])
	require.Equal(t, []any{"rigger-worker"}, bound.Data["token_policies"])
}

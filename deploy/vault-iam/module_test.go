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
	"github.com/aws/aws-sdk-go-v2/service/iam/types"
	vaultapi "github.com/hashicorp/vault/api"
	"github.com/stretchr/testify/require"

	vaultiam "github.com/rigger/rigger/deploy/vault-iam"
	"github.com/rigger/rigger/sandbox"
	"github.com/rigger/rigger/sandbox/process"
	"github.com/rigger/rigger/sandbox/sandboxtest"
)

// bareServers starts Vault and moto, and removes what the sandbox seeds.
func bareServers(t *testing.T) (*sandbox.Vault, *sandbox.AWS) {
	ctx, vault, cloud := t.Context(), sandboxtest.NewVault(t), sandboxtest.NewAWS(t)
	for _, path := range []string{"sys/mounts/transit", "sys/auth/approle", "sys/policies/acl/rigger-api", "sys/policies/acl/rigger-worker"} {
		require.NoError(t, vault.Call(ctx, http.MethodDelete, path, nil, nil))
	}
	identities := iam.NewFromConfig(cloud.SDK("us-east-1"))
	for _, role := range []string{sandbox.ApplyRole, sandbox.PlanRole} {
		for _, policy := range []string{"rigger", "rigger-services", "rigger-service-roles"} {
			_, err := identities.DeleteRolePolicy(ctx, &iam.DeleteRolePolicyInput{RoleName: &role, PolicyName: &policy})
			require.NoError(t, err)
		}
		_, err := identities.DeleteRole(ctx, &iam.DeleteRoleInput{RoleName: &role})
		require.NoError(t, err)
	}
	_, err := identities.DeletePolicy(ctx, &iam.DeletePolicyInput{PolicyArn: new(serviceBoundary)})
	require.NoError(t, err)
	return vault, cloud
}

// install copies a version of the module to dir, and returns Terraform there, as an administrator of both servers.
func install(t *testing.T, module, dir string, vault *sandbox.Vault, cloud *sandbox.AWS, keys aws.Credentials) func(args ...string) string {
	tools := sandboxtest.Tools(t)
	require.NoError(t, os.CopyFS(dir, os.DirFS(module)))
	terraform := func(args ...string) string {
		out, err := process.Output(t.Context(), process.Spec{Path: tools.Hurried().Bin("terraform"), Args: args, Dir: dir, Env: tools.Env(dir,
			"VAULT_ADDR="+vault.Address, "VAULT_TOKEN="+vault.RootToken, "AWS_REGION=eu-west-1", "AWS_ENDPOINT_URL="+cloud.Endpoint,
			"AWS_ACCESS_KEY_ID="+keys.AccessKeyID, "AWS_SECRET_ACCESS_KEY="+keys.SecretAccessKey, "AWS_SESSION_TOKEN="+keys.SessionToken,
			"TF_VAR_vault_principal_arn=arn:aws:iam::"+sandbox.AccountID+":user/administrator",
			`TF_VAR_instance_role_arns=["arn:aws:iam::`+sandbox.AccountID+`:role/web"]`,
		)})
		require.NoError(t, err)
		return out
	}
	terraform("init", "-plugin-dir", tools.Hurried().Plugins())
	return terraform
}

func administrator(cloud *sandbox.AWS) aws.Credentials {
	return aws.Credentials{AccessKeyID: cloud.AccessKeyID, SecretAccessKey: cloud.SecretAccessKey}
}

func read(t *testing.T, vault *sandbox.Vault, path string) map[string]any {
	var secret struct{ Data map[string]any }
	require.NoError(t, vault.Call(t.Context(), http.MethodGet, path, nil, &secret))
	return secret.Data
}

const diskKey = "arn:aws:kms:eu-west-1:" + sandbox.AccountID + ":key/1234abcd"

func requireDiskKeyServesOnlyEC2(t *testing.T, identities *iam.Client) {
	allowed := func(role, key string, context map[string]string) (actions []string) {
		input := &iam.SimulatePrincipalPolicyInput{
			PolicySourceArn: new("arn:aws:iam::" + sandbox.AccountID + ":role/" + role), ResourceArns: []string{key},
			ActionNames: []string{"kms:Decrypt", "kms:GenerateDataKeyWithoutPlaintext", "kms:ReEncryptFrom", "kms:ReEncryptTo", "kms:CreateGrant"},
		}
		for name, value := range context {
			input.ContextEntries = append(input.ContextEntries, types.ContextEntry{ContextKeyName: &name, ContextKeyValues: []string{value}})
		}
		simulated, err := identities.SimulatePrincipalPolicy(t.Context(), input)
		require.NoError(t, err)
		for _, result := range simulated.EvaluationResults {
			if result.EvalDecision == types.PolicyEvaluationDecisionTypeAllowed {
				actions = append(actions, *result.EvalActionName)
			}
		}
		return actions
	}
	byEC2 := map[string]string{"kms:ViaService": "ec2.eu-west-1.amazonaws.com", "kms:GrantIsForAWSResource": "true"}
	require.Len(t, allowed(sandbox.ApplyRole, diskKey, byEC2), 5)
	require.Empty(t, allowed(sandbox.ApplyRole, diskKey, nil))
	require.Empty(t, allowed(sandbox.ApplyRole, diskKey+"0", byEC2))
	require.Empty(t, allowed(sandbox.PlanRole, diskKey, byEC2))
}

// requireReadersKeepToTheirEnvironment takes a module that was applied with environmentReaders.
func requireReadersKeepToTheirEnvironment(t *testing.T, vault *sandbox.Vault) {
	var issued vaultapi.Secret
	policies := map[string]any{"policies": []string{"rigger-apps-shop-dev"}}
	require.NoError(t, vault.Call(t.Context(), http.MethodPost, "auth/token/create", policies, &issued))
	for path, want := range map[string]string{"shop/dev/db": "read", "shop/prod/db": "deny", "shop/db": "deny", "shop/dev-old/db": "deny"} {
		var answer struct{ Capabilities []string }
		question := map[string]any{"token": issued.Auth.ClientToken, "path": "secret/data/rigger/apps/" + path}
		require.NoError(t, vault.Call(t.Context(), http.MethodPost, "sys/capabilities", question, &answer))
		require.Equal(t, []string{want}, answer.Capabilities, path)
	}
}

const environmentReaders = `environment_readers={shop=["dev","prod"]}`

func TestModuleSetsUpVaultAndIAM(t *testing.T) {
	t.Parallel()
	ctx := t.Context()
	vault, cloud := bareServers(t)
	terraform := install(t, ".", t.TempDir(), vault, cloud, administrator(cloud))
	terraform("apply", "-auto-approve", "-var", `ebs_key_arns=["`+diskKey+`"]`, "-var", everyService(t), "-var", "iam_boundary_arn="+boundary,
		"-var", environmentReaders, "-var", "service_roles=true")
	requireReadersKeepToTheirEnvironment(t, vault)
	engine := read(t, vault, "aws/config/root")
	require.Equal(t, []any{"https://sts.eu-west-1.amazonaws.com", "eu-west-1"}, []any{engine["sts_endpoint"], engine["sts_region"]})
	require.NoError(t, vault.Call(ctx, http.MethodPost, "aws/config/root", map[string]string{
		"access_key": cloud.AccessKeyID, "secret_key": cloud.SecretAccessKey,
		"iam_endpoint": cloud.Endpoint, "sts_endpoint": cloud.Endpoint, "region": "us-east-1", "sts_region": "us-east-1",
	}, nil))

	// The sandbox's roles, on which the end-to-end tests run every blueprint, have these documents.
	identities := iam.NewFromConfig(cloud.SDK("us-east-1"))
	for role, policy := range map[string]string{sandbox.ApplyRole: vaultiam.ApplyPolicy, sandbox.PlanRole: vaultiam.PlanPolicy} {
		installed, err := identities.GetRolePolicy(ctx, &iam.GetRolePolicyInput{RoleName: &role, PolicyName: aws.String("rigger")})
		require.NoError(t, err)
		document, err := url.PathUnescape(*installed.PolicyDocument)
		require.NoError(t, err)
		require.JSONEq(t, policy, document)
	}

	requireDiskKeyServesOnlyEC2(t, identities)
	requireServicesAndBoundedIAM(t, identities)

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

	require.NoError(t, vault.Call(ctx, http.MethodPost, "sys/mounts/secret", map[string]string{"type": "kv"}, nil))
	_, err = api.Write("secret/data/rigger/apps/shop/db", map[string]any{"password": "delivered"})
	require.NoError(t, err)
	_, err = api.Read("secret/data/" + sandbox.KVSecret)
	require.ErrorContains(t, err, "permission denied")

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
	require.Equal(t, cloud.Endpoint, read(t, vault, "aws/config/root")["sts_endpoint"], "what an administrator wrote stays")
	var bound struct{ Data map[string]any }
	require.NoError(t, vault.Call(ctx, http.MethodGet, "auth/kubernetes/role/rigger-worker", nil, &bound))
	require.Equal(t, []any{"rigger-worker"}, bound.Data["bound_service_account_names"])
	require.Equal(t, []any{"platform"}, bound.Data["bound_service_account_namespaces"])
	require.Equal(t, []any{"rigger-worker"}, bound.Data["token_policies"])

	terraform("apply", "-auto-approve", "-var", `kubernetes={namespace="platform"}`, "-var", "exportable_key=true", "-var", "database_worker=false")
	require.Equal(t, []any{"rigger-api"}, read(t, vault, "auth/kubernetes/role?list=true")["keys"])
	require.NotContains(t, read(t, vault, "sys/policies/acl?list=true")["keys"], "rigger-worker")
}

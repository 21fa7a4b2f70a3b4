package e2e

import (
	"os"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	s3types "github.com/aws/aws-sdk-go-v2/service/s3/types"
	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/client"
	vaultiam "github.com/rigger/rigger/deploy/vault-iam"
	"github.com/rigger/rigger/internal/config"
)

// releasedRights makes roles and logins with the policies of 30017da and a label in their names, and configures Rigger to use them.
func releasedRights(t *testing.T, label string) func(*config.Config) {
	policy := func(file string) string {
		text, err := os.ReadFile("../../deploy/vault-iam/testdata/30017da/policies/" + file)
		require.NoError(t, err)
		return string(text)
	}
	prefix := "rigger-" + label + "-"
	for _, phase := range []string{"plan", "apply"} {
		require.NoError(t, servers.Vault.AddRole(t.Context(), servers.AWS, prefix+phase, policy("iam-"+phase+".json")))
	}
	api, err := servers.Vault.AddAppRole(t.Context(), prefix+"api", policy("vault-api.hcl"))
	require.NoError(t, err)
	worker, err := servers.Vault.AddAppRole(t.Context(), prefix+"worker", policy("vault-worker.hcl"))
	require.NoError(t, err)
	return func(c *config.Config) {
		c.API.VaultAuth, c.Worker.VaultAuth = api, worker
		usingAccount(func(a *config.Account) { a.Role, a.PlanRole = prefix+"apply", prefix+"plan" })(c)
	}
}

func bucketExists(t *testing.T, name string) bool {
	_, err := buckets().HeadBucket(t.Context(), &s3.HeadBucketInput{Bucket: &name})
	if err != nil {
		require.ErrorAs(t, err, new(*s3types.NotFound))
	}
	return err == nil
}

func TestTheReleasedPoliciesStillServe(t *testing.T) {
	s := newStack(t, releasedRights(t, "30017da"))
	const vm, store = "old-rights-vm", "old-rights-bucket"
	launch, request := s.submit(s.a, instance(vm)), bucket(store)
	request.Inputs = map[string]any{"bucket_name": store}
	require.Contains(t, s.log(s.do(request)), "credentials of rigger-30017da-apply")
	require.True(t, bucketExists(t, store))
	s.do(action(store, client.Destroy))
	require.False(t, bucketExists(t, store))

	id := s.await(launch, client.RunSucceeded).ResourceID
	s.do(change(vm, "instance_type", "t3.small"))
	require.Equal(t, types.InstanceTypeT3Small, onlyInstance(t, id, types.InstanceStateNameRunning).InstanceType)
	s.do(action(vm, client.Stop))
	onlyInstance(t, id, types.InstanceStateNameStopped)
	s.do(action(vm, client.Destroy))
	onlyInstance(t, id, types.InstanceStateNameTerminated)
}

func TestForceDestroyWorksOnceDoctorsAdviceIsTaken(t *testing.T) {
	name := "forced-versions"
	s := newStack(t, releasedRights(t, name))
	doctor := func() string {
		report, _, code := s.cli(nil, "doctor", "--only", "worker", "--config", writeConfig(t, t.TempDir(), s.config))
		require.Zero(t, code, report)
		return report
	}
	request := bucket(name)
	request.Inputs = map[string]any{"bucket_name": name, "versioning": true, "force_destroy": true}
	s.do(request)
	for _, key := range []string{"rewritten", "rewritten", "deleted"} {
		_, err := buckets().PutObject(t.Context(), &s3.PutObjectInput{Bucket: &name, Key: &key, Body: strings.NewReader("text")})
		require.NoError(t, err)
	}
	marker, err := buckets().DeleteObject(t.Context(), &s3.DeleteObjectInput{Bucket: &name, Key: new("deleted")})
	require.NoError(t, err)
	require.NotNil(t, marker.VersionId)

	require.Regexp(t, `(?s)warn  accounts.sandbox.role: .*s3:DeleteObjectVersion, which force_destroy needs`, doctor())
	refusal := s.await(s.submit(s.a, action(name, client.Destroy)), client.RunFailed)
	require.Contains(t, refusal.Error.Hint, "s3:DeleteObjectVersion")
	_, err = buckets().GetPublicAccessBlock(t.Context(), &s3.GetPublicAccessBlockInput{Bucket: &name})
	require.NoError(t, err)

	require.NoError(t, servers.AWS.SetRolePolicy(t.Context(), "rigger-"+name+"-apply", vaultiam.ApplyPolicy))
	require.NotContains(t, doctor(), "s3:")
	s.do(action(name, client.Destroy))
	require.False(t, bucketExists(t, name))
}

package e2e

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/iam"
	iamtypes "github.com/aws/aws-sdk-go-v2/service/iam/types"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/client"
	"github.com/rigger/rigger/internal/config"
	"github.com/rigger/rigger/internal/resource"
)

const looseModule = `
variable "name" { type = string }
variable "where" {
  type    = string
  default = null
}
variable "labels" {
  type    = map(string)
  default = {}
}
variable "password" {
  type      = string
  ephemeral = true
  default   = null
}
resource "aws_s3_bucket" "this" {
  bucket = var.name
  region = var.where
  tags   = var.labels
}
`

func TestAModulesInputsCannotLeadRoundTheGuardrails(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "loose")
	require.NoError(t, os.MkdirAll(filepath.Join(dir, "module"), 0o700))
	require.NoError(t, os.WriteFile(filepath.Join(dir, "blueprint.yaml"), []byte("name: loose\ntitle: Loose\ndescription: It trusts its inputs.\ntype: bucket\n"), 0o600))
	require.NoError(t, os.WriteFile(filepath.Join(dir, "module", "main.tf"), []byte(looseModule), 0o600))
	s := newStack(t, func(c *config.Config) { c.BlueprintDir, c.Defaults.Regions = filepath.Dir(dir), []string{region} })
	const name = "loose-bucket"
	request := bucket(name)
	request.Blueprint = "loose"
	for refusal, inputs := range map[string]map[string]any{
		`region "ap-south-1"`: {"where": "ap-south-1", "labels": nil},
		"the tag rigger:id":   {"where": nil, "labels": map[string]string{resource.TagID: "another"}},
	} {
		request.Inputs = inputs
		denied := s.await(s.submit(s.a, request), client.RunFailed).Error
		require.Equal(t, client.CodeDenied, denied.Code)
		require.Contains(t, denied.Message, refusal)
		require.False(t, bucketExists(t, name))
	}

	request.Inputs = map[string]any{"where": nil, "labels": nil, "password": "short-lived-secret"}
	s.do(request)
	require.Equal(t, []string{"password"}, s.get(name).SensitiveInputs)
	eventually(t, func(c *assert.CollectT) { require.NotRegexp(c, "where|labels", repoFile(c, name, valuesFile)) })
	require.NotContains(t, repoFile(t, name, valuesFile), "short-lived-secret")
}

func TestMainPathAnotherTeamsGroupAndProfileWaitForItsConsent(t *testing.T) {
	s := newStack(t, func(c *config.Config) {
		c.Owners = map[string]config.Guardrails{teamB: {Inputs: map[string][]string{"instance_profile": {"team-b-*", "lent-*"}}}}
	})
	s.do(instance("guarded-db"))
	group := s.get("guarded-db").Outputs["security_group_id"].(string)
	_, err := iam.NewFromConfig(servers.AWS.SDK(region)).CreateInstanceProfile(t.Context(), &iam.CreateInstanceProfileInput{
		InstanceProfileName: new("lent-by-a"), Tags: []iamtypes.Tag{{Key: new(resource.TagOwner), Value: new("team-a")}},
	})
	require.NoError(t, err)

	const name = "intruding"
	request := instance(name)
	request.Owner, request.Inputs["instance_profile"] = "team-b", "team-a-admin"
	_, err = s.b.Submit(t.Context(), request)
	require.Equal(t, "inputs.instance_profile", refused(t, err, http.StatusForbidden, client.CodeDenied).Field)

	request.Inputs["instance_profile"], request.Inputs["security_group_ids"] = "lent-by-a", []string{group}
	run := s.await(s.submit(s.b, request), client.RunWaiting)
	require.Equal(t, []client.Signoff{{Owner: teamA, Consent: true, Reasons: []string{
		"It would use lent-by-a (iam_instance_profile), which team-a has not shared with team-b.",
		"It would use " + group + " (security_group_ids), which team-a has not shared with team-b.",
	}}}, run.Approval.Reviews)
	_, stderr, code := s.cli(s.a, "reject", run.ID, "-m", "Use your own.")
	require.Zero(t, code, stderr)
	require.Equal(t, client.Destroyed, s.get(name).Status)
	eventually(t, func(c *assert.CollectT) { require.True(c, gitea[repository](c, name, "").Archived) })
	_, stderr, code = s.cli(s.b, "destroy", name, "--yes")
	require.Zero(t, code, stderr)

	_, stderr, code = s.cli(s.a, "share", "guarded-db", "team-b")
	require.Zero(t, code, stderr)
	request.Inputs = map[string]any{"instance_type": "t3.micro"}
	request.References = map[string]string{"security_group_ids": "guarded-db.security_group_id"}
	s.await(s.submit(s.b, request), client.RunSucceeded)
	shown, _, _ := s.cli(s.a, "get", "guarded-db")
	require.Regexp(t, `Used by +intruding \(team-b\)`, shown)
	_, stderr, code = s.cli(s.admin, "cut", "guarded-db", name)
	require.Zero(t, code, stderr)
	require.NotContains(t, repoFile(t, name, "catalog-info.yaml"), "guarded-db")
	require.True(t, s.await(s.submit(s.b, action(name, client.Apply)), client.RunSucceeded).Plan.Empty(), "an id in use keeps working")
}

func TestNoRunTouchesABucketThatHasPassedToAnotherResource(t *testing.T) {
	s := sharedStack(t)
	const contested = "contested-bucket"
	former, present := bucket("bucket-of-b"), bucket("bucket-of-a")
	former.Owner, former.Inputs = "team-b", map[string]any{"bucket_name": contested}
	present.Protected, present.Inputs = new(true), former.Inputs
	s.await(s.submit(s.b, former), client.RunSucceeded)
	_, err := buckets().DeleteBucket(t.Context(), &s3.DeleteBucketInput{Bucket: new(contested)})
	require.NoError(t, err)
	s.do(present)

	for _, asked := range []client.Action{client.Apply, client.Release} {
		require.Equal(t, "object_not_ours", s.await(s.submit(s.b, action(former.Name, asked)), client.RunFailed).Error.Code)
	}
	s.await(s.submit(s.b, action(former.Name, client.Check)), client.RunSucceeded)
	require.Equal(t, client.DriftMissing, s.get(former.Name).Drift.Status)
	require.True(t, s.await(s.submit(s.b, action(former.Name, client.Destroy)), client.RunSucceeded).Plan.Empty())
	require.Equal(t, client.DriftNone, s.checkDrift(present.Name).Status)
}

func TestAPrivateOwnersValuesReachNobodyElse(t *testing.T) {
	s := newStack(t, func(c *config.Config) { c.Defaults.Private = new(true) })
	const name, telling = "private-bucket", "acquisition-of-example"
	request := bucket(name)
	request.Inputs = map[string]any{"bucket_name": telling}
	run := s.do(request)
	for _, args := range [][]string{{"get", name}, {"list"}, {"show", run.ID}, {"logs", run.ID}, {"logs", "-f", run.ID}, {"revisions", name}} {
		for reader, reads := range map[*client.Client]bool{s.a: true, s.admin: true, s.b: false} {
			stdout, stderr, _ := s.cli(reader, append(args, "--json")...)
			require.Equal(t, reads, strings.Contains(stdout+stderr, telling), "%v: %s%s", args, stdout, stderr)
		}
	}
	seen, err := s.b.Resource(t.Context(), name)
	require.NoError(t, err)
	require.Equal(t, []any{true, client.Ready}, []any{seen.Concealed, seen.Status})
}

func TestMainPathOfAcceptingAResourceWhoseLogIsWithheld(t *testing.T) {
	s := sharedStack(t)
	s.publish(folder(t, "blueprint.yaml", "name: keyed", "module/main.tf", `
		variable "key" { sensitive = true }
		resource "terraform_data" "this" { input = sha256(var.key) }`))
	s.do(from("keyed", "keyed-gift", map[string]any{"key": "swordfish-42"}))
	offer := action("keyed-gift", client.Apply)
	offer.Owner = "team-b"
	run := s.await(s.submit(s.a, offer), client.RunWaiting)

	_, err := client.Collect(s.b.Logs(t.Context(), run.ID, 0))
	refused(t, err, http.StatusForbidden, client.CodeForbidden)
	lines, err := client.Collect(s.b.Logs(t.Context(), run.ID, client.PastEveryLine))
	require.NoError(t, err)
	require.Empty(t, lines)

	_, stderr, code := s.cli(s.b, "approve", "keyed-gift", "--yes")
	require.Zero(t, code, stderr)
	require.Equal(t, "group:default/team-b", s.get("keyed-gift").Owner)
}

package e2e

import (
	"encoding/json"
	"net/http"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
	"github.com/aws/aws-sdk-go-v2/service/iam"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	s3types "github.com/aws/aws-sdk-go-v2/service/s3/types"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/client"
	"github.com/rigger/rigger/internal/config"
	"github.com/rigger/rigger/sandbox/faultproxy"
)

type adoptResult struct {
	CloudID             string `json:"cloud_id"`
	Name, Owner, Result string
	Error               *client.Error
}

// adoptAll runs rigger adopt, requires an exit code, and returns the results by object.
func (s *stack) adoptAll(code int, args ...string) map[string]adoptResult {
	s.t.Helper()
	stdout, stderr, actual := s.cli(s.admin, append([]string{"adopt", "--json"}, args...)...)
	require.Equal(s.t, code, actual, stdout+stderr)
	var results []adoptResult
	require.NoError(s.t, json.Unmarshal([]byte(stdout), &results), stdout)
	byID := map[string]adoptResult{}
	for _, result := range results {
		byID[result.CloudID] = result
	}
	return byID
}

// changesAWS matches the calls that neither read nor sign in.
func changesAWS(call faultproxy.Call) bool {
	if call.Action == "" {
		return call.Method != http.MethodGet && call.Method != http.MethodHead
	}
	return !strings.HasPrefix(call.Action, "Describe") && !strings.HasPrefix(call.Action, "Get")
}

func TestAdoptTakesAFleetAsItIs(t *testing.T) {
	s := newStack(t, func(c *config.Config) {
		c.AWS.IgnoreTags, c.Defaults.Regions = []string{"policy:*"}, []string{region, "eu-west-1"}
	})
	ctx, h, abroad := t.Context(), byHand(t, region), byHand(t, "eu-west-1")
	shared, second := h.group("fleet-shared"), h.group("fleet-second")
	_, err := h.ec2.CreateKeyPair(ctx, &ec2.CreateKeyPairInput{KeyName: new("Ops Key")})
	require.NoError(t, err)
	profile, err := iam.NewFromConfig(servers.AWS.SDK(region)).CreateInstanceProfile(ctx, &iam.CreateInstanceProfileInput{InstanceProfileName: new("Fleet")})
	require.NoError(t, err)

	old := h.instance(shared, map[string]string{"Name": "Fleet Web", "team": "Team-B", "policy:cost": "7", "aws:cloudformation:stack-name": "old", "note": " ${x} "},
		func(in *ec2.RunInstancesInput) {
			in.KeyName, in.UserData, in.SecurityGroupIds = new("Ops Key"), new("IyEvYmluL3No"), []string{shared, second}
			in.IamInstanceProfile = &types.IamInstanceProfileSpecification{Arn: profile.InstanceProfile.Arn}
			in.MetadataOptions = &types.InstanceMetadataOptionsRequest{HttpTokens: types.HttpTokensStateOptional}
		})
	large := h.instance(shared, map[string]string{"Name": "Fleet Web"}, func(in *ec2.RunInstancesInput) {
		in.InstanceType = types.InstanceTypeM54xlarge
		in.MetadataOptions = &types.InstanceMetadataOptionsRequest{HttpTokens: types.HttpTokensStateRequired}
		in.BlockDeviceMappings = []types.BlockDeviceMapping{
			{DeviceName: new("/dev/sda1"), Ebs: &types.EbsBlockDevice{VolumeSize: new(int32(50)), VolumeType: types.VolumeTypeGp3, Encrypted: new(true)}},
			{DeviceName: new("/dev/sdf"), Ebs: &types.EbsBlockDevice{VolumeSize: new(int32(100))}},
		}
	})
	_, err = h.ec2.ModifyInstanceAttribute(ctx, &ec2.ModifyInstanceAttributeInput{InstanceId: &large, DisableApiTermination: &types.AttributeBooleanValue{Value: new(true)}})
	require.NoError(t, err)
	stopped := h.instance(shared, map[string]string{"Name": ""})
	_, err = h.ec2.StopInstances(ctx, &ec2.StopInstancesInput{InstanceIds: []string{stopped}})
	require.NoError(t, err)
	scaled := h.instance(shared, map[string]string{"aws:autoscaling:groupName": "pool"})
	reserved := h.instance(shared, map[string]string{"rigger:note": "mine"})
	logs := abroad.bucket("fleet.logs", map[string]string{"Team": "user:ada"})
	_, err = abroad.s3.PutBucketVersioning(ctx, &s3.PutBucketVersioningInput{
		Bucket: &logs, VersioningConfiguration: &s3types.VersioningConfiguration{Status: s3types.BucketVersioningStatusEnabled},
	})
	require.NoError(t, err)
	before, tagsBefore := map[string]types.Instance{}, map[string]map[string]string{logs: abroad.bucketTags(logs)}
	for _, id := range []string{old, large, stopped} {
		before[id], tagsBefore[id] = h.describe(id)
	}

	stdout, stderr, code := s.cli(s.admin, "discover", "--tag", h.filter(), "--type", "Bucket")
	require.Zero(t, code, stderr)
	require.Regexp(t, `^OBJECT.*\nfleet\.logs +bucket +\d+ +eu-west-1 +fleet-logs +-\n$`, stdout)

	command := []string{"--all", "--tag", h.filter(), "--owner-tag", "Team", "--owner", "team-a", "--no-scan"}
	require.Equal(t, "adoptable", s.adoptAll(0, append(command, "--dry-run")...)[old].Result)
	require.Empty(t, s.aws.Calls(changesAWS))
	require.Empty(t, s.forge.Calls(faultproxy.Route(http.MethodPost, "/api/v1/orgs/*/repos")))

	results := s.adoptAll(0, command...)
	require.Contains(t, results[scaled].Error.Message, "Auto Scaling group pool")
	require.Contains(t, results[reserved].Error.Message, "reserved")
	require.Equal(t, []string{teamB, teamA, "user:default/ada"}, []string{results[old].Owner, results[large].Owner, results[logs].Owner})
	require.Regexp(t, `^fleet-web-\w{6}$`, results[old].Name)
	require.Equal(t, stopped, results[stopped].Name)
	var plans []*client.Run
	for id, tags := range tagsBefore {
		res := s.get(results[id].Name)
		if id == logs {
			require.Equal(t, withRiggersTags(tags, res), abroad.bucketTags(id))
		} else {
			after, tagsAfter := h.describe(id)
			require.Equal(t, before[id], after)
			require.Equal(t, withRiggersTags(tags, res), tagsAfter)
		}
		require.Equal(t, map[bool]client.Status{true: client.Stopped, false: client.Ready}[id == stopped], res.Status)
		require.True(t, res.Protected)
		plans = append(plans, s.submit(s.admin, action(res.Name, client.PlanOnly)))
	}
	for _, plan := range plans {
		require.Empty(t, s.await(plan, client.RunSucceeded).Plan.Changes)
	}
	for _, call := range s.aws.Calls(changesAWS) {
		require.Contains(t, call.Body, "rigger", "%s %s", call.Action, call.Path)
		require.Contains(t, []string{"CreateTags", ""}, call.Action)
	}
	require.Subset(t, s.get(results[old].Name).Inputs, map[string]any{
		"key_name": "Ops Key", "instance_profile": "Fleet", "disk_encrypted": false, "require_imdsv2": false, "name_tag": "Fleet Web",
	})
	require.Subset(t, s.get(results[large].Name).Inputs, map[string]any{"disk_encrypted": true, "disk_size_gb": json.Number("50")})

	again := s.adoptAll(1, old, scaled, "--owner", "team-a", "--region", region)
	require.Equal(t, []string{"managed", "skipped"}, []string{again[old].Result, again[scaled].Result})
}

func TestMainPathAdoptNeedsNoScanAndDestroyLeavesTheSharedGroup(t *testing.T) {
	s := sharedStack(t)
	ctx, h := t.Context(), byHand(t, region)
	shared := h.group("lone-shared")
	id := h.instance(shared, nil)

	_, err := s.a.Submit(ctx, adoption("lone", id))
	refused(t, err, http.StatusForbidden, client.CodeForbidden)

	type answer struct {
		accepted *client.Submission
		err      error
	}
	answers := make(chan answer)
	for _, name := range []string{"lone-1", "lone-2"} {
		go func() {
			accepted, err := s.admin.Submit(ctx, adoption(name, " "+strings.ToUpper(id)))
			answers <- answer{accepted, err}
		}()
	}
	won, lost := <-answers, <-answers
	if won.err != nil {
		won, lost = lost, won
	}
	require.NoError(t, won.err)
	refused(t, lost.err, http.StatusConflict, client.CodeConflict)
	run := s.await(won.accepted.Run, client.RunSucceeded)
	require.Equal(t, []int{1, 0, 0}, []int{run.Plan.Import, run.Plan.Add, run.Plan.Destroy})
	res := s.get(run.ResourceName)
	require.Equal(t, []any{id, "t3.micro"}, []any{res.Outputs["instance_id"], res.InstanceType})
	eventually(t, func(c *assert.CollectT) { require.Contains(c, repoFile(c, res.Name, "terraform.tfvars"), shared) })
	_, err = s.admin.Submit(ctx, adoption("lone-3", id))
	require.Contains(t, refused(t, err, http.StatusConflict, client.CodeConflict).Message, res.Name)

	s.unprotectAndDestroy(res.Name)
	gone, _ := h.describe(id)
	require.Equal(t, types.InstanceStateNameTerminated, gone.State.Name)
	groups, err := h.ec2.DescribeSecurityGroups(ctx, &ec2.DescribeSecurityGroupsInput{GroupIds: []string{shared}})
	require.NoError(t, err)
	require.Empty(t, groups.SecurityGroups[0].Tags)
}

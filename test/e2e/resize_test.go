package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"path/filepath"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/client"
	"github.com/rigger/rigger/internal/config"
	"github.com/rigger/rigger/sandbox/faultproxy"
)

// releasedBlueprints serves the blueprints of 30017da, on which existing resources stay until they are upgraded.
func releasedBlueprints(t *testing.T) func(*config.Config) {
	dir, err := filepath.Abs("../../internal/blueprint/testdata/30017da")
	require.NoError(t, err)
	return func(c *config.Config) { c.BlueprintDir = dir }
}

func (s *stack) resize(name, to string) *client.Run {
	s.t.Helper()
	return s.submit(s.a, change(name, "instance_type", to))
}

// requireInstance requires that AWS and the resource agree on a type and an address, and that the instance is in a state.
func (s *stack) requireInstance(name string, state types.InstanceStateName, instanceType string) {
	s.t.Helper()
	res := s.get(name)
	actual := onlyInstance(s.t, res.ID, state)
	require.Equal(s.t, []string{instanceType, instanceType}, []string{string(actual.InstanceType), res.InstanceType})
	if state == types.InstanceStateNameRunning {
		require.Equal(s.t, *actual.PublicIpAddress, res.Outputs["public_ip"])
	}
}

func retyping(to string) faultproxy.Matcher {
	return faultproxy.Action("ModifyInstanceAttribute").Mentioning(to)
}

func TestAResizeThatFailsLeavesTheOldTypeRunning(t *testing.T) {
	s := newStack(t, releasedBlueprints(t), func(c *config.Config) { c.AWS.MaxRetries = 1 })
	// No other test uses these types, for which capacity runs out.
	const name, old, scarce = "resize-fails", "t2.medium", "t2.xlarge"
	subnets, err := cloud().DescribeSubnets(t.Context(), &ec2.DescribeSubnetsInput{Filters: []types.Filter{
		{Name: new("availability-zone"), Values: []string{"us-east-1e"}}, {Name: new("default-for-az"), Values: []string{"true"}},
	}})
	require.NoError(t, err)
	request := instance(name)
	request.Inputs = map[string]any{"instance_type": old, "subnet_id": *subnets.Subnets[0].SubnetId}
	s.do(request)

	failed := s.await(s.resize(name, "t3.small"), client.RunFailed)
	require.Equal(t, "aws_unsupported_type", failed.Error.Code)
	require.Contains(t, failed.Error.Message, "t3.small in us-east-1e")
	require.Empty(t, s.aws.Calls(faultproxy.Action("StopInstances")))
	require.Equal(t, client.Ready, s.get(name).Status)

	s.aws.Inject(retyping("t2.large"), faultproxy.AWSError(http.StatusBadRequest, "InvalidParameterCombination", "Not this one."), faultproxy.Always)
	failed = s.await(s.resize(name, "t2.large"), client.RunFailed)
	require.Regexp(t, "Not this one.*is running on its old type, "+old, failed.Error.Message)
	s.requireInstance(name, types.InstanceStateNameRunning, old)

	defer servers.AWS.NoCapacity(region, scarce)()
	failed = s.await(s.resize(name, scarce), client.RunFailed)
	require.Equal(t, "aws_no_capacity", failed.Error.Code)
	require.Contains(t, failed.Error.Message, "is running on its old type, "+old)
	s.requireInstance(name, types.InstanceStateNameRunning, old)

	end := servers.AWS.NoCapacity(region, old)
	failed = s.await(s.resize(name, scarce), client.RunFailed)
	end()
	require.Contains(t, failed.Error.Message, "is stopped, as "+old+". Putting it back failed too.")
	s.requireInstance(name, types.InstanceStateNameStopped, old)

	require.Equal(t, map[string][2]any{"aws_instance.this.instance_state": {"stopped", "running"}}, fromTo(client.Drift{Changes: s.do(action(name, client.Apply)).Plan.Changes}))
	s.requireInstance(name, types.InstanceStateNameRunning, old)
}

func TestACancelledResizeIsUndoneEvenByAnotherWorker(t *testing.T) {
	s := newStack(t)
	const name = "resize-cancelled"
	created := s.doAsForecast(instance(name))
	require.Equal(t, &client.Cost{MonthlyUSD: 12.84, StoppedUSD: 1.6}, created.Plan.CostAfter)
	require.Equal(t, created.Plan.CostAfter, s.get(name).Cost)
	address := s.get(name).Outputs["public_ip"]
	cancel := func(run *client.Run) {
		_, err := s.a.Cancel(t.Context(), run.ID)
		require.NoError(t, err)
	}
	undone := func(run *client.Run) {
		ended := s.await(run, client.RunCancelled)
		s.requireInstance(name, types.InstanceStateNameRunning, "t3.micro")
		require.Contains(t, ended.Error.Message, "is running on its old type, t3.micro")
		res := s.get(name)
		require.Equal(t, client.Ready, res.Status)
		require.Contains(t, res.Error.Message, "was restarted")
		require.Contains(t, res.Error.Message, fmt.Sprintf("from %s to %s", address, res.Outputs["public_ip"]))
		address = res.Outputs["public_ip"]
		eventually(t, func(c *assert.CollectT) { require.Contains(c, repoFile(c, name, valuesFile), "t3.micro") })
	}

	retyped := s.aws.Inject(retyping("t3.small"), faultproxy.HoldReply(), 1)
	run := s.resize(name, "t3.small")
	struck(t, retyped)
	cancel(run)
	undone(run)

	// While AWS is down the instance cannot be put back, so the run waits in the queue, where a cancel must not end it.
	retyped = s.aws.Inject(retyping("t3.small"), faultproxy.HoldReply(), 1)
	run = s.resize(name, "t3.small")
	struck(t, retyped)
	outage := s.aws.Inject(faultproxy.Any, faultproxy.AWSError(http.StatusServiceUnavailable, "Unavailable", "Down."), faultproxy.Always)
	retyped.Remove()
	s.until(`SELECT EXISTS (SELECT FROM runs WHERE status = 'queued')`)
	s.worker.Kill()
	cancel(run)
	outage.Remove()
	require.Equal(t, types.InstanceTypeT3Small, onlyInstance(t, run.ResourceID, types.InstanceStateNameStopped).InstanceType)
	s.startWorker()
	undone(run)

	retried, err := s.a.Retry(t.Context(), run.ID)
	require.NoError(t, err)
	s.await(retried.Run, client.RunSucceeded)
	s.requireInstance(name, types.InstanceStateNameRunning, "t3.small")
}

func TestAStoppedInstanceIsResizedWithoutAStart(t *testing.T) {
	s := newStack(t)
	const name = "resize-stopped"
	s.do(instance(name))
	s.do(action(name, client.Stop))
	s.await(s.resize(name, "t3.small"), client.RunSucceeded)
	s.requireInstance(name, types.InstanceStateNameStopped, "t3.small")
	require.Equal(t, client.Stopped, s.get(name).Status)

	// What fails after the resize does not undo it, and the resource shows so.
	s.aws.Inject(faultproxy.Action("ModifyVolume"), faultproxy.AWSError(http.StatusBadRequest, "VolumeModificationRateExceeded", "Too often."), faultproxy.Always)
	both := change(name, "instance_type", "t3.medium")
	both.Inputs["disk_size_gb"] = 30
	failed := s.await(s.submit(s.a, both), client.RunFailed)
	require.Contains(t, failed.Error.Message, "is stopped on its new type, t3.medium")
	s.requireInstance(name, types.InstanceStateNameStopped, "t3.medium")
	require.Empty(t, s.aws.Calls(faultproxy.Action("StartInstances")))
}

func TestAnInstanceLeavesItsGroupFirstAndKeepsAGrownDisk(t *testing.T) {
	s := newStack(t, releasedBlueprints(t))
	const name, sizeAttribute = "regrouped", "aws_instance.this.root_block_device[0].volume_size"
	id := s.do(instance(name)).ResourceID
	aws, shared := consoleOf(t, s.get(name)), byHand(t, region).group("regrouped-shared")
	aws.must(aws.ec2.ModifyVolume(t.Context(), &ec2.ModifyVolumeInput{VolumeId: aws.instance().BlockDeviceMappings[0].Ebs.VolumeId, Size: new(int32(40))}))

	failed := s.await(s.submit(s.a, change(name, "disk_size_gb", 30)), client.RunFailed)
	require.Equal(t, []string{"disk_cannot_shrink", "Set disk_size_gb to 40 or more."}, []string{failed.Error.Code, failed.Error.Hint})

	request := change(name, "create_security_group", false)
	request.Inputs["security_group_ids"], request.AllowReplace = []string{shared}, true
	stuck := request
	stuck.Ignore = []string{groupsAttribute}
	require.Equal(t, "deletion_blocked", s.await(s.submit(s.a, stuck), client.RunFailed).Error.Code)

	run := s.do(request)
	require.NotContains(t, attributesOf(client.Drift{Changes: run.Plan.Changes}), sizeAttribute)
	require.Empty(t, s.aws.Calls(faultproxy.Action("ModifyVolume")))
	require.Len(t, s.aws.Calls(faultproxy.Action("DeleteSecurityGroup")), 1)
	require.Empty(t, groupsOf(t, id))
	groups := aws.instance().SecurityGroups
	require.Len(t, groups, 1)
	require.Equal(t, shared, *groups[0].GroupId)

	require.Equal(t, map[string][2]any{sizeAttribute: {json.Number("20"), json.Number("40")}}, fromTo(s.get(name).Drift))
	require.True(t, s.settleDrift(name, "accept").Plan.Empty())
	require.Equal(t, json.Number("40"), s.get(name).Inputs["disk_size_gb"])
	require.Equal(t, client.DriftNone, s.get(name).Drift.Status)
}

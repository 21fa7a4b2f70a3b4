package e2e

import (
	"net/http"
	"path/filepath"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/client"
	"github.com/rigger/rigger/internal/config"
)

func TestResourcesOfTheReleasedBlueprintsChangeAndUpgradeInPlace(t *testing.T) {
	released, err := filepath.Abs("../../internal/blueprint/testdata/30017da")
	require.NoError(t, err)
	s := newStack(t, func(c *config.Config) { c.BlueprintDir = released })
	web := instance("released-web")
	web.Inputs["user_data"] = "#!/bin/sh\r\necho hello\r\n"
	web.Inputs["ingress"] = `[{"from_port": 443, "cidr_blocks": ["10.0.0.0/8"], "ipv6_cidr_blocks": ["2001:db8::/32"]}]`
	both := func(request func(name string) client.Request) (runs []*client.Run) {
		for _, name := range []string{web.Name, "released-files"} {
			runs = append(runs, s.submit(s.a, request(name)))
		}
		for i, run := range runs {
			runs[i] = s.await(run, client.RunSucceeded)
		}
		return runs
	}
	both(func(name string) client.Request {
		if name == web.Name {
			return web
		}
		return bucket(name)
	})
	before := s.get(web.Name)
	s.api.Kill()
	s.api = s.startAPI(func(c *config.Config) { c.BlueprintDir = "" })

	for _, run := range both(func(name string) client.Request { return action(name, client.PlanOnly) }) {
		require.True(t, run.Plan.Empty(), "%+v", run.Plan)
	}
	_, err = s.a.Submit(t.Context(), change(web.Name, "ingress", `[{"from_port": 22, "cidr_blocks": ["203.0.113.91/29"]}]`))
	refusal := refused(t, err, http.StatusUnprocessableEntity, client.CodeInvalid)
	require.Equal(t, "inputs.ingress", refusal.Field)
	require.Contains(t, refusal.Message, "203.0.113.88/29")
	both(func(name string) client.Request {
		request := change(name, "tags", map[string]any{"Team": "a"})
		if name == web.Name {
			request.Inputs["instance_type"], request.Inputs["disk_size_gb"] = "t3.small", 30
		}
		return request
	})
	require.Equal(t, types.InstanceTypeT3Small, onlyInstance(t, before.ID, types.InstanceStateNameRunning).InstanceType)
	require.Equal(t, before.BlueprintDigest, s.get(web.Name).BlueprintDigest)

	for _, run := range both(func(name string) client.Request {
		return client.Request{Action: client.Apply, Name: name, Upgrade: true}
	}) {
		require.True(t, run.Plan.Empty(), "%+v", run.Plan)
	}
	after := s.get(web.Name)
	require.NotEqual(t, before.BlueprintDigest, after.BlueprintDigest)
	require.Equal(t, before.Outputs["instance_id"], after.Outputs["instance_id"])
}

func TestAProvisionedDiskAndAPingRuleReachAWSAndStay(t *testing.T) {
	s := sharedStack(t)
	request := instance("provisioned")
	request.Inputs = map[string]any{
		"instance_type": "t3.micro", "disk_type": "io1", "disk_iops": 500, "user_data_base64": "H4sIAAAAAAAAA1NW1E/KzNMvzuACAJ36nQMKAAAA",
		"ingress": `[{"protocol": "icmp", "from_port": 8, "cidr_blocks": ["10.0.0.0/8"]},
			{"protocol": "58", "from_port": 128, "ipv6_cidr_blocks": ["2001:DB8:0::/48"]}, {"protocol": "all", "from_port": -1, "self": true}]`,
	}
	s.do(request)
	outputs := s.get(request.Name).Outputs

	groups, err := cloud().DescribeSecurityGroups(t.Context(), &ec2.DescribeSecurityGroupsInput{GroupIds: []string{outputs["security_group_id"].(string)}})
	require.NoError(t, err)
	admitted := map[string][]int32{}
	for _, rule := range groups.SecurityGroups[0].IpPermissions {
		if admitted[*rule.IpProtocol] = nil; *rule.IpProtocol != "-1" {
			admitted[*rule.IpProtocol] = []int32{*rule.FromPort, *rule.ToPort}
		}
	}
	require.Equal(t, map[string][]int32{"icmp": {8, -1}, "icmpv6": {128, -1}, "-1": nil}, admitted)

	instances, err := cloud().DescribeInstances(t.Context(), &ec2.DescribeInstancesInput{InstanceIds: []string{outputs["instance_id"].(string)}})
	require.NoError(t, err)
	id := instances.Reservations[0].Instances[0].BlockDeviceMappings[0].Ebs.VolumeId
	disks, err := cloud().DescribeVolumes(t.Context(), &ec2.DescribeVolumesInput{VolumeIds: []string{*id}})
	require.NoError(t, err)
	require.EqualValues(t, "io1", disks.Volumes[0].VolumeType)
	require.Equal(t, new(int32(500)), disks.Volumes[0].Iops)

	again := s.do(action(request.Name, client.Apply))
	require.True(t, again.Plan.Empty(), "%+v", again.Plan)
}

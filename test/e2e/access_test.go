package e2e

import (
	"encoding/json"
	"fmt"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
	"github.com/aws/aws-sdk-go-v2/service/iam"
	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/client"
	"github.com/rigger/rigger/internal/config"
)

const (
	profileAttribute = "aws_instance.this.iam_instance_profile"
	hopsAttribute    = "aws_instance.this.metadata_options[0].http_put_response_hop_limit"
	tokensAttribute  = "aws_instance.this.metadata_options[0].http_tokens"
	routingAttribute = "aws_instance.this.source_dest_check"
	elasticAttribute = "aws_instance.this.public_ip"
	groupsAttribute  = "aws_instance.this.vpc_security_group_ids"
)

func (c console) attachProfile(name string) {
	made, err := iam.NewFromConfig(servers.AWS.SDK(region)).CreateInstanceProfile(c.t.Context(), &iam.CreateInstanceProfileInput{InstanceProfileName: &name})
	require.NoError(c.t, err)
	c.must(c.ec2.AssociateIamInstanceProfile(c.t.Context(), &ec2.AssociateIamInstanceProfileInput{
		InstanceId: &c.id, IamInstanceProfile: &types.IamInstanceProfileSpecification{Arn: made.InstanceProfile.Arn},
	}))
}

func (c console) attachAddress() string {
	address, err := c.ec2.AllocateAddress(c.t.Context(), &ec2.AllocateAddressInput{Domain: types.DomainTypeVpc})
	require.NoError(c.t, err)
	c.must(c.ec2.AssociateAddress(c.t.Context(), &ec2.AssociateAddressInput{
		AllocationId: address.AllocationId, NetworkInterfaceId: c.instance().NetworkInterfaces[0].NetworkInterfaceId,
	}))
	return *address.PublicIp
}

func (c console) metadata(tokens types.HttpTokensState, hops int32) {
	// moto empties the options that a call leaves out.
	had := c.instance().MetadataOptions
	c.must(c.ec2.ModifyInstanceMetadataOptions(c.t.Context(), &ec2.ModifyInstanceMetadataOptionsInput{
		InstanceId: &c.id, HttpTokens: tokens, HttpPutResponseHopLimit: &hops,
		HttpEndpoint: had.HttpEndpoint, HttpProtocolIpv6: had.HttpProtocolIpv6, InstanceMetadataTags: had.InstanceMetadataTags,
	}))
}

func TestAccessThatNoInputSetsIsDriftAndOnlyAPersonRevertsIt(t *testing.T) {
	box := newInbox(t)
	s := newStack(t, box.configure, releasedBlueprints(t), func(c *config.Config) { c.Upkeep.SweepInterval = 3 * time.Second })
	const name = "access-revert"
	request := instance(name)
	request.Region = "ap-south-1" // Where a sweep has little to list.
	s.do(request)
	_, err := s.a.Configure(t.Context(), name, client.Settings{AutoRevert: new(true)})
	require.NoError(t, err)
	aws := consoleOf(t, s.get(name))
	hops := *aws.instance().MetadataOptions.HttpPutResponseHopLimit

	aws.attachProfile(name)
	s.sweepNow()
	expected := map[string][2]any{profileAttribute: {nil, name}}
	require.Equal(t, expected, fromTo(s.get(name).Drift))
	require.Equal(t, []string{"check succeeded"}, s.ownRuns(name))
	require.Contains(t, box.about(s, "drift")[0].Description, profileAttribute)

	aws.metadata(types.HttpTokensStateRequired, 5)
	aws.must(aws.ec2.ModifyInstanceAttribute(t.Context(), &ec2.ModifyInstanceAttributeInput{InstanceId: &aws.id, SourceDestCheck: &types.AttributeBooleanValue{Value: new(false)}}))
	expected[hopsAttribute], expected[routingAttribute] = [2]any{json.Number(fmt.Sprint(hops)), json.Number("5")}, [2]any{true, false}
	expected[elasticAttribute] = [2]any{[]any{}, []any{aws.attachAddress()}}
	aws.open(22)
	s.sweepNow()
	s.sweepNow()
	require.Empty(t, aws.openPorts(), "what an input sets is still reverted")
	require.Equal(t, expected, fromTo(s.get(name).Drift), "the rest outlasts that apply")
	require.NotNil(t, aws.instance().IamInstanceProfile)

	require.Contains(t, attributesOf(client.Drift{Changes: s.settleDrift(name, "revert").Plan.Changes}), profileAttribute)
	reverted := aws.instance()
	require.Nil(t, reverted.IamInstanceProfile)
	require.Equal(t, []any{hops, true}, []any{*reverted.MetadataOptions.HttpPutResponseHopLimit, *reverted.SourceDestCheck})
	require.NotContains(t, fromTo(s.get(name).Drift), elasticAttribute)
}

func TestAccessIsAcceptedOrIgnored(t *testing.T) {
	s := newStack(t)
	const name = "access-accept"
	s.do(instance(name))
	aws, shared := consoleOf(t, s.get(name)), byHand(t, region).group(name)
	aws.attachProfile(name)
	// As for an instance of 30017da, which has no record of its access.
	_, err := s.db.Exec(t.Context(), `UPDATE resources SET watch = watch - 'access'`)
	require.NoError(t, err)
	aws.metadata(types.HttpTokensStateOptional, 5)
	aws.attachAddress()
	aws.must(aws.ec2.ModifyInstanceAttribute(t.Context(), &ec2.ModifyInstanceAttributeInput{InstanceId: &aws.id, Groups: []string{aws.group, shared}}))
	drifted := attributesOf(s.checkDrift(name))
	require.Len(t, drifted, 5, drifted)

	require.True(t, s.settleDrift(name, "ignore", elasticAttribute).Plan.Empty())
	require.True(t, s.settleDrift(name, "accept", profileAttribute, hopsAttribute, tokensAttribute, groupsAttribute).Plan.Empty())
	require.Subset(t, s.get(name).Inputs, map[string]any{"instance_profile": name, "require_imdsv2": false, "security_group_ids": []any{shared}})
	require.Equal(t, client.DriftNone, s.checkDrift(name).Status)
}

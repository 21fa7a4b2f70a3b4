package aws

import (
	"context"
	"errors"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/rigger/rigger/internal/cloud"
)

// withNetworkParts adds to some objects the parts of networks that the provider cannot list, and that the search by tag
// misses if they have none. Asked for no page, EC2 answers with all.
func (c *Client) withNetworkParts(ctx context.Context, objects []cloud.Object) ([]cloud.Object, error) {
	lists, listErr := c.ec2.DescribeNetworkAcls(ctx, &ec2.DescribeNetworkAclsInput{})
	exits, exitErr := c.ec2.DescribeEgressOnlyInternetGateways(ctx, &ec2.DescribeEgressOnlyInternetGatewaysInput{})
	gateways, gatewayErr := c.ec2.DescribeVpnGateways(ctx, &ec2.DescribeVpnGatewaysInput{})
	peers, peerErr := c.ec2.DescribeVpcPeeringConnections(ctx, &ec2.DescribeVpcPeeringConnectionsInput{})
	logs, logErr := c.ec2.DescribeFlowLogs(ctx, &ec2.DescribeFlowLogsInput{})
	if err := errors.Join(listErr, exitErr, gatewayErr, peerErr, logErr); err != nil {
		return nil, err
	}
	add := func(kind string, id *string, tags []types.Tag) {
		if slices.ContainsFunc(objects, func(known cloud.Object) bool { return slices.Contains(known.Spellings, *id) }) {
			return
		}
		objects = append(objects, c.object("", kind, &c.account, id, tags))
	}
	for _, list := range lists.NetworkAcls {
		add("network-acl", list.NetworkAclId, list.Tags)
	}
	for _, exit := range exits.EgressOnlyInternetGateways {
		add("egress-only-internet-gateway", exit.EgressOnlyInternetGatewayId, exit.Tags)
	}
	for _, gateway := range gateways.VpnGateways {
		add("vpn-gateway", gateway.VpnGatewayId, gateway.Tags)
	}
	for _, peer := range peers.VpcPeeringConnections {
		// A connection is its requester's, whose side is the one that can be adopted.
		side := peer.RequesterVpcInfo
		if side != nil && aws.ToString(side.OwnerId) == c.account && aws.ToString(side.Region) == c.sdk.Region {
			add("vpc-peering-connection", peer.VpcPeeringConnectionId, peer.Tags)
		}
	}
	for _, log := range logs.FlowLogs {
		add("vpc-flow-log", log.FlowLogId, log.Tags)
	}
	return objects, nil
}

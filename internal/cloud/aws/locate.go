package aws

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/rigger/rigger/internal/cloud"
	"github.com/rigger/rigger/internal/resource"
)

// idPrefixes begin the ids of EC2's types, apart from those that Find asks EC2 for by name.
var idPrefixes = map[string]string{
	"aws_customer_gateway": "cgw", "aws_egress_only_internet_gateway": "eigw", "aws_eip": "eipalloc", "aws_flow_log": "fl",
	"aws_internet_gateway": "igw", "aws_launch_template": "lt", "aws_nat_gateway": "nat", "aws_network_acl": "acl",
	"aws_network_interface": "eni", "aws_route_table": "rtb", "aws_subnet": "subnet", "aws_vpc": "vpc", "aws_vpc_dhcp_options": "dopt",
	"aws_vpc_endpoint": "vpce", "aws_vpc_peering_connection": "pcx", "aws_vpc_security_group_egress_rule": "sgr",
	"aws_vpc_security_group_ingress_rule": "sgr", "aws_vpn_gateway": "vgw",
}

// Locate asks EC2 for its own tags, which the tagging API lags behind.
func (c *Client) Locate(ctx context.Context, resourceID, objectType string) (objects []cloud.Object, _ error) {
	prefix, ok := idPrefixes[objectType]
	if !ok {
		return nil, nil
	}
	ids, err := c.liveIDs(ctx, map[string]string{"eni": "network-interface"}[prefix], resourceID)
	if err != nil {
		return nil, explain(ctx, err)
	}
	for _, id := range slices.Sorted(maps.Keys(ids)) {
		if ids[id] && strings.HasPrefix(id, prefix+"-") {
			objects = append(objects, c.object(objectType, prefix, nil, &id, []types.Tag{{Key: new(resource.TagID), Value: &resourceID}}))
		}
	}
	return objects, nil
}

package aws

import (
	"context"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/rigger/rigger/internal/cloud"
	"github.com/rigger/rigger/internal/resource"
)

// GetsAddress goes by the instance's subnet, unless the module decides. A default subnet assigns an address, and so is
// any other taken to that cannot be asked.
func (c *Client) GetsAddress(ctx context.Context, machine resource.Object, all []resource.Object) bool {
	decided, known := machine.After["associate_public_ip_address"].(bool)
	if known {
		return decided
	}
	staying := func(objectType string) []resource.Object {
		return slices.DeleteFunc(slices.Clone(all), func(o resource.Object) bool {
			return o.Type != objectType || o.After == nil
		})
	}
	// An elastic address that no gateway takes is for an instance, and takes the place of the assigned one.
	if len(staying("aws_eip"))-len(staying("aws_nat_gateway")) >= len(staying("aws_instance")) {
		return false
	}
	id := cloud.Text(machine.After, "subnet_id")
	if id == "" {
		own := staying("aws_subnet")
		return len(own) == 0 || slices.ContainsFunc(own, func(subnet resource.Object) bool {
			return subnet.After["map_public_ip_on_launch"] == true
		})
	}
	reply, err := c.ec2.DescribeSubnets(ctx,
		&ec2.DescribeSubnetsInput{Filters: []types.Filter{filter("subnet-id", id)}})
	return err != nil || len(reply.Subnets) == 0 || aws.ToBool(reply.Subnets[0].MapPublicIpOnLaunch)
}

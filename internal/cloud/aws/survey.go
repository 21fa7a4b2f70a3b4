package aws

import (
	"cmp"
	"context"
	"errors"
	"net/url"
	"path"
	"regexp"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/arn"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation"
	stacktypes "github.com/aws/aws-sdk-go-v2/service/cloudformation/types"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
	"github.com/aws/aws-sdk-go-v2/service/iam"
	tagging "github.com/aws/aws-sdk-go-v2/service/resourcegroupstaggingapi"
	"github.com/aws/aws-sdk-go-v2/service/sts"

	"github.com/rigger/rigger/internal/cloud"
	"github.com/rigger/rigger/internal/resource"
)

const ownRole = "Rigger itself works through it."

// Tagged lists what has, or has had, a tag in the region, and the parts of networks that nothing else would find.
func (c *Client) Tagged(ctx context.Context) ([]cloud.Object, error) {
	objects, err := c.list(ctx, &tagging.GetResourcesInput{ResourcesPerPage: aws.Int32(100)})
	if err == nil {
		objects, err = c.withNetworkParts(ctx, objects)
	}
	return objects, explain(ctx, err)
}

// Exclusions lists Rigger's own identities, AWS's default networks, instances' own disks and what stacks hold.
func (c *Client) Exclusions(ctx context.Context) (all []cloud.Exclusion, _ error) {
	type lister = func(context.Context) ([]cloud.Exclusion, error)
	for _, list := range []lister{c.ownIdentities, c.defaultNetworks, c.disksOfInstances, c.stacked} {
		found, err := list(ctx)
		if err != nil {
			return nil, explain(ctx, err)
		}
		all = append(all, found...)
	}
	return all, nil
}

// ownIdentities asks who Rigger is, since its configuration has only Vault's names for the roles.
func (c *Client) ownIdentities(ctx context.Context) (own []cloud.Exclusion, err error) {
	writer, err := c.writer(ctx)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, writer.Close(ctx)) }()
	for _, client := range []*Client{c, writer.(*Client)} {
		identity, err := sts.NewFromConfig(client.sdk).GetCallerIdentity(ctx, nil)
		if err != nil {
			return nil, err
		}
		name, _ := arn.Parse(aws.ToString(identity.Arn))
		role, assumed := strings.CutPrefix(name.Resource, "assumed-role/")
		if assumed {
			own = append(own, cloud.Exclusion{Type: "iam_role", ID: path.Dir(role), Reason: ownRole, Hidden: true})
			trusted, err := c.trustedBy(ctx, path.Dir(role))
			if err != nil {
				return nil, err
			}
			own = append(own, trusted...)
		} else {
			own = append(own,
				cloud.Exclusion{Type: "iam_user", ID: path.Base(name.Resource), Reason: ownRole, Hidden: true})
		}
	}
	return own, nil
}

var principal = regexp.MustCompile(`arn:[\w-]+:iam::\d+:(role|user)/[^"]+`)

// trustedBy lists who may assume a role, as Vault does. A role that may not read itself cannot list them either.
func (c *Client) trustedBy(ctx context.Context, role string) (trusted []cloud.Exclusion, _ error) {
	reply, err := iam.NewFromConfig(c.sdk).GetRole(ctx, &iam.GetRoleInput{RoleName: &role})
	if err != nil {
		return nil, unlessDenied(ctx, err)
	}
	policy, err := url.PathUnescape(aws.ToString(reply.Role.AssumeRolePolicyDocument))
	for _, name := range principal.FindAllString(policy, -1) {
		trusted = append(trusted, cloud.Exclusion{ID: name, Reason: ownRole, Hidden: true})
	}
	return trusted, err
}

// A region has few enough of each of these for one reply.
func (c *Client) defaultNetworks(ctx context.Context) (found []cloud.Exclusion, _ error) {
	only := func(name, value string) []types.Filter { return []types.Filter{filter(name, value)} }
	vpcs, vpcErr := c.ec2.DescribeVpcs(ctx, &ec2.DescribeVpcsInput{Filters: only("is-default", "true")})
	subnets, subnetErr := c.ec2.DescribeSubnets(ctx, &ec2.DescribeSubnetsInput{Filters: only("default-for-az", "true")})
	tables, tableErr := c.ec2.DescribeRouteTables(ctx,
		&ec2.DescribeRouteTablesInput{Filters: only("association.main", "true")})
	groups, groupErr := c.ec2.DescribeSecurityGroups(ctx,
		&ec2.DescribeSecurityGroupsInput{Filters: only("group-name", "default")})
	gateways, gatewayErr := c.ec2.DescribeInternetGateways(ctx, nil)
	lists, listErr := c.ec2.DescribeNetworkAcls(ctx, &ec2.DescribeNetworkAclsInput{Filters: only("default", "true")})
	if err := cmp.Or(vpcErr, subnetErr, tableErr, groupErr, gatewayErr, listErr); err != nil {
		return nil, err
	}
	add := func(objectType string, id, vpc *string) {
		found = append(found, cloud.Exclusion{
			Type: objectType, ID: aws.ToString(id), Container: aws.ToString(vpc), Reason: ownDefault,
		})
	}
	isDefault := map[string]bool{}
	for _, vpc := range vpcs.Vpcs {
		add("aws_vpc", vpc.VpcId, nil)
		isDefault[aws.ToString(vpc.VpcId)] = true
	}
	for _, subnet := range subnets.Subnets {
		add("aws_subnet", subnet.SubnetId, subnet.VpcId)
	}
	for _, group := range groups.SecurityGroups {
		add("aws_security_group", group.GroupId, group.VpcId)
	}
	for _, list := range lists.NetworkAcls {
		add("aws_network_acl", list.NetworkAclId, list.VpcId)
	}
	for _, table := range tables.RouteTables {
		add("aws_route_table", table.RouteTableId, table.VpcId)
		// In any other VPC, someone added its routes.
		found[len(found)-1].PartsFree = !isDefault[aws.ToString(table.VpcId)]
	}
	for _, gateway := range gateways.InternetGateways {
		if len(gateway.Attachments) > 0 && isDefault[aws.ToString(gateway.Attachments[0].VpcId)] {
			add("aws_internet_gateway", gateway.InternetGatewayId, gateway.Attachments[0].VpcId)
		}
	}
	return found, nil
}

func (c *Client) disksOfInstances(ctx context.Context) (found []cloud.Exclusion, _ error) {
	pages := ec2.NewDescribeInstancesPaginator(c.ec2, &ec2.DescribeInstancesInput{MaxResults: new(pageSize)})
	for pages.HasMorePages() {
		page, err := pages.NextPage(ctx)
		if err != nil {
			return nil, err
		}
		for _, reservation := range page.Reservations {
			for _, instance := range reservation.Instances {
				found = append(found, disksOf(instance)...)
			}
		}
	}
	return found, nil
}

// disksOf returns the disks that cannot be adopted apart from an instance: its root disk, and those that go with it.
func disksOf(instance types.Instance) (found []cloud.Exclusion) {
	for _, device := range instance.BlockDeviceMappings {
		root := aws.ToString(device.DeviceName) == aws.ToString(instance.RootDeviceName)
		if device.Ebs != nil && (root || aws.ToBool(device.Ebs.DeleteOnTermination)) {
			found = append(found, cloud.Exclusion{
				Type: "ebs_volume", ID: aws.ToString(device.Ebs.VolumeId), Hidden: root,
				Reason: "It is part of the instance " + aws.ToString(instance.InstanceId) + ", and is deleted with it.",
			})
		}
	}
	return found
}

var lastWord = regexp.MustCompile(`[A-Z]+[a-z]*$`)

// stacked covers what CloudFormation does not tag, such as roles. Without the right to ask, its tags alone tell.
func (c *Client) stacked(ctx context.Context) (found []cloud.Exclusion, _ error) {
	client := cloudformation.NewFromConfig(c.sdk)
	for stacks := cloudformation.NewListStacksPaginator(client, nil); stacks.HasMorePages(); {
		page, err := stacks.NextPage(ctx)
		if err != nil {
			return found, unlessDenied(ctx, err)
		}
		for _, stack := range page.StackSummaries {
			reason := "The CloudFormation stack " + aws.ToString(stack.StackName) + " manages it."
			input := &cloudformation.ListStackResourcesInput{StackName: stack.StackId}
			pages := cloudformation.NewListStackResourcesPaginator(client, input)
			for stack.StackStatus != stacktypes.StackStatusDeleteComplete && pages.HasMorePages() {
				held, err := pages.NextPage(ctx)
				if err != nil {
					return found, unlessDenied(ctx, err)
				}
				for _, object := range held.StackResourceSummaries {
					exclusion := cloud.Exclusion{ID: aws.ToString(object.PhysicalResourceId), Reason: reason}
					// Objects of different types can share a name, but no id.
					if !isID(exclusion.ID) {
						exclusion.Type = strings.ToLower(lastWord.FindString(aws.ToString(object.ResourceType)))
					}
					if exclusion.Type == "queue" {
						exclusion.ID = path.Base(exclusion.ID)
					}
					found = append(found, exclusion)
				}
			}
		}
	}
	return found, nil
}

func unlessDenied(ctx context.Context, err error) error {
	if resource.IsFinal(explain(ctx, err)) {
		return nil
	}
	return err
}

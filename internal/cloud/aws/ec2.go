package aws

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/arn"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/rigger/rigger/internal/cloud"
	"github.com/rigger/rigger/internal/resource"
)

const pageSize int32 = 500

func (c *Client) instances(ctx context.Context, resourceID string) ([]cloud.Object, error) {
	alive := filter("instance-state-name", "pending", "running", "stopping", "stopped")
	input := &ec2.DescribeInstancesInput{Filters: append(tagFilter(resourceID), alive), MaxResults: new(pageSize)}
	var objects []cloud.Object
	var addresses []types.Address
	for pages := ec2.NewDescribeInstancesPaginator(c.ec2, input); pages.HasMorePages(); {
		page, err := pages.NextPage(ctx)
		// Only a sweep, which lists all resources at once, compares addresses.
		if err == nil && resourceID == "" && addresses == nil && len(page.Reservations) > 0 {
			addresses, err = c.elasticAddresses(ctx)
		}
		if err != nil {
			return nil, err
		}
		for _, reservation := range page.Reservations {
			for _, instance := range reservation.Instances {
				object := c.object("aws_instance", "instance", reservation.OwnerId, instance.InstanceId, instance.Tags)
				maps.Copy(object.Attributes, instanceTraits(instance, addresses))
				objects = append(objects, object)
			}
		}
	}
	return objects, nil
}

func (c *Client) securityGroups(ctx context.Context, resourceID string) ([]cloud.Object, error) {
	input := &ec2.DescribeSecurityGroupsInput{Filters: tagFilter(resourceID), MaxResults: new(pageSize)}
	var objects []cloud.Object
	for pages := ec2.NewDescribeSecurityGroupsPaginator(c.ec2, input); pages.HasMorePages(); {
		page, err := pages.NextPage(ctx)
		if err != nil {
			return nil, err
		}
		for _, group := range page.SecurityGroups {
			object := c.object("aws_security_group", "security-group", group.OwnerId, group.GroupId, group.Tags)
			maps.Copy(object.Attributes, groupTraits(group))
			objects = append(objects, object)
		}
	}
	return objects, nil
}

// liveIDs returns the tagged EC2 objects of one kind that exist in their own right. The tagging API goes on listing
// them for hours after they are deleted.
func (c *Client) liveIDs(ctx context.Context, kind, resourceID string) (map[string]bool, error) {
	switch kind {
	case "volume":
		return c.ownVolumes(ctx, resourceID)
	case "network-interface":
		return c.ownInterfaces(ctx, resourceID)
	}
	ids := map[string]bool{}
	input := &ec2.DescribeTagsInput{Filters: []types.Filter{filter("key", resource.TagID)}, MaxResults: new(pageSize)}
	if resourceID != "" {
		input.Filters = append(input.Filters, filter("value", resourceID))
	}
	for pages := ec2.NewDescribeTagsPaginator(c.ec2, input); pages.HasMorePages(); {
		page, err := pages.NextPage(ctx)
		if err != nil {
			return nil, err
		}
		for _, tag := range page.Tags {
			ids[aws.ToString(tag.ResourceId)] = true
		}
	}
	return ids, nil
}

func (c *Client) ownVolumes(ctx context.Context, resourceID string) (map[string]bool, error) {
	ids := map[string]bool{}
	input := &ec2.DescribeVolumesInput{Filters: tagFilter(resourceID), MaxResults: new(pageSize)}
	for pages := ec2.NewDescribeVolumesPaginator(c.ec2, input); pages.HasMorePages(); {
		page, err := pages.NextPage(ctx)
		if err != nil {
			return nil, err
		}
		for _, volume := range page.Volumes {
			gone := volume.State == types.VolumeStateDeleting || volume.State == types.VolumeStateDeleted
			ids[aws.ToString(volume.VolumeId)] = !gone && !slices.ContainsFunc(volume.Attachments, belongsToInstance)
		}
	}
	return ids, nil
}

// belongsToInstance holds for a root disk, and for any other that ends with its instance.
func belongsToInstance(attachment types.VolumeAttachment) bool {
	device := aws.ToString(attachment.Device)
	return device == "/dev/xvda" || device == "/dev/sda1" || aws.ToBool(attachment.DeleteOnTermination)
}

func (c *Client) ownInterfaces(ctx context.Context, resourceID string) (map[string]bool, error) {
	ids := map[string]bool{}
	input := &ec2.DescribeNetworkInterfacesInput{Filters: tagFilter(resourceID), MaxResults: new(pageSize)}
	for pages := ec2.NewDescribeNetworkInterfacesPaginator(c.ec2, input); pages.HasMorePages(); {
		page, err := pages.NextPage(ctx)
		if err != nil {
			return nil, err
		}
		for _, nic := range page.NetworkInterfaces {
			a := nic.Attachment
			bound := a != nil && a.InstanceId != nil &&
				(aws.ToInt32(a.DeviceIndex) == 0 || aws.ToBool(a.DeleteOnTermination))
			ids[aws.ToString(nic.NetworkInterfaceId)] = !bound
		}
	}
	return ids, nil
}

func (c *Client) object(terraformType, kind string, account, id *string, tags []types.Tag) cloud.Object {
	name := arn.ARN{
		Partition: partitionOf(c.sdk.Region), Service: "ec2", Region: c.sdk.Region,
		AccountID: aws.ToString(account), Resource: kind + "/" + aws.ToString(id),
	}
	values := map[string]string{}
	for _, tag := range tags {
		values[aws.ToString(tag.Key)] = aws.ToString(tag.Value)
	}
	object := listed(name.String(), values)
	object.Type, object.ID, object.Attributes["id"] = terraformType, aws.ToString(id), aws.ToString(id)
	return object
}

func partitionOf(region string) string {
	for prefix, partition := range map[string]string{"us-gov-": "aws-us-gov", "cn-": "aws-cn", "eusc-": "aws-eusc"} {
		if strings.HasPrefix(region, prefix) {
			return partition
		}
	}
	return "aws"
}

func tagFilter(resourceID string) []types.Filter {
	if resourceID == "" {
		return []types.Filter{filter("tag-key", resource.TagID)}
	}
	return []types.Filter{filter("tag:"+resource.TagID, resourceID)}
}

func filter(name string, values ...string) types.Filter {
	return types.Filter{Name: &name, Values: values}
}

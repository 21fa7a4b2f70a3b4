package aws

import (
	"cmp"
	"context"
	"maps"
	"path"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
	"golang.org/x/sync/errgroup"

	"github.com/rigger/rigger/internal/cloud"
	"github.com/rigger/rigger/internal/resource"
)

// Fits describes instances and buckets.
func (c *Client) Fits(ctx context.Context, blueprint, id string) (fits []cloud.Fit, err error) {
	switch blueprint {
	case "":
		var buckets []cloud.Fit
		var listing errgroup.Group
		listing.Go(func() (err error) {
			buckets, err = c.allBuckets(ctx)
			return err
		})
		fits, err = c.instanceFits(ctx)
		err = cmp.Or(listing.Wait(), err)
		return append(fits, buckets...), err
	case resource.BucketBlueprint:
		return c.oneBucket(ctx, id)
	}
	fits, err = c.instanceFits(ctx, id)
	if len(fits) > 0 {
		fits[0].Protected, err = c.terminationProtected(ctx, id)
	}
	return fits, err
}

// instanceFits describes the live instances with the given ids or, given none, all in the region.
func (c *Client) instanceFits(ctx context.Context, ids ...string) ([]cloud.Fit, error) {
	input := &ec2.DescribeInstancesInput{
		Filters:     []types.Filter{filter("instance-state-name", "pending", "running", "stopping", "stopped")},
		InstanceIds: ids,
	}
	if len(ids) == 0 {
		input.MaxResults = new(pageSize)
	}
	var instances []types.Instance
	for pages := ec2.NewDescribeInstancesPaginator(c.ec2, input); pages.HasMorePages(); {
		page, err := pages.NextPage(ctx)
		if hasCode(err, "InvalidInstanceID.NotFound") || hasCode(err, "InvalidInstanceID.Malformed") {
			return nil, nil
		} else if err != nil {
			return nil, explain(ctx, err)
		}
		for _, reservation := range page.Reservations {
			instances = append(instances, reservation.Instances...)
		}
	}
	disks, err := c.rootDisks(ctx, instances)
	if err != nil {
		return nil, explain(ctx, err)
	}
	fits := make([]cloud.Fit, len(instances))
	for i, instance := range instances {
		fits[i] = describeInstance(instance, disks[rootDiskID(instance)])
	}
	return fits, nil
}

func rootDiskID(instance types.Instance) string {
	for _, device := range instance.BlockDeviceMappings {
		if device.Ebs != nil && aws.ToString(device.DeviceName) == aws.ToString(instance.RootDeviceName) {
			return aws.ToString(device.Ebs.VolumeId)
		}
	}
	return ""
}

// rootDisks asks by a filter, which unlike a list of ids does not fail when one disk has just gone.
func (c *Client) rootDisks(ctx context.Context, instances []types.Instance) (map[string]*types.Volume, error) {
	const valuesInFilter = 200
	disks := map[string]*types.Volume{}
	for _, instance := range instances {
		disks[rootDiskID(instance)] = nil
	}
	delete(disks, "")
	for ids := range slices.Chunk(slices.Sorted(maps.Keys(disks)), valuesInFilter) {
		input := &ec2.DescribeVolumesInput{Filters: []types.Filter{filter("volume-id", ids...)}}
		for pages := ec2.NewDescribeVolumesPaginator(c.ec2, input); pages.HasMorePages(); {
			page, err := pages.NextPage(ctx)
			if err != nil {
				return nil, err
			}
			for _, volume := range page.Volumes {
				disks[aws.ToString(volume.VolumeId)] = &volume
			}
		}
	}
	return disks, nil
}

func describeInstance(instance types.Instance, disk *types.Volume) cloud.Fit {
	found := cloud.Fit{
		ID: aws.ToString(instance.InstanceId), Type: "aws_instance", Blueprint: resource.InstanceBlueprint,
		Tags: map[string]string{}, TagInputs: map[string]string{"Name": "name_tag"},
	}
	for _, tag := range instance.Tags {
		found.Tags[aws.ToString(tag.Key)] = aws.ToString(tag.Value)
	}
	state := instance.State
	if state != nil {
		found.Stopped = state.Name == types.InstanceStateNameStopped || state.Name == types.InstanceStateNameStopping
	}
	switch {
	case found.Tags["aws:autoscaling:groupName"] != "":
		found.Obstacle = "It is a member of the Auto Scaling group " + found.Tags["aws:autoscaling:groupName"] + "."
	case found.Tags["aws:ec2:fleet-id"]+found.Tags["aws:ec2spot:fleet-request-id"] != "":
		found.Obstacle = "It is a member of an EC2 fleet."
	case instance.Operator != nil && aws.ToBool(instance.Operator.Managed):
		found.Obstacle = "An AWS service manages it."
	case instance.InstanceLifecycle != "":
		found.Obstacle = "It is a " + string(instance.InstanceLifecycle) +
			" instance, and the blueprint describes on-demand ones."
	case disk == nil:
		found.Obstacle = "It has no EBS root disk."
	}
	if found.Obstacle != "" {
		return found
	}

	var groups []string
	for _, group := range instance.SecurityGroups {
		groups = append(groups, aws.ToString(group.GroupId))
	}
	metadata := instance.MetadataOptions
	found.Inputs = map[string]any{
		"instance_type": string(instance.InstanceType), "ami": instance.ImageId, "subnet_id": instance.SubnetId,
		"create_security_group": false, "security_group_ids": groups,
		"disk_size_gb": disk.Size, "disk_type": string(disk.VolumeType), "disk_encrypted": aws.ToBool(disk.Encrypted),
		"require_imdsv2": metadata != nil && metadata.HttpTokens == types.HttpTokensStateRequired,
	}
	key := aws.ToString(instance.KeyName)
	if key != "" {
		found.Inputs["key_name"] = key
	}
	profile := instance.IamInstanceProfile
	if profile != nil && aws.ToString(profile.Arn) != "" {
		found.Inputs["instance_profile"] = path.Base(*profile.Arn)
	}
	return found
}

// terminationProtected reports whether EC2 refuses to terminate an instance.
func (c *Client) terminationProtected(ctx context.Context, id string) (bool, error) {
	reply, err := c.ec2.DescribeInstanceAttribute(ctx, &ec2.DescribeInstanceAttributeInput{
		InstanceId: &id, Attribute: types.InstanceAttributeNameDisableApiTermination,
	})
	if err != nil {
		return false, explain(ctx, err)
	}
	return reply.DisableApiTermination != nil && aws.ToBool(reply.DisableApiTermination.Value), nil
}

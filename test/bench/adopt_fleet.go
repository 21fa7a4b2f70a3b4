package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	s3types "github.com/aws/aws-sdk-go-v2/service/s3/types"
)

// launchVaried launches instances without Rigger. Each trait comes round at its own pace, so that they combine.
func launchVaried(ctx context.Context, sdk aws.Config, count int) error {
	cloud := ec2.NewFromConfig(sdk)
	images, err := cloud.DescribeImages(ctx, &ec2.DescribeImagesInput{Owners: []string{"amazon"}})
	if err != nil {
		return err
	}
	if _, err := cloud.CreateKeyPair(ctx, &ec2.CreateKeyPairInput{KeyName: new("operations")}); err != nil {
		return err
	}
	var groups []string
	for _, name := range []string{"web", "monitoring", "database"} {
		group, err := cloud.CreateSecurityGroup(ctx, &ec2.CreateSecurityGroupInput{GroupName: &name, Description: &name})
		if err != nil {
			return err
		}
		groups = append(groups, *group.GroupId)
	}
	sizes := []types.InstanceType{
		types.InstanceTypeT3Micro, types.InstanceTypeT2Small, types.InstanceTypeM5Large, types.InstanceTypeC5Xlarge,
	}
	for i := range count {
		tags := []types.Tag{{Key: new("Team"), Value: new([]string{"team-a", "Team-B"}[i%2])}}
		if name := []string{fmt.Sprint("app-", i), "web", "", fmt.Sprint("Büro Server #", i), "web"}[i%5]; name != "" {
			tags = append(tags, types.Tag{Key: new("Name"), Value: &name})
		}
		if i%11 == 1 {
			tags = append(tags, types.Tag{Key: new("aws:cloudformation:stack-name"), Value: new("legacy")})
		}
		input := &ec2.RunInstancesInput{
			ImageId: images.Images[0].ImageId, InstanceType: sizes[i%len(sizes)],
			MinCount: new(int32(1)), MaxCount: new(int32(1)),
			SecurityGroupIds:  groups[:1+i%3],
			TagSpecifications: []types.TagSpecification{{ResourceType: types.ResourceTypeInstance, Tags: tags}},
			MetadataOptions: &types.InstanceMetadataOptionsRequest{
				HttpTokens: []types.HttpTokensState{"optional", "required"}[i/2%2],
			},
			BlockDeviceMappings: []types.BlockDeviceMapping{{DeviceName: new("/dev/sda1"), Ebs: &types.EbsBlockDevice{
				VolumeSize: new(int32(30 + i%7)), VolumeType: []types.VolumeType{"gp2", "gp3"}[i/3%2], Encrypted: new(i%3 == 0),
			}}},
		}
		if i%4 == 1 {
			input.KeyName, input.UserData = new("operations"), new("IyEvYmluL3No")
		}
		if i%7 == 2 {
			extra := types.BlockDeviceMapping{
				DeviceName: new("/dev/sdf"), Ebs: &types.EbsBlockDevice{VolumeSize: new(int32(100))},
			}
			input.BlockDeviceMappings = append(input.BlockDeviceMappings, extra)
		}
		reply, err := cloud.RunInstances(ctx, input)
		if err != nil {
			return err
		}
		id := reply.Instances[0].InstanceId
		if i%13 == 4 {
			_, err = cloud.ModifyInstanceAttribute(ctx, &ec2.ModifyInstanceAttributeInput{
				InstanceId: id, DisableApiTermination: &types.AttributeBooleanValue{Value: new(true)},
			})
		}
		if err == nil && i%9 == 3 {
			_, err = cloud.StopInstances(ctx, &ec2.StopInstancesInput{InstanceIds: []string{*id}})
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// createVariedBuckets makes buckets without Rigger: with and without tags, versioning, and dots in the name.
func createVariedBuckets(ctx context.Context, sdk aws.Config, count int) error {
	cloud := s3.NewFromConfig(sdk, func(o *s3.Options) { o.UsePathStyle = true })
	for i := range count {
		name := fmt.Sprintf([]string{"assets-%d", "logs.%d.example"}[i%2], i)
		if _, err := cloud.CreateBucket(ctx, &s3.CreateBucketInput{Bucket: &name}); err != nil {
			return err
		}
		var tagging, versioning error
		if i%3 != 0 {
			tags := []s3types.Tag{{Key: new("team"), Value: new("team-b")}, {Key: new("Name"), Value: &name}}
			_, tagging = cloud.PutBucketTagging(ctx, &s3.PutBucketTaggingInput{
				Bucket: &name, Tagging: &s3types.Tagging{TagSet: tags},
			})
		}
		if i%5 == 1 {
			_, versioning = cloud.PutBucketVersioning(ctx, &s3.PutBucketVersioningInput{
				Bucket:                  &name,
				VersioningConfiguration: &s3types.VersioningConfiguration{Status: s3types.BucketVersioningStatusEnabled},
			})
		}
		if err := errors.Join(tagging, versioning); err != nil {
			return err
		}
	}
	return nil
}

// untaggedInstances describes every instance, by id, apart from its tags.
func untaggedInstances(ctx context.Context, sdk aws.Config) (map[string]types.Instance, error) {
	reply, err := ec2.NewFromConfig(sdk).DescribeInstances(ctx, nil)
	if err != nil {
		return nil, err
	}
	instances := map[string]types.Instance{}
	for _, reservation := range reply.Reservations {
		for _, instance := range reservation.Instances {
			instance.Tags = nil
			instances[*instance.InstanceId] = instance
		}
	}
	return instances, nil
}

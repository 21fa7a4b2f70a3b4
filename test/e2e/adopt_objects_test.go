package e2e

import (
	"maps"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	s3types "github.com/aws/aws-sdk-go-v2/service/s3/types"
	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/client"
	"github.com/rigger/rigger/internal/resource"
)

// handMade makes objects as people do without Rigger. Each has the tag Test, to keep a test's scans to its own.
type handMade struct {
	t      *testing.T
	region string
	ec2    *ec2.Client
	s3     *s3.Client
}

func byHand(t *testing.T, region string) *handMade {
	sdk := servers.AWS.SDK(region)
	return &handMade{t, region, ec2.NewFromConfig(sdk), s3.NewFromConfig(sdk, func(o *s3.Options) { o.UsePathStyle = true })}
}

func (h *handMade) filter() string { return "Test=" + h.t.Name() }

func (h *handMade) group(name string) string {
	reply, err := h.ec2.CreateSecurityGroup(h.t.Context(), &ec2.CreateSecurityGroupInput{GroupName: &name, Description: &name})
	require.NoError(h.t, err)
	return *reply.GroupId
}

// instance launches a t3.micro into a group, unless adjusted.
func (h *handMade) instance(group string, tags map[string]string, adjust ...func(*ec2.RunInstancesInput)) string {
	images, err := h.ec2.DescribeImages(h.t.Context(), &ec2.DescribeImagesInput{Owners: []string{"amazon"}})
	require.NoError(h.t, err)
	tagging := types.TagSpecification{ResourceType: types.ResourceTypeInstance, Tags: []types.Tag{{Key: new("Test"), Value: new(h.t.Name())}}}
	for key, value := range tags {
		tagging.Tags = append(tagging.Tags, types.Tag{Key: &key, Value: &value})
	}
	input := &ec2.RunInstancesInput{
		ImageId: images.Images[0].ImageId, InstanceType: types.InstanceTypeT3Micro, MinCount: new(int32(1)), MaxCount: new(int32(1)),
		SecurityGroupIds: []string{group}, TagSpecifications: []types.TagSpecification{tagging},
	}
	for _, change := range adjust {
		change(input)
	}
	reply, err := h.ec2.RunInstances(h.t.Context(), input)
	require.NoError(h.t, err)
	return *reply.Instances[0].InstanceId
}

// describe returns an instance without its tags, and the tags.
func (h *handMade) describe(id string) (types.Instance, map[string]string) {
	reply, err := h.ec2.DescribeInstances(h.t.Context(), &ec2.DescribeInstancesInput{InstanceIds: []string{id}})
	require.NoError(h.t, err)
	instance, tags := reply.Reservations[0].Instances[0], map[string]string{}
	for _, tag := range instance.Tags {
		tags[*tag.Key] = *tag.Value
	}
	instance.Tags = nil
	return instance, tags
}

func (h *handMade) bucket(name string, tags map[string]string) string {
	input := &s3.CreateBucketInput{Bucket: &name}
	if h.region != region {
		input.CreateBucketConfiguration = &s3types.CreateBucketConfiguration{LocationConstraint: s3types.BucketLocationConstraint(h.region)}
	}
	_, err := h.s3.CreateBucket(h.t.Context(), input)
	require.NoError(h.t, err)
	tagging := &s3types.Tagging{TagSet: []s3types.Tag{{Key: new("Test"), Value: new(h.t.Name())}}}
	for key, value := range tags {
		tagging.TagSet = append(tagging.TagSet, s3types.Tag{Key: &key, Value: &value})
	}
	_, err = h.s3.PutBucketTagging(h.t.Context(), &s3.PutBucketTaggingInput{Bucket: &name, Tagging: tagging})
	require.NoError(h.t, err)
	return name
}

func (h *handMade) bucketTags(name string) map[string]string {
	reply, err := h.s3.GetBucketTagging(h.t.Context(), &s3.GetBucketTaggingInput{Bucket: &name})
	require.NoError(h.t, err)
	tags := map[string]string{}
	for _, tag := range reply.TagSet {
		tags[*tag.Key] = *tag.Value
	}
	return tags
}

// withRiggersTags returns the tags that an object should have once a resource has adopted it.
func withRiggersTags(tags map[string]string, res *client.Resource) map[string]string {
	all := maps.Clone(tags)
	all[resource.TagID], all[resource.TagOwner] = res.ID, res.Owner
	return all
}

func adoption(name, cloudID string) client.Request {
	return client.Request{Action: client.Adopt, Name: name, Region: region, Owner: "team-a", CloudID: cloudID}
}

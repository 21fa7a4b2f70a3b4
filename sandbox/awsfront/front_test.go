package awsfront_test

import (
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	ec2types "github.com/aws/aws-sdk-go-v2/service/ec2/types"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	s3types "github.com/aws/aws-sdk-go-v2/service/s3/types"
	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/sandbox/faultproxy"
	"github.com/rigger/rigger/sandbox/sandboxtest"
)

func TestALaunchWhoseReplyIsLostHappensOnce(t *testing.T) {
	ctx, cloud := t.Context(), sandboxtest.SharedAWS(t)
	proxy := sandboxtest.Proxy(t, cloud.Endpoint)
	compute := ec2.NewFromConfig(cloud.SDK("us-east-1"), func(o *ec2.Options) { o.BaseEndpoint = &proxy.URL })
	images, err := compute.DescribeImages(ctx, &ec2.DescribeImagesInput{Owners: []string{"amazon"}})
	require.NoError(t, err)
	launch := ec2.RunInstancesInput{
		ImageId: images.Images[0].ImageId, InstanceType: ec2types.InstanceTypeT3Micro,
		MinCount: aws.Int32(1), MaxCount: aws.Int32(1), ClientToken: aws.String("once"),
		TagSpecifications: account{mark: "once"}.tags("instance"),
	}

	proxy.Inject(faultproxy.Action("RunInstances"), faultproxy.DropReply(), 1)
	launched, err := compute.RunInstances(ctx, &launch)
	require.NoError(t, err)
	require.Len(t, proxy.Calls(faultproxy.Action("RunInstances")), 2)
	all, err := compute.DescribeInstances(ctx, &ec2.DescribeInstancesInput{Filters: []ec2types.Filter{{Name: new("tag:Test"), Values: []string{"once"}}}})
	require.NoError(t, err)
	require.Len(t, all.Reservations, 1)
	require.Equal(t, launched.Instances[0].InstanceId, all.Reservations[0].Instances[0].InstanceId)

	launch.InstanceType = "t3.huge"
	_, err = compute.RunInstances(ctx, &launch)
	require.ErrorContains(t, err, "IdempotentParameterMismatch")

	launch.ClientToken = aws.String("another")
	_, err = compute.RunInstances(ctx, &launch)
	require.ErrorContains(t, err, "InvalidInstanceType")
}

func TestTagsSentWithCreateBucketAreKept(t *testing.T) {
	buckets := s3.NewFromConfig(sandboxtest.SharedAWS(t).SDK("eu-west-1"), func(o *s3.Options) { o.UsePathStyle = true })
	name, tags := aws.String("tagged"), []s3types.Tag{{Key: aws.String("rigger:id"), Value: aws.String("a b")}}
	_, err := buckets.CreateBucket(t.Context(), &s3.CreateBucketInput{
		Bucket: name, CreateBucketConfiguration: &s3types.CreateBucketConfiguration{LocationConstraint: "eu-west-1", Tags: tags},
	})
	require.NoError(t, err)
	kept, err := buckets.GetBucketTagging(t.Context(), &s3.GetBucketTaggingInput{Bucket: name})
	require.NoError(t, err)
	require.Equal(t, tags, kept.TagSet)
}

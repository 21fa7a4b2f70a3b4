package aws

import (
	"net/http"
	"slices"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	s3types "github.com/aws/aws-sdk-go-v2/service/s3/types"
	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/internal/cloud"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/sandbox"
	"github.com/rigger/rigger/sandbox/faultproxy"
	"github.com/rigger/rigger/sandbox/sandboxtest"
)

func TestBucketsAreListedOnceAndFitOnlyInTheirRegion(t *testing.T) {
	const abroad = "eu-west-1"
	f, ctx := setUp(t), t.Context()
	admin := s3.NewFromConfig(sandboxtest.SharedAWS(t).SDK(abroad), func(o *s3.Options) { o.UsePathStyle = true })
	_, err := admin.CreateBucket(ctx, &s3.CreateBucketInput{
		Bucket: &f.id, CreateBucketConfiguration: &s3types.CreateBucketConfiguration{LocationConstraint: abroad},
	})
	require.NoError(t, err)
	for where, want := range map[string]bool{region: false, abroad: true} {
		for _, asked := range [][2]string{{}, {resource.BucketBlueprint, f.id}} {
			fits, err := f.client.In(where).Fits(ctx, asked[0], asked[1])
			require.NoError(t, err)
			require.Equal(t, want, slices.ContainsFunc(fits, func(fit cloud.Fit) bool { return fit.ID == f.id }), where)
		}
	}
	require.Len(t, f.proxy.Calls(faultproxy.Route(http.MethodGet, "/")), 1)

	fits, err := f.client.Fits(ctx, resource.BucketBlueprint, f.id+"-absent")
	require.NoError(t, err)
	require.Empty(t, fits)
}

func TestAnInstanceIsDescribedWithItsProtection(t *testing.T) {
	f, ctx := setUp(t), t.Context()
	launched, err := f.admin.RunInstances(ctx, &ec2.RunInstancesInput{
		ImageId: new(sandbox.Image), InstanceType: types.InstanceTypeT3Micro, MinCount: new(int32(1)), MaxCount: new(int32(1)),
	})
	require.NoError(t, err)
	id := *launched.Instances[0].InstanceId
	_, err = f.admin.ModifyInstanceAttribute(ctx, &ec2.ModifyInstanceAttributeInput{
		InstanceId: &id, DisableApiTermination: &types.AttributeBooleanValue{Value: new(true)},
	})
	require.NoError(t, err)
	fits, err := f.client.Fits(ctx, resource.InstanceBlueprint, id)
	require.NoError(t, err)
	require.Len(t, fits, 1)
	require.Empty(t, fits[0].Obstacle)
	require.True(t, fits[0].Protected)
	require.Subset(t, fits[0].Inputs, map[string]any{"instance_type": "t3.micro", "create_security_group": false})

	fits, err = f.client.Fits(ctx, resource.InstanceBlueprint, "i-0123456789abcdef0")
	require.NoError(t, err)
	require.Empty(t, fits)

	refusal := faultproxy.AWSError(http.StatusForbidden, "UnauthorizedOperation", "no")
	f.proxy.Inject(faultproxy.Action("DescribeInstances"), refusal, faultproxy.Always)
	_, err = f.client.Fits(ctx, "", "")
	require.ErrorContains(t, err, "AWS refused EC2 DescribeInstances")
}

func TestAnInstanceThatTheBlueprintCannotExpressSaysWhy(t *testing.T) {
	tagged := func(key string) types.Instance {
		return types.Instance{Tags: []types.Tag{{Key: &key, Value: new("pool")}}}
	}
	for want, instance := range map[string]types.Instance{
		"Auto Scaling group pool": tagged("aws:autoscaling:groupName"),
		"an EC2 fleet":            tagged("aws:ec2:fleet-id"),
		"An AWS service":          {Operator: &types.OperatorResponse{Managed: new(true)}},
		"a spot instance":         {InstanceLifecycle: types.InstanceLifecycleTypeSpot},
	} {
		require.Contains(t, describeInstance(instance, &types.Volume{}).Obstacle, want)
	}
	require.Contains(t, describeInstance(types.Instance{}, nil).Obstacle, "no EBS root disk")
}

package aws

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	s3types "github.com/aws/aws-sdk-go-v2/service/s3/types"
	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/internal/cloud"
	"github.com/rigger/rigger/internal/config"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/sandbox/faultproxy"
	"github.com/rigger/rigger/sandbox/sandboxtest"
)

const region = "us-east-1"

// fixture is a client that reaches moto through a fault proxy, and an administrator who goes around it.
type fixture struct {
	*testing.T
	client *Client
	proxy  *faultproxy.Proxy
	admin  *ec2.Client
	id     string
}

func setUp(t *testing.T) fixture {
	moto := sandboxtest.SharedAWS(t)
	proxy := sandboxtest.Proxy(t, moto.Endpoint)
	client := NewClient(config.AWS{Endpoint: proxy.URL}, region, moto.RiggerKeys())
	return fixture{t, client, proxy, ec2.NewFromConfig(moto.SDK(region)), strings.ToLower(rand.Text())}
}

func tags(id string, kinds ...types.ResourceType) (specs []types.TagSpecification) {
	for _, kind := range kinds {
		specs = append(specs, types.TagSpecification{ResourceType: kind, Tags: []types.Tag{{Key: new(resource.TagID), Value: &id}}})
	}
	return specs
}

func (f fixture) launch(id string) string {
	f.Helper()
	images, err := f.admin.DescribeImages(f.Context(), &ec2.DescribeImagesInput{Filters: []types.Filter{{Name: new("name"), Values: []string{"al2023-*"}}}})
	require.NoError(f, err)
	reply, err := f.admin.RunInstances(f.Context(), &ec2.RunInstancesInput{
		ImageId: images.Images[0].ImageId, InstanceType: types.InstanceTypeT3Micro, MinCount: aws.Int32(1), MaxCount: aws.Int32(1),
		TagSpecifications: tags(id, types.ResourceTypeInstance, types.ResourceTypeVolume, types.ResourceTypeNetworkInterface),
	})
	require.NoError(f, err)
	return *reply.Instances[0].InstanceId
}

func (f fixture) terminate(instance string) {
	f.Helper()
	_, err := f.admin.TerminateInstances(f.Context(), &ec2.TerminateInstancesInput{InstanceIds: []string{instance}})
	require.NoError(f, err)
}

// tagged lists objects without their attributes, but for an instance's power.
func (f fixture) tagged(id string) []cloud.Object {
	f.Helper()
	objects, err := f.client.Find(f.Context(), id)
	require.NoError(f, err)
	for i, o := range objects {
		objects[i] = cloud.Object{Type: o.Type, ID: o.ID, ARN: o.ARN, Tags: o.Tags}
		if o.Type == "aws_instance" {
			objects[i].Attributes = map[string]any{resource.PowerPath: o.Attributes[resource.PowerPath]}
		}
	}
	return objects
}

func TestTaggedListsWhatIsLive(t *testing.T) {
	f := setUp(t)
	instance := f.launch(f.id)
	f.launch(f.id + "-other")
	f.terminate(f.launch(f.id))
	group, err := f.admin.CreateSecurityGroup(t.Context(), &ec2.CreateSecurityGroupInput{
		GroupName: &f.id, Description: &f.id, TagSpecifications: tags(f.id, types.ResourceTypeSecurityGroup),
	})
	require.NoError(t, err)
	volume, err := f.admin.CreateVolume(t.Context(), &ec2.CreateVolumeInput{
		AvailabilityZone: new(region + "a"), Size: new(int32(1)), TagSpecifications: tags(f.id, types.ResourceTypeVolume),
	})
	require.NoError(t, err)
	buckets := s3.NewFromConfig(sandboxtest.SharedAWS(t).SDK(region), func(o *s3.Options) { o.UsePathStyle = true })
	_, err = buckets.CreateBucket(t.Context(), &s3.CreateBucketInput{Bucket: &f.id})
	require.NoError(t, err)
	_, err = buckets.PutBucketTagging(t.Context(), &s3.PutBucketTaggingInput{
		Bucket: &f.id, Tagging: &s3types.Tagging{TagSet: []s3types.Tag{{Key: new(resource.TagID), Value: &f.id}}},
	})
	require.NoError(t, err)

	const prefix = "arn:aws:ec2:us-east-1:123456789012:"
	tagged := map[string]string{resource.TagID: f.id}
	want := []cloud.Object{
		{Type: "aws_instance", ID: instance, ARN: prefix + "instance/" + instance, Tags: tagged, Attributes: map[string]any{resource.PowerPath: "running"}},
		{Type: "aws_security_group", ID: *group.GroupId, ARN: prefix + "security-group/" + *group.GroupId, Tags: tagged},
		{ARN: prefix + "volume/" + *volume.VolumeId, Tags: tagged},
		{ARN: "arn:aws:s3:::" + f.id, Tags: tagged},
	}
	require.Equal(t, want, f.tagged(f.id))
	all := f.tagged("")
	require.Subset(t, all, want)
	require.Greater(t, len(all), len(want))
	require.Empty(t, f.tagged("*"))

	f.terminate(instance)
	require.Equal(t, want[1:], f.tagged(f.id))
}

func TestTaggedLeavesOutWhatOnlyTheTaggingAPIRemembers(t *testing.T) {
	f := setUp(t)
	vpc, err := f.admin.CreateVpc(t.Context(), &ec2.CreateVpcInput{CidrBlock: new("10.9.0.0/16"), TagSpecifications: tags(f.id, types.ResourceTypeVpc)})
	require.NoError(t, err)
	page := func(next string, objects ...string) faultproxy.Fault {
		var mappings []any
		for _, object := range objects {
			mappings = append(mappings, map[string]any{
				"ResourceARN": "arn:aws:ec2:us-east-1:123456789012:" + object, "Tags": []any{map[string]string{"Key": resource.TagID, "Value": f.id}},
			})
		}
		body, err := json.Marshal(map[string]any{"PaginationToken": next, "ResourceTagMappingList": mappings})
		require.NoError(t, err)
		return faultproxy.Answer(http.StatusOK, nil, string(body))
	}
	f.proxy.Inject(faultproxy.Action("GetResources"), page("2", "instance/i-1", "security-group/sg-1", "volume/vol-1", "network-interface/eni-1"), 1)
	f.proxy.Inject(faultproxy.Action("GetResources"), page("", "security-group-rule/sgr-1", "vpc/vpc-1", "vpc/"+*vpc.Vpc.VpcId), 1)

	objects := f.tagged(f.id)
	require.Len(t, objects, 1)
	require.Contains(t, objects[0].ARN, *vpc.Vpc.VpcId)
}

func TestTaggedFollowsPagesOfInstances(t *testing.T) {
	f := setUp(t)
	const page = `<DescribeInstancesResponse><nextToken>%s</nextToken><reservationSet><item><instancesSet><item><instanceId>%s</instanceId>
		<tagSet><item><key>rigger:id</key><value>%s</value></item></tagSet></item></instancesSet></item></reservationSet></DescribeInstancesResponse>`
	f.proxy.Inject(faultproxy.Action("DescribeInstances"), faultproxy.Answer(http.StatusOK, nil, fmt.Sprintf(page, "more", "i-1", f.id)), 1)
	f.proxy.Inject(faultproxy.Action("DescribeInstances").Mentioning("more"), faultproxy.Answer(http.StatusOK, nil, fmt.Sprintf(page, "", "i-2", f.id)), 1)
	require.Len(t, f.tagged(f.id), 2)
}

func TestFailuresAreClassified(t *testing.T) {
	f := setUp(t)
	for _, c := range []struct {
		action string
		fault  faultproxy.Fault
		code   string
	}{
		{"DescribeInstances", faultproxy.DropReply(), CodeUnavailable},
		{"DescribeInstances", faultproxy.Throttle(), CodeUnavailable},
		{"DescribeInstances", faultproxy.Answer(http.StatusBadGateway, nil, "Bad Gateway"), CodeUnavailable},
		{"GetResources", faultproxy.Throttle(), CodeUnavailable},
		{"GetResources", faultproxy.AWSError(http.StatusBadRequest, "ExpiredTokenException", "Expired."), CodeUnavailable},
		{"GetResources", faultproxy.AWSError(http.StatusBadRequest, "AccessDeniedException", "No."), CodeDenied},
		{"GetResources", faultproxy.AWSError(http.StatusBadRequest, "InvalidSignatureException", "x-amz-security-token:secret"), CodeRejected},
		{"DescribeSecurityGroups", faultproxy.AWSError(http.StatusForbidden, "UnauthorizedOperation", "No."), CodeDenied},
		{"DescribeSecurityGroups", faultproxy.AWSError(http.StatusBadRequest, "InvalidParameterValue", "No."), CodeRefused},
	} {
		f.proxy.Reset()
		f.proxy.Inject(faultproxy.Action(c.action), c.fault, faultproxy.Always)
		objects, err := f.client.Find(t.Context(), f.id)
		require.Nil(t, objects)
		require.Equal(t, c.code, resource.CodeOf(err), err)
		require.Equal(t, c.code != CodeUnavailable, resource.IsFinal(err))
		require.NotContains(t, err.Error(), "secret")
	}
}

func TestIgnoresTheEnvironment(t *testing.T) {
	moto := sandboxtest.SharedAWS(t)
	decoy := sandboxtest.Proxy(t, moto.Endpoint)
	t.Setenv("AWS_ACCESS_KEY_ID", moto.AccessKeyID)
	t.Setenv("AWS_SECRET_ACCESS_KEY", moto.SecretAccessKey)
	t.Setenv("AWS_ENDPOINT_URL", decoy.URL)
	t.Setenv("AWS_ENDPOINT_URL_EC2", decoy.URL)
	_, err := NewClient(moto.Config(), region, aws.Credentials{AccessKeyID: "AKIAUNKNOWN", SecretAccessKey: "x"}).Find(t.Context(), "x")
	require.Equal(t, CodeRejected, resource.CodeOf(err), err)
	require.Empty(t, decoy.Calls(faultproxy.Any))
}

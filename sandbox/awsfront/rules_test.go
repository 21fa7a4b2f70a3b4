package awsfront_test

import (
	"crypto/rand"
	"encoding/base64"
	"fmt"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	s3types "github.com/aws/aws-sdk-go-v2/service/s3/types"
	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/sandbox"
	"github.com/rigger/rigger/sandbox/sandboxtest"
)

// account works in us-east-1, whose zone e has t2 and lacks t3. What it makes has the tag Test.
type account struct {
	*testing.T
	cloud *sandbox.AWS
	ec2   *ec2.Client
	s3    *s3.Client
	mark  string
}

func open(t *testing.T) account {
	cloud := sandboxtest.SharedAWS(t)
	sdk := cloud.SDK("us-east-1")
	sdk.RetryMaxAttempts = 1
	return account{t, cloud, ec2.NewFromConfig(sdk), s3.NewFromConfig(sdk, func(o *s3.Options) { o.UsePathStyle = true }), strings.ToLower(rand.Text())}
}

func (a account) must(_ any, err error) {
	a.Helper()
	require.NoError(a, err)
}

func errorOf(_ any, err error) error { return err }

func (a account) tags(kind types.ResourceType) []types.TagSpecification {
	return []types.TagSpecification{{ResourceType: kind, Tags: []types.Tag{{Key: new("Test"), Value: &a.mark}}}}
}

func (a account) launch(adjust func(*ec2.RunInstancesInput)) (types.Instance, error) {
	input := &ec2.RunInstancesInput{
		ImageId: new(sandbox.Image), InstanceType: "t2.micro", MinCount: new(int32(1)), MaxCount: new(int32(1)), TagSpecifications: a.tags("instance"),
	}
	if adjust != nil {
		adjust(input)
	}
	reply, err := a.ec2.RunInstances(a.Context(), input)
	if err != nil {
		return types.Instance{}, err
	}
	return reply.Instances[0], nil
}

func (a account) instance(adjust func(*ec2.RunInstancesInput)) types.Instance {
	a.Helper()
	instance, err := a.launch(adjust)
	require.NoError(a, err)
	return instance
}

func (a account) group() string {
	reply, err := a.ec2.CreateSecurityGroup(a.Context(), &ec2.CreateSecurityGroupInput{
		GroupName: new(rand.Text()), Description: new("A group"), TagSpecifications: a.tags("security-group"),
	})
	require.NoError(a, err)
	return *reply.GroupId
}

func (a account) deleteGroup(id string) error {
	return errorOf(a.ec2.DeleteSecurityGroup(a.Context(), &ec2.DeleteSecurityGroupInput{GroupId: &id}))
}

func (a account) retype(id, to string) error {
	return errorOf(a.ec2.ModifyInstanceAttribute(a.Context(), &ec2.ModifyInstanceAttributeInput{InstanceId: &id, InstanceType: &types.AttributeValue{Value: &to}}))
}

func (a account) start(id string) error {
	return errorOf(a.ec2.StartInstances(a.Context(), &ec2.StartInstancesInput{InstanceIds: []string{id}}))
}

func (a account) stop(id string) error {
	return errorOf(a.ec2.StopInstances(a.Context(), &ec2.StopInstancesInput{InstanceIds: []string{id}}))
}

func (a account) terminate(id string) error {
	return errorOf(a.ec2.TerminateInstances(a.Context(), &ec2.TerminateInstancesInput{InstanceIds: []string{id}}))
}

func rootDisk(kind types.VolumeType, size int32, iops *int32) func(*ec2.RunInstancesInput) {
	return func(in *ec2.RunInstancesInput) {
		in.BlockDeviceMappings = []types.BlockDeviceMapping{{DeviceName: new("/dev/sda1"), Ebs: &types.EbsBlockDevice{VolumeType: kind, VolumeSize: &size, Iops: iops}}}
	}
}

func TestLaunchesThatEC2Refuses(t *testing.T) {
	a := open(t)
	subnets, err := a.ec2.DescribeSubnets(t.Context(), &ec2.DescribeSubnetsInput{Filters: []types.Filter{{Name: new("availability-zone"), Values: []string{"us-east-1e"}}}})
	require.NoError(t, err)
	script := func(size int) func(*ec2.RunInstancesInput) {
		return func(in *ec2.RunInstancesInput) {
			in.UserData = new(base64.StdEncoding.EncodeToString([]byte(strings.Repeat("x", size))))
		}
	}
	tagged := func(count int, key, value string) func(*ec2.RunInstancesInput) {
		return func(in *ec2.RunInstancesInput) {
			in.TagSpecifications[0].Tags = nil
			for i := range count {
				in.TagSpecifications[0].Tags = append(in.TagSpecifications[0].Tags, types.Tag{Key: new(fmt.Sprintf("%s%02d", key, i)), Value: &value})
			}
		}
	}
	for want, adjust := range map[string]func(*ec2.RunInstancesInput){
		"InvalidParameterValue: The architecture 'arm64'": func(in *ec2.RunInstancesInput) { in.InstanceType = "t4g.micro" },
		"Unsupported: Your requested instance type": func(in *ec2.RunInstancesInput) {
			in.InstanceType, in.SubnetId = "t3.micro", subnets.Subnets[0].SubnetId
		},
		"InvalidAMIID.NotFound":               func(in *ec2.RunInstancesInput) { in.ImageId = new("ami-0123456789abcdef0") },
		"User data is limited to 16384 bytes": script(16385),
		"TagLimitExceeded":                    tagged(51, "k", "v"),
		"Tag key exceeds":                     tagged(1, strings.Repeat("k", 127), "v"),
		"Tag value exceeds":                   tagged(1, "k", strings.Repeat("v", 257)),
		"iops must be specified for io1":      rootDisk("io1", 20, nil),
		"iops is not supported for gp2":       rootDisk("gp2", 20, new(int32(3000))),
		"ratio of 100.000000 is too high":     rootDisk("io1", 20, new(int32(2000))),
		"too large; maximum is 1024GiB":       rootDisk("standard", 1025, nil),
		"too small; minimum is 4GiB":          rootDisk("io2", 3, new(int32(100))),
		"cannot be used for a boot volume":    rootDisk("st1", 200, nil),
	} {
		require.ErrorContains(t, errorOf(a.launch(adjust)), want)
	}
	require.Empty(t, a.listed(), "a refused launch makes nothing")
	a.instance(script(16384))
	a.instance(tagged(50, strings.Repeat("é", 126), strings.Repeat("é", 256)))
}

func TestOnlyTheAdministratorSetsReservedTags(t *testing.T) {
	a := open(t)
	input := &ec2.CreateTagsInput{Resources: []string{a.group()}, Tags: []types.Tag{{Key: new("aws:cloudformation:stack-name"), Value: new("old")}}}
	_, err := a.ec2.CreateTags(t.Context(), input, func(o *ec2.Options) { o.Credentials = credentials.NewStaticCredentialsProvider("AKIAOTHER", "x", "") })
	require.ErrorContains(t, err, "reserved for internal use")
	a.must(a.ec2.CreateTags(t.Context(), input))
}

func TestAResizeNeedsAStopTheSameArchitectureAndAZoneWithTheType(t *testing.T) {
	a := open(t)
	id := *a.instance(func(in *ec2.RunInstancesInput) { in.Placement = &types.Placement{AvailabilityZone: new("us-east-1e")} }).InstanceId
	script := &ec2.ModifyInstanceAttributeInput{InstanceId: &id, UserData: &types.SecureBlobAttributeValue{Value: []byte("#!/bin/sh")}}
	require.ErrorContains(t, a.retype(id, "t2.small"), "IncorrectInstanceState")
	require.ErrorContains(t, errorOf(a.ec2.ModifyInstanceAttribute(t.Context(), script)), "IncorrectInstanceState")

	require.NoError(t, a.stop(id))
	a.must(a.ec2.ModifyInstanceAttribute(t.Context(), script))
	stored, err := a.ec2.DescribeInstanceAttribute(t.Context(), &ec2.DescribeInstanceAttributeInput{InstanceId: &id, Attribute: "userData"})
	require.NoError(t, err)
	require.Equal(t, base64.StdEncoding.EncodeToString(script.UserData.Value), *stored.UserData.Value)
	require.ErrorContains(t, a.retype(id, "t4g.small"), "of architecture 'x86_64'")
	require.NoError(t, a.retype(id, "t3.small"))
	require.ErrorContains(t, a.start(id), "Unsupported")
	require.NoError(t, a.retype(id, "t2.small"))
	require.NoError(t, a.start(id))

	require.NoError(t, a.terminate(id))
	require.ErrorContains(t, a.start(id), "IncorrectInstanceState")
	require.ErrorContains(t, a.stop(id), "IncorrectInstanceState")
}

func TestProtectionAskedForAtLaunchHolds(t *testing.T) {
	a := open(t)
	id := *a.instance(func(in *ec2.RunInstancesInput) { in.DisableApiTermination = new(true) }).InstanceId
	require.ErrorContains(t, a.terminate(id), "OperationNotPermitted")
}

func TestADiskOnlyGrowsAndNotTooOften(t *testing.T) {
	a := open(t)
	id := a.instance(rootDisk("io1", 40, new(int32(1000)))).BlockDeviceMappings[0].Ebs.VolumeId
	volumes, err := a.ec2.DescribeVolumes(t.Context(), &ec2.DescribeVolumesInput{VolumeIds: []string{*id}})
	require.NoError(t, err)
	require.Equal(t, []any{types.VolumeTypeIo1, int32(1000)}, []any{volumes.Volumes[0].VolumeType, *volumes.Volumes[0].Iops})

	modify := func(kind types.VolumeType, size int32) error {
		return errorOf(a.ec2.ModifyVolume(t.Context(), &ec2.ModifyVolumeInput{VolumeId: id, VolumeType: kind, Size: &size}))
	}
	require.ErrorContains(t, modify("", 30), "New size cannot be smaller")
	require.ErrorContains(t, modify("io2", 40), "iops must be specified")
	require.ErrorContains(t, modify("", 20000), "too large")
	for i := range int32(4) {
		require.NoError(t, modify("", 41+i))
	}
	require.ErrorContains(t, modify("", 50), "VolumeModificationRateExceeded")
}

func TestAGroupInUseCannotBeDeleted(t *testing.T) {
	a := open(t)
	first, second, third := a.group(), a.group(), a.group()
	instance := a.instance(func(in *ec2.RunInstancesInput) { in.SecurityGroupIds = []string{first} })
	require.ErrorContains(t, a.deleteGroup(first), "DependencyViolation")

	a.must(a.ec2.ModifyInstanceAttribute(t.Context(), &ec2.ModifyInstanceAttributeInput{InstanceId: instance.InstanceId, Groups: []string{second}}))
	require.NoError(t, a.deleteGroup(first))
	require.ErrorContains(t, a.deleteGroup(second), "DependencyViolation")

	a.must(a.ec2.ModifyNetworkInterfaceAttribute(t.Context(), &ec2.ModifyNetworkInterfaceAttributeInput{
		NetworkInterfaceId: instance.NetworkInterfaces[0].NetworkInterfaceId, Groups: []string{third},
	}))
	now, err := a.ec2.DescribeInstances(t.Context(), &ec2.DescribeInstancesInput{InstanceIds: []string{*instance.InstanceId}})
	require.NoError(t, err)
	require.Len(t, now.Reservations[0].Instances[0].SecurityGroups, 1)
	require.Equal(t, third, *now.Reservations[0].Instances[0].SecurityGroups[0].GroupId)

	a.must(a.ec2.AuthorizeSecurityGroupIngress(t.Context(), &ec2.AuthorizeSecurityGroupIngressInput{GroupId: &third, IpPermissions: []types.IpPermission{
		{IpProtocol: new("-1"), UserIdGroupPairs: []types.UserIdGroupPair{{GroupId: &second}, {GroupId: &third}}},
	}}))
	require.ErrorContains(t, a.deleteGroup(second), "DependencyViolation")
	require.NoError(t, a.terminate(*instance.InstanceId))
	require.NoError(t, a.deleteGroup(third), "its own rule does not hold it")
	require.NoError(t, a.deleteGroup(second))
}

func TestRulesThatEC2Refuses(t *testing.T) {
	a := open(t)
	group := a.group()
	admit := func(protocol string, from, to int32, description string) error {
		return errorOf(a.ec2.AuthorizeSecurityGroupIngress(t.Context(), &ec2.AuthorizeSecurityGroupIngressInput{GroupId: &group, IpPermissions: []types.IpPermission{
			{IpProtocol: &protocol, FromPort: &from, ToPort: &to, IpRanges: []types.IpRange{{CidrIp: new("10.0.0.0/8"), Description: &description}}},
		}}))
	}
	require.ErrorContains(t, admit("tcp", 22, 22, "the team's VPN"), "Invalid rule description")
	require.ErrorContains(t, admit("tcp", 22, 22, strings.Repeat("a", 256)), "Invalid rule description")
	require.ErrorContains(t, admit("tcp", 22, 70000, ""), "out of range")
	require.ErrorContains(t, admit("udp", 90, 80, ""), "port range")
	require.ErrorContains(t, admit("icmp", 256, 0, ""), "ICMP type (256)")
	require.ErrorContains(t, admit("icmp", 0, 65535, ""), "ICMP code (65535)")
	require.ErrorContains(t, admit("icmp", -1, 0, ""), "ICMP code (0)")
	require.NoError(t, admit("icmp", 8, -1, "Ping: a-z ._-/()#,@[]+=&;{}!$*"))
}

func TestBucketTagsThatS3Refuses(t *testing.T) {
	a := open(t)
	bad := []s3types.Tag{{Key: new("Note"), Value: new("a, b")}}
	_, err := a.s3.CreateBucket(t.Context(), &s3.CreateBucketInput{Bucket: &a.mark, CreateBucketConfiguration: &s3types.CreateBucketConfiguration{Tags: bad}})
	require.ErrorContains(t, err, "InvalidTag")
	a.must(a.s3.CreateBucket(t.Context(), &s3.CreateBucketInput{Bucket: &a.mark}))
	_, err = a.s3.PutBucketTagging(t.Context(), &s3.PutBucketTaggingInput{Bucket: &a.mark, Tagging: &s3types.Tagging{TagSet: bad}})
	require.ErrorContains(t, err, "InvalidTag")
}

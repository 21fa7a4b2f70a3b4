package aws

import (
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	s3types "github.com/aws/aws-sdk-go-v2/service/s3/types"
	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/sandbox/sandboxtest"
)

func TestABucketIsEmptyOnlyWithoutVersionsAndMarkers(t *testing.T) {
	f := setUp(t)
	buckets := s3.NewFromConfig(sandboxtest.SharedAWS(t).SDK(region), func(o *s3.Options) { o.UsePathStyle = true })
	must := func(_ any, err error) { require.NoError(t, err) }
	first := func(except ...string) *Content {
		content, err := f.client.FirstContent(t.Context(), f.id, except)
		require.NoError(t, err)
		return content
	}
	must(buckets.CreateBucket(t.Context(), &s3.CreateBucketInput{Bucket: &f.id}))
	must(buckets.PutBucketVersioning(t.Context(), &s3.PutBucketVersioningInput{Bucket: &f.id, VersioningConfiguration: &s3types.VersioningConfiguration{Status: "Enabled"}}))
	allowed, err := f.client.MayEmpty(t.Context(), f.id, "a")
	require.NoError(t, err)
	require.True(t, allowed)
	require.Nil(t, first(), "the probe leaves no marker")

	for range 3 {
		must(buckets.PutObject(t.Context(), &s3.PutObjectInput{Bucket: &f.id, Key: new("a"), Body: strings.NewReader("x")}))
	}
	require.Equal(t, &Content{Key: "a"}, first())
	require.Nil(t, first("a"))
	must(buckets.PutObject(t.Context(), &s3.PutObjectInput{Bucket: &f.id, Key: new("b"), Body: strings.NewReader("x")}))
	must(buckets.DeleteObject(t.Context(), &s3.DeleteObjectInput{Bucket: &f.id, Key: new("b")}))
	require.Equal(t, &Content{Key: "b", Past: true}, first("a"))
}

func TestAGroupIsHeldByOutboundRulesToo(t *testing.T) {
	f := setUp(t)
	group := func(name string) string {
		reply, err := f.admin.CreateSecurityGroup(t.Context(), &ec2.CreateSecurityGroupInput{GroupName: new(f.id + name), Description: &name})
		require.NoError(t, err)
		return *reply.GroupId
	}
	held, caller := group("held"), group("caller")
	group("bystander")
	_, err := f.admin.AuthorizeSecurityGroupEgress(t.Context(), &ec2.AuthorizeSecurityGroupEgressInput{GroupId: &caller, IpPermissions: []types.IpPermission{
		{IpProtocol: new("-1"), UserIdGroupPairs: []types.UserIdGroupPair{{GroupId: &held}}},
	}})
	require.NoError(t, err)
	naming, err := f.client.GroupsNaming(t.Context(), held)
	require.NoError(t, err)
	require.Equal(t, []string{caller}, naming)
}

func TestBackupsAreKnownByTheirARN(t *testing.T) {
	for arn, backup := range map[string]bool{
		"arn:aws:ec2:us-east-1::snapshot/snap-1":                         true,
		"arn:aws-cn:ec2:cn-north-1::image/ami-1":                         true,
		"arn:aws:backup:us-east-1:1:recovery-point:1EB3B5E7":             true,
		"arn:aws:backup:us-east-1:1:recovery-point:continuous:store-1":   true,
		"arn:aws:rds:us-east-1:1:snapshot:awsbackup:job-1":               true,
		"arn:aws:rds:us-east-1:1:cluster-snapshot:rds:db-1":              true,
		"arn:aws:dynamodb:us-east-1:1:table/orders/backup/0148-b3f0":     true,
		"arn:aws:fsx:us-east-1:1:backup/backup-1":                        true,
		"arn:aws:backup:us-east-1:1:backup-vault:main":                   false,
		"arn:aws:dynamodb:us-east-1:1:table/backup":                      false,
		"arn:aws:s3:::snapshot":                                          false,
		"arn:aws:sns:us-east-1:1:backup":                                 false,
		"arn:aws:ec2:us-east-1:1:volume/vol-1":                           false,
		"arn:aws:logs:us-east-1:1:log-group:/backup/image/snapshot/1234": false,
	} {
		require.Equal(t, backup, listed(arn, nil).Backup, arn)
	}
}

package e2e

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	s3types "github.com/aws/aws-sdk-go-v2/service/s3/types"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/client"
	"github.com/rigger/rigger/internal/config"
	"github.com/rigger/rigger/sandbox/faultproxy"
)

// blocked requires that a run is refused for an obstacle to a deletion, before it applies anything.
func (s *stack) blocked(run *client.Run, words ...string) {
	s.t.Helper()
	run = s.await(run, client.RunFailed)
	require.Equal(s.t, "deletion_blocked", run.Error.Code, run.Error.Error())
	for _, word := range words {
		require.Contains(s.t, run.Error.Error(), word)
	}
	require.Nil(s.t, run.AppliedAt)
	require.Equal(s.t, client.Ready, s.get(run.ResourceName).Status)
}

func fill(t *testing.T, bucket string) {
	_, err := buckets().PutObject(t.Context(), &s3.PutObjectInput{Bucket: &bucket, Key: new("report.txt"), Body: strings.NewReader("figures")})
	require.NoError(t, err)
}

func TestAFullBucketIsKeptWhole(t *testing.T) {
	box := newInbox(t)
	s := newStack(t, box.configure)
	const name = "full-bucket"
	request := bucket(name)
	request.Inputs = map[string]any{"bucket_name": name, "versioning": true}
	s.do(request)

	// It fills while its renaming waits for a confirmation.
	renaming := s.await(s.submit(s.a, change(name, "bucket_name", name+"-2")), client.RunWaiting)
	fill(t, name)
	_, err := s.a.Approve(t.Context(), renaming.ID, client.Decision{})
	require.NoError(t, err)
	s.blocked(renaming, name, "holds objects", "force_destroy")

	_, err = buckets().DeleteObject(t.Context(), &s3.DeleteObjectInput{Bucket: new(name), Key: new("report.txt")})
	require.NoError(t, err)
	s.blocked(s.submit(s.a, action(name, client.Destroy)), "old versions or delete markers", "force_destroy")

	_, err = s.db.Exec(t.Context(), `UPDATE resources SET expires_at = now()`)
	require.NoError(t, err)
	eventually(t, func(c *assert.CollectT) { require.NotEmpty(c, box.about(s, "expiry")) })
	require.Contains(t, box.about(s, "expiry")[0].Description, "force_destroy")
	require.True(t, s.get(name).ExpiresAt.After(time.Now()), "the expiry comes again")
	require.Equal(t, client.DriftNone, s.checkDrift(name).Status)

	s.do(change(name, "force_destroy", true))
	s.aws.Inject(faultproxy.Route(http.MethodDelete, "/"+name+"/*"), faultproxy.AWSError(http.StatusForbidden, "AccessDenied", "Access Denied"), faultproxy.Always)
	s.blocked(s.submit(s.a, action(name, client.Destroy)), "s3:DeleteObjectVersion")
}

func TestMainPathOfAForcedDestroy(t *testing.T) {
	s := newStack(t, func(c *config.Config) {
		c.Rules = append(c.Rules, config.Rule{
			Name: "forced", When: `resource.inputs.?force_destroy.orValue(false)`, Effect: config.EffectReview, Message: "It loses data.",
		})
	})
	const name = "forced-bucket"
	request := bucket(name)
	request.Inputs = map[string]any{"bucket_name": name}
	s.do(request)
	fill(t, name)
	force := func() *client.Run {
		run := s.submit(s.a, client.Request{Action: client.Destroy, Name: name, Force: new(true)})
		return s.await(run, client.RunWaiting)
	}

	s.as(s.admin, "reject", force().ID)

	// The provider is told to force the deletion, and fails.
	run := force()
	denied := s.aws.Inject(faultproxy.Route(http.MethodDelete, "/"+name), faultproxy.AWSError(http.StatusForbidden, "AccessDenied", "Access Denied"), faultproxy.Always)
	_, err := s.admin.Approve(t.Context(), run.ID, client.Decision{})
	require.NoError(t, err)
	require.NotNil(t, s.await(run, client.RunFailed).AppliedAt)
	denied.Remove()

	require.NotContains(t, s.get(name).Inputs, "force_destroy")
	plain := s.await(s.submit(s.a, action(name, client.Destroy)), client.RunFailed)
	require.Equal(t, "deletion_blocked", plain.Error.Code, "nothing is left of either forced destroy")

	s.as(s.admin, "approve", force().ID, "--yes")
	_, err = buckets().HeadBucket(t.Context(), &s3.HeadBucketInput{Bucket: new(name)})
	require.ErrorContains(t, err, "404")
}

func TestAForcedDestroyOnlyRetiresABucketThatIsGone(t *testing.T) {
	s := newStack(t)
	const name = "vanished-bucket"
	request := bucket(name)
	request.Inputs = map[string]any{"bucket_name": name}
	s.do(request)
	_, err := buckets().DeleteBucket(t.Context(), &s3.DeleteBucketInput{Bucket: new(name)})
	require.NoError(t, err)
	require.Equal(t, client.DriftMissing, s.checkDrift(name).Status)
	s.aws.Reset()

	s.as(s.a, "destroy", name, "--force", "--yes")

	require.Equal(t, client.Destroyed, s.get(name).Status)
	require.Empty(t, s.aws.Calls(faultproxy.Route(http.MethodPut, "/"+name)))
}

func TestABucketsSafeguardsDriftAndADeniedCheckBlocksNothing(t *testing.T) {
	s := newStack(t)
	name := "stripped-bucket"
	request := bucket(name)
	request.Inputs = map[string]any{"bucket_name": name, "versioning": true}
	s.do(request)
	drifted := func() (addresses []string) {
		for _, change := range s.checkDrift(name).Changes {
			addresses = append(addresses, strings.TrimSuffix(strings.TrimPrefix(change.Address, "aws_s3_bucket_"), ".this[0]"))
		}
		return addresses
	}
	must := func(_ any, err error) { require.NoError(t, err) }
	all := []string{"public_access_block", "server_side_encryption_configuration", "versioning"}

	must(buckets().PutPublicAccessBlock(t.Context(), &s3.PutPublicAccessBlockInput{
		Bucket: &name, PublicAccessBlockConfiguration: &s3types.PublicAccessBlockConfiguration{BlockPublicAcls: new(true)},
	}))
	must(buckets().PutBucketEncryption(t.Context(), &s3.PutBucketEncryptionInput{
		Bucket: &name, ServerSideEncryptionConfiguration: &s3types.ServerSideEncryptionConfiguration{Rules: []s3types.ServerSideEncryptionRule{
			{ApplyServerSideEncryptionByDefault: &s3types.ServerSideEncryptionByDefault{SSEAlgorithm: s3types.ServerSideEncryptionAwsKms}},
		}},
	}))
	must(buckets().PutBucketVersioning(t.Context(), &s3.PutBucketVersioningInput{
		Bucket: &name, VersioningConfiguration: &s3types.VersioningConfiguration{Status: s3types.BucketVersioningStatusSuspended},
	}))
	require.Equal(t, all, drifted())
	must(buckets().DeletePublicAccessBlock(t.Context(), &s3.DeletePublicAccessBlockInput{Bucket: &name}))
	must(buckets().DeleteBucketEncryption(t.Context(), &s3.DeleteBucketEncryptionInput{Bucket: &name}))
	require.Equal(t, all, drifted())

	listing := func(call faultproxy.Call) bool { return call.Query.Has("versions") }
	s.aws.Inject(listing, faultproxy.AWSError(http.StatusForbidden, "AccessDenied", "Access Denied"), faultproxy.Always)
	require.Contains(t, s.log(s.do(action(name, client.Destroy))), "could not tell whether aws_s3_bucket.this can be deleted")
}

func TestAnInstanceIsDestroyedWholeOrNotAtAllAndLeavesItsBackups(t *testing.T) {
	s := newStack(t, func(c *config.Config) { c.Upkeep.SweepInterval = 3 * time.Second })
	request := instance("held-web")
	request.Region = "sa-east-1" // Few tests use it, so a sweep has little to list.
	s.do(request)
	ctx, res := t.Context(), s.get(request.Name)
	aws := consoleOf(t, res)
	defer servers.AWS.ListDeleted(res.ID)()
	strays := func() (ids []string) {
		s.sweepNow()
		require.NoError(t, s.db.QueryRow(ctx, `SELECT array_agg(cloud_id) FROM strays WHERE resource_id = $1`, res.ID).Scan(&ids))
		return ids
	}

	snapshot, err := aws.ec2.CreateSnapshot(ctx, &ec2.CreateSnapshotInput{VolumeId: aws.instance().BlockDeviceMappings[0].Ebs.VolumeId})
	require.NoError(t, err)
	image, err := aws.ec2.CreateImage(ctx, &ec2.CreateImageInput{InstanceId: &aws.id, Name: &res.Name})
	require.NoError(t, err)
	aws.must(aws.ec2.CreateTags(ctx, &ec2.CreateTagsInput{Resources: []string{*snapshot.SnapshotId, *image.ImageId}, Tags: aws.instance().Tags}))
	require.Empty(t, strays())
	require.Empty(t, s.ownRuns(res.Name), "a backup makes no suspect")

	protect := func(on bool) {
		aws.must(aws.ec2.ModifyInstanceAttribute(ctx, &ec2.ModifyInstanceAttributeInput{InstanceId: &aws.id, DisableApiTermination: &types.AttributeBooleanValue{Value: &on}}))
	}
	protect(true)
	hand := byHand(t, res.Region)
	lodger, database := hand.instance(aws.group, nil), hand.group("held-database")
	aws.must(aws.ec2.AuthorizeSecurityGroupIngress(ctx, &ec2.AuthorizeSecurityGroupIngressInput{GroupId: &database, IpPermissions: []types.IpPermission{
		{IpProtocol: new("-1"), UserIdGroupPairs: []types.UserIdGroupPair{{GroupId: &aws.group}}},
	}}))
	s.blocked(s.submit(s.a, action(res.Name, client.Destroy)), "termination protection", lodger, "a rule of "+database)
	require.Equal(t, types.InstanceStateNameRunning, aws.instance().State.Name)

	protect(false)
	aws.must(aws.ec2.TerminateInstances(ctx, &ec2.TerminateInstancesInput{InstanceIds: []string{lodger}}))
	aws.must(aws.ec2.DeleteSecurityGroup(ctx, &ec2.DeleteSecurityGroupInput{GroupId: &database}))
	destroyed := s.do(action(res.Name, client.Destroy))
	require.Equal(t, 1, destroyed.Attempt)
	require.Regexp(t, "These backups are kept.*"+*image.ImageId+".*"+*snapshot.SnapshotId, s.log(destroyed))
	aws.must(aws.ec2.DescribeSnapshots(ctx, &ec2.DescribeSnapshotsInput{SnapshotIds: []string{*snapshot.SnapshotId}}))
	require.Empty(t, strays())
}

func TestADeletedBucketThatIsStillListedIsNotRecovered(t *testing.T) {
	s := newStack(t)
	const name = "listed-bucket"
	named := func(bucketName string) client.Request {
		request := bucket(name)
		request.Inputs, request.AllowReplace = map[string]any{"bucket_name": bucketName}, true
		return request
	}
	s.do(named(name))
	defer servers.AWS.ListDeleted(s.get(name).ID)()

	// The old bucket goes and no new one comes, which leaves its place in the state free.
	s.aws.Inject(faultproxy.Route(http.MethodPut, "/"+name+"-2"), faultproxy.AWSError(http.StatusBadRequest, "TooManyBuckets", "No more."), 1)
	s.await(s.submit(s.a, named(name+"-2")), client.RunFailed)
	log := s.log(s.do(named(name + "-2")))
	require.Contains(t, log, name+" is gone, although AWS still lists it")
	require.NotContains(t, log, "Recovered")

	// A bucket made again under the name of a deleted one is no ghost.
	made := s.aws.Inject(faultproxy.Route(http.MethodPut, "/"+name), faultproxy.HoldReply(), 1)
	back := s.submit(s.a, named(name))
	struck(t, made)
	s.worker.Kill()
	made.Remove()
	s.startWorker()
	require.Contains(t, s.log(s.await(back, client.RunSucceeded)), "Recovered aws_s3_bucket.this ("+name+")")

	require.Equal(t, 1, s.do(action(name, client.Destroy)).Attempt)
	_, err := buckets().HeadBucket(t.Context(), &s3.HeadBucketInput{Bucket: new(name)})
	require.ErrorContains(t, err, "NotFound")
}

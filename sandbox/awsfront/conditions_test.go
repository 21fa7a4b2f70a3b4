package awsfront_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
	tagging "github.com/aws/aws-sdk-go-v2/service/resourcegroupstaggingapi"
	"github.com/aws/aws-sdk-go-v2/service/resourcegroupstaggingapi/schemas"
	taggingtypes "github.com/aws/aws-sdk-go-v2/service/resourcegroupstaggingapi/types"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	s3types "github.com/aws/aws-sdk-go-v2/service/s3/types"
	"github.com/aws/smithy-go/transport/http/protocol/awsjson"
	"github.com/stretchr/testify/require"
)

// listed returns the ids of the test's running instances and groups as EC2 lists them, and of its buckets as the
// tagging API does.
func (a account) listed() (ids []string) {
	marked := types.Filter{Name: new("tag:Test"), Values: []string{a.mark}}
	instances, err := a.ec2.DescribeInstances(a.Context(), &ec2.DescribeInstancesInput{
		Filters: []types.Filter{marked, {Name: new("instance-state-name"), Values: []string{"running"}}},
	})
	require.NoError(a, err)
	for _, reservation := range instances.Reservations {
		ids = append(ids, *reservation.Instances[0].InstanceId)
	}
	groups, err := a.ec2.DescribeSecurityGroups(a.Context(), &ec2.DescribeSecurityGroupsInput{Filters: []types.Filter{marked}})
	require.NoError(a, err)
	for _, group := range groups.SecurityGroups {
		ids = append(ids, *group.GroupId)
	}
	client := tagging.NewFromConfig(a.cloud.SDK("us-east-1"), func(o *tagging.Options) { o.Protocol = awsjson.New11(schemas.ResourceGroupsTaggingAPI_20170126) })
	others, err := client.GetResources(a.Context(), &tagging.GetResourcesInput{TagFilters: []taggingtypes.TagFilter{{Key: new("Test"), Values: marked.Values}}})
	require.NoError(a, err)
	for _, mapping := range others.ResourceTagMappingList {
		if bucket, ok := strings.CutPrefix(*mapping.ResourceARN, "arn:aws:s3:::"); ok {
			ids = append(ids, bucket)
		}
	}
	return ids
}

// populate makes an instance, a group and a bucket.
func (a account) populate() []string {
	a.must(a.s3.CreateBucket(a.Context(), &s3.CreateBucketInput{Bucket: &a.mark}))
	a.must(a.s3.PutBucketTagging(a.Context(), &s3.PutBucketTaggingInput{
		Bucket: &a.mark, Tagging: &s3types.Tagging{TagSet: []s3types.Tag{{Key: new("Test"), Value: &a.mark}}},
	}))
	return []string{*a.instance(nil).InstanceId, a.group(), a.mark}
}

func (a account) control(method, path string) int {
	request, err := http.NewRequestWithContext(a.Context(), method, a.cloud.Endpoint+"/_sandbox/"+path, nil)
	require.NoError(a, err)
	reply, err := http.DefaultClient.Do(request)
	require.NoError(a, err)
	require.NoError(a, reply.Body.Close())
	return reply.StatusCode
}

func TestNewObjectsAreListedLateOnRequest(t *testing.T) {
	a, other := open(t), open(t)
	old := a.group()
	end := a.cloud.ListLate(a.mark)
	made := a.populate()
	require.Equal(t, []string{old}, a.listed())
	a.must(a.ec2.DescribeSecurityGroups(t.Context(), &ec2.DescribeSecurityGroupsInput{GroupIds: made[1:2]}))
	require.Equal(t, other.populate(), other.listed())
	end()
	require.ElementsMatch(t, append(made, old), a.listed())
}

func TestDeletedObjectsStayListedOnRequest(t *testing.T) {
	a, other := open(t), open(t)
	require.Equal(t, http.StatusNoContent, a.control(http.MethodPut, "list-deleted?tag="+a.mark))
	made := a.populate()
	require.NoError(t, a.terminate(made[0]))
	require.NoError(t, a.deleteGroup(made[1]))
	a.must(a.s3.DeleteBucket(t.Context(), &s3.DeleteBucketInput{Bucket: &a.mark}))
	require.Equal(t, made, a.listed())
	require.Empty(t, other.listed())
	require.ErrorContains(t, a.deleteGroup(made[1]), "InvalidGroup.NotFound")
	require.Equal(t, http.StatusNoContent, a.control(http.MethodDelete, "list-deleted?tag="+a.mark))
	require.Empty(t, a.listed())
}

func TestATypeRunsOutOnRequest(t *testing.T) {
	a := open(t)
	large := func(in *ec2.RunInstancesInput) { in.InstanceType = "c5.large" }
	id := *a.instance(large).InstanceId
	require.NoError(t, a.stop(id))

	defer a.cloud.NoCapacity("eu-west-1", "t2.micro")()
	end := a.cloud.NoCapacity("us-east-1", "c5.large")
	require.ErrorContains(t, errorOf(a.launch(large)), "StatusCode: 500")
	require.ErrorContains(t, a.start(id), "InsufficientInstanceCapacity")
	a.instance(nil)
	end()
	require.NoError(t, a.start(id))

	require.Equal(t, http.StatusBadRequest, a.control(http.MethodPut, "no-capacity"))
	require.Equal(t, http.StatusBadRequest, a.control(http.MethodPut, "no-capacity?type=c5.large&for=soon"))
	require.Equal(t, http.StatusMethodNotAllowed, a.control(http.MethodGet, "no-capacity?type=c5.large"))
	require.Equal(t, http.StatusNotFound, a.control(http.MethodPut, "rain"))
	require.Equal(t, http.StatusNoContent, a.control(http.MethodPut, "no-capacity?type=c5.large"))
	require.ErrorContains(t, errorOf(a.launch(large)), "sufficient c5.large capacity")
	require.Equal(t, http.StatusNoContent, a.control(http.MethodDelete, "no-capacity?type=c5.large"))
	a.instance(large)
}

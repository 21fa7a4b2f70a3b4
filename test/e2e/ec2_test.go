package e2e

import (
	"net/http"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/client"
	"github.com/rigger/rigger/internal/config"
	"github.com/rigger/rigger/sandbox/faultproxy"
)

func TestAnInstanceIsReplacedOnlyWhenConfirmed(t *testing.T) {
	s := newStack(t)
	run := s.do(instance("pinned"))
	original := onlyInstance(t, run.ResourceID, types.InstanceStateNameRunning)
	image, err := cloud().CreateImage(t.Context(), &ec2.CreateImageInput{InstanceId: original.InstanceId, Name: new("newer")})
	require.NoError(t, err)
	published := s.aws.Inject(faultproxy.Action("GetParameter"), faultproxy.Answer(http.StatusOK, nil,
		`{"Parameter": {"Name": "latest", "Type": "String", "Version": 2, "Value": "`+*image.ImageId+`"}}`), faultproxy.Always)
	require.True(t, s.do(action("pinned", client.Apply)).Plan.Empty())
	require.Positive(t, published.Hits())

	s.do(action("pinned", client.Stop))
	require.Equal(t, client.Stopped, s.get("pinned").Status)
	require.True(t, s.do(action("pinned", client.Apply)).Plan.Empty())
	onlyInstance(t, run.ResourceID, types.InstanceStateNameStopped)
	s.do(action("pinned", client.Start))
	restarted, res := onlyInstance(t, run.ResourceID, types.InstanceStateNameRunning), s.get("pinned")
	require.Equal(t, []any{client.Ready, *original.InstanceId, *restarted.PublicIpAddress},
		[]any{res.Status, res.Outputs["instance_id"], res.Outputs["public_ip"]})

	replacing := s.await(s.submit(s.a, change("pinned", "ami", *image.ImageId)), client.RunWaiting)
	require.Equal(t, client.Confirmation, replacing.Approval.Kind)
	require.Equal(t, []string{"aws_instance.this"}, replacing.Plan.Losses())
	_, err = s.b.Approve(t.Context(), replacing.ID, client.Decision{})
	refused(t, err, http.StatusForbidden, client.CodeForbidden)
	onlyInstance(t, run.ResourceID, types.InstanceStateNameRunning)
	_, err = s.a.Approve(t.Context(), replacing.ID, client.Decision{PlanDigest: replacing.Plan.Digest})
	require.NoError(t, err)
	s.await(replacing, client.RunSucceeded)
	require.Equal(t, *image.ImageId, s.get("pinned").Outputs["ami"])
	require.Len(t, instancesOf(t, run.ResourceID), 2)
}

func TestAWSRefusalsEndWithACauseAndANextStep(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		name, awsCode string
		status        int
		code          string
	}{
		{"no-capacity", "InsufficientInstanceCapacity", http.StatusInternalServerError, "aws_no_capacity"},
		{"no-quota", "VcpuLimitExceeded", http.StatusBadRequest, "aws_quota_exceeded"},
		{"no-vpc", "VPCIdNotSpecified", http.StatusBadRequest, "aws_no_default_vpc"},
	} {
		t.Run(c.name, func(t *testing.T) {
			s := newStack(t, func(cfg *config.Config) {
				if c.status == http.StatusInternalServerError { // The provider retries these.
					cfg.Worker.ApplyTimeout = 90 * time.Second
				}
			})
			s.aws.Inject(launches, faultproxy.AWSError(c.status, c.awsCode, "Refused."), faultproxy.Always)
			failed := s.await(s.submit(s.a, instance(c.name)), client.RunFailed)
			require.Equal(t, c.code, failed.Error.Code)
			require.NotEmpty(t, failed.Error.Hint)
			require.Equal(t, 1, failed.Attempt)

			s.do(action(c.name, client.Destroy))
			require.Empty(t, groupsOf(t, failed.ResourceID))
		})
	}
}

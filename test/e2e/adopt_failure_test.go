package e2e

import (
	"io/fs"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/client"
	"github.com/rigger/rigger/internal/config"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/sandbox/faultproxy"
	"github.com/rigger/rigger/templates"
)

func TestAdoptRefusalsLeaveAWSAlone(t *testing.T) {
	// This bucket blueprint hardens whatever its inputs say.
	blueprints := t.TempDir()
	builtIn, err := fs.Sub(templates.FS, resource.BucketBlueprint)
	require.NoError(t, err)
	require.NoError(t, os.CopyFS(filepath.Join(blueprints, resource.BucketBlueprint), builtIn))
	require.NoError(t, os.WriteFile(filepath.Join(blueprints, resource.BucketBlueprint, "module", "always.tf"), []byte(`
resource "aws_s3_bucket_public_access_block" "always" {
  bucket            = aws_s3_bucket.this.id
  block_public_acls = true
}
`), 0o600))
	s := newStack(t, func(c *config.Config) {
		c.BlueprintDir, c.Defaults.InstanceTypes, c.Defaults.MaxMonthlyUSD = blueprints, []string{"t3.*"}, 20
	})
	ctx, h := t.Context(), byHand(t, region)
	group := h.group("refused")
	sized := func(size types.InstanceType) string {
		return h.instance(group, nil, func(in *ec2.RunInstancesInput) { in.InstanceType = size })
	}
	forbidden := sized(types.InstanceTypeM5Large)
	for name, refusal := range map[string]struct{ id, code, says string }{
		"refused-type":  {forbidden, client.CodeDenied, "m5.large"},
		"refused-quota": {sized(types.InstanceTypeT3Large), client.CodeQuota, "limit is 20"},
		"refused-plan":  {h.bucket("refused-plan", nil), resource.CodeNotAdoptable, "create aws_s3_bucket_public_access_block.always"},
	} {
		run := s.await(s.submit(s.admin, adoption(name, refusal.id)), client.RunFailed)
		require.Equal(t, refusal.code, run.Error.Code, run.Error.Message)
		require.Contains(t, run.Error.Message, refusal.says)
		_, err := s.a.Submit(ctx, action(name, client.Apply))
		refused(t, err, http.StatusConflict, client.CodeConflict)
		s.do(action(name, client.Destroy))
	}
	require.Empty(t, s.aws.Calls(changesAWS))

	for field, spoil := range map[string]func(*client.Request){
		"inputs":    func(r *client.Request) { r.Inputs = map[string]any{"instance_type": "t3.micro"} },
		"cloud_id":  func(r *client.Request) { r.CloudID = "i-nonsense" },
		"blueprint": func(r *client.Request) { r.Blueprint = "orders-table" },
	} {
		request := adoption("refused-early", forbidden)
		spoil(&request)
		_, err := s.admin.Submit(ctx, request)
		require.Equal(t, field, refused(t, err, http.StatusUnprocessableEntity, client.CodeInvalid).Field)
	}

	// After a scan the type is known, so even a dry run is refused. A scan that fails says so, and keeps what was known.
	require.Equal(t, client.CodeDenied, s.adoptAll(1, forbidden, "--owner", "team-a", "--region", region, "--dry-run")[forbidden].Error.Code)
	s.aws.Inject(faultproxy.Action("DescribeInstances"), faultproxy.AWSError(http.StatusForbidden, "UnauthorizedOperation", "no"), faultproxy.Always)
	stdout, stderr, code := s.cli(s.admin, "discover", "--region", region, "--id", forbidden)
	require.Equal(t, 1, code, stdout+stderr)
	require.Contains(t, stderr, "us-east-1: AWS refused EC2 DescribeInstances")
	require.Contains(t, stdout, forbidden)
}

func TestAdoptThatStopsHalfwayNeverHarmsTheObject(t *testing.T) {
	s := newStack(t, func(c *config.Config) { c.Worker.Lease = 5 * time.Second })
	ctx, h := t.Context(), byHand(t, region)
	id := h.instance(h.group("halfway"), map[string]string{"Name": "halfway-again"})
	before, tags := h.describe(id)

	// The worker dies with the tags set, and the run is cancelled before another takes it up.
	tagging := s.aws.Inject(faultproxy.Action("CreateTags"), faultproxy.HoldReply(), 1)
	run := s.submit(s.admin, adoption("halfway", id))
	struck(t, tagging)
	s.worker.Stop(syscall.SIGKILL, time.Second)
	_, err := s.admin.Cancel(ctx, run.ID)
	require.NoError(t, err)
	s.worker = s.startWorker()
	s.await(run, client.RunCancelled)
	onlyInstance(t, run.ResourceID, types.InstanceStateNameRunning)

	_, err = s.a.Submit(ctx, instance("halfway"))
	refused(t, err, http.StatusConflict, client.CodeConflict)
	_, err = s.admin.Submit(ctx, adoption("halfway-rival", id))
	refused(t, err, http.StatusConflict, client.CodeConflict)
	s.do(action("halfway", client.Destroy))

	// The object is free again. This time both the command and the worker die, and the same command carries on.
	tagging = s.aws.Inject(faultproxy.Action("CreateTags"), faultproxy.HoldReply(), 1)
	command := []string{"--all", "--tag", h.filter(), "--region", region, "--owner", "team-a"}
	first := exec.CommandContext(ctx, program, append([]string{"adopt"}, command...)...)
	first.Env = []string{"RIGGER_URL=" + s.url, "RIGGER_TOKEN=" + s.tokens[s.admin]}
	require.NoError(t, first.Start())
	struck(t, tagging)
	require.NoError(t, first.Process.Signal(os.Interrupt))
	require.EqualError(t, first.Wait(), "exit status 130")
	s.worker.Stop(syscall.SIGKILL, time.Second)
	s.worker = s.startWorker()
	s.adoptAll(0, command...)

	res := s.get("halfway-again")
	require.Equal(t, client.Ready, res.Status)
	after, tagsAfter := h.describe(id)
	require.Equal(t, before, after)
	require.Equal(t, withRiggersTags(tags, res), tagsAfter)
	require.Empty(t, s.do(action(res.Name, client.PlanOnly)).Plan.Changes)
	require.Len(t, s.aws.Calls(changesAWS), 2)
}

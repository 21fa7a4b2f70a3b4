package e2e

import (
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/client"
	"github.com/rigger/rigger/internal/config"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/sandbox/faultproxy"
	"github.com/rigger/rigger/sandbox/process"
)

// startCLI leaves the command line running as a member of team-a.
func (s *stack) startCLI(args ...string) *process.Process {
	dir := s.t.TempDir()
	return s.own(process.Start(process.Spec{
		Path: program, Args: args, Dir: dir, Log: filepath.Join(dir, "log"),
		Env: []string{"RIGGER_URL=" + s.url, "RIGGER_TOKEN=" + s.tokens[s.a]},
	}))
}

func TestMainPathAStackAndARolloutOutliveEveryProcess(t *testing.T) {
	s := newStack(t, func(c *config.Config) { c.Worker.Lease = 10 * time.Second })
	publishNet := func(module string) {
		s.publish(folder(t, "blueprint.yaml", "name: net", "module/main.tf", module))
	}
	publishNet(`output "version" { value = 1 }`)
	first, second := s.submit(s.a, from("net", "outliving-a", nil)), s.submit(s.a, from("net", "outliving-b", nil))
	s.await(first, client.RunSucceeded)
	s.await(second, client.RunSucceeded)
	// Nothing in AWS refuses a second VPC, so a repeat would show.
	publishNet(`resource "aws_vpc" "this" { cidr_block = "10.0.0.0/16" }`)
	s.publish(folder(t, "blueprint.yaml", `name: nets
members:
  one: {blueprint: net}
  two: {blueprint: net, after: [one]}
`))

	// Each batch is in its first create, which AWS has made and Terraform has yet to hear of.
	creates := faultproxy.Action("CreateVpc")
	var clis []*process.Process
	for _, command := range []string{
		"blueprint rollout net --yes --batch 1",
		"apply outliving --blueprint nets --owner team-a --region " + region,
	} {
		reply := s.aws.Inject(creates, faultproxy.HoldReply(), 1)
		cli := s.startCLI(strings.Fields(command)...)
		select {
		case <-reply.Hit():
		case <-cli.Done():
			require.FailNow(t, "the command has ended", cli.Err())
		}
		clis = append(clis, cli)
	}
	for _, p := range append(clis, s.api, s.worker) {
		p.Kill()
	}
	require.Len(t, s.aws.Calls(creates), 2)
	s.startWorker()
	s.startAPI()

	s.await(&client.Run{ID: s.get("outliving").LastRunID}, client.RunSucceeded)
	rollouts, err := client.Collect(s.a.Batches(t.Context(), client.BatchFilter{}))
	require.NoError(t, err)
	require.Len(t, rollouts, 1)
	for rollout, err := range s.a.FollowBatch(t.Context(), rollouts[0].ID) {
		require.NoError(t, err)
		require.Contains(t, []client.BatchStatus{client.BatchRunning, client.BatchSucceeded}, rollout.Status)
	}
	require.Len(t, s.aws.Calls(creates), 4)
	for name, attempts := range map[string]int{"outliving-a": 2, "outliving-b": 1, "outliving-one": 2, "outliving-two": 1} {
		res := s.get(name)
		require.Equal(t, attempts, s.await(&client.Run{ID: res.LastRunID}, client.RunSucceeded).Attempt, name)
		made, err := cloud().DescribeVpcs(t.Context(), &ec2.DescribeVpcsInput{
			Filters: []types.Filter{{Name: new("tag:" + resource.TagID), Values: []string{res.ID}}},
		})
		require.NoError(t, err)
		require.Len(t, made.Vpcs, 1, name)
		state, err := s.admin.State(t.Context(), name, 0)
		require.NoError(t, err)
		require.Contains(t, string(state), *made.Vpcs[0].VpcId)
	}
}

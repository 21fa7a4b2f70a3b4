package e2e

import (
	"context"
	"errors"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/client"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/wire"
	"github.com/rigger/rigger/sandbox"
	"github.com/rigger/rigger/sandbox/faultproxy"
	"github.com/rigger/rigger/sandbox/process"
)

const (
	region = "us-east-1"
	teamA  = "group:default/team-a"
	teamB  = "group:default/team-b"
	// patience bounds every wait. It is no measure of speed, so it allows for a very busy machine.
	patience = 10 * time.Minute
)

// instance asks for a t3.micro for team-a.
func instance(name string) client.Request {
	return client.Request{
		Action: client.Apply, Name: name, Region: region, Owner: "team-a", Inputs: map[string]any{"instance_type": "t3.micro"},
	}
}

// bucket asks for a bucket for team-a.
func bucket(name string) client.Request {
	return client.Request{Action: client.Apply, Name: name, Region: region, Owner: "team-a", Blueprint: "aws-s3-bucket"}
}

func action(name string, a client.Action) client.Request {
	return client.Request{Action: a, Name: name}
}

func change(name, input string, value any) client.Request {
	return client.Request{Action: client.Apply, Name: name, Inputs: map[string]any{input: value}}
}

func (s *stack) submit(c *client.Client, request client.Request) *client.Run {
	s.t.Helper()
	s.requireOwnName(request.Name)
	accepted, err := c.Submit(s.t.Context(), request)
	require.NoError(s.t, err)
	return accepted.Run
}

// await waits until a run has finished or awaits approval, and requires that status.
func (s *stack) await(run *client.Run, status client.RunStatus) *client.Run {
	s.t.Helper()
	ctx, cancel := context.WithTimeout(s.t.Context(), patience)
	defer cancel()
	ended, err := s.admin.Wait(ctx, run.ID, client.RunWaiting)
	if err != nil || ended.Status != status {
		s.t.Log(s.log(run))
	}
	require.NoError(s.t, err)
	require.Equal(s.t, status, ended.Status, "%+v", ended.Error)
	return ended
}

// do submits a request as a member of team-a and requires its run to succeed.
func (s *stack) do(request client.Request) *client.Run {
	s.t.Helper()
	return s.await(s.submit(s.a, request), client.RunSucceeded)
}

// doAsForecast is do, and requires that the plan costs what the forecast said.
func (s *stack) doAsForecast(request client.Request) *client.Run {
	s.t.Helper()
	forecast, err := s.a.Forecast(s.t.Context(), request)
	require.NoError(s.t, err)
	run := s.do(request)
	s.requireEstimate(forecast.CostAfter, run.Plan.CostAfter)
	return run
}

// requireEstimate lets an estimate differ from its plan only upwards, by what runs, and if it says so.
func (s *stack) requireEstimate(estimated, planned *client.Cost) {
	s.t.Helper()
	if estimated != nil && estimated.Approximate {
		require.GreaterOrEqual(s.t, estimated.MonthlyUSD, planned.MonthlyUSD)
		require.Equal(s.t, planned.StoppedUSD, estimated.StoppedUSD)
	} else {
		require.Equal(s.t, planned, estimated)
	}
}

// transfer has team-a offer a resource to team-b, which accepts it.
func (s *stack) transfer(name string) {
	s.t.Helper()
	offer := s.await(s.submit(s.a, client.Request{Action: client.Apply, Name: name, Owner: "team-b"}), client.RunWaiting)
	_, err := s.b.Approve(s.t.Context(), offer.ID, client.Decision{})
	require.NoError(s.t, err)
	s.await(offer, client.RunSucceeded)
}

func (s *stack) get(name string) *client.Resource {
	s.t.Helper()
	res, err := s.admin.Resource(s.t.Context(), name)
	require.NoError(s.t, err)
	return res
}

func (s *stack) log(run *client.Run) string {
	s.t.Helper()
	var text strings.Builder
	for line, err := range s.admin.Logs(s.t.Context(), run.ID, 0) {
		require.NoError(s.t, err)
		text.WriteString(line.Text + "\n")
	}
	return text.String()
}

// cli runs the command line as a user, and returns its standard output, its standard error and its exit code.
func (s *stack) cli(c *client.Client, args ...string) (stdout, stderr string, code int) {
	s.t.Helper()
	var out, errOut strings.Builder
	cmd := exec.CommandContext(s.t.Context(), program, args...)
	cmd.Env, cmd.Dir = []string{"RIGGER_URL=" + s.url, "RIGGER_TOKEN=" + s.tokens[c]}, s.t.TempDir()
	cmd.Stdout, cmd.Stderr = &out, &errOut
	if err := cmd.Run(); cmd.ProcessState == nil {
		require.NoError(s.t, err)
	}
	return out.String(), errOut.String(), cmd.ProcessState.ExitCode()
}

// refused requires an API error with a status and a code.
func refused(t *testing.T, err error, status int, code string) client.Error {
	t.Helper()
	problem, ok := errors.AsType[*client.Error](err)
	require.True(t, ok, "expected a refusal, got %v", err)
	require.Equal(t, []any{status, code}, []any{client.StatusOf(err), problem.Code}, problem.Error())
	return *problem
}

func eventually(t *testing.T, check func(c *assert.CollectT)) {
	t.Helper()
	// Most checks ask Gitea, which starts git for each answer.
	require.EventuallyWithT(t, check, patience, 500*time.Millisecond)
}

// struck waits until a fault has struck.
func struck(t *testing.T, rule *faultproxy.Rule) {
	t.Helper()
	select {
	case <-rule.Hit():
	case <-time.After(patience):
		require.FailNow(t, "the call never came")
	}
}

// cloud looks at moto from outside, as an administrator.
func cloud() *ec2.Client { return ec2.NewFromConfig(servers.AWS.SDK(region)) }

func buckets() *s3.Client {
	return s3.NewFromConfig(servers.AWS.SDK(region), func(o *s3.Options) { o.UsePathStyle = true })
}

// instancesOf asks moto for every instance that was ever launched for a resource.
func instancesOf(t *testing.T, resourceID string) (instances []types.Instance) {
	t.Helper()
	reply, err := cloud().DescribeInstances(t.Context(), &ec2.DescribeInstancesInput{
		Filters: []types.Filter{{Name: new("tag:" + resource.TagID), Values: []string{resourceID}}},
	})
	require.NoError(t, err)
	for _, reservation := range reply.Reservations {
		instances = append(instances, reservation.Instances...)
	}
	return instances
}

// onlyInstance requires that just one instance was ever launched for a resource, and that it is in a state.
func onlyInstance(t *testing.T, resourceID string, state types.InstanceStateName) types.Instance {
	t.Helper()
	instances := instancesOf(t, resourceID)
	require.Len(t, instances, 1)
	require.Equal(t, state, instances[0].State.Name)
	return instances[0]
}

// gitea reads something of a repository straight from Gitea.
func gitea[T any](t require.TestingT, repo, path string) (reply T) {
	require.NoError(t, servers.Gitea.Call(context.Background(), http.MethodGet, "/repos/"+servers.GitOrg+"/"+repo+path, nil, &reply))
	return reply
}

func repoFile(t require.TestingT, repo, path string) string {
	return string(gitea[sandbox.Text](t, repo, "/raw/"+path))
}

// awaitLog waits until a process has logged some text.
func (s *stack) awaitLog(p *process.Process, text string) {
	s.t.Helper()
	eventually(s.t, func(c *assert.CollectT) {
		log, err := os.ReadFile(p.Log)
		require.NoError(c, err)
		require.Contains(c, string(log), text)
	})
}

func attributesOf(drift client.Drift) map[string]resource.AttributeChange {
	return wire.As[resource.Drift](drift).Attributes()
}

package e2e

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/client"
	"github.com/rigger/rigger/internal/config"
	"github.com/rigger/rigger/sandbox/faultproxy"
)

func TestTheRecordFollowsAnInstanceThatIsChangedInAWS(t *testing.T) {
	s := sharedStack(t)
	const name = "followed"
	request := instance(name)
	request.Protected = new(true)
	s.do(request)
	aws, small := consoleOf(t, s.get(name)), s.get(name).Cost.MonthlyUSD

	// A decision on a tag leaves a resize alone that no check has seen, and reports it.
	aws.tag("Patched", "yes")
	s.checkDrift(name)
	aws.stop()
	aws.resize("t3.large")
	require.True(t, s.settleDrift(name, "ignore").Plan.Empty())
	res := s.get(name)
	require.Equal(t, map[string][2]any{
		"aws_instance.this.instance_type": {"t3.micro", "t3.large"}, "aws_instance.this.instance_state": {"running", "stopped"},
	}, fromTo(res.Drift))
	require.Equal(t, []any{client.Stopped, "t3.large", ""}, []any{res.Status, res.InstanceType, res.Outputs["public_ip"]})
	require.Greater(t, res.Cost.MonthlyUSD, small)

	s.settleDrift(name, "accept")
	aws.start()
	s.checkDrift(name)
	require.Equal(t, []any{client.Ready, *aws.instance().PublicIpAddress}, []any{s.get(name).Status, s.get(name).Outputs["public_ip"]})
	preview := s.await(s.submit(s.a, client.Request{Action: client.Apply, Name: name, Description: new("Edited"), Preview: true}), client.RunWaiting)
	require.Equal(t, map[string][2]any{"aws_instance.this.instance_state": {"running", "stopped"}}, fromTo(client.Drift{Changes: preview.Plan.Changes}))

	aws.allowTermination()
	aws.terminate()
	s.checkDrift(name)
	for range 2 {
		res = s.get(name)
		require.Equal(t, []any{client.Failed, client.CodeMissing, client.PowerAbsent, 0.0}, []any{res.Status, res.Error.Code, res.Power, res.Cost.MonthlyUSD})
		require.NotContains(t, res.Outputs, "instance_id")
		require.Equal(t, aws.group, res.Outputs["security_group_id"])
		require.True(t, s.do(client.Request{Action: client.Apply, Name: name, Protected: new(false)}).Plan.Empty())
		require.Len(t, instancesOf(t, res.ID), 1)
	}
	s.do(action(name, client.Destroy))
}

func TestACancelledCreateShowsItsInstanceAndAnAbandonedUpdateIsDestroyed(t *testing.T) {
	s := newStack(t)
	const name = "half-made"
	shared := byHand(t, region).group("half-made-shared")
	request := instance(name)
	request.Inputs["create_security_group"], request.Inputs["security_group_ids"] = false, []string{shared}
	launched := s.aws.Inject(faultproxy.Action("RunInstances"), faultproxy.HoldReply(), 1)
	run := s.submit(s.a, request)
	struck(t, launched)
	_, err := s.a.Cancel(t.Context(), run.ID)
	require.NoError(t, err)
	require.Contains(t, s.await(run, client.RunCancelled).Effects, "The instance is now running, as t3.micro.")
	launched.Remove()
	res := s.get(name)
	require.Equal(t, []any{client.Failed, client.PowerRunning, run.ID}, []any{res.Status, res.Power, res.Error.RunID})
	total, _, _ := s.cli(s.a, "costs")
	require.Contains(t, total, "7.59")
	s.do(action(name, client.Apply))

	made := s.aws.Inject(faultproxy.Action("CreateSecurityGroup"), faultproxy.HoldReply(), 1)
	run = s.submit(s.a, change(name, "create_security_group", true))
	struck(t, made)
	_, err = s.a.Cancel(t.Context(), run.ID)
	require.NoError(t, err)
	s.await(run, client.RunCancelled)
	made.Remove()
	require.Len(t, groupsOf(t, res.ID), 1)
	s.do(action(name, client.Destroy))
	require.Empty(t, groupsOf(t, res.ID))
}

func TestARepositoryThatIsGoneOrArchivedIsShownAndRestored(t *testing.T) {
	s := newStack(t, pollEvery(time.Second), func(c *config.Config) { c.Owners = map[string]config.Guardrails{teamB: {ReviewOnly: new(true)}} })
	const name = "unrecorded"
	s.do(bucket(name))
	s.do(change(name, "versioning", true))
	s.transfer(name)
	eventually(t, func(c *assert.CollectT) { require.Contains(c, repoFile(c, name, "catalog-info.yaml"), "team-b") })
	forge := func(method string, body any) {
		require.NoError(t, servers.Gitea.Call(t.Context(), method, "/repos/"+servers.GitOrg+"/"+name, body, nil))
	}
	for i, spoil := range []func(){
		func() { forge(http.MethodPatch, map[string]bool{"archived": true}) },
		func() { forge(http.MethodDelete, nil) },
	} {
		// This pull request leaves its number behind, which a new repository gives out again.
		proposed, err := s.b.Submit(t.Context(), change(name, "force_destroy", i == 0))
		require.NoError(t, err)
		require.NotEmpty(t, proposed.PullRequestURL)
		spoil()
		state := []client.RepoState{client.RepoArchived, client.RepoGone}[i]
		eventually(t, func(c *assert.CollectT) { require.Equal(c, state, s.get(name).RepoState) })
		for _, request := range []client.Request{action(name, client.Release), change(name, "versioning", false)} {
			_, err := s.b.Submit(t.Context(), request)
			require.Equal(t, "Restore the repository first.", refused(t, err, http.StatusConflict, client.CodeConflict).Hint)
		}
		restored, err := s.b.RestoreRepository(t.Context(), name)
		require.NoError(t, err)
		require.Empty(t, restored.RepoState)
		require.Regexp(t, `versioning += true`, repoFile(t, name, valuesFile))
	}
	require.Len(t, gitea[[]struct{ SHA string }](t, name, "/commits"), 3)
	proposed, err := s.b.Submit(t.Context(), change(name, "versioning", false))
	require.NoError(t, err)
	require.Equal(t, 1, proposed.Run.Options.PullRequest)
}

package e2e

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/client"
	"github.com/rigger/rigger/sandbox/faultproxy"
)

var createRepository = faultproxy.Route(http.MethodPost, "/api/v1/orgs/*/repos")

// forecastProblems returns the field and the code of each problem in a request's forecast.
func (s *stack) forecastProblems(c *client.Client, request client.Request) (problems []string) {
	forecast, err := c.Forecast(s.t.Context(), request)
	require.NoError(s.t, err)
	for _, problem := range forecast.Problems {
		problems = append(problems, problem.Field+" "+problem.Code)
	}
	return problems
}

func TestSomeoneElsesRepositoryStopsACreate(t *testing.T) {
	s := newStack(t)
	theirs := map[string]any{"name": "taken", "description": "theirs", "auto_init": true}
	require.NoError(t, servers.Gitea.Call(t.Context(), http.MethodPost, "/orgs/"+servers.GitOrg+"/repos", theirs, nil))

	elsewhere := bucket("taken")
	elsewhere.Repo.Name = "taken-2"
	require.Equal(t, []string{"repo.name " + client.CodeRepositoryTaken}, s.forecastProblems(s.a, bucket("taken")))
	require.Empty(t, s.forecastProblems(s.a, elsewhere))

	failed := s.await(s.submit(s.a, bucket("taken")), client.RunFailed)
	require.Equal(t, client.CodeRepositoryTaken, failed.Error.Code)
	require.Empty(t, s.aws.Calls(faultproxy.Any))
	require.Empty(t, s.forecastProblems(s.a, action("taken", client.Destroy)))

	s.do(elsewhere)
	require.Contains(t, s.get("taken").RepoURL, "/taken-2")
	require.Equal(t, "theirs", gitea[struct{ Description string }](t, "taken", "").Description)
	require.Len(t, gitea[[]any](t, "taken", "/commits"), 1)
}

func TestOnlyACreateWaitsForTheForge(t *testing.T) {
	s := newStack(t)
	lost := s.forge.Inject(createRepository, faultproxy.DropReply(), 1)
	throttled := s.forge.Inject(faultproxy.Any, faultproxy.Throttle(), 2)
	s.do(bucket("outage"))
	require.Equal(t, []int{1, 2}, []int{lost.Hits(), throttled.Hits()})

	down := s.forge.Inject(faultproxy.Any, faultproxy.DropRequest(), faultproxy.Always)
	waiting := s.submit(s.a, bucket("outage-2"))
	s.do(change("outage", "versioning", true))
	s.do(action("outage", client.Destroy))
	still, err := s.a.Run(t.Context(), waiting.ID)
	require.NoError(t, err)
	require.Equal(t, client.RunQueued, still.Status)

	down.Remove()
	s.await(waiting, client.RunSucceeded)
	eventually(t, func(c *assert.CollectT) { require.True(c, gitea[repository](c, "outage", "").Archived) })
	require.Contains(t, repoFile(t, "outage", "terraform.tfvars"), "versioning")
}

func TestADestroyedNameIsFreeAgain(t *testing.T) {
	s := sharedStack(t)
	first := s.do(bucket("reborn"))
	s.do(action("reborn", client.Destroy))
	eventually(t, func(c *assert.CollectT) { require.True(c, gitea[repository](c, "reborn", "").Archived) })

	foreign := bucket("reborn")
	foreign.Owner = "team-b"
	require.Empty(t, s.forecastProblems(s.b, foreign))
	theirs := s.await(s.submit(s.b, foreign), client.RunSucceeded)
	require.Equal(t, "reborn-team-b", s.get("reborn").Repo.Name)
	require.Contains(t, repoFile(t, "reborn-team-b", "catalog-info.yaml"), theirs.ResourceID)
	require.True(t, gitea[repository](t, "reborn", "").Archived)
	s.await(s.submit(s.b, action("reborn", client.Destroy)), client.RunSucceeded)

	second := s.do(bucket("reborn"))
	require.NotEqual(t, first.ResourceID, second.ResourceID)
	require.False(t, gitea[repository](t, "reborn", "").Archived)
	require.Contains(t, repoFile(t, "reborn", "catalog-info.yaml"), second.ResourceID)
	history, err := client.Collect(s.a.RunsOf(t.Context(), first.ResourceID))
	require.NoError(t, err)
	require.Len(t, history, 2)
	require.Contains(t, s.log(first), "aws_s3_bucket.this: Creation complete")
}

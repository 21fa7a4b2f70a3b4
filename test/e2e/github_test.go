package e2e

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/client"
	"github.com/rigger/rigger/internal/config"
	"github.com/rigger/rigger/sandbox"
	"github.com/rigger/rigger/sandbox/githubfront"
)

// newGitHubStack is newStack as the App of a GitHub of the test's own.
func newGitHubStack(t *testing.T, rules func(*githubfront.Rules), adjust ...func(*config.Config)) (*stack, *sandbox.GitHub) {
	hub, err := sandbox.StartGitHub(servers.Gitea, t.TempDir())
	require.NoError(t, err)
	t.Cleanup(hub.Close)
	hub.Adjust(rules)
	return newStack(t, append(adjust, func(c *config.Config) { hub.Use(&c.Forge) })...), hub
}

func TestGitHubsLimitsHoldNothingUpForGood(t *testing.T) {
	const name = "limited"
	s, hub := newGitHubStack(t, func(r *githubfront.Rules) { r.ThrottledCreations, r.StatusesPerCommit = 1, 0 })
	recorded := func(value string) {
		eventually(t, func(c *assert.CollectT) { require.Regexp(c, `versioning += `+value, repoFile(c, name, valuesFile)) })
	}

	run := s.submit(s.a, bucket(name))
	s.awaitLog(s.api, "rate limit lifts")
	_, err := s.db.Exec(t.Context(), `UPDATE forge_limits SET until = now(); UPDATE records SET due_at = now()`)
	require.NoError(t, err)
	s.await(run, client.RunSucceeded)

	s.do(change(name, "versioning", true))
	recorded("true")
	s.awaitLog(s.api, "maximum number of statuses")

	// This refusal may pass, so the status is tried again, and still holds up neither commits nor the archiving.
	hub.Adjust(func(r *githubfront.Rules) { delete(r.Permissions, "statuses") })
	s.do(action(name, client.Check))
	s.do(change(name, "versioning", false))
	recorded("false")
	s.do(action(name, client.Destroy))
	eventually(t, func(c *assert.CollectT) { require.True(c, gitea[repository](c, name, "").Archived) })
	recorded("false")
}

func TestMainPathTheOwnersTeamCanPush(t *testing.T) {
	const name = "pushable"
	s, hub := newGitHubStack(t, func(r *githubfront.Rules) { delete(r.Permissions, "members") }, pollEvery(2*time.Second))
	for _, team := range []string{"team-a", "team-b"} {
		_, err := servers.Gitea.AddMember(t.Context(), "pusher-"+team, team)
		require.NoError(t, err)
	}
	levels := func(a, b string) {
		t.Helper()
		eventually(t, func(c *assert.CollectT) {
			for team, level := range map[string]string{"team-a": a, "team-b": b} {
				may := gitea[struct{ Permissions struct{ Push bool } }](c, name, "?sudo=pusher-"+team).Permissions
				require.Equal(c, level == "write", may.Push, team)
			}
		})
	}
	doctor := func(change func(*config.Config)) string {
		report, _, code := s.cli(nil, "doctor", "--only", "api", "--config", writeConfig(t, t.TempDir(), s.config, change))
		require.Zero(t, code, report)
		return report
	}

	// An App with the permissions of an earlier release works, and its repositories heal once it has the new one.
	s.do(bucket(name))
	s.awaitLog(s.api, "does not follow its owner")
	levels("read", "read")
	require.Regexp(t, `(?s)warn  forge teams: .*Members: read`, doctor(func(*config.Config) {}))
	hub.Adjust(func(r *githubfront.Rules) { r.Permissions["members"] = "read" })
	levels("write", "read")
	require.Regexp(t, `(?s)warn  forge teams: .*no team absent.*forge.teams`,
		doctor(func(c *config.Config) { c.Forge.Teams = map[string]string{"Team-A": "Absent"} }))

	s.await(s.submit(s.admin, client.Request{Action: client.Apply, Name: name, Owner: "team-b"}), client.RunSucceeded)
	levels("read", "write")
}

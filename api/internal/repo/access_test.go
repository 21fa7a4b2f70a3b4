package repo

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/sandbox/githubfront"
)

func TestAGranteeCanPushUntilRevoked(t *testing.T) {
	t.Parallel()
	for forge, open := range map[string]func(*testing.T) *bench{
		"Gitea":  func(t *testing.T) *bench { return newBench(t) },
		"GitHub": func(t *testing.T) *bench { b, _ := onGitHub(t); return b },
	} {
		t.Run(forge, func(t *testing.T) {
			t.Parallel()
			b, ctx, team, login := open(t), t.Context(), newName(), newName()
			repo := b.ensure()
			require.NoError(t, b.gitea.AddTeam(ctx, team))
			token, err := b.gitea.AddMember(ctx, login, team)
			require.NoError(t, err)
			mayPush := func() bool {
				seen, _, err := b.person(token).Repositories.Get(ctx, repo.Owner, repo.Name)
				require.NoError(t, err)
				return seen.Permissions["push"]
			}
			require.False(t, mayPush())
			for _, grantee := range []string{Team + team, User + login} {
				for range 2 {
					require.NoError(t, b.Grant(ctx, repo, grantee))
					require.True(t, mayPush(), grantee)
				}
				for range 2 {
					require.NoError(t, b.Revoke(ctx, repo, grantee))
					require.False(t, mayPush(), grantee)
				}
			}
			requireFinal(t, b.Grant(ctx, repo, Team+"absent"), CodeRefused, "no team absent")
			requireFinal(t, b.Grant(ctx, repo, User+"absent"), CodeRefused, "no user absent")
			require.NoError(t, b.Revoke(ctx, repo, Team+"absent"))
		})
	}
}

func TestAnAppThatCannotSeeTeamsIsNamed(t *testing.T) {
	t.Parallel()
	b, hub := onGitHub(t)
	require.NoError(t, b.CheckTeams(t.Context()))
	hub.Adjust(func(r *githubfront.Rules) { delete(r.Permissions, "members") })
	require.ErrorContains(t, b.CheckTeams(t.Context()), "Members: read")
}

func TestGitHubAccess(t *testing.T) {
	t.Parallel()
	s, ctx := newStandIn(t, "github.com", "api.github.com", false), t.Context()
	repo, push := Repository{ID: 7, ResourceID: testID, Owner: "infra", Name: s.gitea.want.Name}, fields{"permission": "push"}
	bare := func(op string, sends fields, status int) { s.script = append(s.script, step{op, sends, status, nil}) }

	s.expectRefresh()
	s.expect(opGetTeam, nil, http.StatusOK, nil)
	bare(opGetTeamRepo, nil, http.StatusNotFound)
	bare(opAddTeamRepo, push, http.StatusNoContent)
	require.NoError(t, s.Grant(ctx, repo, Team+"payments"))

	// An administrator is not lowered to pushing.
	s.expectRefresh()
	s.expect(opGetTeam, nil, http.StatusOK, nil)
	s.expect(opGetTeamRepo, nil, http.StatusOK, fields{"permissions": fields{"admin": true, "push": true, "pull": true}})
	require.NoError(t, s.Grant(ctx, repo, Team+"payments"))

	s.expectRefresh()
	s.expect(opGetLevel, nil, http.StatusOK, fields{"permission": "read"})
	bare(opAddUser, push, http.StatusNoContent)
	require.NoError(t, s.Grant(ctx, repo, User+"octocat"))

	for grantee, op := range map[string]string{Team + "payments": opDropTeamRepo, User + "octocat": opDropUser} {
		s.expectRefresh()
		bare(op, nil, http.StatusNoContent)
		require.NoError(t, s.Revoke(ctx, repo, grantee))
	}
}

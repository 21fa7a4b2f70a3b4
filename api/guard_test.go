package api

import (
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/internal/config"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/service/servicetest"
)

const teamA, teamB = "group:default/team-a", "group:default/team-b"

func (d door) memberOf(group string) *resource.IssuedToken {
	asked := resource.TokenRequest{Name: "test", User: "of-" + resource.ShortRef(group), Groups: []string{group}}
	issued, err := d.service.Tokens.IssueToken(d.t.Context(), servicetest.Admin, asked)
	require.NoError(d.t, err)
	return issued
}

func TestEveryRouteNeedsATokenThatIsInForce(t *testing.T) {
	d := newDoor(t)
	issued := d.memberOf(teamA)
	require.Equal(t, http.StatusNoContent, d.ask(http.MethodDelete, "/v1/tokens/"+issued.ID, issued.Secret, "").Code)

	_, api := new(server).router()
	require.NotEmpty(t, api.OpenAPI().Paths)
	for path := range api.OpenAPI().Paths {
		for _, token := range []string{"", issued.Secret} {
			d.strangers = newStrangers()
			reply := d.ask(http.MethodPost, strings.NewReplacer("{", "", "}", "").Replace(path), token, "{}")
			require.Equal(t, resource.CodeUnauthenticated, problemIn(t, reply).Code, path)
			require.Equal(t, "Bearer", reply.Header().Get("WWW-Authenticate"))
		}
	}
}

func TestOnlyAnOwnerChangesAndOnlyAnAdministratorAdministers(t *testing.T) {
	d := newDoor(t)
	run := "/v1/runs/" + servicetest.Queue(t, d.service, "web", teamA).ID
	owner, other := d.memberOf(teamA).Secret, d.memberOf(teamB).Secret
	for route, token := range map[string]string{
		`POST /v1/requests {"action": "destroy", "name": "web"}`:           other,
		`POST /v1/requests/validate {"action": "destroy", "name": "web"}`:  other,
		`PUT /v1/resources/web {"owner": "team-b", "region": "us-east-1"}`: other,
		`PATCH /v1/resources/web {"ttl": "2d"}`:                            other,
		`POST /v1/resources/web/settings/validate {"ttl": "2d"}`:           other,
		`POST /v1/resources/web/drift {"decision": "revert"}`:              other,
		`POST /v1/resources/web/state/forget {"address": "a.b"}`:           other,
		"GET /v1/resources/web/secrets":                                    other,
		"POST " + run + "/cancel":                                          other,

		"GET /v1/audit":                                     owner,
		"GET /v1/strays":                                    owner,
		"GET /v1/discoveries":                               owner,
		"GET /v1/resources/web/state":                       owner,
		"GET /v1/resources/web/state/latest":                owner,
		"POST /v1/resources/web/state/1/restore":            owner,
		"DELETE /v1/resources/web/used-by/db":               owner,
		"POST /v1/prices/refresh":                           owner,
		"POST /v1/blueprints {}":                            owner,
		`POST /v1/tokens {"name": "mine", "user": "other"}`: owner,
	} {
		parts := append(strings.SplitN(route, " ", 3), "")
		require.Equal(t, resource.CodeForbidden, problemIn(t, d.ask(parts[0], parts[1], token, parts[2])).Code, route)
	}

	read := d.ask(http.MethodGet, "/v1/resources/web", other, "")
	require.Equal(t, http.StatusOK, read.Code)
	require.Equal(t, "no-store", read.Header().Get("Cache-Control"))
	require.Equal(t, http.StatusOK, d.ask(http.MethodPost, run+"/cancel", owner, "").Code)
	require.Equal(t, http.StatusOK, d.ask(http.MethodGet, "/v1/audit", d.token(), "").Code)
}

func TestAPrivateOwnersValuesAreInNoReplyToAnother(t *testing.T) {
	d := newDoor(t, func(c *config.Config) { c.Defaults.Private = new(true) })
	run := "/v1/runs/" + servicetest.Queue(t, d.service, "web", teamA).ID
	owner, other := d.memberOf(teamA).Secret, d.memberOf(teamB).Secret
	for _, path := range []string{"/v1/resources", "/v1/resources/web", "/v1/resources/web/siblings"} {
		require.Contains(t, d.ask(http.MethodGet, path, owner, "").Body.String(), `"inputs":{"instance_type"`, path)
		require.NotContains(t, d.ask(http.MethodGet, path, other, "").Body.String(), `"inputs":{"instance_type"`, path)
	}
	for _, path := range []string{run + "/logs", "/v1/resources/web/revisions", "/v1/resources/web/module"} {
		require.Equal(t, http.StatusOK, d.ask(http.MethodGet, path, owner, "").Code, path)
		require.Equal(t, http.StatusForbidden, d.ask(http.MethodGet, path, other, "").Code, path)
	}
}

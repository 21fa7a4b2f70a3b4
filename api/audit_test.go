package api

import (
	"encoding/json"
	"fmt"
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/client"
	"github.com/rigger/rigger/internal/service/servicetest"
)

func TestEachRefusedOperationIsRecordedOnceAndNoForecastIs(t *testing.T) {
	d := newDoor(t)
	run := servicetest.Queue(t, d.service, "web", teamA)
	other := d.memberOf(teamB).Secret
	const destroy = `{"action": "destroy", "name": "web"}`
	for _, call := range [][3]string{
		{http.MethodPost, "/v1/requests/validate", destroy},
		{http.MethodPost, "/v1/resources/web/settings/validate", `{"ttl": "2d"}`},
		{http.MethodPost, "/v1/requests", destroy},
		{http.MethodGet, "/v1/resources/WEB/secrets"},
		{http.MethodPost, "/v1/runs/" + run.ID + "/cancel"},
		{http.MethodPost, publishPath, "{}"},
		{http.MethodGet, "/v1/webhooks"},
	} {
		require.Equal(t, http.StatusForbidden, d.ask(call[0], call[1], other, call[2]).Code, call[1])
	}

	admin := d.memberOf("group:default/auditors").Secret
	d.service.Policy.Config().Administrators = []string{"group:default/auditors"}
	var page client.Page[client.AuditEntry]
	reply := d.ask(http.MethodGet, "/v1/audit?outcome=Denied&actor=of-team-b", admin, "")
	require.NoError(t, json.Unmarshal(reply.Body.Bytes(), &page))
	var said []string
	for _, entry := range page.Items {
		require.Equal(t, client.CodeForbidden, entry.Code)
		said = append(said, fmt.Sprintf("%s/%s/%s", entry.Action, entry.Resource, entry.RunID))
	}
	require.Equal(t, []string{
		"denied.list_webhooks//", "denied.publish_blueprint//", "denied.cancel_run/web/" + run.ID,
		"denied.get_secrets/web/", "denied.destroy/web/",
	}, said)
}

package e2e

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/client"
	"github.com/rigger/rigger/internal/config"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/sandbox/faultproxy"
)

// portalInbox stands in for Backstage's events route. It is down for the first notification that it is sent.
func portalInbox(t *testing.T) (use func(*config.Config), received func() []resource.Notification) {
	var mu sync.Mutex
	var notifications []resource.Notification
	down := true
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var event resource.Event
		assert.NoError(t, json.NewDecoder(r.Body).Decode(&event))
		assert.Equal(t, "/api/rigger/events Bearer events-token", r.URL.Path+" "+r.Header.Get("Authorization"))
		mu.Lock()
		defer mu.Unlock()
		if event.Notification != nil && down {
			down = false
			w.WriteHeader(http.StatusBadGateway)
		} else if event.Notification != nil {
			notifications = append(notifications, *event.Notification)
		}
	}))
	t.Cleanup(server.Close)
	return func(c *config.Config) { c.Backstage.URL, c.Backstage.EventsToken = server.URL, "events-token" },
		func() []resource.Notification {
			mu.Lock()
			defer mu.Unlock()
			return append([]resource.Notification{}, notifications...)
		}
}

// comeDue moves one of the resources' times to the present, and waits for the run that this starts.
func (s *stack) comeDue(name, column string, expected client.Action) {
	s.t.Helper()
	before := s.get(name).LastRunID
	_, err := s.db.Exec(s.t.Context(), `UPDATE resources SET `+column+` = now() WHERE name = $1`, name)
	require.NoError(s.t, err)
	eventually(s.t, func(c *assert.CollectT) { require.NotEqual(c, before, s.get(name).LastRunID) })
	require.Equal(s.t, expected, s.await(&client.Run{ID: s.get(name).LastRunID}, client.RunSucceeded).Action)
}

func TestMainPathSchedulesAndExpiriesFireOnceWithTwoWorkers(t *testing.T) {
	portal, notifications := portalInbox(t)
	s := newStack(t, portal)
	s.startWorker()
	// window is a daily schedule that starts and stops some hours from now.
	window := func(start, stop int) *client.Schedule {
		at := func(hours int) string { return time.Now().UTC().Add(time.Duration(hours) * time.Hour).Format("15:04") }
		return &client.Schedule{TimeZone: "UTC", Days: []string{"mon", "tue", "wed", "thu", "fri", "sat", "sun"}, Start: at(start), Stop: at(stop)}
	}
	request := instance("timed")
	request.TTL, request.Schedule = "2d", window(2, 4)
	run := s.do(request)
	id := *onlyInstance(t, run.ResourceID, types.InstanceStateNameRunning).InstanceId

	s.comeDue("timed", "scheduled_at", client.Stop)
	onlyInstance(t, run.ResourceID, types.InstanceStateNameStopped)
	require.True(t, s.get("timed").ScheduledAt.After(time.Now()))
	_, err := s.a.Configure(t.Context(), "timed", client.Settings{Schedule: window(-2, 2), TTL: "1h"})
	require.NoError(t, err)
	s.comeDue("timed", "scheduled_at", client.Start)
	require.Equal(t, id, *onlyInstance(t, run.ResourceID, types.InstanceStateNameRunning).InstanceId)

	eventually(t, func(c *assert.CollectT) { require.NotEmpty(c, notifications()) })
	warned := s.get("timed").ExpiresAt
	extended, err := s.a.Configure(t.Context(), "timed", client.Settings{Extend: "2d"})
	require.NoError(t, err)
	require.Equal(t, 48*time.Hour, extended.ExpiresAt.Sub(*warned))
	s.comeDue("timed", "expires_at", client.Destroy)
	onlyInstance(t, run.ResourceID, types.InstanceStateNameTerminated)

	var history []string
	for run, err := range s.a.RunsOf(t.Context(), "timed") {
		require.NoError(t, err)
		history = append(history, string(run.Action)+" by "+run.Via)
	}
	require.Equal(t, []string{"destroy by expiry", "start by schedule", "stop by schedule", "apply by token"}, history)
	eventually(t, func(c *assert.CollectT) { require.Len(c, notifications(), 2) })
	require.Equal(t, "timed has expired and was destroyed", notifications()[1].Title)
	require.Equal(t, []any{"expiry", []string{teamA}}, []any{notifications()[0].Topic, notifications()[0].Recipients})
}

func TestAFailureIsToldAndEarlierInputsReturn(t *testing.T) {
	portal, notifications := portalInbox(t)
	s := newStack(t, portal, func(c *config.Config) { c.Upkeep.Retention = 24 * time.Hour })
	first := s.do(bucket("earlier"))
	s.do(change("earlier", "tags", map[string]any{"Team": "second"}))

	denied := s.aws.Inject(func(call faultproxy.Call) bool { return strings.Contains(call.Body, "VersioningConfiguration") },
		faultproxy.AWSError(http.StatusForbidden, "AccessDenied", "No."), faultproxy.Always)
	failed := s.await(s.submit(s.a, change("earlier", "versioning", true)), client.RunFailed)
	denied.Remove()
	res := s.get("earlier")
	failed.Error.RunID = failed.ID
	require.Equal(t, []any{client.Failed, 2, failed.Error}, []any{res.Status, res.Revision, res.Error})
	eventually(t, func(c *assert.CollectT) {
		require.Len(c, notifications(), 1)
		require.Equal(c, "failure", gitea[struct{ State string }](c, "earlier", "/commits/main/status").State)
	})
	require.Equal(t, "/rigger/runs/"+failed.ID, notifications()[0].Link)

	last := s.do(client.Request{Action: client.Apply, Name: "earlier", Revision: 1})
	require.Empty(t, s.get("earlier").Inputs)
	revisions, err := client.Collect(s.a.Revisions(t.Context(), "earlier"))
	require.NoError(t, err)
	require.Len(t, revisions, 3, "the failed revision was never in force")

	s.worker.Kill()
	_, err = s.db.Exec(t.Context(), `
		UPDATE runs SET finished_at = finished_at - interval '2 days' WHERE revision < 4;
		UPDATE states SET created_at = created_at - interval '2 days';
		DELETE FROM turns`)
	require.NoError(t, err)
	s.startWorker()
	eventually(t, func(c *assert.CollectT) {
		versions, err := client.Collect(s.admin.StateVersions(t.Context(), "earlier"))
		require.NoError(c, err)
		require.Len(c, versions, 1)
	})
	require.Empty(t, s.log(first))
	require.NotEmpty(t, s.log(last))
	require.True(t, s.do(action("earlier", client.Apply)).Plan.Empty())
}

package audit_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/internal/config"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/service/bulk"
	"github.com/rigger/rigger/internal/service/request"
	st "github.com/rigger/rigger/internal/service/servicetest"
	"github.com/rigger/rigger/internal/store"
)

func listening(t *testing.T, adjust ...func(*config.Config)) *st.World {
	w := st.NewWorld(t, append([]func(*config.Config){st.Guarded}, adjust...)...)
	require.NoError(t, w.Store.KeepWebhook(t.Context(), "all", resource.EventTypes))
	return w
}

// entries returns the oldest first.
func entries(w *st.World, filter store.AuditFilter) []*resource.AuditEntry {
	page, err := w.Store.AuditEntries(w.T.Context(), filter, store.Paging{Limit: 500})
	require.NoError(w.T, err)
	slices.Reverse(page.Items)
	return page.Items
}

func denials(w *st.World) []*resource.AuditEntry {
	return entries(w, store.AuditFilter{Outcome: resource.OutcomeDenied})
}

// events takes all that wait.
func events(w *st.World) (all []resource.WebhookEvent, types []string) {
	for {
		posts, err := w.Store.ClaimPosts(w.T.Context(), "all", 1, time.Minute)
		require.NoError(w.T, err)
		if len(posts) == 0 {
			return all, types
		}
		require.NoError(w.T, w.Store.EndPost(w.T.Context(), posts[0], true))
		all, types = append(all, posts[0].Event), append(types, posts[0].Event.Type)
	}
}

func onlyNano(c *config.Config) { c.Defaults.InstanceTypes = []string{"t3.nano"} }

func TestTheRecordSaysWhoApprovedWhichPlanAndHowItEnded(t *testing.T) {
	w := listening(t)
	held := w.Hold(st.DevA, st.InProduction("web", st.TeamA))
	require.NoError(t, w.Approve(st.LeadA, held))
	ended := w.Ends(st.Completes, resource.RunSucceeded)

	record := entries(w, store.AuditFilter{RunID: held.ID})
	require.Len(t, record, 3)
	given := []resource.Endorsement{{By: st.LeadA.User, For: st.TeamA, PlanDigest: held.Plan.Digest}}
	for i, action := range []string{"run.approve", "run.succeeded"} {
		entry := record[i+1]
		require.Equal(t, []any{action, st.DevA.User, held.Plan.Digest, given, ended.GuardrailsVersion},
			[]any{entry.Action, entry.Requester, entry.PlanDigest, entry.Approvals, entry.GuardrailsVersion})
	}
	require.Equal(t, record[2:], entries(w, store.AuditFilter{Outcome: "succeeded", Owner: st.TeamA, PlanDigest: held.Plan.Digest}))

	told, types := events(w)
	require.Equal(t, []string{"run.queued", "run.awaiting_approval", "run.queued", "run.applying", "run.succeeded"}, types)
	for _, event := range told {
		require.Equal(t, []string{held.ID, event.Type}, []string{event.Data.RunID, "run." + event.Data.Status})
	}
}

func TestARunThatFailsOrIsRejectedHasOneOutcome(t *testing.T) {
	w := listening(t)
	w.Reject(st.LeadA, w.Hold(st.DevA, st.InProduction("web", st.TeamA)))
	w.Run(st.DevA, st.Creation("db", st.TeamA, "t3.nano"), st.FailsPlanning, resource.RunFailed)
	for outcome, code := range map[string]string{"cancelled": resource.CodeRejected, "failed": "aws_error"} {
		record := entries(w, store.AuditFilter{Outcome: outcome})
		require.Len(t, record, 1)
		require.Equal(t, code, record[0].Code)
	}
}

func TestADenialOnArrivalOutlastsItsTransactionButAForecastLeavesNothing(t *testing.T) {
	w := listening(t, onlyNano)
	big := st.OnWeb(st.Creation("web", st.TeamA, "t3.large"))
	order := request.Order{Request: big, Declared: &resource.Declaration{}}
	file := bulk.Request{Declared: []request.Order{order}}
	noObstacle := func(*resource.Resource) *resource.Error { return nil }

	require.NotEmpty(t, w.Forecast(st.DevA, big).Problems)
	_, err := w.Bulk.Forecast(t.Context(), st.DevA, file, noObstacle)
	require.NoError(t, err)
	require.Empty(t, denials(w))

	w.Refuses(st.DevA, big, resource.CodeDenied, "t3.large")
	w.Refuses(st.DevB, big, resource.CodeForbidden, "")
	_, err = w.Bulk.Submit(t.Context(), st.DevA, "", file, noObstacle)
	require.Equal(t, resource.CodeDenied, resource.CodeOf(err))

	var said []string
	for _, entry := range denials(w) {
		said = append(said, fmt.Sprintln(entry.Actor, entry.Action, entry.Resource, entry.Owner, entry.Code))
	}
	byGuardrail := fmt.Sprintln(st.DevA.User, "denied.apply web", st.TeamA, "policy_denied")
	require.Equal(t, []string{byGuardrail, fmt.Sprintln(st.DevB.User, "denied.apply web", st.TeamA, "forbidden"), byGuardrail}, said)
	require.Contains(t, denials(w)[0].Detail, "t3.large")
	_, types := events(w)
	require.Equal(t, slices.Repeat([]string{resource.EventDenied}, 3), types)
}

func TestAPrivateOwnersDenialsQuoteNoValue(t *testing.T) {
	w := listening(t, func(c *config.Config) {
		c.Owners[st.TeamA] = config.Guardrails{Private: new(true), InstanceTypes: []string{"t3.nano"}}
		c.Rules = []config.Rule{{Name: "no-creates", Effect: config.EffectDeny, Message: "Not t3.anything.", When: "plan.add > 0"}}
	})
	w.Refuses(st.DevA, st.OnWeb(st.Creation("web", st.TeamA, "t3.large")), resource.CodeDenied, "t3.large")
	run := w.Run(st.DevA, st.Creation("web", st.TeamA, "t3.nano"), st.Completes, resource.RunFailed)

	record := denials(w)
	require.Len(t, record, 2)
	require.Equal(t, []string{"run.failed", run.ID, "apply: by the rule no-creates"},
		[]string{record[1].Action, record[1].RunID, record[1].Detail})
	told, types := events(w)
	require.Equal(t, []string{"request.denied", "run.queued", "request.denied", "run.failed"}, types)
	text, err := json.Marshal([]any{record, told})
	require.NoError(t, err)
	// The digests of this world's plans are no hashes.
	require.NotContains(t, strings.ReplaceAll(string(text), "{t3.nano", ""), "t3.")
}

func TestAFloodOfDenialsIsBoundedAndHidesNoOther(t *testing.T) {
	w := listening(t, onlyNano)
	for range 25 {
		w.Refuses(st.DevA, st.OnWeb(st.Creation("web", st.TeamA, "t3.large")), resource.CodeDenied, "")
	}
	w.Refuses(st.DevA, st.OnWeb(st.Creation("db", st.TeamA, "t3.large")), resource.CodeDenied, "")
	record := denials(w)
	require.Len(t, record, 22)
	require.Equal(t, []string{"denied.flood", "db"}, []string{record[20].Action, record[21].Resource})
}

func TestDriftIsAnEventAndItsCheckIsNone(t *testing.T) {
	w := listening(t)
	made := w.Do(st.DevA, st.Creation("web", st.TeamA, "t3.nano"))
	events(w)
	delete(w.Cloud, made.ResourceID)
	check := request.Order{Request: resource.Request{Action: resource.Check, Name: "web"}}
	_, err := w.Ask(resource.Caller{User: resource.System, Admin: true}, check)
	require.NoError(t, err)
	w.Work(st.Completes)
	told, types := events(w)
	require.Equal(t, []string{resource.EventDrift}, types)
	require.Equal(t, resource.EventData{Resource: "web", Owner: st.TeamA, Status: "missing"}, told[0].Data)
}

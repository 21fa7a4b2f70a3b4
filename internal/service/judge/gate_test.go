package judge_test

import (
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/internal/config"
	"github.com/rigger/rigger/internal/resource"
	st "github.com/rigger/rigger/internal/service/servicetest"
	"github.com/rigger/rigger/internal/store"
)

func TestAQuotaCountsWhatRunsWhateverIsIgnored(t *testing.T) {
	w := st.NewWorld(t)
	w.Run(st.DevB, st.Creation("web", st.TeamB, "m5.large"), st.IsCancelledHalfWay, resource.RunCancelled)
	request := st.Typed("web", "t3.nano")
	request.Ignore = st.Ignoring[1]
	w.Do(st.DevB, request)
	require.Equal(t, "m5.large", w.Get("web").InstanceType)
	_, err := w.Try(st.DevB, st.Creation("other", st.TeamB, "m5.large"))
	require.Equal(t, resource.CodeQuota, resource.CodeOf(err))

	id := w.Do(st.DevB, resource.Request{Name: "web", Ignore: st.Ignoring[2]}).ResourceID
	w.Do(st.DevB, resource.Request{Action: resource.Stop, Name: "web"})
	w.Cloud[id] = st.Machine{Type: "t3.nano", Owner: st.TeamB, Power: resource.PowerRunning}
	require.Equal(t, resource.CodeQuota, w.Run(st.DevB, st.Typed("web", "m5.xlarge"), st.Completes, resource.RunFailed).Error.Code)
}

func TestATransferIsReviewedForEachOwner(t *testing.T) {
	w := st.NewWorld(t)
	request := st.Creation("web", st.TeamA, "t3.nano")
	request.Tags = []string{"production"}
	require.NoError(t, w.Approve(st.LeadA, w.Hold(st.DevA, request)))
	w.Ends(st.Completes, resource.RunSucceeded)

	run := w.Hold(st.DevA, resource.Request{Name: "web", Owner: st.TeamB})
	require.Equal(t, []string{"Change owner from team-a to team-b."}, run.Asks)
	require.NoError(t, w.Approve(st.LeadB, run))
	require.ErrorContains(t, w.Approve(st.LeadB, run), "Only an approver for "+st.TeamA)
	require.Nil(t, w.Work(st.Completes))
	require.NoError(t, w.Approve(st.LeadA, run))
	w.Ends(st.Completes, resource.RunSucceeded)
}

func TestAnExpiryTakesEffectOnlyOnceTheGateOpens(t *testing.T) {
	w := st.NewWorld(t, func(c *config.Config) {
		c.Rules = append(c.Rules, config.Rule{Name: "kept", Effect: config.EffectReview, Message: "It would never expire.",
			When: `has(before.expires_at) && !has(resource.expires_at)`})
	})
	w.Do(st.DevA, st.Creation("web", st.TeamA, "t3.nano"))
	request := st.Typed("web", "t3.medium")
	request.TTL = "2h"
	_, err := w.Try(st.DevA, request)
	require.NoError(t, err)
	require.NotNil(t, w.Get("web").ExpiresAt, "no rule is known to hold yet")
	run := w.Ends(st.Completes, resource.RunWaiting)
	require.Nil(t, w.Get("web").ExpiresAt)
	w.Reject(st.LeadA, run)
	require.Nil(t, w.Get("web").ExpiresAt)

	_, err = w.Retry(st.DevA, run)
	require.NoError(t, err)
	require.NoError(t, w.Approve(st.LeadA, w.Ends(st.Completes, resource.RunWaiting)))
	approved := time.Now()
	w.Ends(st.Completes, resource.RunSucceeded)
	require.True(t, w.Get("web").ExpiresAt.After(approved.Add(2*time.Hour)), "the wait does not shorten the lifetime")

	_, err = w.Requests.Arrange(t.Context(), st.DevA, "web", resource.Settings{TTL: "never"})
	require.Equal(t, resource.CodeReviewRequired, resource.CodeOf(err))
	_, err = w.Requests.Arrange(t.Context(), st.DevA, "web", resource.Settings{Extend: "1h", AutoRevert: new(true)})
	require.NoError(t, err)
	_, err = w.Try(st.DevA, resource.Request{Action: resource.Apply, Name: "web", TTL: "never"})
	require.NoError(t, err)
	require.NotNil(t, w.Get("web").ExpiresAt)
}

func TestAReferenceOfAReviewOnlyOwnerIsReviewed(t *testing.T) {
	w := st.NewWorld(t, func(c *config.Config) {
		c.Owners[st.TeamB] = config.Guardrails{ReviewOnly: new(true), Approvers: []string{st.LeadsB}}
	})
	group := st.GroupOf(w.Do(st.DevB, st.Creation("source", st.TeamB, "t3.nano")).ResourceID)
	request := st.Creation("web", st.TeamB, "t3.nano")
	request.Inputs["security_group_ids"] = []string{group}
	w.Do(st.DevB, request)
	require.NoError(t, w.Approve(st.LeadB, w.Hold(st.DevB, st.Following("web", "source"))))
	w.Ends(st.Completes, resource.RunSucceeded)
	w.Do(st.DevB, resource.Request{Name: "web"})

	w.Edit("source", func(res *resource.Resource) { res.Outputs["security_group_id"] = "sg-0123456789abcdef0" })
	require.Equal(t, []string{"security_group_ids changes with source.security_group_id, with no pull request."}, w.Hold(st.DevB, resource.Request{Name: "web"}).Approval.Reasons)
}

func TestAnotherOwnersResourceIsUsedOnlyWithConsent(t *testing.T) {
	w := st.NewWorld(t)
	group := st.GroupOf(w.Do(st.DevA, st.Creation("db", st.TeamA, "t3.nano")).ResourceID)
	w.Do(st.DevB, st.Creation("web", st.TeamB, "t3.nano"))
	joining := resource.Request{Name: "web", Inputs: map[string]any{"security_group_ids": []string{group}}}
	for _, request := range []resource.Request{joining, st.Following("web", "db")} {
		run := w.Hold(st.DevB, request)
		require.Len(t, run.Approval.Reasons, 1)
		require.Contains(t, run.Approval.Reasons[0], "which team-a has not shared with team-b")
		require.ErrorContains(t, w.Approve(st.LeadB, run), "Only a member of "+st.TeamA)
		w.Reject(st.DevA, run)
	}

	w.Do(st.DevA, resource.Request{Name: "db", SharedWith: []string{" Team-B "}})
	w.Do(st.DevB, st.Following("web", "db"))
	w.Do(st.DevA, resource.Request{Name: "db", SharedWith: []string{}})
	w.Do(st.DevB, st.Typed("web", "t3.micro"))

	_, err := w.Try(st.DevA, resource.Request{Action: resource.Destroy, Name: "db"})
	require.ErrorContains(t, err, "in use by web (team-b)")
	_, err = w.Edits.Cut(t.Context(), st.DevA, "db", "web")
	require.Equal(t, resource.CodeForbidden, resource.CodeOf(err))
	w.Hold(st.DevB, resource.Request{Name: "web", Tags: []string{"production"}})
	cut, err := w.Edits.Cut(t.Context(), st.Admin, "db", "web")
	require.NoError(t, err)
	require.Equal(t, []any{resource.Ready, 0, []any{group}}, []any{cut.Status, len(cut.References), cut.Inputs["security_group_ids"]})
	_, err = w.Edits.Cut(t.Context(), st.Admin, "db", "web")
	require.ErrorContains(t, err, "does not refer to")
	w.Do(st.DevA, resource.Request{Action: resource.Destroy, Name: "db"})
}

func TestAStatesIDsAreStoredAsDigests(t *testing.T) {
	w := st.NewWorld(t)
	id := w.Do(st.DevA, st.Creation("web", st.TeamA, "t3.nano")).ResourceID
	require.NoError(t, w.Store.InTx(t.Context(), func(tx *store.Tx) error {
		return tx.AddState(t.Context(), id, &store.State{StateVersion: resource.StateVersion{Source: store.StateUploaded}, Sealed: []byte{0}, CloudIDs: []string{"hunter2"}})
	}))
	_, err := w.Edits.RestoreState(t.Context(), st.Admin, "web", 1)
	require.NoError(t, err)
	held, err := w.Store.Holds(t.Context(), []string{"hunter2"})
	require.NoError(t, err)
	require.Equal(t, []store.Hold{{Key: "hunter2", Name: "web"}}, held)

	conn, err := pgx.Connect(t.Context(), w.Config.Database.URL)
	require.NoError(t, err)
	defer conn.Close(t.Context())
	var stored string
	require.NoError(t, conn.QueryRow(t.Context(), `SELECT string_agg(states::text, '') FROM states`).Scan(&stored))
	require.NotContains(t, stored, "hunter2")
}

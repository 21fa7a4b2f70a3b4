package service_test

import (
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/internal/config"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/service/servicetest"
	"github.com/rigger/rigger/internal/store"
)

func TestAQuotaCountsWhatRunsWhateverIsIgnored(t *testing.T) {
	w := newWorld(t)
	w.run(devB, creation("web", teamB, "m5.large"), isCancelledHalfWay, resource.RunCancelled)
	request := typed("web", "t3.nano")
	request.Ignore = ignoring[1]
	w.do(devB, request)
	require.Equal(t, "m5.large", w.get("web").InstanceType)
	_, err := w.try(devB, creation("other", teamB, "m5.large"))
	require.Equal(t, resource.CodeQuota, resource.CodeOf(err))

	id := w.do(devB, resource.Request{Name: "web", Ignore: ignoring[2]}).ResourceID
	w.do(devB, resource.Request{Action: resource.Stop, Name: "web"})
	w.cloud[id] = machine{Type: "t3.nano", Owner: teamB, Power: resource.PowerRunning}
	require.Equal(t, resource.CodeQuota, w.run(devB, typed("web", "m5.xlarge"), completes, resource.RunFailed).Error.Code)
}

func TestATransferIsReviewedForEachOwner(t *testing.T) {
	w := newWorld(t)
	request := creation("web", teamA, "t3.nano")
	request.Tags = []string{"production"}
	require.NoError(t, w.approve(leadA, w.hold(devA, request)))
	w.ends(completes, resource.RunSucceeded)

	run := w.hold(devA, resource.Request{Name: "web", Owner: teamB})
	require.Equal(t, []string{"Change owner from team-a to team-b."}, run.Asks)
	require.NoError(t, w.approve(leadB, run))
	require.ErrorContains(t, w.approve(leadB, run), "Only an approver for "+teamA)
	require.Nil(t, w.work(completes))
	require.NoError(t, w.approve(leadA, run))
	w.ends(completes, resource.RunSucceeded)
}

func TestAnExpiryTakesEffectOnlyOnceTheGateOpens(t *testing.T) {
	w := newWorld(t, func(c *config.Config) {
		c.Rules = append(c.Rules, config.Rule{Name: "kept", Effect: config.EffectReview, Message: "It would never expire.",
			When: `has(before.expires_at) && !has(resource.expires_at)`})
	})
	w.do(devA, creation("web", teamA, "t3.nano"))
	request := typed("web", "t3.medium")
	request.TTL = "2h"
	_, err := w.try(devA, request)
	require.NoError(t, err)
	require.NotNil(t, w.get("web").ExpiresAt, "no rule is known to hold yet")
	run := w.ends(completes, resource.RunWaiting)
	require.Nil(t, w.get("web").ExpiresAt)
	w.reject(leadA, run)
	require.Nil(t, w.get("web").ExpiresAt)

	_, err = w.retry(devA, run)
	require.NoError(t, err)
	require.NoError(t, w.approve(leadA, w.ends(completes, resource.RunWaiting)))
	approved := time.Now()
	w.ends(completes, resource.RunSucceeded)
	require.True(t, w.get("web").ExpiresAt.After(approved.Add(2*time.Hour)), "the wait does not shorten the lifetime")

	_, err = w.Requests.Arrange(t.Context(), devA, "web", resource.Settings{TTL: "never"})
	require.Equal(t, resource.CodeReviewRequired, resource.CodeOf(err))
	_, err = w.Requests.Arrange(t.Context(), devA, "web", resource.Settings{Extend: "1h", AutoRevert: new(true)})
	require.NoError(t, err)
	_, err = w.try(devA, resource.Request{Action: resource.Apply, Name: "web", TTL: "never"})
	require.NoError(t, err)
	require.NotNil(t, w.get("web").ExpiresAt)
}

func TestAnExpiryThatIsCalledOffComesAgain(t *testing.T) {
	w := newWorld(t)
	w.do(devB, creation("web", teamB, "t3.nano"))
	w.edit("web", func(res *resource.Resource) { res.ExpireAt(new(time.Now().Add(-time.Minute))) })
	require.NoError(t, w.Clock.Tick(t.Context()))
	_, err := w.Approvals.Cancel(t.Context(), devB, w.get("web").ActiveRunID, "")
	require.NoError(t, err)
	res := w.get("web")
	require.True(t, res.ExpiresAt.After(time.Now()) && res.Expiry < resource.ExpiryFired)
	require.Contains(t, w.notices()[0].Description, "called off. It expires again")
}

func following(name, source string) resource.Request {
	return resource.Request{Name: name, References: map[string]string{"security_group_ids": source + ".security_group_id"}}
}

func TestAReferenceOfAReviewOnlyOwnerIsReviewed(t *testing.T) {
	w := newWorld(t, func(c *config.Config) {
		c.Owners[teamB] = config.Guardrails{ReviewOnly: new(true), Approvers: []string{leadsB}}
	})
	group := groupOf(w.do(devB, creation("source", teamB, "t3.nano")).ResourceID)
	request := creation("web", teamB, "t3.nano")
	request.Inputs["security_group_ids"] = []string{group}
	w.do(devB, request)
	require.NoError(t, w.approve(leadB, w.hold(devB, following("web", "source"))))
	w.ends(completes, resource.RunSucceeded)
	w.do(devB, resource.Request{Name: "web"})

	w.edit("source", func(res *resource.Resource) { res.Outputs["security_group_id"] = "sg-0123456789abcdef0" })
	require.Equal(t, []string{"security_group_ids changes with source.security_group_id, with no pull request."}, w.hold(devB, resource.Request{Name: "web"}).Approval.Reasons)
}

func TestAnotherOwnersResourceIsUsedOnlyWithConsent(t *testing.T) {
	w := newWorld(t)
	group := groupOf(w.do(devA, creation("db", teamA, "t3.nano")).ResourceID)
	w.do(devB, creation("web", teamB, "t3.nano"))
	joining := resource.Request{Name: "web", Inputs: map[string]any{"security_group_ids": []string{group}}}
	for _, request := range []resource.Request{joining, following("web", "db")} {
		run := w.hold(devB, request)
		require.Len(t, run.Approval.Reasons, 1)
		require.Contains(t, run.Approval.Reasons[0], "which team-a has not shared with team-b")
		require.ErrorContains(t, w.approve(leadB, run), "Only a member of "+teamA)
		w.reject(devA, run)
	}

	w.do(devA, resource.Request{Name: "db", SharedWith: []string{" Team-B "}})
	w.do(devB, following("web", "db"))
	w.do(devA, resource.Request{Name: "db", SharedWith: []string{}})
	w.do(devB, typed("web", "t3.micro"))

	_, err := w.try(devA, resource.Request{Action: resource.Destroy, Name: "db"})
	require.ErrorContains(t, err, "in use by web (team-b)")
	_, err = w.Edits.Cut(t.Context(), devA, "db", "web")
	require.Equal(t, resource.CodeForbidden, resource.CodeOf(err))
	w.hold(devB, resource.Request{Name: "web", Tags: []string{"production"}})
	cut, err := w.Edits.Cut(t.Context(), servicetest.Admin, "db", "web")
	require.NoError(t, err)
	require.Equal(t, []any{resource.Ready, 0, []any{group}}, []any{cut.Status, len(cut.References), cut.Inputs["security_group_ids"]})
	_, err = w.Edits.Cut(t.Context(), servicetest.Admin, "db", "web")
	require.ErrorContains(t, err, "does not refer to")
	w.do(devA, resource.Request{Action: resource.Destroy, Name: "db"})
}

func TestAPrivateOwnersValuesAreForItsOwnPeople(t *testing.T) {
	w := newWorld(t, func(c *config.Config) {
		c.Owners[teamA] = config.Guardrails{Private: new(true), Approvers: []string{leadsA}}
	})
	made := w.do(devA, creation("db", teamA, "t3.nano"))
	for reads, callers := range map[bool][]resource.Caller{true: {devA, leadA, servicetest.Admin}, false: {devB, leadB, {Via: "catalog"}}} {
		for _, caller := range callers {
			run := *made
			reply := &resource.Submission{Resource: w.get("db"), Run: &run}
			w.Privacy.Conceal(caller, reply)
			require.Equal(t, []bool{reads, reads, reads, reads},
				[]bool{len(reply.Resource.Inputs) > 0, len(reply.Resource.Outputs) > 0, len(run.Plan.Changes) > 0, w.Privacy.MayReadRun(caller, made) == nil}, caller.User)
		}
	}
	w.do(devB, creation("web", teamB, "t3.nano"))
	_, err := w.try(devB, following("web", "db"))
	require.ErrorContains(t, err, "private to "+teamA)
	w.do(devA, resource.Request{Name: "db", SharedWith: []string{teamB}})
	w.do(devB, following("web", "db"))
}

func TestAStatesIDsAreStoredAsDigests(t *testing.T) {
	w := newWorld(t)
	id := w.do(devA, creation("web", teamA, "t3.nano")).ResourceID
	require.NoError(t, w.Store.InTx(t.Context(), func(tx *store.Tx) error {
		return tx.AddState(t.Context(), id, &store.State{StateVersion: resource.StateVersion{Source: store.StateUploaded}, Sealed: []byte{0}, CloudIDs: []string{"hunter2"}})
	}))
	_, err := w.Edits.RestoreState(t.Context(), servicetest.Admin, "web", 1)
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

package approval_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/internal/config"
	"github.com/rigger/rigger/internal/drift"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/service/request"
	st "github.com/rigger/rigger/internal/service/servicetest"
)

func TestATaskThatIsCancelledNamesItsPerson(t *testing.T) {
	d := st.NewDesk(t, config.Guardrails{})
	accepted, err := d.Requests.Submit(t.Context(), st.MemberOfA, request.Order{Request: st.OnWeb(st.Resize("t3.small"))})
	require.NoError(t, err)
	_, err = d.Approvals.Cancel(t.Context(), resource.Caller{Via: "catalog"}, accepted.Run.ID, "")
	require.Equal(t, resource.CodeForbidden, resource.CodeOf(err))
	run, err := d.Approvals.Cancel(t.Context(), resource.Caller{Via: "scaffolder"}, accepted.Run.ID, "")
	require.NoError(t, err)
	require.Equal(t, st.MemberOfA.User, run.CancelledBy)
}

func TestAReceiverIsToldWhatRefersToTheResource(t *testing.T) {
	w := st.NewWorld(t, func(c *config.Config) { c.Rules = nil })
	w.Do(st.DevB, st.Creation("source", st.TeamB, "t3.nano"))
	follower := st.Creation("follower", st.TeamB, "t3.nano")
	follower.References = st.Following("follower", "source").References
	w.Do(st.DevB, follower)

	run := w.Hold(st.DevB, resource.Request{Name: "source", Owner: st.TeamA})
	require.Contains(t, run.Approval.Reasons, "follower of team-b refers to it, which keeps it from being destroyed.")
}

func TestATransferWaitsForItsReceiver(t *testing.T) {
	w := st.NewWorld(t, func(c *config.Config) { c.Defaults.MaxResources, c.Rules = 2, nil })
	w.Do(st.DevA, st.Creation("first", st.TeamA, "t3.nano"))
	w.Do(st.DevB, st.Creation("source", st.TeamB, "t3.nano"))
	gift := st.Creation("gift", st.TeamB, "t3.nano")
	gift.Deliver, gift.References = &resource.Deliver{VaultPath: "orders"}, st.Following("gift", "source").References
	w.Do(st.DevB, gift)

	run := w.Hold(st.DevB, resource.Request{Name: "gift", Owner: st.TeamA})
	require.Equal(t, []string{
		"team-b would hand gift to team-a, with its cost.", "It would write to rigger/apps/team-a/orders in Vault.",
		"Its input security_group_ids follows source.security_group_id.",
	}, run.Approval.Reasons)
	require.Equal(t, st.TeamB, w.Get("gift").Owner)
	require.ErrorContains(t, w.Approve(st.LeadB, run), "Only a member of "+st.TeamA)
	w.Do(st.DevA, st.Creation("second", st.TeamA, "t3.nano")) // The offer has none of the quota.
	require.NoError(t, w.Approve(st.DevA, run))
	require.Equal(t, resource.CodeQuota, w.Ends(st.Completes, resource.RunFailed).Error.Code)
	w.Do(st.DevA, resource.Request{Action: resource.Destroy, Name: "second"})

	typo := w.Hold(st.DevB, resource.Request{Name: "gift", Owner: "team-bb"})
	_, err := w.Approvals.Cancel(t.Context(), st.DevB, typo.ID, "")
	require.NoError(t, err)
	w.Reject(st.DevA, w.Hold(st.DevB, resource.Request{Name: "gift", Owner: st.TeamA}))
	require.Equal(t, st.TeamB, w.Get("gift").Owner)

	require.NoError(t, w.Approve(st.DevA, w.Hold(st.DevB, resource.Request{Name: "gift", Owner: st.TeamA})))
	w.Ends(st.Completes, resource.RunSucceeded)
	require.Equal(t, st.TeamA, w.Get("gift").Owner)
	inBoth := resource.Caller{User: "user:default/both", Groups: []string{st.TeamA, st.TeamB}}
	w.Do(inBoth, resource.Request{Name: "gift", Owner: st.TeamB})
	w.Do(st.Admin, resource.Request{Name: "gift", Owner: st.TeamA})
}

func TestARevertAsksBeforeDoingMoreThanWasListed(t *testing.T) {
	w := st.NewWorld(t)
	id := w.Do(st.DevB, st.Creation("web", st.TeamB, "t3.nano")).ResourceID
	revert := func(listed, since string, status resource.RunStatus) *resource.Run {
		w.Cloud[id] = st.Machine{Type: listed, Owner: st.TeamB, Power: resource.PowerRunning}
		w.Do(st.DevB, resource.Request{Action: resource.Check, Name: "web"})
		w.Cloud[id] = st.Machine{Type: since, Owner: st.TeamB, Power: resource.PowerRunning}
		_, err := drift.Decide(t.Context(), w.Service, st.DevB, "web", "", resource.DriftDecision{Decision: "revert"})
		require.NoError(t, err)
		return w.Ends(st.Completes, status)
	}
	revert("t3.small", "t3.small", resource.RunSucceeded)

	run := revert("t3.small", "m5.large", resource.RunWaiting)
	require.Equal(t, []string{"The revert does more than the drift listed: aws_instance.this.instance_type."}, run.Approval.Reasons)
	w.Reject(st.DevB, run)
	_, err := w.Retry(st.DevB, run)
	require.NoError(t, err)
	run = w.Ends(st.Completes, resource.RunWaiting)
	require.Equal(t, "m5.large", w.Cloud[id].Type)
	require.NoError(t, w.Approve(st.DevB, run))
	w.Ends(st.Completes, resource.RunSucceeded)
	require.Equal(t, "t3.nano", w.Cloud[id].Type)
}

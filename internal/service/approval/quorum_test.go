package approval_test

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/internal/config"
	"github.com/rigger/rigger/internal/resource"
	st "github.com/rigger/rigger/internal/service/servicetest"
)

func takingTwo(t *testing.T) *st.World {
	w := st.Reviewed(t)
	w.Govern(st.ApprovalsInProd(2))
	return w
}

func reread(w *st.World, run *resource.Run) *resource.Run {
	run, err := w.Ledger.Run(w.T.Context(), run.ID)
	require.NoError(w.T, err)
	return run
}

func tally(w *st.World, run *resource.Run) string { return resource.Tally(reread(w, run).Signoffs()) }

func TestAReviewWaitsForEnoughPeople(t *testing.T) {
	w := takingTwo(t)
	resize := st.Typed("web", "t3.micro")
	resize.Action = resource.Apply
	require.Equal(t, 2, w.Forecast(st.DevA, resize).Approval.Needed)
	run := w.Hold(st.DevA, resize)
	require.NoError(t, w.Approve(st.LeadA, run))
	require.Nil(t, w.Work(st.Completes))

	half := reread(w, run)
	require.Empty(t, half.Approval.Decision+half.Approval.DecidedBy+half.Approval.Reviews[0].ApprovedBy)
	told := w.Told()
	require.Contains(t, told[len(told)-1].Title, "with 1 of 2 approvals (lead")
	denied, err := w.Approvals.RunDenials(t.Context(), st.LeadA, half)
	require.NoError(t, err)
	require.Contains(t, denied["approve"], "You have approved this")
	require.NotContains(t, denied, "reject")

	require.NoError(t, w.Approve(st.SecondLeadA, run))
	done := w.Ends(st.Completes, resource.RunSucceeded)
	require.ElementsMatch(t, []string{st.LeadA.User, st.SecondLeadA.User}, resource.Voters(done.Signoffs()))
	require.Equal(t, st.SecondLeadA.User, done.Approval.Reviews[0].ApprovedBy)

	rejected := w.Hold(st.DevA, st.Typed("web", "t3.small"))
	require.NoError(t, w.Approve(st.LeadA, rejected))
	w.Reject(st.SecondLeadA, rejected)
	require.Equal(t, resource.RunCancelled, reread(w, rejected).Status)
}

func TestOnePersonCountsOnce(t *testing.T) {
	w := takingTwo(t)
	own := w.TokenFor(st.Admin, resource.Caller{})
	one, other := w.TokenFor(st.Admin, st.LeadA), w.TokenFor(st.Admin, st.SecondLeadA)
	for _, pair := range [][2]resource.Caller{{st.Admin, own}, {st.Admin, one}, {one, st.Admin}, {one, other}, {one, st.LeadA}} {
		run := w.Hold(st.DevA, st.Typed("web", "t3.micro"))
		require.NoError(t, w.Approve(pair[0], run))
		require.Equal(t, resource.CodeForbidden, resource.CodeOf(w.Approve(pair[1], run)))
		require.Contains(t, tally(w, run), "1 of 2")
		w.Reject(st.LeadA, run)
	}
	run := w.Hold(st.Admin, st.Typed("web", "t3.micro"))
	require.NoError(t, w.Approve(st.LeadA, run))
	require.ErrorContains(t, w.Approve(st.Admin, run), "their own request")
	require.ErrorContains(t, w.Approve(other, run), "also issued this token")
}

func TestARaisedNumberBindsARunThatWaitsOrWasApproved(t *testing.T) {
	w := st.Reviewed(t)
	run := w.Hold(st.DevA, st.Typed("web", "t3.micro"))
	w.Govern(st.ApprovalsInProd(2))
	require.NoError(t, w.Approve(st.LeadA, run))
	require.Contains(t, tally(w, run), "1 of 2")
	require.NoError(t, w.Approve(st.SecondLeadA, run))

	w.Govern(func(c *config.Config) {
		c.Owners[st.TeamA] = config.Guardrails{Approvers: []string{st.LeadsA}, Approvals: 3}
	})
	w.Ends(st.Completes, resource.RunWaiting)
	require.Contains(t, tally(w, run), "2 of 3")
	require.ErrorContains(t, w.Approve(st.LeadA, run), "You have approved this")
	require.NoError(t, w.Approve(st.ThirdLeadA, run))
	w.Ends(st.Completes, resource.RunSucceeded)
}

func TestAnotherPlanStartsTheCountAgain(t *testing.T) {
	w := takingTwo(t)
	run := w.Hold(st.DevA, st.Typed("web", "t3.micro"))
	require.NoError(t, w.Approve(st.LeadA, run))
	require.NoError(t, w.Approve(st.SecondLeadA, run))
	w.Cloud[run.ResourceID] = st.Machine{Type: "m5.large", Owner: st.TeamA, Power: resource.PowerRunning}
	w.Ends(st.Completes, resource.RunWaiting)
	require.Equal(t, "0 of 2 approvals", tally(w, run))
}

func TestAnEditOfTheStateWaitsForEnoughPeople(t *testing.T) {
	w := takingTwo(t)
	_, run, err := w.Edits.Forget(t.Context(), st.DevA, "web", st.InstanceAddress)
	require.NoError(t, err)
	require.NoError(t, w.Approve(st.LeadA, run))
	require.Equal(t, 1, w.CurrentState(run.ResourceID).Version)
	require.NoError(t, w.Approve(st.SecondLeadA, run))
	require.Equal(t, 2, w.CurrentState(run.ResourceID).Version)
}

func TestAUseOfProdFromOutsideTakesProdsNumber(t *testing.T) {
	w := takingTwo(t)
	w.Once(st.VM("user", "dev", st.Sized("t3.nano")), resource.RunSucceeded)
	require.Equal(t, "0 of 2 approvals", tally(w, w.Hold(st.DevA, st.Following("user", "web"))))
}

func TestAnApprovalOfAnEarlierReleaseCountsAsOne(t *testing.T) {
	for _, reviews := range []string{`[]`, `[{"owner": "a", "approved_by": "user:default/ana"}]`} {
		run := &resource.Run{Owner: "a"}
		stored := `{"kind": "review", "plan_digest": "d", "decision": "approved", "decided_by": "user:default/ana", "reviews": `
		require.NoError(t, json.Unmarshal([]byte(stored+reviews+"}"), &run.Approval))
		due := resource.Signoff{Owner: "a", Reasons: []string{"Because."}}
		gate := func(due resource.Signoff) *resource.Approval {
			wait, err := resource.Gate(&resource.Resource{}, run, &resource.Plan{Digest: "d"}, []resource.Signoff{due})
			require.NoError(t, err)
			return wait
		}
		require.Nil(t, gate(due))
		require.Equal(t, "1 of 2 approvals (ana)", resource.Tally(gate(due.Needing(2)).Reviews))
	}
}

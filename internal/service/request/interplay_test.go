package request_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/internal/config"
	"github.com/rigger/rigger/internal/drift"
	"github.com/rigger/rigger/internal/resource"
	st "github.com/rigger/rigger/internal/service/servicetest"
)

func retry(d st.Desk, run *resource.Run) error {
	order, err := d.Requests.RetryOrder(d.T.Context(), run.ID, "")
	if err == nil {
		_, err = d.Requests.Submit(d.T.Context(), st.Admin, order)
	}
	return err
}

func resizedInAWS(res *resource.Resource) {
	res.Drift = resource.NewDrift([]resource.Change{{
		Address: "aws_instance.this", Type: "aws_instance", Action: resource.Update,
		Attributes: []resource.AttributeChange{{Path: "instance_type", Before: "t3.micro", After: "t3.large"}},
	}}, nil)
}

func TestARetryDoesNotUndoALaterChange(t *testing.T) {
	d := st.NewDesk(t, config.Guardrails{})
	dropped := d.Queue(st.Resize("t3.small"))
	d.Cancel(dropped)
	d.Queue(resource.Request{Protected: new(true)})
	d.Succeed()

	require.ErrorContains(t, retry(d, dropped), "has been changed since")
	dropped.Status = resource.RunCancelled
	denied, err := d.Approvals.RunDenials(t.Context(), st.Admin, dropped)
	require.NoError(t, err)
	require.Contains(t, denied["retry"], "has been changed since")
}

func TestADecisionOnDriftIsNotRetried(t *testing.T) {
	d := st.NewDesk(t, config.Guardrails{})
	d.Edit(resizedInAWS)
	accepted, err := drift.Decide(t.Context(), d.Service, st.Admin, "web-1", "", resource.DriftDecision{Decision: "accept"})
	require.NoError(t, err)
	d.Cancel(accepted.Run)
	require.ErrorContains(t, retry(d, accepted.Run), "decide again")
}

func TestAcceptingDriftDoesNotBypassReview(t *testing.T) {
	d := st.NewDesk(t, config.Guardrails{ReviewOnly: new(true)})
	d.Edit(resizedInAWS)
	_, err := drift.Decide(t.Context(), d.Service, st.Admin, "web-1", "", resource.DriftDecision{Decision: "accept"})
	require.Equal(t, resource.CodeReviewRequired, resource.CodeOf(err))
	_, err = drift.Decide(t.Context(), d.Service, st.Admin, "web-1", "", resource.DriftDecision{Decision: "revert"})
	require.NoError(t, err)
}

func TestATransferDoesNotLiftTheOldOwnersLongestTTL(t *testing.T) {
	d := st.NewDesk(t, config.Guardrails{MaxTTL: 48 * time.Hour})
	_, err := d.Ask(resource.Request{Owner: st.TeamB, TTL: "never"})
	require.Equal(t, resource.CodeDenied, resource.CodeOf(err))
	d.Queue(resource.Request{Owner: st.TeamB})
}

func TestADearResourceIsReviewedWhenItArrives(t *testing.T) {
	d := st.NewDesk(t, config.Guardrails{ApprovalAboveUSD: 100})
	away := st.Resize("m5.4xlarge")
	away.Owner = st.TeamB
	d.Queue(away)
	d.Succeed()
	d.Queue(resource.Request{Owner: st.TeamA})
	needed, err := st.Claimed(t, d.Service).Judge(t.Context(), &resource.Plan{})
	require.NoError(t, err)
	require.NotNil(t, needed)
	require.Equal(t, resource.Review, needed.Kind)
}

func TestAnIgnoredTypeCannotBeResized(t *testing.T) {
	d := st.NewDesk(t, config.Guardrails{})
	request := st.Resize("t3.nano")
	request.Ignore = []string{"aws_instance.this.instance_type"}
	_, err := d.Ask(request)
	require.ErrorContains(t, err, "would resize nothing")
}

func TestOnlyARealUseKeepsAResource(t *testing.T) {
	d := st.NewDesk(t, config.Guardrails{})
	user := st.Resize("t3.micro")
	user.Name, user.Owner, user.Region = "web-2", st.TeamB, "us-east-1"
	user.References = map[string]string{"security_group_ids": "web-1.security_group_id"}

	waiting := d.Queue(st.Resize("t3.small"))
	require.NoError(t, st.Claimed(t, d.Service).Hold(t.Context(), resource.Approval{Kind: resource.Confirmation}))
	creating := d.Queue(user)
	d.Cancel(waiting)
	_, err := d.Ask(resource.Request{Action: resource.Destroy})
	require.Equal(t, resource.CodeInUse, resource.CodeOf(err))

	d.Cancel(creating)
	d.Queue(resource.Request{Action: resource.Destroy})
	require.ErrorContains(t, retry(d, creating), "A destroy of web-1 has been asked for")
}

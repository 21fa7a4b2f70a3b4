package service_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/internal/config"
	"github.com/rigger/rigger/internal/drift"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/service"
	"github.com/rigger/rigger/internal/service/request"
	"github.com/rigger/rigger/internal/service/servicetest"
	"github.com/rigger/rigger/internal/work"
)

const (
	teamA = "group:default/team-a"
	teamB = "group:default/team-b"
)

// desk has one created instance of team-a's, web-1, and plays the worker's part itself.
type desk struct {
	*service.Service
	t *testing.T
}

func newDesk(t *testing.T, forTeamA config.Guardrails) desk {
	d := desk{servicetest.New(t, func(c *config.Config) { c.Owners = map[string]config.Guardrails{teamA: forTeamA} }), t}
	servicetest.Queue(t, d.Service, "web-1", teamA)
	d.succeed()
	return d
}

func (d desk) ask(req resource.Request) (*resource.Submission, error) {
	return d.Requests.Submit(d.t.Context(), servicetest.Admin, request.Order{Request: onWeb(req)})
}

func (d desk) queue(request resource.Request) *resource.Run {
	d.t.Helper()
	accepted, err := d.ask(request)
	require.NoError(d.t, err)
	return accepted.Run
}

func (d desk) succeed() {
	d.t.Helper()
	require.NoError(d.t, servicetest.Begin(d.t, claim(d.t, d.Service), false).Succeed(d.t.Context(), work.Result{}))
	d.edit(func(res *resource.Resource) {
		res.Outputs = map[string]any{"security_group_id": "sg-0123456789abcdef0"}
	})
}

func (d desk) cancel(run *resource.Run) {
	d.t.Helper()
	_, err := d.Approvals.Cancel(d.t.Context(), servicetest.Admin, run.ID, "")
	require.NoError(d.t, err)
}

func (d desk) retry(run *resource.Run) error {
	order, err := d.Requests.RetryOrder(d.t.Context(), run.ID, "")
	if err == nil {
		_, err = d.Requests.Submit(d.t.Context(), servicetest.Admin, order)
	}
	return err
}

func (d desk) edit(change func(*resource.Resource)) {
	d.t.Helper()
	res := d.get()
	change(res)
	servicetest.Overwrite(d.t, d.Service, res)
}

func (d desk) get() *resource.Resource {
	d.t.Helper()
	res, err := d.Ledger.Resource(d.t.Context(), "web-1")
	require.NoError(d.t, err)
	return res
}

func resize(instanceType string) resource.Request {
	return resource.Request{Inputs: map[string]any{"instance_type": instanceType}}
}

func resizedInAWS(res *resource.Resource) {
	res.Drift = resource.NewDrift([]resource.Change{{
		Address: "aws_instance.this", Type: "aws_instance", Action: resource.Update,
		Attributes: []resource.AttributeChange{{Path: "instance_type", Before: "t3.micro", After: "t3.large"}},
	}}, nil)
}

func TestARetryDoesNotUndoALaterChange(t *testing.T) {
	d := newDesk(t, config.Guardrails{})
	dropped := d.queue(resize("t3.small"))
	d.cancel(dropped)
	d.queue(resource.Request{Protected: new(true)})
	d.succeed()

	require.ErrorContains(t, d.retry(dropped), "has been changed since")
	dropped.Status = resource.RunCancelled
	denied, err := d.Approvals.RunDenials(t.Context(), servicetest.Admin, dropped)
	require.NoError(t, err)
	require.Contains(t, denied["retry"], "has been changed since")
}

func TestADecisionOnDriftIsNotRetried(t *testing.T) {
	d := newDesk(t, config.Guardrails{})
	d.edit(resizedInAWS)
	accepted, err := drift.Decide(t.Context(), d.Service, servicetest.Admin, "web-1", "", resource.DriftDecision{Decision: "accept"})
	require.NoError(t, err)
	d.cancel(accepted.Run)
	require.ErrorContains(t, d.retry(accepted.Run), "decide again")
}

func TestAcceptingDriftDoesNotBypassReview(t *testing.T) {
	d := newDesk(t, config.Guardrails{ReviewOnly: new(true)})
	d.edit(resizedInAWS)
	_, err := drift.Decide(t.Context(), d.Service, servicetest.Admin, "web-1", "", resource.DriftDecision{Decision: "accept"})
	require.Equal(t, resource.CodeReviewRequired, resource.CodeOf(err))
	_, err = drift.Decide(t.Context(), d.Service, servicetest.Admin, "web-1", "", resource.DriftDecision{Decision: "revert"})
	require.NoError(t, err)
}

func TestATransferDoesNotLiftTheOldOwnersLongestTTL(t *testing.T) {
	d := newDesk(t, config.Guardrails{MaxTTL: 48 * time.Hour})
	_, err := d.ask(resource.Request{Owner: teamB, TTL: "never"})
	require.Equal(t, resource.CodeDenied, resource.CodeOf(err))
	d.queue(resource.Request{Owner: teamB})
}

func TestADearResourceIsReviewedWhenItArrives(t *testing.T) {
	d := newDesk(t, config.Guardrails{ApprovalAboveUSD: 100})
	away := resize("m5.4xlarge")
	away.Owner = teamB
	d.queue(away)
	d.succeed()
	d.queue(resource.Request{Owner: teamA})
	needed, err := claim(t, d.Service).Judge(t.Context(), &resource.Plan{})
	require.NoError(t, err)
	require.NotNil(t, needed)
	require.Equal(t, resource.Review, needed.Kind)
}

func TestAnIgnoredTypeCannotBeResized(t *testing.T) {
	d := newDesk(t, config.Guardrails{})
	request := resize("t3.nano")
	request.Ignore = []string{"aws_instance.this.instance_type"}
	_, err := d.ask(request)
	require.ErrorContains(t, err, "would resize nothing")
}

func TestOnlyARealUseKeepsAResource(t *testing.T) {
	d := newDesk(t, config.Guardrails{})
	user := resize("t3.micro")
	user.Name, user.Owner, user.Region = "web-2", teamB, "us-east-1"
	user.References = map[string]string{"security_group_ids": "web-1.security_group_id"}

	waiting := d.queue(resize("t3.small"))
	require.NoError(t, claim(t, d.Service).Hold(t.Context(), resource.Approval{Kind: resource.Confirmation}))
	creating := d.queue(user)
	d.cancel(waiting)
	_, err := d.ask(resource.Request{Action: resource.Destroy})
	require.Equal(t, resource.CodeInUse, resource.CodeOf(err))

	d.cancel(creating)
	d.queue(resource.Request{Action: resource.Destroy})
	require.ErrorContains(t, d.retry(creating), "A destroy of web-1 has been asked for")
}

func TestAnExpiryThatWasPutOffFiresLater(t *testing.T) {
	d := newDesk(t, config.Guardrails{})
	d.edit(func(res *resource.Resource) { res.Protected, res.ExpiresAt = true, new(time.Now().Add(-time.Minute)) })
	require.NoError(t, d.Clock.Tick(t.Context()))
	require.Equal(t, resource.Ready, d.get().Status)
	require.True(t, d.get().ExpiresAt.After(time.Now()))

	d.edit(func(res *resource.Resource) { res.Protected, res.ExpiresAt = false, new(time.Now().Add(-time.Minute)) })
	require.NoError(t, d.Clock.Tick(t.Context()))
	require.Equal(t, resource.Destroying, d.get().Status)
}

package edit_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/internal/config"
	"github.com/rigger/rigger/internal/gate"
	"github.com/rigger/rigger/internal/resource"
	st "github.com/rigger/rigger/internal/service/servicetest"
	"github.com/rigger/rigger/internal/store"
	"github.com/rigger/rigger/internal/work"
)

func denying(when string) func(*config.Config) {
	return func(c *config.Config) {
		c.Rules = []config.Rule{{Name: "test", Effect: config.EffectDeny, Message: "Not now.", When: when}}
	}
}

func TestAForgetAndARestoreWaitForTheirReview(t *testing.T) {
	w, ctx := st.Reviewed(t), t.Context()
	id := w.Get("web").ID
	forget := func() *resource.Run {
		forgotten, run, err := w.Edits.Forget(ctx, st.DevA, "web", st.InstanceAddress)
		require.NoError(t, err)
		require.Empty(t, forgotten)
		require.Equal(t, []any{resource.Waiting, 1}, []any{w.Get("web").Status, w.CurrentState(id).Version})
		return run
	}
	rejected := forget()
	require.Equal(t, []string{"Forget aws_instance.this, and leave whatever exists as it is."}, rejected.Asks)
	require.ErrorContains(t, w.Approve(st.DevA, rejected), "Nobody approves their own")
	w.Reject(st.LeadA, rejected)
	_, err := w.Requests.RetryOrder(ctx, rejected.ID, "")
	require.ErrorContains(t, err, "cannot be retried")
	_, err = w.Approvals.Cancel(ctx, st.DevA, forget().ID, "")
	require.NoError(t, err)
	require.Equal(t, []any{resource.Ready, 1}, []any{w.Get("web").Status, w.CurrentState(id).Version})

	approved := forget()
	require.NoError(t, w.Approve(st.LeadA, approved))
	require.Error(t, w.Approve(st.LeadA, approved))
	require.Nil(t, w.Work(st.Completes), "no worker has anything to do")
	res := w.Get("web")
	require.Equal(t, []any{resource.Failed, resource.DriftMissing, resource.PowerAbsent}, []any{res.Status, res.Drift.Status, res.Power})
	require.ErrorContains(t, res.Error, "no longer looks after aws_instance.this")
	require.Equal(t, store.StateForgotten, w.CurrentState(id).Source)

	restoring, err := w.Edits.RestoreState(ctx, st.Admin, "web", 1)
	require.NoError(t, err)
	require.Equal(t, 2, w.CurrentState(id).Version)
	require.NoError(t, w.Approve(st.LeadA, restoring.Run))
	res = w.Get("web")
	require.Equal(t, []any{resource.Ready, resource.DriftUnknown, resource.PowerRunning}, []any{res.Status, res.Drift.Status, res.Power})

	restoring, err = w.Edits.RestoreState(ctx, st.Admin, "web", 2)
	require.NoError(t, err)
	require.Contains(t, restoring.Run.Asks[0], "It lacks aws_instance.this.")
	require.NoError(t, w.Approve(st.LeadA, restoring.Run))
	require.Equal(t, resource.DriftMissing, w.Get("web").Drift.Status)
}

func TestRulesJudgeWhatHasNoPlanOnTheObjectsInTheState(t *testing.T) {
	w, ctx := st.Reviewed(t), t.Context()
	_, waiting, err := w.Edits.Forget(ctx, st.DevA, "web", st.GroupAddress)
	require.NoError(t, err)
	w.Govern(denying(`plan.objects.exists(o, o.action == "forget" && o.before.id.startsWith("sg-"))`))
	ended, err := w.Approvals.Approve(ctx, st.LeadA, waiting.ID, resource.Decision{})
	require.NoError(t, err)
	require.Equal(t, []any{resource.RunFailed, resource.CodeDenied}, []any{ended.Status, ended.Error.Code})
	require.Equal(t, []any{resource.Ready, 1}, []any{w.Get("web").Status, w.CurrentState(ended.ResourceID).Version})
	_, _, err = w.Edits.Forget(ctx, st.DevA, "web", st.GroupAddress)
	require.Equal(t, resource.CodeDenied, resource.CodeOf(err))

	w.Govern(denying(`has(resource.expires_at) && plan.objects.exists(o, o.type == "aws_instance" && o.action == "none")`))
	_, err = w.Requests.Arrange(ctx, st.DevA, "web", resource.Settings{TTL: "1h"})
	require.Equal(t, resource.CodeDenied, resource.CodeOf(err))
}

func TestAReviewedForgetLeavesAHalfDoneApplyAsItIs(t *testing.T) {
	w := st.Reviewed(t)
	require.NoError(t, w.Approve(st.LeadA, w.Hold(st.DevA, st.Typed("web", "t3.micro"))))
	failed := w.Ends(st.FailsHalfWay, resource.RunFailed)
	_, waiting, err := w.Edits.Forget(t.Context(), st.DevA, "web", st.GroupAddress)
	require.NoError(t, err)
	require.NoError(t, w.Approve(st.LeadA, waiting))

	require.ErrorContains(t, w.Get("web").Error, "AWS said no.")
	begun, err := w.Store.LastBegun(t.Context(), failed.ResourceID)
	require.NoError(t, err)
	require.Equal(t, failed.Revision, begun, "recovery goes by the revision that was interrupted")
}

func TestACutWaitsForItsReview(t *testing.T) {
	w := st.Reviewed(t)
	w.Once(st.VM("source", "dev", st.Sized("t3.nano")), resource.RunSucceeded)
	require.NoError(t, w.Approve(st.LeadA, w.Hold(st.DevA, st.Following("web", "source"))))
	w.Ends(st.Completes, resource.RunSucceeded)

	user, err := w.Edits.Cut(t.Context(), st.Admin, "source", "web")
	require.NoError(t, err)
	require.Equal(t, []string{"source"}, w.Get("web").DependsOn)
	require.NoError(t, w.Approve(st.LeadA, &resource.Run{ID: user.ActiveRunID}))
	require.Equal(t, []any{resource.Ready, 0}, []any{w.Get("web").Status, len(w.Get("web").References)})
	w.Do(st.DevA, resource.Request{Action: resource.Destroy, Name: "source"})
}

// beginningNow is a condition that has not held so far, and holds from here on.
func beginningNow() string {
	return fmt.Sprintf(`now >= timestamp("%s")`, resource.Now().Format(time.RFC3339Nano))
}

func TestRulesAreAskedAgainAfterAnApprovalAndBeforeTheApply(t *testing.T) {
	w, ctx := st.Reviewed(t), t.Context()
	asked := w.Hold(st.DevA, st.Typed("web", "t3.micro"))
	w.Govern(denying(beginningNow() + ` && request.time < now`))
	require.NoError(t, w.Approve(st.LeadA, asked))
	require.Equal(t, resource.CodeDenied, w.Ends(st.Completes, resource.RunFailed).Error.Code)

	for effect, status := range map[string]resource.RunStatus{config.EffectDeny: resource.RunFailed, config.EffectReview: resource.RunWaiting} {
		w.Govern(func(c *config.Config) { c.Rules = nil })
		_, err := w.Try(st.DevA, st.VM(effect, "dev", st.Sized("t3.nano")))
		require.NoError(t, err)
		attempt := st.Claimed(t, w.Service)
		require.NoError(t, attempt.Load(ctx))
		needed, err := attempt.Judge(ctx, &resource.Plan{Add: 1})
		require.NoError(t, err)
		require.Nil(t, needed)

		w.Govern(func(c *config.Config) {
			c.Rules = []config.Rule{{Name: "freeze", Effect: effect, Message: "Not now.", When: beginningNow()}}
		})
		err = attempt.BeginApply(ctx, true)
		require.Error(t, err)
		require.Equal(t, effect == config.EffectDeny, resource.IsFinal(err))
		require.NoError(t, attempt.Requeue(ctx, 0))
		require.Nil(t, w.Ends(st.Completes, status).AppliedAt)
	}
}

func TestTheStoreCommitsNoChangeWithoutAPass(t *testing.T) {
	w, ctx := st.NewWorld(t), t.Context()
	w.Do(st.DevB, st.Creation("web", st.TeamB, "t3.nano"))
	for name, change := range map[string]func(*resource.Resource){
		"owner":    func(res *resource.Resource) { res.Owner = st.TeamA },
		"secrets":  func(res *resource.Resource) { res.Secrets = []byte{1} },
		"expiry":   func(res *resource.Resource) { res.ExpireAt(new(time.Now())) },
		"schedule": func(res *resource.Resource) { res.Schedule = &resource.Schedule{} },
	} {
		_, err := w.Ledger.WithResource(ctx, "web", func(tx *store.Tx, res *resource.Resource) error {
			change(res)
			tx.Present(gate.Pass{})
			return tx.SaveResource(ctx, res)
		})
		require.ErrorIs(t, err, store.ErrNoPass, name)
	}
	_, err := w.Ledger.WithResource(ctx, "web", func(tx *store.Tx, res *resource.Resource) error {
		return tx.AddState(ctx, res.ID, &store.State{StateVersion: resource.StateVersion{Source: store.StateRestored}})
	})
	require.ErrorIs(t, err, store.ErrNoPass)

	_, err = w.Try(st.DevB, st.InProduction("held", st.TeamB))
	require.NoError(t, err)
	attempt := st.Claimed(t, w.Service)
	require.NoError(t, attempt.Load(ctx))
	require.Equal(t, resource.CodeReviewRequired, resource.CodeOf(attempt.BeginApply(ctx, false)), "it asks the gate itself")
	needed, err := attempt.Judge(ctx, &resource.Plan{Add: 1})
	require.NoError(t, err)
	require.NotNil(t, needed)
	require.Error(t, attempt.BeginApply(ctx, false))
	require.ErrorIs(t, attempt.Succeed(ctx, work.Result{}), store.ErrNoPass)
}

package service_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/internal/config"
	"github.com/rigger/rigger/internal/gate"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/service/servicetest"
	"github.com/rigger/rigger/internal/store"
	"github.com/rigger/rigger/internal/work"
)

// reviewed is a world in which web has been made in prod, where every change is reviewed.
func reviewed(t *testing.T) *world {
	w := staged(t, config.Environment{Guardrails: config.Guardrails{ReviewEveryChange: new(true)}})
	w.keepStates()
	require.NoError(t, w.approve(leadA, w.once(vm("web", "prod", sized("t3.nano")), resource.RunWaiting)))
	w.ends(completes, resource.RunSucceeded)
	return w
}

func (w *world) currentState(resourceID string) store.State {
	state, err := w.Store.State(w.t.Context(), resourceID, 0)
	if err != nil {
		require.ErrorIs(w.t, err, store.ErrNotFound)
		return store.State{}
	}
	return *state
}

func denying(when string) func(*config.Config) {
	return func(c *config.Config) {
		c.Rules = []config.Rule{{Name: "test", Effect: config.EffectDeny, Message: "Not now.", When: when}}
	}
}

func TestAForgetAndARestoreWaitForTheirReview(t *testing.T) {
	w, ctx := reviewed(t), t.Context()
	id := w.get("web").ID
	forget := func() *resource.Run {
		forgotten, run, err := w.Edits.Forget(ctx, devA, "web", instanceAddress)
		require.NoError(t, err)
		require.Empty(t, forgotten)
		require.Equal(t, []any{resource.Waiting, 1}, []any{w.get("web").Status, w.currentState(id).Version})
		return run
	}
	rejected := forget()
	require.Equal(t, []string{"Forget aws_instance.this, and leave whatever exists as it is."}, rejected.Asks)
	require.ErrorContains(t, w.approve(devA, rejected), "Nobody approves their own")
	w.reject(leadA, rejected)
	_, err := w.Requests.RetryOrder(ctx, rejected.ID, "")
	require.ErrorContains(t, err, "cannot be retried")
	_, err = w.Approvals.Cancel(ctx, devA, forget().ID, "")
	require.NoError(t, err)
	require.Equal(t, []any{resource.Ready, 1}, []any{w.get("web").Status, w.currentState(id).Version})

	approved := forget()
	require.NoError(t, w.approve(leadA, approved))
	require.Error(t, w.approve(leadA, approved))
	require.Nil(t, w.work(completes), "no worker has anything to do")
	res := w.get("web")
	require.Equal(t, []any{resource.Failed, resource.DriftMissing, resource.PowerAbsent}, []any{res.Status, res.Drift.Status, res.Power})
	require.ErrorContains(t, res.Error, "no longer looks after aws_instance.this")
	require.Equal(t, store.StateForgotten, w.currentState(id).Source)

	restoring, err := w.Edits.RestoreState(ctx, servicetest.Admin, "web", 1)
	require.NoError(t, err)
	require.Equal(t, 2, w.currentState(id).Version)
	require.NoError(t, w.approve(leadA, restoring.Run))
	res = w.get("web")
	require.Equal(t, []any{resource.Ready, resource.DriftUnknown, resource.PowerRunning}, []any{res.Status, res.Drift.Status, res.Power})

	restoring, err = w.Edits.RestoreState(ctx, servicetest.Admin, "web", 2)
	require.NoError(t, err)
	require.Contains(t, restoring.Run.Asks[0], "It lacks aws_instance.this.")
	require.NoError(t, w.approve(leadA, restoring.Run))
	require.Equal(t, resource.DriftMissing, w.get("web").Drift.Status)
}

func TestRulesJudgeWhatHasNoPlanOnTheObjectsInTheState(t *testing.T) {
	w, ctx := reviewed(t), t.Context()
	_, waiting, err := w.Edits.Forget(ctx, devA, "web", groupAddress)
	require.NoError(t, err)
	w.govern(denying(`plan.objects.exists(o, o.action == "forget" && o.before.id.startsWith("sg-"))`))
	ended, err := w.Approvals.Approve(ctx, leadA, waiting.ID, resource.Decision{})
	require.NoError(t, err)
	require.Equal(t, []any{resource.RunFailed, resource.CodeDenied}, []any{ended.Status, ended.Error.Code})
	require.Equal(t, []any{resource.Ready, 1}, []any{w.get("web").Status, w.currentState(ended.ResourceID).Version})
	_, _, err = w.Edits.Forget(ctx, devA, "web", groupAddress)
	require.Equal(t, resource.CodeDenied, resource.CodeOf(err))

	w.govern(denying(`has(resource.expires_at) && plan.objects.exists(o, o.type == "aws_instance" && o.action == "none")`))
	_, err = w.Requests.Arrange(ctx, devA, "web", resource.Settings{TTL: "1h"})
	require.Equal(t, resource.CodeDenied, resource.CodeOf(err))
}

func TestAReviewedForgetLeavesAHalfDoneApplyAsItIs(t *testing.T) {
	w := reviewed(t)
	require.NoError(t, w.approve(leadA, w.hold(devA, typed("web", "t3.micro"))))
	failed := w.ends(failsHalfWay, resource.RunFailed)
	_, waiting, err := w.Edits.Forget(t.Context(), devA, "web", groupAddress)
	require.NoError(t, err)
	require.NoError(t, w.approve(leadA, waiting))

	require.ErrorContains(t, w.get("web").Error, "AWS said no.")
	begun, err := w.Store.LastBegun(t.Context(), failed.ResourceID)
	require.NoError(t, err)
	require.Equal(t, failed.Revision, begun, "recovery goes by the revision that was interrupted")
}

func TestACutWaitsForItsReview(t *testing.T) {
	w := reviewed(t)
	w.once(vm("source", "dev", sized("t3.nano")), resource.RunSucceeded)
	require.NoError(t, w.approve(leadA, w.hold(devA, following("web", "source"))))
	w.ends(completes, resource.RunSucceeded)

	user, err := w.Edits.Cut(t.Context(), servicetest.Admin, "source", "web")
	require.NoError(t, err)
	require.Equal(t, []string{"source"}, w.get("web").DependsOn)
	require.NoError(t, w.approve(leadA, &resource.Run{ID: user.ActiveRunID}))
	require.Equal(t, []any{resource.Ready, 0}, []any{w.get("web").Status, len(w.get("web").References)})
	w.do(devA, resource.Request{Action: resource.Destroy, Name: "source"})
}

// beginningNow is a condition that has not held so far, and holds from here on.
func beginningNow() string {
	return fmt.Sprintf(`now >= timestamp("%s")`, resource.Now().Format(time.RFC3339Nano))
}

func TestRulesAreAskedAgainAfterAnApprovalAndBeforeTheApply(t *testing.T) {
	w, ctx := reviewed(t), t.Context()
	asked := w.hold(devA, typed("web", "t3.micro"))
	w.govern(denying(beginningNow() + ` && request.time < now`))
	require.NoError(t, w.approve(leadA, asked))
	require.Equal(t, resource.CodeDenied, w.ends(completes, resource.RunFailed).Error.Code)

	for effect, status := range map[string]resource.RunStatus{config.EffectDeny: resource.RunFailed, config.EffectReview: resource.RunWaiting} {
		w.govern(func(c *config.Config) { c.Rules = nil })
		_, err := w.try(devA, vm(effect, "dev", sized("t3.nano")))
		require.NoError(t, err)
		attempt := claim(t, w.Service)
		require.NoError(t, attempt.Load(ctx))
		needed, err := attempt.Judge(ctx, &resource.Plan{Add: 1})
		require.NoError(t, err)
		require.Nil(t, needed)

		w.govern(func(c *config.Config) {
			c.Rules = []config.Rule{{Name: "freeze", Effect: effect, Message: "Not now.", When: beginningNow()}}
		})
		err = attempt.BeginApply(ctx, true)
		require.Error(t, err)
		require.Equal(t, effect == config.EffectDeny, resource.IsFinal(err))
		require.NoError(t, attempt.Requeue(ctx, 0))
		require.Nil(t, w.ends(completes, status).AppliedAt)
	}
}

func TestTheStoreCommitsNoChangeWithoutAPass(t *testing.T) {
	w, ctx := newWorld(t), t.Context()
	w.do(devB, creation("web", teamB, "t3.nano"))
	for name, change := range map[string]func(*resource.Resource){
		"owner":    func(res *resource.Resource) { res.Owner = teamA },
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

	_, err = w.try(devB, inProduction("held", teamB))
	require.NoError(t, err)
	attempt := claim(t, w.Service)
	require.NoError(t, attempt.Load(ctx))
	require.ErrorIs(t, attempt.BeginApply(ctx, false), store.ErrNoPass)
	needed, err := attempt.Judge(ctx, &resource.Plan{Add: 1})
	require.NoError(t, err)
	require.NotNil(t, needed)
	require.Error(t, attempt.BeginApply(ctx, false))
	require.ErrorIs(t, attempt.Succeed(ctx, work.Result{}), store.ErrNoPass)
}

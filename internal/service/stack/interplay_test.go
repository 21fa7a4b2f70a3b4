package stack_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/internal/config"
	"github.com/rigger/rigger/internal/drift"
	"github.com/rigger/rigger/internal/pins"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/service/batch"
	st "github.com/rigger/rigger/internal/service/servicetest"
	"github.com/rigger/rigger/internal/store"
)

// surprise holds the app for a review that only its own plan can call for.
func surprise(c *config.Config) {
	c.Rules = []config.Rule{{
		Name: "app", Effect: config.EffectReview, Message: "It is the app.", When: `resource.name == "shop-app" && plan.add > 0`,
	}}
}

func TestAMemberWaitsAgainForWhatNobodyWasShown(t *testing.T) {
	w := newWorld(t, surprise)
	run := w.finish(w.submit(shop("dev")), resource.RunWaiting)
	require.Len(t, w.Cloud, 2)
	require.Contains(t, strings.Join(run.Approval.Reasons, " "), "It is the app.")
	require.Error(t, w.Approve(st.DevA, run))
	require.NoError(t, w.Approve(st.LeadA, run))
	run = w.finish(run, resource.RunSucceeded)
	require.Equal(t, st.LeadA.User, run.Approval.DecidedBy)
	require.Equal(t, allReady, w.statuses("shop"))
}

func TestAStackThatIsStoppedAtAMembersWaitIsHalfDone(t *testing.T) {
	for name, end := range map[string]func(*world, *resource.Run){
		"rejected":  func(w *world, run *resource.Run) { w.Reject(st.LeadA, run) },
		"cancelled": (*world).cancel,
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, surprise)
			run := w.finish(w.submit(shop("dev")), resource.RunWaiting)
			end(w, run)
			run = w.finish(run, resource.RunCancelled)
			w.tick()
			require.Equal(t, []string{"These members exist: base, cache.", "These do not exist: app."}, run.Effects)
			require.Equal(t, resource.Failed, w.Get("shop").Status)
			require.Equal(t, resource.Pending, w.statuses("shop")["app"])

			w.do(ask(resource.Destroy, "shop"))
			require.Empty(t, w.Cloud)
		})
	}
}

func TestAReviewThatExpiresFreesEveryName(t *testing.T) {
	w := newWorld(t, func(c *config.Config) { c.ApprovalTTL = time.Nanosecond })
	run := w.submit(shop("prod"))
	w.settle(run)
	w.tick()
	require.Equal(t, resource.CodeStalePlan, w.finish(run, resource.RunFailed).Error.Code)
	require.True(t, w.Get("shop").NeverCreated)
	require.Empty(t, w.live("shop"))
}

func TestPeopleHearOfTheWholeAndNotOfEachMember(t *testing.T) {
	w := newWorld(t)
	run := w.finish(w.submit(shop("prod")), resource.RunWaiting)
	require.NoError(t, w.Approve(st.LeadA, run))
	w.failing = map[string]resource.Action{"shop-app": resource.Apply}
	w.finish(run, resource.RunFailed)
	w.tick()
	topics := map[string]int{}
	for _, news := range w.Told() {
		require.NotContains(t, news.Title, "shop-")
		topics[news.Topic]++
	}
	require.Equal(t, 1, topics["failure"], "%v", w.Told())
}

func TestAnExpiryThatCannotTakeTheWholeIsPutOff(t *testing.T) {
	w := withShop(t)
	w.do(resource.Request{Name: "shop", TTL: "1h"})
	require.Empty(t, w.deeds)
	w.failing = map[string]resource.Action{"shop-base": resource.PlanOnly}
	w.tick()
	w.Edit("shop", func(res *resource.Resource) { res.ExpiresAt, res.Expiry = new(time.Now()), resource.ExpiryWarned })
	w.tick()
	w.finish(w.active("shop"), resource.RunFailed)
	require.Len(t, w.Cloud, 3)
	require.True(t, w.Get("shop").ExpiresAt.After(time.Now()))
}

func TestAScheduleStopsTheWhole(t *testing.T) {
	w := withShop(t)
	now := time.Now().UTC()
	schedule := &resource.Schedule{
		Stop: now.Add(-time.Hour).Format("15:04"), Start: now.Add(time.Hour).Format("15:04"), TimeZone: "UTC",
	}
	w.do(resource.Request{Name: "shop", Schedule: schedule})
	w.Edit("shop", func(res *resource.Resource) { res.ScheduledAt = &now })
	w.tick()
	w.finish(w.active("shop"), resource.RunSucceeded)
	require.Equal(t, resource.Stopped, w.Get("shop").Status)
}

func TestAHalfDoneTransferIsFinished(t *testing.T) {
	w := withShop(t)
	w.failing = map[string]resource.Action{"shop-app": resource.Apply}
	run := w.finish(w.submit(resource.Request{Name: "shop", Owner: st.TeamB}), resource.RunWaiting)
	require.NoError(t, w.Approve(st.DevB, run))
	w.finish(run, resource.RunFailed)
	require.Equal(t, []string{st.TeamA, st.TeamB}, []string{w.Get("shop").Owner, w.Get("shop-base").Owner})

	w.failing = nil
	run = w.finish(w.retry(run), resource.RunWaiting)
	require.NoError(t, w.Approve(st.DevB, run))
	w.finish(run, resource.RunSucceeded)
	require.Equal(t, []string{"apply shop-app"}, w.deeds)
	require.Equal(t, st.TeamB, w.Get("shop").Owner)
}

func TestAHalfMadeStackIsUnprotectedWithoutBeingFinished(t *testing.T) {
	w := newWorld(t)
	w.failing = map[string]resource.Action{"shop-base": resource.Apply}
	request := shop("dev")
	request.Protected = new(true)
	w.finish(w.submit(request), resource.RunFailed)
	w.failing = nil
	w.do(resource.Request{Name: "shop", Protected: new(false)})
	require.NotContains(t, w.deeds, "apply shop-app")
	require.Equal(t, resource.Failed, w.Get("shop").Status)

	w.do(ask(resource.Destroy, "shop"))
	require.Empty(t, w.Cloud)
}

func TestAMemberThatMustStayKeepsItsSwitchOn(t *testing.T) {
	w := withShop(t)
	w.do(set("spare", true))
	w.do(resource.Request{Name: "shop", Protected: new(true)})
	w.Refuses(st.DevA, set("spare", false), resource.CodeProtected, "lift the protection of shop and")
	w.do(resource.Request{Name: "shop", Protected: new(false)})
	require.Equal(t, string(resource.Confirmation), w.Forecast(st.DevA, set("spare", false)).Approval.Kind)

	user := st.VM("user", "dev", st.Sized("t3.nano"))
	user.References = st.Following("user", "shop-spare").References
	w.Once(user, resource.RunSucceeded)
	w.Refuses(st.DevA, set("spare", false), resource.CodeInUse, "shop-spare is in use by user")
}

func TestAGuardrailRefusesTheWholeForOneMember(t *testing.T) {
	w := newWorld(t, func(c *config.Config) { c.Defaults.InstanceTypes = []string{"t3.nano"} })
	request := shop("dev")
	request.Inputs = map[string]any{"size": "t3.large"}
	w.Refuses(st.DevA, request, resource.CodeDenied, "The member app (blueprint.yaml, line 9) is refused.")
	require.Equal(t, []string{"inputs"}, st.FieldsOf(w.Forecast(st.DevA, request).Problems))
	require.Empty(t, w.live("shop"))
}

func TestAForecastWarnsOfAMembersReplacement(t *testing.T) {
	w := withShop(t)
	require.Equal(t, resource.Restarts, w.Forecast(st.DevA, set("size", "t3.micro")).Changes[0].Consequence)
	forecast := w.Forecast(st.DevA, set("size", "t4g.nano"))
	require.Equal(t, resource.Replaces, forecast.Changes[0].Consequence)
	require.Equal(t, string(resource.Confirmation), forecast.Approval.Kind)
}

func TestARevertOfAStackTouchesOnlyWhatDrifted(t *testing.T) {
	w := withShop(t)
	cache := w.Get("shop-cache").ID
	machine := w.Cloud[cache]
	machine.Type = "t3.large"
	w.Cloud[cache] = machine
	w.Do(st.DevA, ask(resource.Check, "shop-cache"))
	_, err := drift.Decide(t.Context(), w.Service, st.DevA, "shop-cache", "", resource.DriftDecision{Decision: "accept"})
	require.Equal(t, resource.CodeMember, resource.CodeOf(err))

	accepted, err := drift.Decide(t.Context(), w.Service, st.DevA, "shop", "", resource.DriftDecision{Decision: "revert"})
	require.NoError(t, err)
	w.finish(accepted.Run, resource.RunSucceeded)
	require.Equal(t, []string{"apply shop-cache"}, w.deeds)
	require.Equal(t, "t3.nano", w.Cloud[cache].Type)
}

func TestAReviewOnlyOwnersChangeIsOnlyPlanned(t *testing.T) {
	w := withShop(t)
	w.Govern(func(c *config.Config) { c.Defaults.ReviewOnly = new(true) })
	run := w.do(set("size", "t3.micro"))
	require.Equal(t, resource.PlanOnly, run.Action)
	require.Equal(t, 1, run.Plan.Change)

	merged := orderOf(set("size", "t3.micro"))
	merged.PullRequest = 1
	run, err := w.Ask(st.DevA, merged)
	require.NoError(t, err)
	w.finish(run, resource.RunSucceeded)
	require.Equal(t, []string{"apply shop-app"}, w.deeds)
}

const hooks = `name: hooks
inputs:
  token: {type: string, sensitive: true}
  on: {default: true}
members:
  hook:
    blueprint: hook
    when: ${inputs.on}
    inputs: {token: "${inputs.token}"}
`

func withHooks(t *testing.T) *world {
	w := &world{World: st.WithSecrets(t, st.SecretToken)}
	st.PublishStack(t, w.Service, hooks)
	return w
}

func hooksWith(inputs map[string]any) resource.Request {
	request := st.VM("shop", "dev", inputs)
	request.Blueprint = "hooks"
	return request
}

func TestASensitiveInputReachesItsMemberSealed(t *testing.T) {
	w := withHooks(t)
	for _, token := range []string{"first-secret", "second-secret"} {
		run := w.do(hooksWith(st.Token(token)))
		hook := w.Get("shop-hook")
		inputs, err := w.Secrets.Inputs(t.Context(), hook.ID, hook.Spec)
		require.NoError(t, err)
		require.Equal(t, token, inputs["token"])
		require.NotContains(t, resource.JSONText([]any{run, hook, w.Get("shop"), w.Batch(run.LeadsBatchID), w.Told()}), token)
	}
	w.do(resource.Request{Name: "shop", Description: new("Hooks.")})
	require.Empty(t, w.deeds)
}

func TestAStackMayHaveNoMembersForAWhile(t *testing.T) {
	w := withHooks(t)
	w.do(hooksWith(map[string]any{"token": "first-secret", "on": false}))
	require.True(t, w.Get("shop").IsStack())
	require.Equal(t, resource.Ready, w.Get("shop").Status)
	w.Refuses(st.DevA, ask(resource.Stop, "shop"), resource.CodeConflict, "No member of shop is an instance")
	w.do(ask(resource.Destroy, "shop"))
}

func TestAnUpgradeMovesTheMembersVersionsAndProviders(t *testing.T) {
	w := withHooks(t)
	const aws = "registry.terraform.io/hashicorp/aws"
	w.PublishHook(st.SecretToken + "\n" + `resource "aws_sqs_queue" "this" {}`)
	st.PublishStack(t, w.Service, hooks)
	w.Stock(pins.Mirror{aws: {"6.1.0"}})
	w.do(hooksWith(st.Token("first-secret")))
	first := w.Get("shop-hook")

	w.Stock(pins.Mirror{aws: {"6.1.0", "6.2.0"}})
	w.PublishHook(st.SecretToken + "\n" + `resource "aws_sqs_queue" "that" {}`)
	st.PublishStack(t, w.Service, hooks)
	w.do(resource.Request{Name: "shop", Upgrade: true})
	require.NotEqual(t, first.BlueprintDigest, w.Get("shop-hook").BlueprintDigest)
	require.Equal(t, resource.Providers{"hashicorp/aws": "6.2.0"}, w.Get("shop").Providers)

	w.do(resource.Request{Name: "shop", Rollback: true, AllowReplace: true})
	require.Equal(t, first.BlueprintDigest, w.Get("shop-hook").BlueprintDigest)
	require.Equal(t, first.Providers, w.Get("shop-hook").Providers)
	require.Nil(t, w.Get("shop").Previous())

	w.do(resource.Request{Action: resource.Promote, Name: "live", From: "shop", Environment: "prod", Inputs: st.Token("own")})
	require.Equal(t, first.Providers, w.Get("live-hook").Providers)
}

func TestABatchMakesAndDestroysAStackWithItsUser(t *testing.T) {
	w := newWorld(t)
	user := st.VM("user", "dev", st.Sized("t3.nano"))
	user.References = map[string]string{"security_group_ids": "shop.group"}
	for _, step := range []struct {
		kind     resource.BatchKind
		requests []resource.Request
		leaves   int
	}{
		{resource.BatchApply, []resource.Request{user, shop("dev")}, 4},
		{resource.BatchDestroy, []resource.Request{ask(resource.Destroy, "shop"), ask(resource.Destroy, "user")}, 0},
	} {
		proposal := batch.Proposal{Kind: step.kind}
		for _, request := range step.requests {
			proposal.Entries = append(proposal.Entries, batch.Entry{Order: orderOf(request)})
		}
		b, err := w.Batches.Submit(t.Context(), st.DevA, "", nil, func(*store.Tx) (batch.Proposal, error) { return proposal, nil })
		require.NoError(t, err)
		w.Drain(nil)
		require.Equal(t, resource.BatchSucceeded, w.Batch(b.ID).Status, "%s", resource.JSONText(w.Batch(b.ID)))
		require.Len(t, w.Cloud, step.leaves)
	}
}

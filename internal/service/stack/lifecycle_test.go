package stack_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/internal/config"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/service/request"
	st "github.com/rigger/rigger/internal/service/servicetest"
	"github.com/rigger/rigger/internal/store"
)

func TestOneRequestMakesTheWholeInOrder(t *testing.T) {
	w := newWorld(t)
	run := w.do(shop("dev"))
	require.ElementsMatch(t, []string{"apply shop-base", "apply shop-app", "apply shop-cache"}, w.deeds)
	require.Less(t, slices.Index(w.deeds, "apply shop-base"), slices.Index(w.deeds, "apply shop-app"))

	stack, app := w.Get("shop"), w.Get("shop-app")
	require.Equal(t, resource.Ready, stack.Status)
	require.Equal(t, allReady, w.statuses("shop"))
	require.Equal(t, map[string]any{"group": st.GroupOf(app.ID)}, stack.Outputs)
	require.Equal(t, []string{st.GroupOf(w.Get("shop-base").ID)}, w.Cloud[app.ID].Groups)
	require.Equal(t, []string{"shop", "app", "dev", stack.RepoURL}, []string{app.Stack, app.Member, app.Environment, app.RepoURL})
	require.InDelta(t, 3*app.Cost.MonthlyUSD, stack.Cost.MonthlyUSD, 0.011)
	require.InDelta(t, stack.Cost.MonthlyUSD, run.Plan.CostAfter.MonthlyUSD, 0.011)
	require.Contains(t, resource.JSONText(run.Plan.Changes), `"app/aws_instance.this"`, "its own turn planned the app")
	require.Empty(t, run.Plan.Warnings)

	summary, err := w.Store.Summary(t.Context(), store.ResourceFilter{}, false)
	require.NoError(t, err)
	require.InDelta(t, stack.Cost.MonthlyUSD, summary[0].MonthlyUSD, 0.011, "the whole is not billed beside its parts")
}

func TestAMemberThatCannotBePlannedIsShownByItsEstimate(t *testing.T) {
	w := newWorld(t)
	plan := w.finish(w.submit(shop("prod")), resource.RunWaiting).Plan
	require.Equal(t, 2, plan.Add)
	require.Equal(t, "The member app (aws-ec2) is planned at its turn, after base.", plan.Warnings[0].Message)
	require.Greater(t, plan.CostAfter.MonthlyUSD, 11.0)
}

func TestAChangeTouchesOnlyTheMembersThatItConcerns(t *testing.T) {
	w := withShop(t)
	run := w.do(set("size", "t3.micro"))
	require.Equal(t, []string{"apply shop-app"}, w.deeds)
	require.Equal(t, 1, run.Plan.Change)
	require.Equal(t, "t3.micro", w.Cloud[w.Get("shop-app").ID].Type)
	require.Equal(t, "t3.micro", w.Get("shop").Inputs["size"])
	require.InDelta(t, w.Get("shop").Cost.MonthlyUSD, run.Plan.CostAfter.MonthlyUSD, 0.011)

	w.do(resource.Request{Name: "shop", Revision: 1})
	require.Equal(t, "t3.nano", w.Cloud[w.Get("shop-app").ID].Type)
}

func TestAnOptionalMemberComesAndGoes(t *testing.T) {
	w := withShop(t)
	w.do(set("spare", true))
	require.Equal(t, []string{"apply shop-spare"}, w.deeds)
	require.Equal(t, resource.Ready, w.statuses("shop")["spare"])

	run := w.finish(w.submit(set("spare", false)), resource.RunWaiting)
	require.Equal(t, resource.Confirmation, run.Approval.Kind, "a member's loss is confirmed")
	require.Len(t, w.Cloud, 4)
	require.NoError(t, w.Approve(st.DevA, run))
	w.finish(run, resource.RunSucceeded)
	require.Equal(t, []string{"destroy shop-spare"}, w.deeds)
	require.Equal(t, allReady, w.statuses("shop"))

	w.do(set("spare", true))
	require.Len(t, w.Cloud, 4)
}

func TestADestroyTakesTheWholeInReverse(t *testing.T) {
	w := withShop(t)
	run := w.do(ask(resource.Destroy, "shop"))
	require.Equal(t, 3, run.Plan.Destroy)
	require.Less(t, slices.Index(w.deeds, "destroy shop-app"), slices.Index(w.deeds, "destroy shop-base"))
	require.Empty(t, w.Cloud)
	require.Empty(t, w.live("shop"))
	require.Equal(t, resource.Destroyed, w.Get("shop").Status)

	w.do(shop("dev"))
	require.Equal(t, allReady, w.statuses("shop"))
}

func TestAPromotionHasOneReview(t *testing.T) {
	w := withShop(t)
	w.do(set("size", "t3.micro"))
	run := w.finish(w.submit(st.Promotion("live", "shop", nil)), resource.RunWaiting)
	require.Equal(t, resource.Review, run.Approval.Kind)
	require.Equal(t, resource.Waiting, w.Get("live").Status)
	require.Len(t, w.Cloud, 3)
	require.Error(t, w.Approve(st.DevA, run), "nobody approves their own")

	require.NoError(t, w.Approve(st.LeadA, run))
	run = w.finish(run, resource.RunSucceeded)
	require.Equal(t, st.LeadA.User, run.Approval.DecidedBy)
	app := w.Get("live-app")
	require.Equal(t, []string{"prod", "210987654321", "t3.micro"}, []string{app.Environment, app.AccountID, w.Cloud[app.ID].Type})
	require.Equal(t, []string{st.GroupOf(w.Get("live-base").ID)}, w.Cloud[app.ID].Groups)
}

func TestARuleOnPromotionsHoldsForTheMembersToo(t *testing.T) {
	w := withShop(t, func(c *config.Config) {
		c.Rules = []config.Rule{{
			Name: "promoted", Effect: config.EffectDeny, Message: "Promote it.",
			When: `resource.environment == "prod" && request.action == "apply" && request.promoted_from == ""`,
		}}
	})
	run := w.finish(w.submit(st.Promotion("live", "shop", nil)), resource.RunWaiting)
	require.NoError(t, w.Approve(st.LeadA, run))
	w.finish(run, resource.RunSucceeded)
}

func TestATransferMovesTheWholeWithOneConsent(t *testing.T) {
	w := withShop(t)
	run := w.finish(w.submit(resource.Request{Name: "shop", Owner: st.TeamB}), resource.RunWaiting)
	require.Equal(t, st.TeamA, w.Get("shop-app").Owner)
	require.NoError(t, w.Approve(st.DevB, run))
	w.finish(run, resource.RunSucceeded)
	for _, name := range []string{"shop", "shop-base", "shop-app", "shop-cache"} {
		require.Equal(t, st.TeamB, w.Get(name).Owner, name)
	}
}

func TestAnUpgradeIsTakenBack(t *testing.T) {
	w := withShop(t)
	first := w.Get("shop").BlueprintDigest
	st.PublishStack(t, w.Service, strings.Replace(site, "  cache:\n", "  store:\n", 1))
	w.do(set("size", "t3.micro"))
	require.Equal(t, allReady, w.statuses("shop"), "a stack stays on its version")

	w.do(resource.Request{Name: "shop", Upgrade: true, AllowReplace: true})
	require.Equal(t, []string{"apply shop-store", "destroy shop-cache"}, w.deeds)
	require.Equal(t, first, w.Get("shop").Previous().BlueprintDigest)

	w.do(resource.Request{Name: "shop", Rollback: true, AllowReplace: true})
	require.Equal(t, []string{"apply shop-cache", "destroy shop-store"}, w.deeds)
	require.Equal(t, first, w.Get("shop").BlueprintDigest)
	require.Nil(t, w.Get("shop").Previous())
	require.Equal(t, allReady, w.statuses("shop"))
}

func TestAnUpgradeMayGiveAMemberAnotherBlueprint(t *testing.T) {
	w := withShop(t)
	w.Publish(st.PlainToken)
	was := "  cache:\n    blueprint: aws-ec2\n    inputs: {instance_type: t3.nano}\n"
	st.PublishStack(t, w.Service, strings.Replace(site, was, "  cache: {blueprint: queue}\n", 1))
	w.do(resource.Request{Name: "shop", Upgrade: true})
	require.Equal(t, "queue", w.Get("shop-cache").Blueprint)
	require.Empty(t, w.Get("shop-cache").Inputs)

	w.do(resource.Request{Name: "shop", Rollback: true})
	require.Equal(t, "aws-ec2", w.Get("shop-cache").Blueprint)
	require.Equal(t, st.Sized("t3.nano"), w.Get("shop-cache").Inputs)
}

func TestASecondPromotionChangesOnlyWhatDiffers(t *testing.T) {
	w := withShop(t)
	w.Govern(func(c *config.Config) { c.Environments["prod"] = config.Environment{} })
	w.do(st.Promotion("live", "shop", nil))
	w.do(set("size", "t3.micro"))
	w.do(st.Promotion("live", "shop", nil))
	require.Equal(t, []string{"apply live-app"}, w.deeds)
}

func TestAPlanChangesNothing(t *testing.T) {
	w := withShop(t)
	before := w.Get("shop")
	run := w.do(resource.Request{
		Action: resource.PlanOnly, Name: "shop", Inputs: map[string]any{"size": "t3.micro", "spare": true},
	})
	require.Equal(t, []int{1, 1}, []int{run.Plan.Add, run.Plan.Change})
	require.Empty(t, w.deeds)
	require.Equal(t, before.Spec, w.Get("shop").Spec)
	require.Equal(t, allReady, w.statuses("shop"))
	require.Len(t, w.live("shop"), 3)
}

func TestAPreviewWaitsForItsRequester(t *testing.T) {
	w := newWorld(t)
	request := shop("dev")
	request.Preview = true
	run := w.finish(w.submit(request), resource.RunWaiting)
	require.Empty(t, w.Cloud)
	require.NoError(t, w.Approve(st.DevA, run))
	w.finish(run, resource.RunSucceeded)
	require.Len(t, w.Cloud, 3)
}

func TestAPreviewOrAPlanGivesWayToARequest(t *testing.T) {
	for name, earlier := range map[string]resource.Request{
		"preview": {Name: "shop", Inputs: map[string]any{"spare": true}, Preview: true},
		"plan":    {Name: "shop", Inputs: map[string]any{"spare": true}, Action: resource.PlanOnly},
	} {
		t.Run(name, func(t *testing.T) {
			w := withShop(t)
			first := w.submit(earlier)
			if earlier.Preview {
				w.finish(first, resource.RunWaiting)
			}
			second := w.submit(set("spare", true))
			require.NoError(t, w.Batches.Advance(t.Context(), first.LeadsBatchID))
			w.finish(second, resource.RunSucceeded)
			require.Equal(t, []string{"apply shop-spare"}, w.deeds)
			require.Equal(t, resource.RunCancelled, w.reread(first).Status)
			require.Equal(t, resource.Ready, w.Get("shop-spare").Status)
		})
	}
}

func TestASecondDeclarationChangesNothing(t *testing.T) {
	w := newWorld(t)
	order := request.Order{Request: shop("dev"), Declared: &resource.Declaration{}}
	order.Inputs = map[string]any{"size": "t3.micro"}
	declare := func() *resource.Run {
		run, err := w.Ask(st.DevA, order)
		require.NoError(t, err)
		return run
	}
	run := declare()
	require.Equal(t, run.ID, declare().ID, "it is on its way")
	w.finish(run, resource.RunSucceeded)
	require.Nil(t, declare())

	order.Inputs = nil
	w.finish(declare(), resource.RunSucceeded)
	require.Equal(t, "t3.nano", w.Cloud[w.Get("shop-app").ID].Type, "what is left out takes its default")
}

func TestAForecastShowsTheWholeAndStoresNothing(t *testing.T) {
	w := newWorld(t)
	forecast := w.Forecast(st.DevA, shop("prod"))
	require.Equal(t, resource.EffectCreate, forecast.Effect, forecast.Summary)
	require.Len(t, forecast.Members, 3)
	require.Contains(t, forecast.Summary, "Its members are base, app, cache.")
	require.Equal(t, []string{st.LeadsA}, forecast.Approval.Approvers)
	require.InDelta(t, 3*forecast.Members[0].Cost.MonthlyUSD, forecast.CostAfter.MonthlyUSD, 0.011)
	require.Empty(t, w.live("shop"))

	w.do(shop("dev"))
	require.Contains(t, w.Forecast(st.DevA, set("spare", true)).Summary, "These members will be made: spare.")
	require.Equal(t, resource.EffectNone, w.Forecast(st.DevA, ask(resource.Apply, "shop")).Effect)
	forecast = w.Forecast(st.DevA, ask(resource.Destroy, "shop"))
	require.Contains(t, forecast.Summary, "Its members go with it: base, app, cache.")
	require.Equal(t, allReady, w.statuses("shop"))
}

func TestAnExpiryTakesTheWhole(t *testing.T) {
	for name, failing := range map[string]map[string]resource.Action{
		"whole": nil, "half made": {"shop-app": resource.Apply},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, func(c *config.Config) { c.Defaults.MaxTTL = 72 * time.Hour })
			w.failing = failing
			w.settle(w.submit(shop("dev")))
			require.NotNil(t, w.Get("shop").ExpiresAt)
			require.Nil(t, w.Get("shop-base").ExpiresAt)

			w.tick()
			w.Edit("shop", func(res *resource.Resource) { res.ExpiresAt, res.Expiry = new(time.Now()), resource.ExpiryWarned })
			w.tick()
			w.finish(w.active("shop"), resource.RunSucceeded)
			require.Empty(t, w.Cloud)
			require.Empty(t, w.live("shop"))
		})
	}
}

func TestAStopAndAStartReachEveryInstance(t *testing.T) {
	w := withShop(t)
	w.do(ask(resource.Stop, "shop"))
	require.Len(t, w.deeds, 3)
	require.Equal(t, resource.Stopped, w.Get("shop").Status)

	w.do(set("size", "t3.micro"))
	require.Equal(t, resource.PowerStopped, w.Cloud[w.Get("shop-app").ID].Power)

	w.do(ask(resource.Start, "shop"))
	require.Equal(t, resource.Ready, w.Get("shop").Status)
	require.Equal(t, allReady, w.statuses("shop"))
}

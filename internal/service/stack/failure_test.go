package stack_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/internal/config"
	"github.com/rigger/rigger/internal/resource"
	st "github.com/rigger/rigger/internal/service/servicetest"
)

// halfMade returns a world in which the create of shop has failed at its app.
func halfMade(t *testing.T) (*world, *resource.Run) {
	w := newWorld(t)
	w.failing = map[string]resource.Action{"shop-app": resource.Apply}
	run := w.finish(w.submit(shop("dev")), resource.RunFailed)
	w.failing = nil
	return w, run
}

func (w *world) retry(run *resource.Run) *resource.Run {
	w.T.Helper()
	again, err := w.Retry(st.DevA, run)
	require.NoError(w.T, err)
	return again
}

func (w *world) cancel(run *resource.Run) {
	w.T.Helper()
	_, err := w.Approvals.Cancel(w.T.Context(), st.DevA, run.ID, "")
	require.NoError(w.T, err)
}

func TestAHalfMadeStackSaysWhatExistsAndARetryDoesTheRest(t *testing.T) {
	w, run := halfMade(t)
	require.Equal(t, "aws_error", run.Error.Code)
	require.Equal(t, "The member app failed. AWS said no.", run.Error.Message)
	require.Equal(t, []string{"These members exist: base, cache.", "These are half done: app."}, run.Effects)
	require.Equal(t, resource.Failed, w.Get("shop").Status)
	require.Equal(t, resource.Failed, w.statuses("shop")["app"])

	w.finish(w.retry(run), resource.RunSucceeded)
	require.Equal(t, []string{"apply shop-app"}, w.deeds)
	require.Equal(t, allReady, w.statuses("shop"))
	require.Equal(t, resource.Ready, w.Get("shop").Status)
	require.Nil(t, w.Get("shop").Error)
}

func TestAHalfMadeStackIsDestroyed(t *testing.T) {
	w, _ := halfMade(t)
	w.do(ask(resource.Destroy, "shop"))
	require.Empty(t, w.Cloud)
	require.Empty(t, w.live("shop"))
}

func TestWhatFollowsAFailedMemberIsNotBegun(t *testing.T) {
	w := newWorld(t)
	w.failing = map[string]resource.Action{"shop-base": resource.Apply}
	run := w.finish(w.submit(shop("dev")), resource.RunFailed)
	require.NotContains(t, w.deeds, "apply shop-app")
	require.Equal(t, resource.Pending, w.statuses("shop")["app"])
	require.Contains(t, strings.Join(run.Effects, " "), "These do not exist: app")

	w.failing = nil
	w.finish(w.retry(run), resource.RunSucceeded)
	require.Equal(t, allReady, w.statuses("shop"))
}

func TestAMemberThatIsDeniedAtItsTurnLeavesTheRest(t *testing.T) {
	for name, next := range map[string]resource.Action{"applied again": resource.Apply, "destroyed": resource.Destroy} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, surprise, func(c *config.Config) { c.Rules[0].Effect = config.EffectDeny })
			run := w.finish(w.submit(shop("dev")), resource.RunFailed)
			require.Equal(t, []string{"These members exist: base, cache.", "These do not exist: app."}, run.Effects)
			_, err := w.Requests.RetryOrder(t.Context(), w.Get("shop-app").LastRunID, "")
			require.Equal(t, resource.CodeMember, resource.CodeOf(err))

			w.Govern(func(c *config.Config) { c.Rules = nil })
			w.do(ask(next, "shop"))
			require.Contains(t, w.deeds, string(next)+" shop-app")
			require.Len(t, w.live("shop"), len(w.Cloud))
		})
	}
}

func TestAFailedPlanMakesNothing(t *testing.T) {
	w := newWorld(t)
	w.failing = map[string]resource.Action{"shop-cache": resource.PlanOnly}
	run := w.finish(w.submit(shop("dev")), resource.RunFailed)
	require.Contains(t, run.Error.Message, "The member cache failed.")
	require.Empty(t, w.Cloud)
	require.Empty(t, w.live("shop"))

	w.do(ask(resource.Destroy, "shop"))
	require.True(t, w.Get("shop").NeverCreated)
}

func TestAFailedChangeIsRetriedOrTakenBack(t *testing.T) {
	w := withShop(t)
	w.failing = map[string]resource.Action{"shop-app": resource.Apply}
	request := resource.Request{Name: "shop", Inputs: map[string]any{"size": "t3.micro", "spare": true}}
	run := w.finish(w.submit(request), resource.RunFailed)
	require.Equal(t, resource.Failed, w.Get("shop").Status)
	require.Empty(t, w.Get("shop").Inputs, "the change is not in force")

	w.finish(w.retry(run), resource.RunFailed)
	w.failing = nil
	w.do(resource.Request{Name: "shop", AllowReplace: true})
	require.Equal(t, allReady, w.statuses("shop"))
	require.Len(t, w.Cloud, 3)
	require.Equal(t, "t3.nano", w.Cloud[w.Get("shop-app").ID].Type)
}

func TestAHalfDoneDestroyIsRetried(t *testing.T) {
	w := withShop(t)
	w.failing = map[string]resource.Action{"shop-base": resource.Destroy}
	run := w.finish(w.submit(ask(resource.Destroy, "shop")), resource.RunFailed)
	require.Equal(t, resource.Failed, w.Get("shop").Status)
	require.Equal(t, resource.Destroyed, w.statuses("shop")["app"])

	w.failing = nil
	w.finish(w.retry(run), resource.RunSucceeded)
	require.Equal(t, []string{"destroy shop-base"}, w.deeds)
	require.Equal(t, resource.Destroyed, w.Get("shop").Status)
}

func TestARefusedDestroyChangesNothing(t *testing.T) {
	w := withShop(t)
	w.failing = map[string]resource.Action{"shop-base": resource.PlanOnly}
	w.finish(w.submit(ask(resource.Destroy, "shop")), resource.RunFailed)
	require.Len(t, w.Cloud, 3)
	require.Equal(t, resource.Ready, w.Get("shop").Status)
	require.Equal(t, allReady, w.statuses("shop"))

	user := st.VM("user", "dev", st.Sized("t3.nano"))
	user.References = st.Following("user", "shop-cache").References
	w.Once(user, resource.RunSucceeded)
	w.Refuses(st.DevA, ask(resource.Destroy, "shop"), resource.CodeInUse, "shop-cache is in use by user")
}

func TestProtectionCoversEveryMember(t *testing.T) {
	w := withShop(t)
	w.do(resource.Request{Name: "shop", Protected: new(true)})
	require.True(t, w.Get("shop-app").Protected)
	w.Refuses(st.DevA, ask(resource.Destroy, "shop"), resource.CodeProtected, "shop")

	w.do(resource.Request{Name: "shop", Protected: new(false)})
	w.do(ask(resource.Destroy, "shop"))
}

func TestACreateThatIsCalledOffFreesEveryName(t *testing.T) {
	for name, end := range map[string]func(*world, *resource.Run){
		"rejected":           func(w *world, run *resource.Run) { w.Reject(st.LeadA, w.finish(run, resource.RunWaiting)) },
		"cancelled waiting":  func(w *world, run *resource.Run) { w.cancel(w.finish(run, resource.RunWaiting)) },
		"cancelled planning": func(w *world, run *resource.Run) { w.cancel(run) },
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			run := w.submit(shop("prod"))
			end(w, run)
			w.settle(run)
			require.Equal(t, resource.RunCancelled, w.reread(run).Status)
			require.True(t, w.Get("shop").NeverCreated)
			require.Empty(t, w.live("shop"))
			require.Empty(t, w.Cloud)

			w.finish(w.retry(run), resource.RunWaiting)
		})
	}
}

func TestARejectedChangeLeavesTheStackAsItWas(t *testing.T) {
	w := newWorld(t)
	run := w.finish(w.submit(shop("prod")), resource.RunWaiting)
	require.NoError(t, w.Approve(st.LeadA, run))
	w.finish(run, resource.RunSucceeded)

	run = w.finish(w.submit(set("spare", true)), resource.RunWaiting)
	require.Equal(t, resource.Pending, w.statuses("shop")["spare"])
	w.Reject(st.LeadA, run)
	w.finish(run, resource.RunCancelled)
	require.Equal(t, resource.Ready, w.Get("shop").Status)
	require.Equal(t, allReady, w.statuses("shop"))
	require.Len(t, w.live("shop"), 3)
}

func TestACancelHalfWayKeepsWhatWasMade(t *testing.T) {
	w := newWorld(t)
	run := w.submit(shop("dev"))
	for len(w.Cloud) == 0 {
		require.True(t, w.step(run))
	}
	w.cancel(run)
	run = w.finish(run, resource.RunCancelled)
	require.Len(t, w.Cloud, 1)
	require.Equal(t, resource.Failed, w.Get("shop").Status)

	w.finish(w.retry(run), resource.RunSucceeded)
	require.Len(t, w.deeds, 2)
}

func TestAStackWhoseRepositoryIsRefusedLeavesNothing(t *testing.T) {
	w := newWorld(t)
	accepted, err := w.Requests.Submit(t.Context(), st.DevA, orderOf(shop("dev")))
	require.NoError(t, err)
	run := accepted.Run
	for range 2 {
		w.step(run)
	}
	require.NoError(t, w.Batches.Advance(t.Context(), run.LeadsBatchID))
	require.NoError(t, w.Repositories.RepositoryRefused(t.Context(), run.ID, resource.Errorf(resource.CodeConflict, "Taken.")))
	w.finish(run, resource.RunFailed)
	require.Empty(t, w.live("shop"))
	require.True(t, w.Get("shop").NeverCreated)
}

func TestANameThatCannotBeHadIsRefusedWithItsLine(t *testing.T) {
	w := newWorld(t)
	w.Once(st.VM("shop-cache", "dev", st.Sized("t3.nano")), resource.RunSucceeded)
	w.Refuses(st.DevA, shop("dev"), resource.CodeConflict, "cache (blueprint.yaml, line 13) would be named shop-cache")
	require.Empty(t, w.live("shop"))

	long := shop("dev")
	long.Name = strings.Repeat("s", resource.MaxName-2)
	w.Refuses(st.DevA, long, resource.CodeInvalid, "base (blueprint.yaml, line 6)")
}

func TestTheMembersNamesAreReservedOnArrival(t *testing.T) {
	w := newWorld(t)
	w.finish(w.submit(shop("prod")), resource.RunWaiting)
	_, err := w.Try(st.DevA, st.VM("shop-app", "prod", st.Sized("t3.nano")))
	require.Error(t, err)
	require.Equal(t, "shop", w.Get("shop-app").Stack)
}

func TestAQuotaCountsTheWholeBeforeAnyIsMade(t *testing.T) {
	for name, limits := range map[string]config.Guardrails{"count": {MaxResources: 3}, "cost": {MaxMonthlyUSD: 30}} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, func(c *config.Config) {
				c.Owners[st.TeamA] = limits
				limits.MaxMonthlyUSD /= 2
				c.Owners[st.TeamB] = limits
			})
			large := shop("dev")
			large.Inputs = map[string]any{"spare": true}
			w.Refuses(st.DevA, large, resource.CodeQuota, "team-a")
			require.Empty(t, w.live("shop"))

			w.do(shop("dev"))
			large.Inputs["size"] = "t3.small"
			w.Refuses(st.DevA, large, resource.CodeQuota, "team-a")

			w.Do(st.DevB, resource.Request{
				Name: "own", Owner: st.TeamB, Region: "us-east-1", Environment: "dev", Inputs: st.Sized("t3.nano"),
			})
			w.Refuses(st.Admin, resource.Request{Action: resource.Apply, Name: "shop", Owner: st.TeamB}, resource.CodeQuota, "team-b")
		})
	}
}

func TestAQuotaCountsTheWholeBeforeAnyIsStarted(t *testing.T) {
	w := newWorld(t)
	w.do(shop("dev"))
	running := w.Get("shop").Cost.MonthlyUSD
	w.do(resource.Request{Action: resource.Stop, Name: "shop"})
	start := resource.Request{Action: resource.Start, Name: "shop"}

	w.Govern(func(c *config.Config) { c.Defaults.MaxMonthlyUSD = running - 1 })
	w.Refuses(st.DevA, start, resource.CodeQuota, "The members would bring")
	w.Govern(func(c *config.Config) { c.Defaults.MaxMonthlyUSD = running })
	w.do(start)
}

func TestARuleOnCostSeesTheSum(t *testing.T) {
	w := newWorld(t, func(c *config.Config) { c.Defaults.ApprovalAboveUSD = 10 })
	run := w.finish(w.submit(shop("dev")), resource.RunWaiting)
	require.NoError(t, w.Approve(st.LeadA, run))
	w.finish(run, resource.RunSucceeded)
}

func TestAHalfMadeStackKeepsTheNamesOfTheRest(t *testing.T) {
	w := newWorld(t)
	w.failing = map[string]resource.Action{"shop-base": resource.Apply}
	w.finish(w.submit(shop("dev")), resource.RunFailed)
	w.Refuses(st.Admin, st.VM("shop-app", "dev", st.Sized("t3.nano")), resource.CodeConflict, "keeps the name")

	w.failing = nil
	w.do(shop("dev"))
}

func TestAHalfDoneTransferSaysWhoHasWhich(t *testing.T) {
	w := withShop(t)
	w.failing = map[string]resource.Action{"shop-app": resource.Apply}
	run, err := w.Try(st.Admin, resource.Request{Name: "shop", Owner: st.TeamB})
	require.NoError(t, err)
	w.finish(run, resource.RunFailed)
	require.Regexp(t, `These belong to team-b, .*: base, cache\.`, w.Get("shop").Error.Message)
}

package bulk_test

import (
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/internal/config"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/service/bulk"
	"github.com/rigger/rigger/internal/service/request"
	st "github.com/rigger/rigger/internal/service/servicetest"
)

const (
	firstQueue  = `variable "delay" { default = "0" }`
	secondQueue = `variable "delay" { default = "5" }`
)

var rollOut = bulk.Request{Rollout: &resource.Rollout{Blueprint: " Queue "}}

// fleet has three outdated queues. By name, the one in prod would come first.
func fleet(t *testing.T, adjust ...func(*config.Config)) world {
	w := newWorld(t, adjust...)
	w.Publish(firstQueue)
	for name, environment := range map[string]string{"a-live": "prod", "b-test": "dev", "c-test": "dev"} {
		queue := st.OnQueue(name, nil)
		queue.Environment = environment
		w.Do(st.DevA, queue)
	}
	w.Publish(secondQueue)
	return w
}

func TestARolloutTakesDevBeforeProdWithNobodyFollowing(t *testing.T) {
	w := fleet(t)
	wide := rollOut
	wide.Width = 50
	b := w.start(wide)
	require.Equal(t, "Roll out queue v2", b.Title)

	b, applied := w.settle(b, "")
	require.Equal(t, resource.BatchSucceeded, b.Status)
	require.ElementsMatch(t, []string{"b-test", "c-test"}, applied[:2])
	require.Equal(t, []string{"a-live"}, applied[2:])
	require.Empty(t, w.forecast(st.DevA, rollOut).Upgrades)
	w.refuses(rollOut, resource.CodeConflict)
}

func TestTheStatedOrderOfEnvironmentsComesFirst(t *testing.T) {
	w := fleet(t, func(c *config.Config) { c.RolloutOrder = []string{"prod"} })
	require.Equal(t, []resource.Stage{
		{Environments: []string{"prod"}, Resources: 1}, {Environments: []string{"dev"}, Resources: 2},
	}, w.forecast(st.DevA, rollOut).Stages)
}

func TestAStoppedRolloutCannotBeWalkedPastByAskingAgain(t *testing.T) {
	w := fleet(t)
	b, applied := w.settle(w.start(rollOut), "b-test")
	require.Equal(t, []any{resource.BatchStopped, []string{"b-test"}}, []any{b.Status, applied})

	for _, again := range []*resource.Rollout{rollOut.Rollout, {}, {Names: []string{"a-live"}}, {Environment: "prod"}} {
		refusal := w.refusal(bulk.Request{Rollout: again}, resource.CodeConflict)
		require.Equal(t, b.ID, refusal.BatchID)
		require.Contains(t, refusal.Hint, "rigger batch resume "+b.ID+" --skip b-test")
	}
	b, applied = w.settle(b, "")
	require.Equal(t, resource.BatchStopped, b.Status)
	require.Empty(t, applied)

	_, err := w.Batches.Resume(t.Context(), st.DevA, b.ID, nil)
	require.NoError(t, err)
	b, applied = w.settle(b, "b-test")
	require.Equal(t, []any{resource.BatchStopped, []string{"b-test"}}, []any{b.Status, applied})

	_, err = w.Batches.Resume(t.Context(), st.DevA, b.ID, []string{" B-Test"})
	require.NoError(t, err)
	b, applied = w.settle(b, "")
	require.Equal(t, []string{"c-test", "a-live"}, applied)
	require.Equal(t, []any{resource.BatchSucceeded, resource.ItemSkipped}, []any{b.Status, b.Item("b-test").Status})
}

func TestANewRolloutBeginsWithWhatACancelledOneLeftFailed(t *testing.T) {
	w := fleet(t)
	b, _ := w.settle(w.start(bulk.Request{Rollout: &resource.Rollout{Names: []string{"C-Test"}}}), "c-test")
	_, err := w.Batches.Cancel(t.Context(), st.DevA, b.ID, "")
	require.NoError(t, err)
	w.settle(b, "")

	b, applied := w.settle(w.start(rollOut), "c-test")
	require.Equal(t, []any{resource.BatchStopped, []string{"c-test"}}, []any{b.Status, applied})
}

func TestOfRolloutsThatArriveAtOnceOneStarts(t *testing.T) {
	w := fleet(t)
	batches, refusals := make([]*resource.Batch, 4), make([]error, 4)
	var all sync.WaitGroup
	for i := range batches {
		all.Go(func() { batches[i], refusals[i] = w.submit(st.DevA, rollOut) })
	}
	all.Wait()

	var started []*resource.Batch
	for i, refusal := range refusals {
		if refusal == nil {
			started = append(started, batches[i])
			continue
		}
		require.ErrorContains(t, refusal, "is in the way")
	}
	require.Len(t, started, 1)
	b, applied := w.settle(started[0], "")
	require.Equal(t, []any{resource.BatchSucceeded, []string{"b-test", "c-test", "a-live"}}, []any{b.Status, applied})
}

func TestARolloutThatIsSentTwiceWithOneKeyIsOneBatch(t *testing.T) {
	w := fleet(t)
	first, err := w.Bulk.Submit(t.Context(), st.DevA, "key", rollOut, noObstacle)
	require.NoError(t, err)
	second, err := w.Bulk.Submit(t.Context(), st.DevA, "key", rollOut, noObstacle)
	require.NoError(t, err)
	require.Equal(t, first.ID, second.ID)
}

func TestARolloutKeepsToTheVersionThatItPlanned(t *testing.T) {
	w := fleet(t)
	before := w.Get("b-test").BlueprintDigest
	previewed := rollOut
	previewed.Preview = true
	b, _ := w.settle(w.start(previewed), "")
	w.Publish(`variable "delay" { default = "9" }`)

	_, err := w.Batches.Approve(t.Context(), st.DevA, b.ID, resource.Decision{})
	require.NoError(t, err)
	b, applied := w.settle(b, "")
	require.Equal(t, resource.BatchFailed, b.Status)
	require.ErrorContains(t, b.Error, "no longer the current one")
	require.Empty(t, applied)
	require.Equal(t, before, w.Get("b-test").BlueprintDigest)
}

func TestAStoppedRolloutGivesWayToAnotherVersion(t *testing.T) {
	for name, c := range map[string]struct {
		decide func(world)
		want   []string
	}{
		"mended": {func(w world) { w.Publish(`variable "delay" { default = "9" }`) }, []string{"c-test", "b-test", "a-live"}},
		"retired": {func(w world) {
			_, err := w.Catalog.Retire(w.T.Context(), st.Publisher, "queue", "v2")
			require.NoError(w.T, err)
		}, []string{"c-test", "b-test"}},
	} {
		t.Run(name, func(t *testing.T) {
			w := fleet(t)
			stopped, _ := w.settle(w.start(rollOut), "c-test")
			c.decide(w)

			b, applied := w.settle(w.start(rollOut), "")
			require.Equal(t, []any{resource.BatchSucceeded, c.want}, []any{b.Status, applied})
			require.Equal(t, resource.BatchFailed, w.Batch(stopped.ID).Status)
			require.Equal(t, resource.Ready, w.Get("c-test").Status)
		})
	}
}

func TestADryRunOfARolloutOnlyPlans(t *testing.T) {
	w := fleet(t)
	dry := rollOut
	dry.DryRun = true
	b, applied := w.settle(w.start(dry), "")
	require.Equal(t, []any{resource.BatchSucceeded, resource.ItemPlanned}, []any{b.Status, b.Item("a-live").Status})
	require.Empty(t, applied)
	require.Len(t, w.forecast(st.DevA, rollOut).Upgrades, 3)
}

func TestARolloutCoversOnlyWhatItsCallerMayChangeAndListsWhatItSkips(t *testing.T) {
	w := fleet(t)
	require.Empty(t, w.forecast(st.DevB, rollOut).Upgrades)
	_, err := w.submit(st.DevB, bulk.Request{Rollout: &resource.Rollout{Names: []string{"a-live"}}})
	require.Equal(t, resource.CodeForbidden, resource.CodeOf(err))

	w.Run(st.DevA, resource.Request{Name: "b-test", Inputs: map[string]any{"delay": "1"}}, st.FailsHalfWay, resource.RunFailed)
	b, _ := w.settle(w.start(bulk.Request{Rollout: &resource.Rollout{Skip: []string{"A-Live"}}}), "")
	require.Equal(t, map[string]resource.ItemStatus{
		"a-live": resource.ItemSkipped, "b-test": resource.ItemSkipped, "c-test": resource.ItemSucceeded,
	}, statuses(b))
	require.Equal(t, "Its status is failed.", b.Item("b-test").Error.Message)
}

func TestAMistypedRolloutIsRefused(t *testing.T) {
	w := fleet(t)
	for want, rollout := range map[string]*resource.Rollout{
		"qeueu":  {Blueprint: "qeueu"},
		"a-liev": {Skip: []string{"a-liev"}},
		"b-tset": {Names: []string{"b-tset"}},
		"dealy":  {Inputs: map[string]any{"dealy": "1"}},
		"prdo":   {Environment: "prdo"},
	} {
		_, err := w.submit(st.DevA, bulk.Request{Rollout: rollout})
		require.ErrorContains(t, err, want)
	}
	w.refuses(bulk.Request{Rollout: rollOut.Rollout, KeepGoing: true}, resource.CodeInvalid)
	w.refuses(bulk.Request{Rollout: rollOut.Rollout, Destroy: []string{"a-live"}}, resource.CodeInvalid)
	w.refuses(bulk.Request{}, resource.CodeInvalid)
}

func TestARolloutMovesMembersOnlyWithTheirStack(t *testing.T) {
	w := newWorld(t)
	const manifest = "name: pair\nmembers:\n  one: {blueprint: queue}\n  two: {blueprint: queue}\n"
	w.Publish(firstQueue)
	st.PublishStack(t, w.Service, manifest)
	shop := declared("shop", "", "")
	shop.Blueprint, shop.Inputs = "pair", nil
	made := bulk.Request{Declared: []request.Order{shop}}
	require.Nil(t, w.forecast(st.DevA, made).Problem)
	w.settle(w.start(made), "")
	before := w.Get("shop-one").BlueprintDigest

	w.Publish(secondQueue)
	require.ErrorContains(t, w.forecast(st.DevA, rollOut).Upgrades[0].Skipped, "moves only with its stack, shop")
	w.refuses(bulk.Request{Rollout: &resource.Rollout{Names: []string{"shop-one"}}}, resource.CodeConflict)

	st.PublishStack(t, w.Service, manifest)
	all := bulk.Request{Rollout: &resource.Rollout{}}
	b, _ := w.settle(w.start(all), "shop-two")
	require.Equal(t, []any{resource.BatchStopped, map[string]resource.ItemStatus{"shop": resource.ItemFailed}},
		[]any{b.Status, statuses(b)})

	_, err := w.Batches.Resume(t.Context(), st.DevA, b.ID, nil)
	require.NoError(t, err)
	b, _ = w.settle(b, "")
	require.Equal(t, resource.BatchSucceeded, b.Status, "%v", b.Error)
	require.NotEqual(t, before, w.Get("shop-two").BlueprintDigest)
	require.Empty(t, w.forecast(st.DevA, all).Upgrades)
}

package bulk_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/service/bulk"
	st "github.com/rigger/rigger/internal/service/servicetest"
)

// movingOn has two queues whose new version drops legacy and needs tier. One of them has a tier already.
func movingOn(t *testing.T) world {
	w := newWorld(t)
	w.Publish(`variable "legacy" { default = "" }` + "\n" + `variable "tier" { default = "" }`)
	w.Do(st.DevA, st.OnQueue("bare", map[string]any{"legacy": "on"}))
	w.Do(st.DevA, st.OnQueue("tiered", map[string]any{"tier": "own"}))
	w.Publish(`variable "tier" { type = string }`)
	return w
}

func TestARolloutSaysWhatItNeedsAndDrops(t *testing.T) {
	w := movingOn(t)
	forecast := w.forecast(st.DevA, rollOut)
	bare, tiered := forecast.Upgrades[0], forecast.Upgrades[1]
	require.Equal(t, [][]string{{"tier"}, {"legacy"}, nil, nil}, [][]string{bare.Needs, bare.Drops, tiered.Needs, tiered.Drops})
	require.Equal(t, "Give them on each resource's page, or with: rigger upgrade bare --set tier=VALUE", forecast.Problem.Hint)
	require.Equal(t, forecast.Problem, w.refusal(rollOut, resource.CodeInvalid))
}

func TestAnInputGoesToAllAndAnAnswerOnlyWhereItIsLacking(t *testing.T) {
	for want, rollout := range map[string]*resource.Rollout{
		"Gold": {Inputs: map[string]any{"tier": "Gold", "legacy": nil}},
		"own":  {Answers: map[string]map[string]any{"queue": {"tier": "Gold"}}},
	} {
		t.Run(want, func(t *testing.T) {
			w := movingOn(t)
			w.settle(w.start(bulk.Request{Rollout: rollout}), "")
			require.Equal(t, map[string]any{"tier": "Gold"}, w.Get("bare").Inputs)
			require.Equal(t, map[string]any{"tier": want}, w.Get("tiered").Inputs)
		})
	}
}

func TestAnUpgradeNeitherNeedsNorDropsARenamedInput(t *testing.T) {
	w := newWorld(t)
	w.Publish(`variable "size" { type = string }`)
	w.Do(st.DevA, st.OnQueue("jobs", map[string]any{"size": "s"}))
	w.Offer("queue", `variable "tier" { type = string }`, "inputs: {tier: {renamed_from: size}}")
	foreseen := w.forecast(st.DevA, rollOut).Upgrades[0]
	require.Empty(t, append(foreseen.Needs, foreseen.Drops...))

	w.settle(w.start(bulk.Request{Rollout: &resource.Rollout{Inputs: map[string]any{"size": "m"}}}), "")
	require.Equal(t, map[string]any{"tier": "m"}, w.Get("jobs").Inputs)
}

func TestAnUpgradeNeitherNeedsNorDropsTheModulesName(t *testing.T) {
	w := newWorld(t)
	const module = `variable "name" { type = string }` + "\n" + firstQueue
	w.Offer("queue", module, "inputs: {name: {}}")
	w.Do(st.DevA, st.OnQueue("jobs", map[string]any{"name": "Orders"}))
	for _, manifest := range []string{"", "description: Again.\ninputs: {name: {}}"} {
		w.Offer("queue", module, manifest)
		foreseen := w.forecast(st.DevA, rollOut).Upgrades[0]
		require.Empty(t, append(foreseen.Needs, foreseen.Drops...))
		b, _ := w.settle(w.start(rollOut), "")
		require.Equal(t, resource.BatchSucceeded, b.Status)
	}
}

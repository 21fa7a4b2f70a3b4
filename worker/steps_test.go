package worker

import (
	"context"
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/work"
)

// stepsOf returns the steps that an action takes, up to the one that fails. It carries none of them out.
func stepsOf(action resource.Action, res resource.Resource, failing string) (taken []step, _ error) {
	c := &course{attempt: &attempt{Claim: work.Claim{Run: &resource.Run{Action: action}, Resource: &res}}}
	c.take = func(s step, _ func(context.Context) error) error {
		taken = append(taken, s)
		if s.name == failing {
			return mustWait{}
		}
		return nil
	}
	actions[action](c)
	return taken, c.err
}

func TestEveryActionPassesTheGateBeforeItChangesAnything(t *testing.T) {
	require.ElementsMatch(t, resource.Actions, slices.Collect(maps.Keys(actions)))
	changes := func(s step) bool { return s.phase == changing }
	for action := range actions {
		all, _ := stepsOf(action, resource.Resource{}, "")
		first := slices.IndexFunc(all, changes)
		require.Equal(t, action.ReadOnly(), first < 0, action)
		if first < 0 {
			continue
		}
		require.Equal(t, checkStep, all[first-1], action)
		held, err := stepsOf(action, resource.Resource{}, checkStep.name)
		require.ErrorIs(t, err, mustWait{})
		require.Equal(t, all[:first], held, action)
	}
}

func TestAnApplyRecoversOnlyAfterAnUnfinishedOne(t *testing.T) {
	settled, _ := stepsOf(resource.Apply, resource.Resource{Applied: true}, "")
	require.NotContains(t, settled, recoverStep)
	unsettled, _ := stepsOf(resource.Apply, resource.Resource{UnsettledAt: new(time.Now())}, "")
	require.Equal(t, []step{prepareStep, recoverStep, planStep}, unsettled[:3])
}

func TestADestroyOfNothingTakesNoStep(t *testing.T) {
	a := &attempt{Claim: work.Claim{Run: &resource.Run{Action: resource.Destroy}, Resource: &resource.Resource{}}}
	outcome, err := a.takeSteps(nil)
	require.NoError(t, err)
	require.Zero(t, outcome)
}

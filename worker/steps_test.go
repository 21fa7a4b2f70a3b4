package worker

import (
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/internal/resource"
)

func TestEveryActionHasStepsAndPassesTheGateBeforeItChangesAnything(t *testing.T) {
	require.ElementsMatch(t, resource.Actions, slices.Collect(maps.Keys(steps)))
	for action, list := range steps {
		first := slices.IndexFunc(list, func(s step) bool { return s.phase == changing })
		require.Equal(t, action.ReadOnly(), first < 0, action)
		require.True(t, first < 0 || list[first-1].name == checkStep.name, action)
	}
}

func TestAnApplyRecoversOnlyAfterAnUnfinishedOne(t *testing.T) {
	second := func(res resource.Resource) string { return stepsFor(resource.Apply, &res)[1].name }
	require.Equal(t, "plan", second(resource.Resource{Applied: true}))
	require.Equal(t, "recover", second(resource.Resource{UnsettledAt: new(time.Now())}))
	require.Empty(t, stepsFor(resource.Destroy, &resource.Resource{}))
}

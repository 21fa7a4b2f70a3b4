package resource_test

import (
	"maps"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/rigger/rigger/internal/resource"
)

type inputs = map[string]any

func TestEditKeepsWhatChangedBesideIt(t *testing.T) {
	edit := resource.Edit{
		Before: inputs{"size": 1, "pushed": true, "old": "x", "bogus": 1, "tags": inputs{"a": "1", "b": "1", "c": "1"}},
		After:  inputs{"size": 2, "pushed": true, "tags": inputs{"a": "2", "b": "1"}},
	}
	current := inputs{"size": 1, "old": "x", "later": "y", "tags": inputs{"a": "1", "b": "2", "c": "1", "d": "1"}}
	require.Equal(t, inputs{"size": 2, "old": nil, "tags": inputs{"a": "2", "b": "2", "d": "1"}}, edit.Over(current))
}

func TestEditOfCurrentInputsGivesTheFile(t *testing.T) {
	key := rapid.SampledFrom([]string{"a", "b", "c"})
	leaf := rapid.OneOf(rapid.IntRange(0, 2).AsAny(), rapid.SliceOfN(key, 0, 2).AsAny())
	file := rapid.MapOf(key, rapid.OneOf(leaf, rapid.MapOf(key, leaf).AsAny()))
	rapid.Check(t, func(t *rapid.T) {
		before, after, other := file.Draw(t, "before"), file.Draw(t, "after"), file.Draw(t, "other")
		result := maps.Clone(before)
		maps.Copy(result, (&resource.Edit{Before: before, After: after}).Over(before))
		maps.DeleteFunc(result, func(_ string, value any) bool { return value == nil })
		require.Equal(t, after, result)
		require.Empty(t, (&resource.Edit{Before: before, After: after}).Over(after), "an edit that has been made")
		require.Empty(t, (&resource.Edit{Before: before, After: before}).Over(other), "an edit that changes nothing")
	})
}

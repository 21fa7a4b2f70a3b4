package planfile

import (
	"encoding/json"
	"testing"

	tfjson "github.com/hashicorp/terraform-json"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/rigger/rigger/internal/resource"
	_ "github.com/rigger/rigger/internal/seeded"
)

var aws = resource.VendorNamed("aws")

func instanceChange(t require.TestingT, change string) []*tfjson.ResourceChange {
	raw := &tfjson.ResourceChange{Address: "aws_instance.this", Type: "aws_instance", Mode: tfjson.ManagedResourceMode}
	require.NoError(t, json.Unmarshal([]byte(change), &raw.Change))
	return []*tfjson.ResourceChange{raw}
}

func TestSummaryAttributes(t *testing.T) {
	type attributes = []resource.AttributeChange
	for name, c := range map[string]struct {
		change string
		want   attributes
	}{
		"nested block forces replacement": {
			`{"actions": ["delete", "create"], "before": {"disk": [{"encrypted": false, "size": 8}], "ip": "10.0.0.1"},
			  "after": {"disk": [{"encrypted": true, "size": 9}]}, "after_unknown": {"ip": true}, "replace_paths": [["disk", 0, "encrypted"]]}`,
			attributes{{Path: "disk[0].encrypted", Before: false, After: true, ForcesReplacement: true}, {Path: "disk[0].size", Before: 8.0, After: 9.0}},
		},
		"unknown in an update": {
			`{"actions": ["update"], "before": {"groups": ["a"]}, "after": {"groups": [null]}, "after_unknown": {"groups": [true]}}`,
			attributes{{Path: "groups", Before: []any{"a"}, Unknown: true}},
		},
		"default tags show once": {
			`{"actions": ["update"], "before": {"tags": null, "tags_all": {"o": "a"}}, "after": {"tags": {"k": ""}, "tags_all": {"k": "", "o": "b"}}}`,
			attributes{{Path: `tags["k"]`, After: ""}, {Path: `tags_all["o"]`, Before: "a", After: "b"}},
		},
		"a transfer shows the new owner": {
			`{"actions": ["update"], "before": {"tags": {"rigger:owner": "a"}, "tags_all": {"rigger:owner": "a"}},
			  "after": {"tags": {}, "tags_all": {"rigger:owner": "b"}}}`,
			attributes{{Path: `tags["rigger:owner"]`, Before: "a", After: "b"}},
		},
		"sensitive tags stay hidden in tags_all": {
			`{"actions": ["create"], "after": {"tags": {"k": "s"}, "tags_all": {"k": "s"}}, "after_sensitive": {"tags": true, "tags_all": {}}}`,
			attributes{{Path: "tags", Sensitive: true}},
		},
		"one sensitive item hides its list": {
			`{"actions": ["update"], "before": {"keys": ["a", "s"]}, "after": {"keys": ["a"]}, "before_sensitive": {"keys": [false, true]}}`,
			attributes{{Path: "keys", Sensitive: true}},
		},
		"deletion names the object": {
			`{"actions": ["delete"], "before": {"id": "i-1", "ami": "ami-1"}}`,
			attributes{{Path: "id", Before: "i-1"}},
		},
	} {
		t.Run(name, func(t *testing.T) {
			require.Equal(t, c.want, Summarize(aws, instanceChange(t, c.change)).Changes[0].Attributes)
		})
	}
}

func TestDigestFollowsTheRealChanges(t *testing.T) {
	digest := func(id, address, size string) string {
		return Summarize(aws, instanceChange(t, `{"actions": ["update"], "after_unknown": {"ip": true},
			"before": {"id": "`+id+`", "ip": "`+address+`", "size": "small"}, "after": {"id": "`+id+`", "size": "`+size+`"}}`)).Digest
	}
	approved := digest("i-1", "10.0.0.1", "large")
	require.Equal(t, approved, digest("i-1", "10.0.0.2", "large"), "the address moved by itself")
	require.NotEqual(t, approved, digest("i-2", "10.0.0.1", "large"), "it is another instance")
	require.NotEqual(t, approved, digest("i-1", "10.0.0.1", "huge"))
}

// drawValue returns a JSON value and its mask. The text "secret" appears only under the mask.
func drawValue(t *rapid.T, depth int, hidden bool) (value, mask any) {
	hidden = hidden || rapid.IntRange(0, 4).Draw(t, "sensitive") == 0
	switch kind := rapid.IntRange(0, min(depth, 2)).Draw(t, "kind"); {
	case kind == 1:
		var values, masks []any
		for range rapid.IntRange(0, 3).Draw(t, "length") {
			v, m := drawValue(t, depth-1, hidden)
			values, masks = append(values, v), append(masks, m)
		}
		value, mask = values, masks
	case kind == 2:
		values, masks := map[string]any{}, map[string]any{}
		for _, key := range rapid.SliceOfN(rapid.SampledFrom([]string{"a", "b", "c"}), 0, 3).Draw(t, "keys") {
			values[key], masks[key] = drawValue(t, depth-1, hidden)
		}
		value, mask = values, masks
	case hidden:
		value = "secret" + rapid.StringMatching(`[xy]`).Draw(t, "text")
	default:
		value = rapid.SampledFrom([]any{nil, "", "x", 1.0, true}).Draw(t, "scalar")
	}
	if hidden {
		return value, true
	}
	return value, mask
}

func TestSummaryNeverShowsASensitiveValue(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		change := map[string]any{"actions": []string{"update"}}
		for _, side := range []string{"before", "after"} {
			value, mask := drawValue(t, 4, false)
			change[side], change[side+"_sensitive"] = map[string]any{"x": value}, map[string]any{"x": mask}
		}
		encoded, err := json.Marshal(change)
		require.NoError(t, err)
		summary, err := json.Marshal(Summarize(aws, instanceChange(t, string(encoded))))
		require.NoError(t, err)
		require.NotContains(t, string(summary), "secret")
	})
}

func TestAnIDOutsideAWSReachesNoPlan(t *testing.T) {
	plan := Summarize(aws, []*tfjson.ResourceChange{{
		Address: "random_string.key", Type: "random_string", Mode: tfjson.ManagedResourceMode,
		Change: &tfjson.Change{Actions: tfjson.Actions{tfjson.ActionDelete}, Before: map[string]any{"id": "hunter2", "result": "hunter2"}},
	}})
	require.Equal(t, []resource.AttributeChange{{Path: "id", Sensitive: true}}, plan.Changes[0].Attributes)
}

func TestOutputsAreShownBesideObjects(t *testing.T) {
	raw := &tfjson.Plan{ResourceChanges: instanceChange(t, `{"actions": ["update"], "before": {"id": "i-1"}}`)}
	require.NoError(t, json.Unmarshal([]byte(`{
		"added": {"actions": ["create"], "after": "new"},
		"ip":    {"actions": ["create"], "after_unknown": true},
		"key":   {"actions": ["create"], "after": "hunter2", "after_sensitive": true}}`), &raw.OutputChanges))
	want := []resource.AttributeChange{{Path: "added", After: "new"}, {Path: "key", Sensitive: true}}
	require.Equal(t, want, OutputsToShow(raw, false))
	require.Len(t, OutputsToShow(raw, true), 3)
	require.Equal(t, []string{"ip", "key"}, UntoldOutputs(raw))

	raw.ResourceChanges = instanceChange(t, `{"actions": ["create"], "after": {}}`)
	require.Empty(t, OutputsToShow(raw, false))
}

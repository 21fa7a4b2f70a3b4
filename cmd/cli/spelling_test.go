package cli

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/client"
	"github.com/rigger/rigger/internal/yaml"
)

func TestAFlagIsReadAsItsInputsTypeAsks(t *testing.T) {
	anything, untyped := client.Variable{Type: "any"}, client.Variable{Type: "any", Untyped: true}
	for _, c := range []struct {
		variable client.Variable
		text     string
		want     any
	}{
		{anything, `{"a": [1.50]}`, map[string]any{"a": []any{json.Number("1.50")}}},
		{anything, "12345678901234567890", json.Number("12345678901234567890")},
		{anything, `"5"`, "5"},
		{anything, "1.10", json.Number("1.10")},
		{untyped, "1.10", "1.10"},
		{anything, "null", "null"},
		{anything, "{not json", "{not json"},
		{untyped, `{"Version": "2012-10-17"}`, `{"Version": "2012-10-17"}`},
		{client.Variable{Type: "any", Untyped: true, Default: []any{}}, `["a"]`, []any{"a"}},
		{client.Variable{Type: "string"}, `["a"]`, `["a"]`},
	} {
		require.Equal(t, c.want, readFor(c.variable, c.text), c.text)
	}
}

func TestABooleanKeepsItsSpellingOnlyAsText(t *testing.T) {
	shape := &client.Shape{Kind: "list", Element: &client.Shape{Kind: "object", Attributes: []client.Attribute{
		{Name: "on", Shape: client.Shape{Kind: "bool"}},
		{Name: "tags", Shape: client.Shape{Kind: "map", Element: &client.Shape{Kind: "string"}}},
		{Name: "rest", Shape: client.Shape{Kind: "any"}},
	}}}
	truth := yaml.Truth("True")
	item := func(tag any) []any {
		tags := map[string]any{"Backup": tag}
		return []any{map[string]any{"on": truth, "tags": tags, "rest": []any{truth}, "unknown": truth}}
	}
	require.Equal(t, item("True"), withSpelling(item(truth), shape))
}

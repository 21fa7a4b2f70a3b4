package main

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/client"
)

func TestANumberThatKubernetesMayHaveChangedIsFound(t *testing.T) {
	shape := &client.Shape{Kind: "list", Element: &client.Shape{Kind: "object", Attributes: []client.Attribute{
		{Name: "version", Shape: client.Shape{Kind: "string"}}, {Name: "share", Shape: client.Shape{Kind: "number"}},
	}}}
	for _, c := range []struct {
		attribute string
		held      any
		want      json.Number
	}{
		{"version", 1.10, "1.1"},
		{"version", "1.10", ""},
		{"version", int64(9007199254740993), ""},
		{"share", 0.25, ""},
		{"share", 12345678901234567890.0, "12345678901234567000"},
	} {
		var value any
		require.NoError(t, recode([]any{map[string]any{c.attribute: c.held}}, &value))
		require.Equal(t, c.want, doubtful(value, shape), c)
	}
}

func TestTheStatusHasAsTextWhatKubernetesWouldRound(t *testing.T) {
	outputs := []any{json.Number("9007199254740993"), json.Number("0.25"), json.Number("12345678901234567890")}
	require.Equal(t, []any{outputs[0], outputs[1], "12345678901234567890"}, forStatus(outputs))
}

package exact_test

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/client/exact"
)

func TestANumberKeepsItsDigits(t *testing.T) {
	var value any
	require.NoError(t, exact.Unmarshal([]byte(`{"a": [1.10, 12345678901234567890]} `), &value))
	require.Equal(t, map[string]any{"a": []any{json.Number("1.10"), json.Number("12345678901234567890")}}, value)
	for _, broken := range []string{`1 2`, `{}}`, ``} {
		require.Error(t, exact.Unmarshal([]byte(broken), &value), broken)
	}
}

func TestWhatAFloatWouldRoundBecomesText(t *testing.T) {
	kept := []any{json.Number("5432"), json.Number("0.00000025"), json.Number("9007199254740992"), "1", true, nil}
	require.Equal(t, kept, exact.ForFloats(kept))
	rounded := map[string]any{"id": json.Number("9007199254740993"), "share": json.Number("0.1234567890123456789")}
	require.Equal(t, map[string]any{"id": "9007199254740993", "share": "0.1234567890123456789"}, exact.ForFloats(rounded))
}

package yaml_test

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/internal/yaml"
)

func TestAValueIsAsItWasWritten(t *testing.T) {
	documents, err := yaml.Documents([]byte(`
first: &first {a: 1.10, b: 0755}
second: &second {a: no, c: True}
merged: {b: 2027-01-02, <<: [*first, *second], null: ~, "<<x": 1}
`))
	require.NoError(t, err)
	values := yaml.Value(documents[0].Content[0]).(map[string]any)
	require.Equal(t, map[string]any{"a": json.Number("1.10"), "b": "0755"}, values["first"])
	merged, err := json.Marshal(values["merged"])
	require.NoError(t, err)
	require.Equal(t, `{"\u003c\u003cx":1,"a":1.10,"b":"2027-01-02","c":true,"null":null}`, string(merged))
}

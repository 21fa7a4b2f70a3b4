package identity

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/internal/resource"
)

func TestAnIDIsMadeOfNestedArguments(t *testing.T) {
	metadata := map[string]any{"namespace": "shop", "name": "orders"}
	template := resource.Identification{ID: "{metadata.namespace}/{metadata.name}"}
	site := Site{Table: Table{{Type: "cluster_map", Identification: template}}}
	for shape, c := range map[string]struct {
		metadata any
		id       string
	}{
		"an object":     {metadata, "shop/orders"},
		"one block":     {[]any{metadata}, "shop/orders"},
		"no fixed type": {map[string]any{"type": []any{"map", "string"}, "value": metadata}, "shop/orders"},
		"two blocks":    {[]any{metadata, metadata}, ""},
		"partly known":  {map[string]any{"namespace": "shop", "name": nil}, ""},
		"unknown":       {nil, ""},
	} {
		lookup := site.LookupOf(Object{"cluster_map", map[string]any{"metadata": c.metadata}})
		require.Equal(t, c.id, lookup.ID, shape)
		if c.id != "" {
			require.True(t, lookup.Confirms(map[string]any{"metadata": metadata}), shape)
			require.False(t, lookup.Confirms(map[string]any{"metadata": map[string]any{"name": "orders"}}), shape)
		}
	}
}

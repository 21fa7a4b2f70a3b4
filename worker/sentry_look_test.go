package worker

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/internal/identity"
)

func TestAnImportThatAlwaysSucceedsProvesNothing(t *testing.T) {
	lookup := identity.Lookup{ID: "orders", Parts: map[string]any{"name": "orders"}}
	object := func(name, body string) map[string]any { return map[string]any{"name": name, "body": body} }
	for name, c := range map[string]struct {
		found, anything map[string]any
		madeUp          bool
	}{
		"an echo":                       {object("orders", ""), object("orders-x", ""), true},
		"more than an echo":             {object("orders", "read"), object("orders-x", ""), false},
		"the only one, of another name": {object("orders-2", ""), object("orders-2", ""), true},
		"the only one, of that name":    {object("orders", ""), object("orders", ""), false},
		"the only one, read twice": {
			map[string]any{"id": "db-1", "name": "alone", "restorable": "12:00"},
			map[string]any{"id": "db-1", "name": "alone", "restorable": "12:05"}, true,
		},
	} {
		require.Equal(t, c.madeUp, isMadeUp(lookup, c.found, "orders-x", c.anything), name)
	}
}

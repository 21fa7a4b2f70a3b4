package resource

import (
	"maps"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/client"
)

func TestEveryActionIsInTheTableAndOnTheWire(t *testing.T) {
	require.ElementsMatch(t, Actions, slices.Collect(maps.Keys(actions)))
	field, _ := reflect.TypeFor[client.Run]().FieldByName("Action")
	var wire []Action
	for name := range strings.SplitSeq(field.Tag.Get("enum"), ",") {
		wire = append(wire, Action(name))
	}
	require.Equal(t, Actions, wire)
	for action, is := range actions {
		require.True(t, action.ReadOnly() || slices.Contains(Statuses, is.busy), action)
		require.Equal(t, action.Retires(), (&Resource{Settled: is.leaves}).Retired(), action)
	}
}

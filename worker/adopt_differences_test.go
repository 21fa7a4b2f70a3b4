package worker

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/internal/resource"
)

func TestARefusedAdoptionNamesTheAttributeAndTheInput(t *testing.T) {
	change := resource.Change{Action: resource.Replace, Attributes: []resource.AttributeChange{
		{Path: "arn", Before: "arn", Unknown: true},
		{Path: "name", Before: "/stg/Orders_1/a", After: "/stg/orders_1/a", ForcesReplacement: true},
		{Path: "key", Sensitive: true, ForcesReplacement: true},
		{Path: `tags["rigger:id"]`, After: "web"},
	}}
	require.Equal(t, ` to change name from "/stg/Orders_1/a" to "/stg/orders_1/a" and key`, causeOf(change))

	attributes := alteredIn(resource.Plan{Changes: []resource.Change{change}})
	require.Contains(t, nameAdvice("orders_1", attributes), `Try the input name as "Orders_1".`)
	require.Contains(t, nameAdvice("ORDERS_1", attributes), "Give the input name as it was")
	require.Empty(t, nameAdvice("web", attributes))
	require.Empty(t, nameAdvice("", attributes))
}

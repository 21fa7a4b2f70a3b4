package worker

import (
	"testing"

	tfjson "github.com/hashicorp/terraform-json"
	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/internal/resource"
)

func TestDriftIsThePlanTurnedAround(t *testing.T) {
	j := planning(resource.Check, []resource.Change{
		update("nimbus_vm.a", resource.AttributeChange{Path: "flavor", Before: "large", After: "small"}, resource.AttributeChange{Path: "ip", Unknown: true}),
		{Address: "nimbus_disk.gone", Action: resource.Create},
	},
		rawChange("nimbus_vm.a", tfjson.ActionUpdate, attributes{resource.PowerPath: "stopped"}, attributes{}),
		rawChange("nimbus_disk.gone", tfjson.ActionCreate, nil, attributes{}),
		rawChange("nimbus_disk.same", tfjson.ActionNoop, attributes{}, attributes{}))
	require.Equal(t, []resource.Change{
		{Address: "nimbus_disk.gone", Type: "nimbus_disk", Action: resource.Delete},
		update("nimbus_vm.a",
			resource.AttributeChange{Path: "flavor", Before: "small", After: "large"},
			resource.AttributeChange{Path: resource.PowerPath, Before: "running", After: "stopped"}),
	}, j.driftOf(j.attempt.Wanted, j.planned))
}

func TestASetOfBlocksDriftsWholeAndKeepsItsSecrets(t *testing.T) {
	actual, wanted := []any{attributes{"port": 22.0}, attributes{"port": 80.0}}, []any{attributes{"port": 80.0}}
	change := update("nimbus_wall.a", resource.AttributeChange{Path: "rule[0].port"}, resource.AttributeChange{Path: "rule[1].port"})
	raw := &tfjson.Change{Before: attributes{"rule": actual}, After: attributes{"rule": wanted}}
	require.Equal(t, []resource.AttributeChange{{Path: "rule", Before: wanted, After: actual}}, reversed(change, raw))

	raw.BeforeSensitive = attributes{"rule": []any{attributes{}, attributes{"port": true}}}
	require.Equal(t, []resource.AttributeChange{{Path: "rule", Sensitive: true}}, reversed(change, raw))
}

func TestANarrowRunSparesOnlyWhatDrifted(t *testing.T) {
	j := planning(resource.Apply, nil)
	j.spared = []resource.Change{update("nimbus_vm.a", resource.AttributeChange{Path: "rule"})}
	undoing, asked := resource.AttributeChange{Path: "rule[0].port"}, resource.AttributeChange{Path: "flavor"}
	require.True(t, j.spares(update("nimbus_vm.a", undoing)))
	require.True(t, j.spares(resource.Change{Address: "nimbus_vm.a", Action: resource.Replace}))
	require.False(t, j.spares(update("nimbus_vm.a", asked)))
	require.False(t, j.spares(update("nimbus_vm.b", undoing)))
	require.True(t, j.asksOf(update("nimbus_vm.a", undoing, asked)))
	require.False(t, j.asksOf(update("nimbus_vm.a", undoing, resource.AttributeChange{Path: "ip", Unknown: true})))
}

package compare

import (
	"strings"
	"testing"

	tfjson "github.com/hashicorp/terraform-json"
	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/internal/cloud"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/worker/internal/terraform"
)

type attributes = map[string]any

// otherCloud spells nothing as AWS does, so a rule that passes with it holds for any cloud.
var otherCloud = &cloud.Dialect{
	Vendor: &resource.Vendor{
		Name: "Nimbus", Providers: []string{"nimbus"}, RegionAttributes: []string{"region"},
		Labels:  resource.Labelling{Attributes: []string{"labels"}, ID: "rigger-id", Owner: "rigger-owner"},
		Machine: resource.Machine{Type: "nimbus_vm", SizePath: "flavor", StatePath: resource.PowerPath},
	},
	GrowsOnly: map[string]string{"nimbus_disk": "gb"},
}

func rawChange(address string, action tfjson.Action, before, after any) *tfjson.ResourceChange {
	objectType, _, _ := strings.Cut(address, ".")
	return &tfjson.ResourceChange{
		Address: address, Type: objectType, Mode: tfjson.ManagedResourceMode,
		Change: &tfjson.Change{Actions: tfjson.Actions{action}, Before: before, After: after},
	}
}

func update(address string, changed ...resource.AttributeChange) resource.Change {
	objectType, _, _ := strings.Cut(address, ".")
	return resource.Change{Address: address, Type: objectType, Action: resource.Update, Attributes: changed}
}

func TestDriftIsThePlanTurnedAround(t *testing.T) {
	changes := []resource.Change{
		update("nimbus_vm.a", resource.AttributeChange{Path: "flavor", Before: "large", After: "small"}, resource.AttributeChange{Path: "ip", Unknown: true}),
		{Address: "nimbus_disk.gone", Action: resource.Create},
	}
	raw := []*tfjson.ResourceChange{
		rawChange("nimbus_vm.a", tfjson.ActionUpdate, attributes{resource.PowerPath: "stopped"}, attributes{}),
		rawChange("nimbus_disk.gone", tfjson.ActionCreate, nil, attributes{}),
		rawChange("nimbus_disk.same", tfjson.ActionNoop, attributes{}, attributes{}),
	}
	planned := &terraform.PlanResult{Plan: resource.Plan{Changes: changes}, Raw: &tfjson.Plan{ResourceChanges: raw}}
	require.Equal(t, []resource.Change{
		{Address: "nimbus_disk.gone", Type: "nimbus_disk", Action: resource.Delete},
		update("nimbus_vm.a",
			resource.AttributeChange{Path: "flavor", Before: "small", After: "large"},
			resource.AttributeChange{Path: resource.PowerPath, Before: "running", After: "stopped"}),
	}, Drift(otherCloud, &resource.Resource{InstanceType: "small"}, planned))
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
	spared := Spared{update("nimbus_vm.a", resource.AttributeChange{Path: "rule"})}
	undoing, asked := resource.AttributeChange{Path: "rule[0].port"}, resource.AttributeChange{Path: "flavor"}
	require.True(t, spared.UndoneBy(update("nimbus_vm.a", undoing)))
	require.True(t, spared.UndoneBy(resource.Change{Address: "nimbus_vm.a", Action: resource.Replace}))
	require.False(t, spared.UndoneBy(update("nimbus_vm.a", asked)))
	require.False(t, spared.UndoneBy(update("nimbus_vm.b", undoing)))
	require.True(t, spared.ExceededBy(update("nimbus_vm.a", undoing, asked)))
	require.False(t, spared.ExceededBy(update("nimbus_vm.a", undoing, resource.AttributeChange{Path: "ip", Unknown: true})))
}

func TestOnlyWhatCannotShrinkIsAGrownDisk(t *testing.T) {
	size := func(before, after float64) resource.AttributeChange {
		return resource.AttributeChange{Path: "gb", Before: before, After: after}
	}
	changes := []resource.Change{
		update("nimbus_disk.shrinks", size(100, 20)), update("nimbus_disk.grows", size(20, 100)), update("nimbus_cache.shrinks", size(100, 20)),
	}
	require.Equal(t, []resource.Change{update("nimbus_disk.shrinks", size(20, 100))}, GrownDisks(otherCloud, resource.Plan{Changes: changes}))
}

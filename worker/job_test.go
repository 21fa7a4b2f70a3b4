package worker

import (
	"regexp"
	"strings"
	"testing"

	tfjson "github.com/hashicorp/terraform-json"
	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/internal/cloud"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/statefile"
	"github.com/rigger/rigger/internal/work"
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

// planning returns a job that has planned some changes.
func planning(action resource.Action, changes []resource.Change, raw ...*tfjson.ResourceChange) *job {
	res, run := &resource.Resource{Region: "north", InstanceType: "small"}, &resource.Run{Action: action}
	return &job{
		Worker: &Worker{}, dialect: otherCloud, attempt: &attempt{Claim: work.Claim{Resource: res, Run: run}, Wanted: res}, run: run, state: &stateKeeper{state: &statefile.State{}},
		planned: &terraform.PlanResult{Plan: resource.Plan{Changes: changes}, Raw: &tfjson.Plan{ResourceChanges: raw}},
	}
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

// bareSession has none of the optional abilities.
type bareSession struct{ cloud.Session }

func TestACloudNeedsNoOptionalAbility(t *testing.T) {
	j := planning(resource.Apply, nil, rawChange("nimbus_disk.a", tfjson.ActionDelete, attributes{"id": "d"}, nil))
	j.session = bareSession{}
	require.NoError(t, j.checkChanges(t.Context()))
	require.NoError(t, j.checkDeletions(t.Context(), true))
	acted, err := j.takeDetours(t.Context())
	require.NoError(t, err)
	require.False(t, acted)
	watched, err := j.survey(t.Context(), []statefile.Object{{Type: "nimbus_vm", ID: "vm"}})
	require.NoError(t, err)
	require.Empty(t, watched)
}

func TestOnlyWhatCannotShrinkIsAGrownDisk(t *testing.T) {
	size := func(before, after float64) resource.AttributeChange {
		return resource.AttributeChange{Path: "gb", Before: before, After: after}
	}
	j := planning(resource.Apply, []resource.Change{
		update("nimbus_disk.shrinks", size(100, 20)), update("nimbus_disk.grows", size(20, 100)), update("nimbus_cache.shrinks", size(100, 20)),
	})
	require.Equal(t, []resource.Change{update("nimbus_disk.shrinks", size(20, 100))}, j.grownDisks())
}

func TestAnAdoptionMaySetOnlyRiggersTags(t *testing.T) {
	const address = "nimbus_vm.this"
	excess := func(changes ...resource.Change) []string {
		found, _ := beyondTagging(&cloud.Dialect{Vendor: resource.Vendors[0], Conventions: &cloud.Conventions{Local: regexp.MustCompile("^force$")}}, resource.Plan{Changes: changes})
		return found
	}
	require.Empty(t, excess(resource.Change{Address: address, Action: resource.Import}))
	require.Empty(t, excess(update(address, resource.AttributeChange{Path: "force", After: true}, resource.AttributeChange{Path: "quiet", After: false})))
	require.Len(t, excess(update(address, resource.AttributeChange{Path: "key", After: "a"}, resource.AttributeChange{Path: "open", Before: true, After: false})), 2)
	require.Empty(t, excess(update(address, resource.AttributeChange{Path: `tags["rigger:id"]`})))
	require.Equal(t, []string{`change tags["Name"] of nimbus_vm.this`, "create nimbus_disk.new"},
		excess(update(address, resource.AttributeChange{Path: `tags["Name"]`}), resource.Change{Address: "nimbus_disk.new", Action: resource.Create}))
}

func TestWhatIsGoneTakesItsOutputsAlong(t *testing.T) {
	objects := []statefile.Object{
		{Type: "nimbus_vm", ID: "vm-1", Attributes: attributes{"flavor": "large", resource.PowerPath: "stopped", "ip": "10.0.0.1"}},
		{Type: "nimbus_disk", ID: "disk-1"},
	}
	seen := planning(resource.Check, nil).observation(objects, attributes{"ip": "10.0.0.1", "url": "https://vm-1/", "group": "group-1", "count": 2.0}, true)
	require.Equal(t, &resource.Observation{
		Instances: []resource.Instance{{Type: "large", Region: "north", Power: resource.PowerStopped}},
		Outputs:   attributes{"ip": "10.0.0.1", "url": "https://vm-1/", "count": 2.0},
		Charges:   []resource.Charge{{Address: "vm-1", What: "The object", Basis: resource.NotPriced}, {Address: "disk-1", What: "The object", Basis: resource.NotPriced}},
	}, seen)
}

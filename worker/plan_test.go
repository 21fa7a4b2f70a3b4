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
}

// planning returns the proposal of some changes.
func planning(action resource.Action, raw ...*tfjson.ResourceChange) *proposal {
	res := &resource.Resource{Region: "north", InstanceType: "small"}
	a := &attempt{Claim: work.Claim{Resource: res, Run: &resource.Run{Action: action}}, dialect: otherCloud}
	planned := &terraform.PlanResult{Raw: &tfjson.Plan{ResourceChanges: raw}}
	return &proposal{bench: &bench{attempt: a, wanted: res}, planned: planned}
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
	p := planning(resource.Apply, rawChange("nimbus_disk.a", tfjson.ActionDelete, attributes{"id": "d"}, nil))
	p.session = bareSession{}
	require.NoError(t, p.checkChanges(t.Context()))
	require.NoError(t, p.checkDeletions(t.Context(), &resource.Plan{}, []cloud.Existing{{Doomed: true}}, true))
	acted, err := p.takeDetours(t.Context())
	require.NoError(t, err)
	require.False(t, acted)
	watched, err := p.survey(t.Context(), []statefile.Object{{Type: "nimbus_vm", ID: "vm"}})
	require.NoError(t, err)
	require.Empty(t, watched)
}

func TestAnAdoptionMaySetOnlyRiggersTags(t *testing.T) {
	const address = "nimbus_vm.this"
	excess := func(changes ...resource.Change) []string {
		found, _ := beyondTagging(&cloud.Dialect{Vendor: resource.Vendors[0], Conventions: &cloud.Conventions{Local: regexp.MustCompile("^force$")}}, &resource.Resource{}, resource.Plan{Changes: changes})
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
	seen := planning(resource.Check).observation(objects, attributes{"ip": "10.0.0.1", "url": "https://vm-1/", "group": "group-1", "count": 2.0}, true)
	require.Equal(t, &resource.Observation{
		Instances: []resource.Instance{{Type: "large", Region: "north", Power: resource.PowerStopped}},
		Outputs:   attributes{"ip": "10.0.0.1", "url": "https://vm-1/", "count": 2.0},
		Charges:   []resource.Charge{{Address: "vm-1", What: "The object", Basis: resource.NotPriced}, {Address: "disk-1", What: "The object", Basis: resource.NotPriced}},
	}, seen)
}

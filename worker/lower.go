package worker

import (
	"cmp"
	"context"
	"maps"
	"slices"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/rigger/rigger/internal/cloud"
	"github.com/rigger/rigger/internal/identity"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/statefile"
	"github.com/rigger/rigger/worker/internal/terraform"
)

// codeBeyondProvider means that an older provider cannot look after one of the resource's objects, so nothing was taken
// back. Next step: delete that object with the present provider, or stay on that.
const codeBeyondProvider = "beyond_provider"

// draftForOlder serves the state as the providers that go back can read it, and returns their objects as
// statefile.Lowered keeps them. The draft is stored only once the gate has let the run begin.
func (b *bench) draftForOlder(ctx context.Context) (map[string]string, error) {
	kept := map[string]string{}
	for _, source := range b.state.Parsed().Providers {
		name := resource.ProviderName(source)
		move := resource.ProviderChange{Source: name, Before: b.held[name], After: b.versions[name]}
		if !move.Lowers() {
			continue
		}
		earlier, err := b.control.FormerState(ctx, b.Lease, move)
		if err != nil {
			return nil, err
		}
		layouts, err := b.workspace.SchemaVersions(ctx, source)
		if err != nil {
			return nil, err
		}
		err = b.state.Withhold(func(current []byte) ([]byte, error) {
			lowered, err := statefile.Lower(current, earlier, source, layouts)
			if len(lowered.Unknown) > 0 {
				return nil, resource.Errorf(codeBeyondProvider,
					"%s %s does not know the type of %s, so it could not even delete that.",
					name, move.After, resource.Few(lowered.Unknown)).WithHint(hintGoWithout)
			}
			maps.Copy(kept, lowered.Kept)
			return lowered.Data, err
		})
		if err != nil {
			return nil, err
		}
	}
	return kept, nil
}

const hintGoWithout = "First move to a version of the blueprint that lacks it, with the providers as they are."

// refuseOrphans stops a plan in which an older provider has failed to find an object. That would leave the state, and
// stay in the cloud with nobody to look after it. A provider that looks in the wrong region may even find a namesake.
func (b *bench) refuseOrphans(planned *terraform.PlanResult, lowered map[string]string) error {
	known := (&resource.Plan{Changes: b.Resource.Drift.Changes}).Addresses(resource.Delete)
	var unfound []string
	for _, change := range planned.Raw.ResourceDrift {
		_, kept := lowered[stateAddress(change)]
		if kept && change.Change.Actions.Delete() && !slices.Contains(known, change.Address) {
			unfound = append(unfound, change.Address)
		}
	}
	for _, change := range planned.Raw.ResourceChanges {
		region, kept := lowered[stateAddress(change)]
		if !kept {
			continue
		}
		found := change.Change.Before
		// The drift tells of no deposed object.
		missed := change.DeposedKey != "" && found == nil
		// Unless the object says otherwise, the default configuration has looked in the resource's region.
		looked := identity.RegionIn(cloud.Text(found, "arn"))
		if looked == "" && planned.Prior.ByDefault(change.Address) {
			looked = resource.VendorOfType(change.Type).RegionOf(found, b.Resource.Region)
		}
		mistaken := region != "" && looked != "" && looked != region
		if missed || mistaken {
			unfound = append(unfound, change.Address)
		}
	}
	if unfound == nil {
		return nil
	}
	return resource.Errorf(codeBeyondProvider, "The older provider does not find %s, and would lose track of that.",
		resource.Few(unfound)).
		WithHint(hintGoWithout+" If it is really gone, check %s for drift or apply it, and ask again.",
			b.Run.ResourceName)
}

func stateAddress(change *tfjson.ResourceChange) string {
	return cmp.Or(change.PreviousAddress, change.Address)
}

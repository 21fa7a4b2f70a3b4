package worker

import (
	"context"
	"slices"

	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/statefile"
	"github.com/rigger/rigger/worker/internal/terraform"
)

// codeBeyondProvider means that an older provider cannot look after one of the resource's objects, so nothing was taken
// back. Next step: delete that object with the present provider, or stay on that.
const codeBeyondProvider = "beyond_provider"

// draftForOlder serves the state as the providers that go back can read it, and returns the addresses of their objects.
// The draft is stored only once the gate has let the run begin.
func (b *bench) draftForOlder(ctx context.Context) (addresses []string, _ error) {
	if !b.held.LoweredBy(b.versions) {
		return nil, nil
	}
	moves := b.held.MovesTo(b.versions)
	earlier, err := b.control.FormerState(ctx, b.Lease)
	if err != nil {
		return nil, err
	}
	for _, source := range b.state.Parsed().Providers {
		at := slices.IndexFunc(moves, func(move resource.ProviderChange) bool {
			return move.Source == resource.ProviderName(source) && move.Lowers()
		})
		if at < 0 {
			continue
		}
		layouts, err := b.workspace.SchemaVersions(ctx, source)
		if err != nil {
			return nil, err
		}
		var lowered statefile.Lowered
		err = b.state.Draft(func() error { return nil }, func(current []byte) (_ []byte, err error) {
			lowered, err = statefile.Lower(current, earlier, source, layouts)
			if len(lowered.Unknown) > 0 {
				err = resource.Errorf(codeBeyondProvider, "%s %s does not know the type of %s, so it could not even delete that.",
					moves[at].Source, moves[at].After, resource.Few(lowered.Unknown)).
					WithHint("First move to a version of the blueprint that lacks it, with the providers as they are.")
			}
			return lowered.Data, err
		})
		if err != nil {
			return nil, err
		}
		addresses = append(addresses, lowered.Kept...)
	}
	return addresses, nil
}

// refuseOrphans stops a plan in which an older provider has failed to find an object. That would leave the state, and
// stay in the cloud with nobody to look after it.
func (b *bench) refuseOrphans(planned *terraform.PlanResult, lowered []string) error {
	known := (&resource.Plan{Changes: b.Resource.Drift.Changes}).Addresses(resource.Delete)
	var unfound []string
	for _, change := range planned.Raw.ResourceDrift {
		held := slices.Contains(lowered, change.Address) || slices.Contains(lowered, change.PreviousAddress)
		if held && change.Change.Actions.Delete() && !slices.Contains(known, change.Address) {
			unfound = append(unfound, change.Address)
		}
	}
	if unfound == nil {
		return nil
	}
	return resource.Errorf(codeBeyondProvider, "The older provider does not find %s, and would lose track of that.",
		resource.Few(unfound)).
		WithHint("If it is really gone, check %s for drift, and then ask again.", b.Run.ResourceName)
}

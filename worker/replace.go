package worker

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/statefile"
	"github.com/rigger/rigger/worker/internal/terraform"
)

// codeNoSuchObject means that an address to replace or to invoke names nothing in the resource.
// Next step: check its key. rigger objects lists the addresses.
const codeNoSuchObject = "no_such_object"

// planOptions are those of every plan of the run's own change, so that planning again loses no replacement.
func (b *bench) planOptions() terraform.PlanOptions {
	return terraform.PlanOptions{
		Destroy: b.Run.Action == resource.Destroy, Replace: b.replacing, WithPrior: b.held.LoweredBy(b.versions),
	}
}

// planAsked plans the run's change with the replacements that were asked for. Terraform takes only the addresses of
// single objects. The state tells those, unless the plan moves them.
func (b *bench) planAsked(ctx context.Context) (*terraform.PlanResult, error) {
	if len(b.Run.Options.Replace) == 0 {
		return b.planMended(ctx, b.planOptions())
	}
	if err := b.aimAtState(ctx); err != nil {
		return nil, err
	}
	planned, err := b.planMended(ctx, b.planOptions())
	if err != nil {
		return nil, err
	}
	objects := planned.Objects()
	if err := b.refuseUnmatched(objects); err != nil {
		return nil, err
	}
	due := b.due(objects)
	if !slices.ContainsFunc(due, func(o resource.Object) bool { return !slices.Contains(b.replacing, o.Address) }) {
		return planned, nil
	}
	b.replacing = addressesOf(due)
	return b.planMended(ctx, b.planOptions())
}

func (b *bench) aimAtState(ctx context.Context) error {
	data, _ := b.state.Load(ctx) // It is in memory.
	held, err := statefile.Judged(data, b.wanted)
	b.replacing = addressesOf(b.due(held))
	return err
}

// due returns the objects that the run was asked to replace, and that no attempt has replaced yet.
func (a *attempt) due(objects []resource.Object) []resource.Object {
	return slices.DeleteFunc(slices.Clone(objects), func(object resource.Object) bool {
		stays := object.Before != nil && object.After != nil
		return !stays || !a.Run.Options.Replaces(object.Address) || a.progress != nil && !a.progress.Dooms(object)
	})
}

func addressesOf(objects []resource.Object) (addresses []string) {
	for _, object := range objects {
		addresses = append(addresses, object.Address)
	}
	return addresses
}

// refuseUnmatched fails a run with an address that names nothing, which Terraform would pass over. An operation serves
// every resource of its blueprint, so it may name a block that this one leaves empty, if it has something to replace.
func (a *attempt) refuseUnmatched(objects []resource.Object) error {
	asked := a.Run.Options
	unmatched := slices.DeleteFunc(slices.Clone(asked.Replace), func(given string) bool {
		return slices.ContainsFunc(objects, func(object resource.Object) bool {
			return object.After != nil && resource.Names(given, object.Address)
		})
	})
	keyed := slices.ContainsFunc(unmatched, func(given string) bool { return strings.Contains(given, "[") })
	if len(unmatched) == 0 || asked.Operation != "" && !keyed && len(unmatched) < len(asked.Replace) {
		return nil
	}
	name := a.Run.ResourceName
	return resource.Errorf(codeNoSuchObject, "%s has no object at %s.", name, resource.Few(unmatched)).
		WithHint("To see its addresses, choose More, Replace an object in the portal, or run rigger objects %s.", name)
}

// doom notes which objects the apply is about to replace. An earlier attempt's note stands.
func (p *proposal) doom(ctx context.Context) error {
	if len(p.Run.Options.Replace) == 0 || p.progress != nil {
		return nil
	}
	return p.advance(ctx, resource.Doom(p.due(p.planned.Objects())))
}

// doomed returns the addresses at which an earlier attempt may have made a successor.
func (a *attempt) doomed() []string {
	if a.progress == nil {
		return nil
	}
	return slices.Sorted(maps.Keys(a.progress.Doomed))
}

// succeeded notes that a create has made the object at an address, which is therefore not to be replaced again.
func (a *attempt) succeeded(ctx context.Context, address string) error {
	if !slices.Contains(a.doomed(), address) {
		return nil
	}
	return a.advance(ctx, a.progress.Without(address))
}

// aimAtRest leaves for the next plan only the replacements that an apply which ended early has not made.
func (b *bench) aimAtRest(ctx context.Context) error {
	if len(b.Run.Options.Replace) == 0 {
		return nil
	}
	if err := b.recovery().ReportMade(ctx); err != nil {
		return err
	}
	return b.aimAtState(ctx)
}

func (a *attempt) advance(ctx context.Context, progress *resource.Progress) error {
	if err := a.control.Advance(ctx, a.Lease, *progress); err != nil {
		return err
	}
	a.progress = progress
	return nil
}

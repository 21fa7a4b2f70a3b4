package worker

import (
	"context"
	"slices"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/rigger/rigger/internal/cloud"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/statefile"
	"github.com/rigger/rigger/worker/internal/terraform"
)

// planMended plans, and plans again if the state of some objects had to be mended for a saved plan to work.
func (b *bench) planMended(ctx context.Context, options terraform.PlanOptions) (*terraform.PlanResult, error) {
	planned, err := b.workspace.Plan(ctx, options)
	_, ok := b.session.(cloud.Pilot)
	if err != nil || !ok {
		return planned, err
	}
	mended, err := b.draftFinalCopies(ctx, planned)
	if err != nil {
		return nil, err
	}
	for _, raw := range planned.Raw.ResourceChanges {
		if raw.Mode != tfjson.ManagedResourceMode || options.Destroy {
			continue
		}
		values, reason, err := b.sessionIn(planned.Elsewhere[raw.Address]).(cloud.Pilot).Mend(ctx, raw)
		if err != nil {
			return nil, err
		}
		if values == nil {
			continue
		}
		b.runLog.Infof("%s", reason)
		id := cloud.Text(raw.Change.Before, "id")
		err = b.state.Draft(func() error {
			if raw.Change.Importing == nil {
				return nil
			}
			return b.workspace.Import(ctx, raw.Address, id)
		}, func(state []byte) ([]byte, error) { return statefile.WithAttributes(state, raw.Type, id, values) })
		if err != nil {
			return nil, err
		}
		mended = true
	}
	if !mended {
		return planned, nil
	}
	imports := planned.Plan.Import
	planned, err = b.workspace.Plan(ctx, options)
	if err != nil {
		return nil, err
	}
	// The draft has taken them in, but they are still this plan's to make.
	planned.Plan.Import = imports
	return planned, nil
}

// checkChanges refuses a plan that the cloud is known to refuse half way.
func (p *proposal) checkChanges(ctx context.Context) error {
	pilot, ok := p.session.(cloud.Pilot)
	if !ok {
		return nil
	}
	for _, change := range p.localChanges() {
		warning, err := pilot.CheckChange(ctx, change)
		if err != nil {
			return err
		}
		if warning != "" {
			p.runLog.Warnf("%s", warning)
		}
	}
	_, err := pilot.Detours(p.localChanges())
	return err
}

// takeDetours makes the changes that must come before Terraform's, and reports whether there were any.
func (p *proposal) takeDetours(ctx context.Context) (acted bool, err error) {
	pilot, ok := p.session.(cloud.Pilot)
	if !ok {
		return false, nil
	}
	detours, err := pilot.Detours(p.localChanges())
	for _, detour := range detours {
		p.runLog.Infof("%s", detour.Announcement)
		if err := detour.Take(ctx); err != nil {
			return true, err
		}
	}
	return len(detours) > 0, err
}

// draftFinalCopies has each deletion in a plan take its snapshot, and reports whether that calls for another plan. What
// was adopted always gets one, since nobody here chose to go without.
func (b *bench) draftFinalCopies(ctx context.Context, planned *terraform.PlanResult) (drafted bool, err error) {
	doomed := slices.DeleteFunc(cloud.ExistingIn(planned.Raw.ResourceChanges), func(object cloud.Existing) bool {
		return !object.Doomed
	})
	deletesNothing := b.Run.Action == resource.Check || b.Run.Action == resource.Adopt
	if deletesNothing || b.state.FinalCopies(b.session, doomed, true) == nil {
		return false, nil
	}
	past, err := b.control.Past(ctx, b.Lease)
	if err != nil {
		return false, err
	}
	copies := b.state.FinalCopies(b.session, doomed, past.Adopted)
	for _, final := range copies {
		b.runLog.Infof("Deleting %s leaves the snapshot %s.", final.Object.Address, final.Name)
		if err := b.state.Draft(func() error { return nil }, final.Write); err != nil {
			return false, err
		}
	}
	return copies != nil, nil
}

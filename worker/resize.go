package worker

import (
	"cmp"
	"context"
	"slices"

	"github.com/rigger/rigger/internal/cloud"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/worker/internal/compare"
)

// resize gives instances their new type. The provider would start a stopped instance to do so, and leave a running one
// stopped if the new type cannot start.
func (p *proposal) resize(ctx context.Context) (acted bool, err error) {
	var owed []resource.Stance
	types := map[string]string{}
	for _, instance := range p.instanceChanges() {
		before, id := instance.Change.Before, cloud.Text(instance.Change.Before, "id")
		earlier := slices.IndexFunc(p.owed(), func(stance resource.Stance) bool { return stance.ID == id })
		updated := func(path string) bool { return compare.Updates(&p.planned.Plan, instance.Address, path) }
		switch {
		case !cloud.Stays(instance):
			continue
		case earlier >= 0:
			// What the cloud shows now may be the work of the attempt that was interrupted.
			owed, acted = append(owed, p.owed()[earlier]), true
		case slices.ContainsFunc(p.dialect.Machine.Restarting, updated):
			running := slices.Contains([]string{"running", "pending"}, p.dialect.Machine.State(before))
			owed = append(owed, resource.Stance{ID: id, Type: p.dialect.Machine.Size(before), Running: running})
		default:
			continue
		}
		types[id] = cmp.Or(p.dialect.Machine.Size(instance.Change.After), p.dialect.Machine.Size(before))
	}
	if len(owed)+len(p.owed()) == 0 {
		return false, nil
	}
	if err := p.owe(ctx, owed); err != nil {
		return false, err
	}
	for i, stance := range owed {
		wanted := types[stance.ID]
		if wanted != stance.Type {
			p.runLog.Infof("Resizing instance %s from %s to %s.", stance.ID, stance.Type, wanted)
		} else if !acted {
			continue
		}
		acted = true
		if err := p.powerer().SetType(ctx, stance.ID, wanted); err != nil {
			return acted, err
		}
		if err := p.powerer().SetPower(ctx, stance.ID, p.shouldRun(stance)); err != nil {
			return acted, err
		}
		owed[i].Type, owed[i].Resized = wanted, stance.Resized || wanted != stance.Type
		if err := p.tenure.Persist(func(ctx context.Context) error { return p.owe(ctx, owed) }); err != nil {
			return acted, err
		}
	}
	return acted, nil
}

// shouldRun reports whether an instance is to run when the run has succeeded.
func (b *bench) shouldRun(was resource.Stance) bool {
	if !b.Run.SetsPower(b.wanted) {
		return was.Running
	}
	return !b.outcome().Halted
}

func (b *bench) powerOwed(ctx context.Context) error {
	for _, stance := range b.owed() {
		if err := b.powerer().SetPower(ctx, stance.ID, b.shouldRun(stance)); err != nil {
			return err
		}
	}
	return nil
}

// owed returns how the run must leave the instances that it stops, should it end early.
func (a *attempt) owed() []resource.Stance { return a.Resource.Watch.Owed(a.Run) }

// owe must succeed before an instance is stopped.
func (a *attempt) owe(ctx context.Context, instances []resource.Stance) error {
	// Remembered first, as the write may succeed although its reply is lost.
	a.Resource.Watch.Fallback = resource.Fallback{RunID: a.Run.ID, Instances: instances}
	return a.control.Owe(ctx, a.Lease, instances)
}

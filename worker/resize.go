package worker

import (
	"cmp"
	"context"
	"slices"

	"github.com/rigger/rigger/internal/cloud"
	"github.com/rigger/rigger/internal/resource"
)

// resize gives instances their new type. The provider would start a stopped instance to do so, and leave a running one
// stopped if the new type cannot start.
func (j *job) resize(ctx context.Context) (acted bool, err error) {
	var owed []resource.Stance
	types := map[string]string{}
	for _, instance := range j.instanceChanges() {
		before, id := instance.Change.Before, cloud.Text(instance.Change.Before, "id")
		earlier := slices.IndexFunc(j.attempt.Owed(), func(stance resource.Stance) bool { return stance.ID == id })
		switch {
		case !cloud.Stays(instance):
			continue
		case earlier >= 0:
			// What the cloud shows now may be the work of the attempt that was interrupted.
			owed, acted = append(owed, j.attempt.Owed()[earlier]), true
		case slices.ContainsFunc(j.dialect.Machine.Restarting, func(path string) bool { return updates(&j.planned.Plan, instance.Address, path) }):
			running := slices.Contains([]string{"running", "pending"}, j.dialect.Machine.State(before))
			owed = append(owed, resource.Stance{ID: id, Type: j.dialect.Machine.Size(before), Running: running})
		default:
			continue
		}
		types[id] = cmp.Or(j.dialect.Machine.Size(instance.Change.After), j.dialect.Machine.Size(before))
	}
	if len(owed)+len(j.attempt.Owed()) == 0 {
		return false, nil
	}
	if err := j.attempt.Owe(ctx, owed); err != nil {
		return false, err
	}
	for i, stance := range owed {
		wanted := types[stance.ID]
		if wanted != stance.Type {
			j.runLog.infof("Resizing instance %s from %s to %s.", stance.ID, stance.Type, wanted)
		} else if !acted {
			continue
		}
		acted = true
		if err := j.powerer().SetType(ctx, stance.ID, wanted); err != nil {
			return acted, err
		}
		if err := j.powerer().SetPower(ctx, stance.ID, j.shouldRun(stance)); err != nil {
			return acted, err
		}
		owed[i].Type, owed[i].Resized = wanted, stance.Resized || wanted != stance.Type
		if err := j.persist(func(ctx context.Context) error { return j.attempt.Owe(ctx, owed) }); err != nil {
			return acted, err
		}
	}
	return acted, nil
}

// shouldRun reports whether an instance is to run when the run has succeeded.
func (j *job) shouldRun(was resource.Stance) bool {
	if !j.run.SetsPower(j.attempt.Wanted) {
		return was.Running
	}
	return !j.attempt.Outcome().Halted
}

func (j *job) powerOwed(ctx context.Context) error {
	for _, stance := range j.attempt.Owed() {
		if err := j.powerer().SetPower(ctx, stance.ID, j.shouldRun(stance)); err != nil {
			return err
		}
	}
	return nil
}

package worker

import (
	"cmp"
	"context"
	"slices"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/worker/internal/cloud"
)

// restarting lists the attributes that the provider changes by stopping an instance and starting it again.
var restarting = []string{"instance_type", "user_data", "user_data_base64", "cpu_options[0].core_count", "cpu_options[0].threads_per_core",
	"capacity_reservation_specification[0].capacity_reservation_preference"}

// checkFit holds every instance that the plan launches or resizes against its zone and its image.
func (j *job) checkFit(ctx context.Context) error {
	for _, instance := range j.changesOf("aws_instance") {
		before, after := instance.Change.Before, instance.Change.After
		placing := cloud.Placing{
			Type: text(after, "instance_type"), Zone: text(after, "availability_zone"), SubnetID: text(after, "subnet_id"), Image: text(after, "ami"),
		}
		launched := slices.Contains(instance.Change.Actions, tfjson.ActionCreate)
		if !launched {
			placing.ID = text(before, "id")
		}
		if placing.Type == "" || !launched && placing.Type == text(before, "instance_type") {
			continue
		}
		if err := j.cloud.CheckFit(ctx, placing); resource.CodeOf(err) == cloud.CodeDenied {
			j.journal.warnf("Rigger could not check that %s fits the zone and the image. %s", placing.Type, err)
		} else if err != nil {
			return err
		}
	}
	return nil
}

// resize gives instances their new type. The provider would start a stopped instance to do so, and leave a running one
// stopped if the new type cannot start.
func (j *job) resize(ctx context.Context) (acted bool, err error) {
	var owed []resource.Stance
	types := map[string]string{}
	for _, instance := range j.changesOf("aws_instance") {
		before, id := instance.Change.Before, text(instance.Change.Before, "id")
		earlier := slices.IndexFunc(j.attempt.Owed(), func(stance resource.Stance) bool { return stance.ID == id })
		switch {
		case !stays(instance):
			continue
		case earlier >= 0:
			// What AWS shows now may be the work of the attempt that was interrupted.
			owed, acted = append(owed, j.attempt.Owed()[earlier]), true
		case slices.ContainsFunc(restarting, func(path string) bool { return updates(&j.planned.Plan, instance.Address, path) }):
			running := slices.Contains([]string{"running", "pending"}, text(before, resource.PowerPath))
			owed = append(owed, resource.Stance{ID: id, Type: text(before, "instance_type"), Running: running})
		default:
			continue
		}
		types[id] = cmp.Or(text(instance.Change.After, "instance_type"), text(before, "instance_type"))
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
			j.journal.infof("Resizing instance %s from %s to %s.", stance.ID, stance.Type, wanted)
		} else if !acted {
			continue
		}
		acted = true
		if err := j.cloud.SetType(ctx, stance.ID, wanted); err != nil {
			return acted, err
		}
		if err := j.cloud.SetPower(ctx, stance.ID, j.shouldRun(stance)); err != nil {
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
		if err := j.cloud.SetPower(ctx, stance.ID, j.shouldRun(stance)); err != nil {
			return err
		}
	}
	return nil
}

package worker

import (
	"context"
	"slices"
	"time"

	"github.com/rigger/rigger/internal/cloud"
	"github.com/rigger/rigger/internal/periodic"
	"github.com/rigger/rigger/internal/resource"
)

// codeObjectsRemain means that objects still carry the resource's tag after a destroy.
// Next step: delete them or remove the tag, and retry.
const codeObjectsRemain = "objects_remain"

// verify leaves the instance running or stopped as its owner wants, which Terraform does not see to, and takes what
// exists.
func (j *job) verify(ctx context.Context) error {
	switched, err := j.ensurePower(ctx)
	if err != nil {
		return err
	}
	// A restart changes the public address behind the back of the plan.
	if switched || j.planned == nil || j.planned.Plan.Change > 0 {
		if err := j.refresh(ctx); err != nil {
			return err
		}
	}
	j.takeResult()
	if j.planned == nil {
		return nil
	}
	return j.takeAccess(ctx)
}

func (j *job) switchPower(ctx context.Context) error {
	if err := j.authorize(ctx, changing); err != nil {
		return err
	}
	if err := j.attempt.BeginApply(ctx, false); err != nil {
		return err
	}
	_, err := j.ensurePower(ctx)
	return err
}

// ensurePower stops or starts the resource's instances as needed, and reports whether any was.
func (j *job) ensurePower(ctx context.Context) (switched bool, err error) {
	if !j.run.SetsPower(j.attempt.Wanted) {
		return false, nil
	}
	running := !j.attempt.Outcome().Halted
	wanted := map[bool]string{true: "running", false: "stopped"}[running]
	for _, id := range j.instances() {
		instance, err := j.powerer().Instance(ctx, id)
		if err != nil {
			return false, err
		}
		actual := j.dialect.Machine.State(instance.Attributes)
		if actual == wanted {
			continue
		}
		if err := j.authorize(ctx, changing); err != nil {
			return false, err
		}
		j.runLog.infof("Instance %s is %s; waiting until it is %s.", id, actual, wanted)
		if err := j.powerer().SetPower(ctx, id, running); err != nil {
			return false, err
		}
		switched = true
	}
	return switched, nil
}

// powerer must be asked for only where there is an instance: a cloud that has machines can stop them.
func (j *job) powerer() cloud.Powerer { return j.session.(cloud.Powerer) }

// instances returns the ids of the instances whose power Rigger looks after.
func (j *job) instances() (ids []string) {
	for _, object := range j.state.parsed().Objects {
		if object.Type == j.dialect.Machine.Type && !object.Deposed && j.attempt.Wanted.CanPower() {
			ids = append(ids, object.ID)
		}
	}
	return ids
}

// split parts objects into those that pass a test and the rest.
func split(objects []cloud.Object, test func(cloud.Object) bool) (passed, rest []cloud.Object) {
	for _, object := range objects {
		if test(object) {
			passed = append(passed, object)
		} else {
			rest = append(rest, object)
		}
	}
	return passed, rest
}

// maxLeftoverAttempts bounds how often a destroy goes back to recover what it finds at its end.
const maxLeftoverAttempts = 5

// verifyGone lets a destroy succeed only when nothing live carries the resource's tag, backups aside.
func (j *job) verifyGone(ctx context.Context) error {
	j.result.Seen = &resource.Observation{Outputs: map[string]any{}}
	past, err := j.control.Past(ctx, j.lease)
	if err != nil {
		return err
	}
	for deadline := time.Now().Add(j.config.Worker.Settle); ; {
		listed, err := j.tagged(ctx)
		backups, left := split(slices.DeleteFunc(listed, among(past.Deleted)), cloud.Object.IsBackup)
		switch {
		case err != nil:
			return err
		case len(left) == 0 && len(backups) > 0:
			j.runLog.warnf("These backups are kept, and %s bills them until they are deleted there: %s.", j.dialect.Name, names(backups))
			return nil
		case len(left) == 0:
			j.runLog.infof("Nothing in %s carries this resource's tag any more.", j.dialect.Name)
			return nil
		case time.Now().After(deadline):
			leftover := resource.Errorf(codeObjectsRemain, "These still carry the resource's tag: %s.", names(left)).
				WithHint("In %s, remove their %s tag, which leaves them as they are. Then destroy again.", j.dialect.Name, j.dialect.Labels.ID)
			leftover.Temporary = j.run.Attempt < maxLeftoverAttempts
			return leftover
		}
		if err := periodic.Sleep(ctx, time.Second); err != nil {
			return err
		}
	}
}

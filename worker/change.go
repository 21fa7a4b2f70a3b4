package worker

import (
	"context"
	"slices"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/rigger/rigger/internal/cloud"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/worker/internal/terraform"
)

// adaptPlan makes an apply's plan one that the cloud can carry out, and refuses what the cloud would refuse half way.
func (j *job) adaptPlan(ctx context.Context) error {
	if err := j.keepGrownDisks(ctx); err != nil {
		return err
	}
	if err := j.spareDrift(ctx); err != nil {
		return err
	}
	if err := j.refuseWithheld(); err != nil {
		return err
	}
	if err := j.checkChanges(ctx); err != nil {
		return err
	}
	j.planPower()
	return j.planAccess(ctx)
}

// planPower adds the stop or start that the run will make, which Terraform knows nothing of.
func (j *job) planPower() {
	wanted := j.attempt.Outcome()
	var switches []resource.Change
	for _, instance := range j.instanceChanges() {
		power, differs := wanted.PowerDrift(j.dialect.Machine.State(instance.Change.Before))
		if differs && cloud.Stays(instance) && j.run.SetsPower(wanted) {
			power.Before, power.After = power.After, power.Before
			switches = append(switches, resource.Change{Address: instance.Address, Type: instance.Type, Action: resource.Update, Attributes: []resource.AttributeChange{power}})
		}
	}
	j.planned.Plan.Amend(switches)
}

// applyChange makes through the cloud's API the changes that the provider makes badly or not at all, and has Terraform apply
// what is left of the plan.
func (j *job) applyChange(ctx context.Context) error {
	var acted bool
	// The resize is the likeliest to fail, and can be undone, so it goes first.
	for _, act := range []func(context.Context) (bool, error){j.resize, j.takeDetours, j.revertAccess} {
		did, err := act(ctx)
		if err != nil {
			return err
		}
		acted = acted || did
	}
	if acted {
		// If nothing is left, the change is made, and it is too late to cancel.
		finishing, cancel := context.WithTimeout(j.tenure.working, j.config.Worker.PlanTimeout)
		defer cancel()
		rest, err := j.workspace.Plan(finishing, terraform.PlanOptions{})
		switch {
		case err != nil:
			return err
		case rest.Plan.Empty():
			ctx = finishing
		case !j.planned.Plan.Includes(&rest.Plan):
			moved := resource.Errorf(terraform.CodeStateChanged, "More is left to change than was planned.").WithHint("Plan again.")
			moved.Temporary = true
			return moved
		}
	}
	if err := j.workspace.Apply(ctx); err != nil {
		return err
	}
	// After a change of user data the provider starts the instance, even one that was stopped.
	return j.powerOwed(ctx)
}

// localChanges returns what the plan holds on managed objects, changed or not. Those that name another region than the
// resource's are left to the provider.
func (j *job) localChanges() []*tfjson.ResourceChange {
	home := j.attempt.Wanted.Region
	return slices.DeleteFunc(slices.Clone(j.planned.Raw.ResourceChanges), func(change *tfjson.ResourceChange) bool {
		region := j.dialect.RegionOf(change.Change.After, j.dialect.RegionOf(change.Change.Before, home))
		return change.Mode != tfjson.ManagedResourceMode || region != home
	})
}

func (j *job) instanceChanges() []*tfjson.ResourceChange {
	return slices.DeleteFunc(j.localChanges(), func(change *tfjson.ResourceChange) bool { return change.Type != j.dialect.Machine.Type })
}

// updates reports whether a plan gives an attribute a known new value.
func updates(plan *resource.Plan, address, path string) bool {
	return plan != nil && slices.ContainsFunc(plan.Changes, func(change resource.Change) bool {
		return change.Address == address && change.Action == resource.Update &&
			slices.ContainsFunc(change.Attributes, func(a resource.AttributeChange) bool { return a.Path == path && !a.Unknown })
	})
}

package worker

import (
	"cmp"
	"context"
	"slices"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/worker/internal/terraform"
)

// adaptPlan makes an apply's plan one that AWS can carry out, and refuses what AWS would refuse half way.
func (j *job) adaptPlan(ctx context.Context) error {
	if err := j.keepGrownDisks(ctx); err != nil {
		return err
	}
	if err := j.spareDrift(ctx); err != nil {
		return err
	}
	if err := j.checkFit(ctx); err != nil {
		return err
	}
	if _, err := j.regroupings(); err != nil {
		return err
	}
	j.planPower()
	return j.planAccess(ctx)
}

// planPower adds the stop or start that the run will make, which Terraform knows nothing of.
func (j *job) planPower() {
	wanted := j.attempt.Outcome()
	var switches []resource.Change
	for _, instance := range j.changesOf("aws_instance") {
		power, differs := wanted.PowerDrift(text(instance.Change.Before, resource.PowerPath))
		if differs && stays(instance) && j.run.SetsPower(wanted) {
			power.Before, power.After = power.After, power.Before
			switches = append(switches, resource.Change{Address: instance.Address, Type: instance.Type, Action: resource.Update, Attributes: []resource.AttributeChange{power}})
		}
	}
	j.planned.Plan.Amend(switches)
}

// applyChange makes through AWS's API the changes that the provider makes badly or not at all, and has Terraform apply
// what is left of the plan.
func (j *job) applyChange(ctx context.Context) error {
	var acted bool
	// The resize is the likeliest to fail, and can be undone, so it goes first.
	for _, act := range []func(context.Context) (bool, error){j.resize, j.leaveGroups, j.revertAccess} {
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

// changesOf returns what the plan holds on the managed objects of a type, changed or not. Those that name another
// region than the resource's are left to the provider.
func (j *job) changesOf(objectType string) []*tfjson.ResourceChange {
	home := j.attempt.Wanted.Region
	return slices.DeleteFunc(slices.Clone(j.planned.Raw.ResourceChanges), func(change *tfjson.ResourceChange) bool {
		region := cmp.Or(text(change.Change.After, "region"), text(change.Change.Before, "region"), home)
		return change.Type != objectType || change.Mode != tfjson.ManagedResourceMode || region != home
	})
}

// stays reports whether an object exists and the plan keeps it.
func stays(change *tfjson.ResourceChange) bool {
	return change.Change.Actions.Update() || change.Change.Actions.NoOp()
}

// updates reports whether a plan gives an attribute a known new value.
func updates(plan *resource.Plan, address, path string) bool {
	return plan != nil && slices.ContainsFunc(plan.Changes, func(change resource.Change) bool {
		return change.Address == address && change.Action == resource.Update &&
			slices.ContainsFunc(change.Attributes, func(a resource.AttributeChange) bool { return a.Path == path && !a.Unknown })
	})
}

func valueOf(object any, name string) any {
	attributes, _ := object.(map[string]any)
	return attributes[name]
}

// text returns an attribute of an object in a plan or a state, or "" if it is unset or not known yet.
func text(object any, name string) string {
	value, _ := valueOf(object, name).(string)
	return value
}

package worker

import (
	"context"

	"github.com/rigger/rigger/client/exact"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/worker/internal/terraform"
)

// codeDiskShrinks means that the disk is larger than was asked for. Next step: ask for its present size or more.
const codeDiskShrinks = "disk_cannot_shrink"

// grownDisks returns, as drift, the disks that a plan would make smaller.
func (j *job) grownDisks() (grown []resource.Change) {
	for _, change := range j.planned.Plan.Changes {
		for _, size := range change.Attributes {
			if change.Action == resource.Update && size.Path == j.dialect.GrowsOnly[change.Type] && size.After != nil && exact.Float(size.After) < exact.Float(size.Before) {
				size.Before, size.After = size.After, size.Before
				grown = append(grown, resource.Change{Address: change.Address, Type: change.Type, Action: resource.Update, Attributes: []resource.AttributeChange{size}})
			}
		}
	}
	return grown
}

// keepGrownDisks plans again without the sizes that would shrink a disk, unless the run itself asks for such a size.
func (j *job) keepGrownDisks(ctx context.Context) (err error) {
	if j.grown = j.grownDisks(); len(j.grown) == 0 {
		return nil
	}
	for _, disk := range j.grown {
		size := disk.Attributes[0]
		if input := j.blueprint.Variable(j.blueprint.Manifest.Attributes[disk.Address+"."+size.Path]); input != nil {
			applied, given := j.attempt.Resource.Inputs[input.Name]
			if !given {
				applied = input.Default
			}
			if applied != nil && exact.Float(size.Before) > exact.Float(applied) {
				return j.shrinks(disk, input.Name)
			}
		}
		j.runLog.warnf("The disk of %s has %v GiB, where the inputs say %v. A disk cannot shrink, so it stays; accept the drift to make that the input.",
			disk.Address, size.After, size.Before)
		if err := j.workspace.Ignore(disk.Address, size.Path); err != nil {
			return err
		}
	}
	if j.planned, err = j.workspace.Plan(ctx, terraform.PlanOptions{}); err != nil {
		return err
	}
	// Nothing can be ignored inside a child module.
	if left := j.grownDisks(); len(left) > 0 {
		return j.shrinks(left[0], "its size")
	}
	return nil
}

func (j *job) shrinks(disk resource.Change, input string) error {
	size := disk.Attributes[0]
	return resource.Errorf(codeDiskShrinks, "The disk of %s already has %v GiB in %s, and cannot shrink to %v.", disk.Address, size.After, j.dialect.Name, size.Before).
		WithHint("Set %s to %v or more.", input, size.After)
}

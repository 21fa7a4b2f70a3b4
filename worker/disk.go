package worker

import (
	"context"

	"github.com/rigger/rigger/client/exact"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/worker/internal/compare"
	"github.com/rigger/rigger/worker/internal/terraform"
)

// codeDiskShrinks means that the disk is larger than was asked for. Next step: ask for its present size or more.
const codeDiskShrinks = "disk_cannot_shrink"

// keepGrownDisks plans again without the sizes that would shrink a disk, unless the run itself asks for such a size.
// It returns that plan, and the disks as drift.
func (b *bench) keepGrownDisks(ctx context.Context, planned *terraform.PlanResult) (
	*terraform.PlanResult, []resource.Change, error,
) {
	grown := compare.GrownDisks(b.dialect, planned.Plan)
	if len(grown) == 0 {
		return planned, nil, nil
	}
	for _, disk := range grown {
		size := disk.Attributes[0]
		input := b.blueprint.Variable(b.blueprint.Manifest.Attributes[disk.Address+"."+size.Path])
		if input != nil {
			applied, given := b.Resource.Inputs[input.Name]
			if !given {
				applied = input.Default
			}
			if applied != nil && exact.Float(size.Before) > exact.Float(applied) {
				return nil, nil, b.shrinks(disk, input.Name)
			}
		}
		b.runLog.Warnf("The disk of %s has %v GiB, where the inputs say %v. A disk cannot shrink, so it stays; "+
			"accept the drift to make that the input.", disk.Address, size.After, size.Before)
		if err := b.workspace.Ignore(disk.Address, size.Path); err != nil {
			return nil, nil, err
		}
	}
	planned, err := b.workspace.Plan(ctx, b.planOptions())
	if err != nil {
		return nil, nil, err
	}
	// Nothing can be ignored inside a child module.
	left := compare.GrownDisks(b.dialect, planned.Plan)
	if len(left) > 0 {
		return nil, nil, b.shrinks(left[0], "its size")
	}
	return planned, grown, nil
}

func (a *attempt) shrinks(disk resource.Change, input string) error {
	const message = "The disk of %s already has %v GiB in %s, and cannot shrink to %v."
	size := disk.Attributes[0]
	return resource.Errorf(codeDiskShrinks, message, disk.Address, size.After, a.dialect.Name, size.Before).
		WithHint("Set %s to %v or more.", input, size.After)
}

package worker

import (
	"context"
	"slices"
	"strings"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/worker/internal/compare"
	"github.com/rigger/rigger/worker/internal/terraform"
)

// spareDrift takes out of a narrow run's plan all that the revision in force would do too, since nobody asked for that.
// It returns the plan that is left, and the drift that stays.
func (b *bench) spareDrift(ctx context.Context, planned *terraform.PlanResult) (
	_ *terraform.PlanResult, spared compare.Spared, err error,
) {
	if !b.Run.Options.Narrow {
		return planned, nil, nil
	}
	unasked := &terraform.PlanResult{Raw: &tfjson.Plan{}}
	if !planned.Plan.Empty() {
		err := b.under(ctx, b.Resource.Revision, true, func(inForce *bench) (err error) {
			unasked, err = inForce.workspace.Plan(ctx, terraform.PlanOptions{})
			return err
		})
		if err != nil {
			return nil, nil, err
		}
	}
	spared = compare.Spare(b.dialect, b.Resource, unasked, b.outcome(), planned)
	if !slices.ContainsFunc(planned.Plan.Changes, spared.UndoneBy) {
		return planned, spared, nil
	}

	for _, attribute := range compare.Names(spared) {
		address, path, ok := b.blueprint.SplitAttribute(attribute)
		if ok && path != resource.PowerPath && !strings.HasPrefix(address, "module.") {
			if err := b.workspace.Ignore(address, path); err != nil {
				return nil, nil, err
			}
		}
	}
	b.runLog.Infof("Planning again, to leave alone what was changed outside Rigger.")
	planned, err = b.workspace.Plan(ctx, terraform.PlanOptions{})
	if err != nil || !slices.ContainsFunc(planned.Plan.Changes, spared.UndoneBy) {
		return planned, spared, err
	}
	planned, err = b.planAround(ctx, planned.Plan, spared)
	return planned, spared, err
}

// planAround plans only the objects that can be changed without undoing drift. No setting ignores a missing object.
func (b *bench) planAround(ctx context.Context, whole resource.Plan, spared compare.Spared) (
	*terraform.PlanResult, error,
) {
	var targets []string
	for _, change := range whole.Changes {
		if !spared.UndoneBy(change) {
			targets = append(targets, change.Address)
		} else if change.Action == resource.Update && spared.ExceededBy(change) {
			return nil, b.entangled(change)
		}
	}
	planned, err := b.workspace.Plan(ctx, terraform.PlanOptions{Targets: targets, RefreshOnly: targets == nil})
	if err != nil {
		return nil, err
	}
	for _, change := range planned.Plan.Changes {
		if spared.UndoneBy(change) {
			return nil, b.entangled(change)
		}
	}
	return planned, nil
}

func (a *attempt) entangled(change resource.Change) error {
	const message = "This change cannot be made without also undoing what happened to %s outside Rigger."
	return resource.Errorf(resource.CodeNotInPlace, message, change.Address).
		WithHint("Check %s and revert the drift, then ask again.", a.Run.ResourceName)
}

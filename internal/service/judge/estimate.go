package judge

import (
	"context"
	"maps"
	"slices"

	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/store"
)

// Estimate gives as much of a plan as needs no Terraform: the costs, the charges and the inputs. current is nil for a
// new resource. unknown names the inputs whose values are yet to come.
func (s *Judge) Estimate(
	ctx context.Context, q store.Queries, current, wanted *resource.Resource, unknown []string,
) (*resource.Plan, error) {
	shaped := *wanted
	if err := s.Ledger.Shape(ctx, q, &shaped); err != nil {
		return nil, err
	}
	plan := &resource.Plan{Charges: shaped.Charges}
	plan.CostBefore, plan.CostAfter = costs(resource.Apply, current, &shaped)
	var err error
	plan.Inputs, err = s.estimatedInputs(ctx, q, current, wanted, unknown)
	return plan, err
}

// estimatedInputs lists every input that a new resource is given, and those that change of an existing one.
func (s *Judge) estimatedInputs(
	ctx context.Context, q store.Queries, current, wanted *resource.Resource, unknown []string,
) ([]resource.AttributeChange, error) {
	_, sensitive, err := s.inForce(ctx, q, wanted, wanted.Inputs)
	if err != nil {
		return nil, err
	}
	var changes []resource.AttributeChange
	if current != nil && current.Applied {
		changes, err = s.inputChanges(ctx, q, Change{Run: &resource.Run{Action: resource.Apply}, Held: current, Wanted: wanted})
	} else {
		for _, name := range slices.Sorted(maps.Keys(wanted.Inputs)) {
			if !slices.Contains(sensitive, name) {
				changes = append(changes, resource.AttributeChange{Path: name, After: wanted.Inputs[name]})
			}
		}
		for _, name := range wanted.SensitiveInputs {
			changes = append(changes, resource.AttributeChange{Path: name, Sensitive: true})
		}
	}
	for _, name := range unknown {
		changes = slices.DeleteFunc(changes, func(change resource.AttributeChange) bool { return change.Path == name })
		changes = append(changes, resource.AttributeChange{Path: name, Unknown: true, Sensitive: slices.Contains(sensitive, name)})
	}
	return changes, err
}

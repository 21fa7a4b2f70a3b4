package judge

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/store"
)

// Estimate gives as much of a plan as needs no Terraform: the costs while its instances run, the charges and the
// inputs. current is nil for a new resource. unknown names the inputs whose values are yet to come.
func (s *Judge) Estimate(
	ctx context.Context, q store.Queries, current, wanted *resource.Resource, unknown []string,
) (*resource.Plan, error) {
	plan, err := s.EstimateCost(ctx, q, current, wanted, unknown)
	if err != nil {
		return nil, err
	}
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
	changes := givenInputs(wanted, sensitive)
	if current != nil && current.Applied {
		update := Change{Run: &resource.Run{Action: resource.Apply}, Held: current, Wanted: wanted}
		changes, err = s.inputChanges(ctx, q, update)
	}
	// An input that is yet to come is absent, and would seem to go back to its default.
	changes = slices.DeleteFunc(changes, func(change resource.AttributeChange) bool {
		name, _, _ := strings.Cut(change.Path, "[")
		return slices.Contains(unknown, name)
	})
	for _, name := range unknown {
		secret := slices.Contains(sensitive, name)
		changes = append(changes, resource.AttributeChange{Path: name, Unknown: true, Sensitive: secret})
	}
	slices.SortStableFunc(changes, func(a, b resource.AttributeChange) int { return strings.Compare(a.Path, b.Path) })
	return changes, err
}

func givenInputs(res *resource.Resource, sensitive []string) (given []resource.AttributeChange) {
	names := slices.AppendSeq(slices.Clone(res.SensitiveInputs), maps.Keys(res.Inputs))
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		input := resource.AttributeChange{Path: name, Sensitive: slices.Contains(sensitive, name)}
		if !input.Sensitive {
			input.After = res.Inputs[name]
		}
		given = append(given, input)
	}
	return given
}

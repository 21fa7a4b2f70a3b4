package request

import (
	"context"
	"maps"
	"slices"

	"github.com/rigger/rigger/internal/blueprint"
	"github.com/rigger/rigger/internal/resource"
)

// goBack gives a Spec the inputs and references of an earlier one, apart from the secrets. Those stay as they are,
// because an earlier one may have been changed for having leaked.
func goBack(spec *resource.Spec, earlier resource.Spec, bp *blueprint.Blueprint) {
	spec.Inputs = earlierButSecrets(earlier.Inputs, spec.Inputs, bp)
	spec.References = earlierButSecrets(earlier.References, spec.References, bp)
}

func earlierButSecrets[T any](earlier, present map[string]T, bp *blueprint.Blueprint) map[string]T {
	mixed := map[string]T{}
	maps.Copy(mixed, earlier)
	for _, variable := range bp.Variables {
		if !variable.Sensitive {
			continue
		}
		delete(mixed, variable.Name)
		value, has := present[variable.Name]
		if has {
			mixed[variable.Name] = value
		}
	}
	return mixed
}

// warnOfSecrets names each secret that an order for an earlier revision leaves as it is, though it was another then.
func (s *Desk) warnOfSecrets(
	ctx context.Context, earlier, wanted *resource.Resource, bp *blueprint.Blueprint, order Order,
) (warnings []*resource.Error, _ error) {
	then, err := s.Secrets.Inputs(ctx, earlier.ID, earlier.Spec)
	if err != nil {
		return nil, err
	}
	now, err := s.Secrets.Inputs(ctx, wanted.ID, wanted.Spec)
	if err != nil {
		return nil, err
	}
	for _, name := range resource.ChangedInputs(resource.Spec{Inputs: then}, resource.Spec{Inputs: now}) {
		// Of an input that the version takes, only a secret is held back without a value in its place.
		_, set := now[name]
		secret := slices.Contains(wanted.SensitiveInputs, name) || !set && bp.Variable(name) != nil
		if !secret || order.gives(name, bp) {
			continue
		}
		warning := resource.Errorf(resource.CodeNotUsed,
			"The secret %s stays as it is now, and does not go back to revision %d.", name, order.Revision)
		warning.Field = "inputs." + name
		warnings = append(warnings, warning.WithHint("To change it, give it a value."))
	}
	return warnings, nil
}

// gives reports whether the order itself says what an input is to be.
func (o Order) gives(input string, bp *blueprint.Blueprint) bool {
	typed := slices.Concat(slices.Collect(maps.Keys(o.Inputs)), slices.Collect(maps.Keys(o.References)))
	return slices.ContainsFunc(typed, func(name string) bool { return spelt(name, bp.InputNames()) == input })
}

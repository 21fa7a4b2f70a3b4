package service

import (
	"context"
	"maps"
	"slices"

	"github.com/rigger/rigger/internal/blueprint"
	"github.com/rigger/rigger/internal/gate"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/store"
)

// inForce returns the values that a resource's module sees, given some inputs, and names the sensitive variables.
func (s *Service) inForce(
	ctx context.Context, q store.Queries, res *resource.Resource, inputs map[string]any,
) (map[string]any, []string, error) {
	bp, err := s.BlueprintAt(ctx, q, res.BlueprintDigest)
	if err != nil {
		return nil, nil, err
	}
	values, sensitive := bp.InForce(inputs, blueprint.ReservedOf(res, res.Spec))
	return values, append(sensitive, res.SensitiveInputs...), nil
}

// limitedInputs returns what the guardrails on inputs judge, which is nothing where there are none or nothing changes.
// held is nil if the name is free.
func (s *Service) limitedInputs(
	ctx context.Context, q store.Queries, held, wanted *resource.Resource,
) (inputs gate.Inputs, _ error) {
	stands := held != nil && held.Applied && held.Owner == wanted.Owner
	if !s.Policy.LimitsInputs(wanted.Scope()) || stands && held.Equal(wanted.Spec) {
		return inputs, nil
	}
	given, err := s.Inputs(ctx, wanted.ID, wanted.Spec)
	if err == nil {
		inputs.After, inputs.Sensitive, err = s.inForce(ctx, q, wanted, given)
	}
	if err != nil || !stands {
		return inputs, err
	}
	if given, err = s.Inputs(ctx, held.ID, held.Spec); err == nil {
		inputs.Before, _, err = s.inForce(ctx, q, held, given)
	}
	return inputs, err
}

// admitInputs refuses early the values in force that the gate would.
func (s *Service) admitInputs(ctx context.Context, q store.Queries, held, wanted *resource.Resource) error {
	inputs, err := s.limitedInputs(ctx, q, held, wanted)
	if err != nil {
		return err
	}
	return s.Policy.AdmitInputs(wanted.Scope(), inputs.Before, inputs.After, inputs.Sensitive)
}

// forRules returns a copy of a resource whose inputs are the values in force, without the sensitive ones.
func (s *Service) forRules(ctx context.Context, q store.Queries, res *resource.Resource) (*resource.Resource, error) {
	seen := *res
	if !s.Policy.Mentions("inputs") {
		return &seen, nil
	}
	values, sensitive, err := s.inForce(ctx, q, res, res.Inputs)
	maps.DeleteFunc(values, func(name string, _ any) bool { return slices.Contains(sensitive, name) })
	seen.Inputs = values
	return &seen, err
}

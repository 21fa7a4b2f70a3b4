package service

import (
	"context"
	"maps"
	"slices"

	"github.com/rigger/rigger/internal/blueprint"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/store"
)

// dropped names the inputs of a Spec, its secrets and references too, that a version does not take.
func dropped(spec resource.Spec, bp *blueprint.Blueprint) []string {
	names := slices.Concat(
		slices.Collect(maps.Keys(spec.Inputs)), slices.Collect(maps.Keys(spec.References)), spec.SensitiveInputs)
	names = slices.DeleteFunc(names, func(name string) bool { return bp.Variable(name) != nil })
	return slices.Compact(slices.Sorted(slices.Values(names)))
}

// shed has a move to another version remove what that version does not take. A value that the request itself gives is
// left in changes, and so is refused.
func shed(wanted *resource.Resource, bp *blueprint.Blueprint, changes map[string]any) {
	names := dropped(wanted.Spec, bp)
	wanted.References = maps.Clone(wanted.References)
	for _, name := range names {
		delete(wanted.References, name)
		_, given := changes[name]
		_, plain := wanted.Inputs[name]
		if !given && (plain || slices.Contains(wanted.SensitiveInputs, name)) {
			changes[name] = nil
		}
	}
}

// warningsOf says what a promotion leaves behind, and what a move to another version drops. current may be nil.
func (s *Service) warningsOf(
	ctx context.Context, q store.Queries, current, wanted *resource.Resource, order Order,
) ([]*resource.Error, error) {
	var warnings []*resource.Error
	if order.promotion != nil {
		warnings = slices.Clone(order.promotion.warnings)
	}
	if current == nil || current.BlueprintDigest == wanted.BlueprintDigest {
		return warnings, nil
	}
	bp, err := s.BlueprintAt(ctx, q, wanted.BlueprintDigest)
	if err != nil {
		return nil, err
	}
	for _, name := range dropped(current.Spec, bp) {
		warning := resource.Errorf(resource.CodeNotUsed,
			"The version that %s moves to does not take %s, so its value is dropped.", current.Name, name)
		warning.Field = "inputs." + name
		warnings = append(warnings, warning)
	}
	return warnings, nil
}

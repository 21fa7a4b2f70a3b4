package request

import (
	"context"
	"maps"
	"slices"

	"github.com/rigger/rigger/internal/blueprint"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/service/judge"
	"github.com/rigger/rigger/internal/store"
)

// dropped names the inputs of a Spec, its secrets and references too, that a version does not take.
func dropped(spec resource.Spec, bp *blueprint.Blueprint) []string {
	names := slices.Concat(
		slices.Collect(maps.Keys(spec.Inputs)), slices.Collect(maps.Keys(spec.References)), spec.SensitiveInputs)
	names = slices.DeleteFunc(names, func(name string) bool { return bp.Variable(name) != nil })
	return slices.Compact(slices.Sorted(slices.Values(names)))
}

// carryOver fits inputs that were written for another version to bp, in an upgrade or a return to a revision. held is
// the Spec from before the order.
func (s *Desk) carryOver(
	ctx context.Context, held resource.Spec, wanted *resource.Resource, bp *blueprint.Blueprint,
	order Order, changes map[string]any,
) error {
	if wanted.BlueprintDigest == held.BlueprintDigest && order.Revision == 0 {
		return nil
	}
	shed(wanted, bp, changes)
	if order.Revision == 0 {
		return nil
	}
	// An input that has become required since that revision keeps its present value.
	present, err := s.Secrets.Inputs(ctx, wanted.ID, held)
	if err != nil {
		return err
	}
	for _, variable := range bp.Variables {
		name := variable.Name
		_, given := changes[name]
		if given || !variable.Required || holds(wanted.Spec, name) || present[name] == nil {
			continue
		}
		if held.References[name] != "" {
			wanted.References[name] = held.References[name]
		} else {
			changes[name] = present[name]
		}
	}
	return nil
}

func holds(spec resource.Spec, input string) bool {
	_, plain := spec.Inputs[input]
	return plain || slices.Contains(spec.SensitiveInputs, input)
}

// shed removes what a version does not take. A value that the request itself gives stays in changes, and so is refused.
func shed(wanted *resource.Resource, bp *blueprint.Blueprint, changes map[string]any) {
	names := dropped(wanted.Spec, bp)
	references := map[string]string{}
	maps.Copy(references, wanted.References)
	wanted.References = references
	for _, name := range names {
		delete(wanted.References, name)
		_, given := changes[name]
		if !given && holds(wanted.Spec, name) {
			changes[name] = nil
		}
	}
}

// warningsOf says what a promotion leaves behind, what carryOver drops, which secrets do not go back, and who uses an
// output that a new version takes away. current may be nil.
func (s *Desk) warningsOf(
	ctx context.Context, q store.Queries, current, wanted *resource.Resource, order Order,
) ([]*resource.Error, error) {
	var warnings []*resource.Error
	if order.promotion != nil {
		warnings = slices.Clone(order.promotion.warnings)
	}
	if current == nil || current.BlueprintDigest == wanted.BlueprintDigest && order.Revision == 0 {
		return warnings, nil
	}
	source, version := current, "The version that "+current.Name+" moves to"
	if order.Revision != 0 {
		earlier, err := s.Ledger.At(ctx, q, current, order.Revision)
		if err != nil {
			return nil, err
		}
		source, version = earlier, "The version that "+current.Name+" is on"
	}
	bp, err := s.Catalog.BlueprintAt(ctx, q, wanted.BlueprintDigest)
	if err != nil {
		return nil, err
	}
	for _, name := range dropped(source.Spec, bp) {
		if name == blueprint.NameVariable && wanted.KeptName != nil {
			continue
		}
		warning := resource.Errorf(resource.CodeNotUsed, "%s does not take %s, so its value is dropped.", version, name)
		warning.Field = "inputs." + name
		warnings = append(warnings, warning)
	}
	if order.Revision != 0 {
		kept, err := s.warnOfSecrets(ctx, source, wanted, bp, order)
		if err != nil {
			return nil, err
		}
		warnings = append(warnings, kept...)
	}
	users, err := judge.WarnOfUsers(ctx, q, current, withdrawnBy(bp, current))
	return append(warnings, users...), err
}

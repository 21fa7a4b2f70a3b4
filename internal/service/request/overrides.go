package request

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/rigger/rigger/internal/blueprint"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/store"
)

// noteOverrides keeps the list of a promoted resource's own inputs. What someone changes there by hand is its own from
// then on, or the next promotion would undo it. earlier is the revision that the order goes back to, if any.
func noteOverrides(bp *blueprint.Blueprint, before, earlier resource.Spec, wanted *resource.Resource, order Order) {
	if order.promotion != nil {
		source := order.promotion.source
		wanted.PromotedFrom, wanted.Family = source.Name, source.FamilyID()
		wanted.Overrides, wanted.PromotedReferences = order.promotion.overrides, order.promotion.references
		return
	}
	if wanted.PromotedFrom == "" {
		return
	}
	own, promoted := slices.Clone(before.Overrides), slices.Clone(before.PromotedReferences)
	// A revision from before the first promotion has only values of the resource's own.
	goesBack := earlier.PromotedFrom != ""
	if goesBack {
		// What has become required since keeps its present value, and with it whose that is.
		replaced := func(name string) bool { return holds(earlier, name) || !holds(wanted.Spec, name) }
		own = append(slices.DeleteFunc(own, replaced), earlier.Overrides...)
		promoted = append(slices.DeleteFunc(promoted, replaced), earlier.PromotedReferences...)
		before = earlier
	}
	for _, name := range chosenInputs(before, wanted.Spec) {
		// An upgrade, or a return to a revision from before one, may itself drop and add inputs.
		if !order.Upgrade && !order.Rollback && !goesBack || order.gives(name, bp) {
			own = append(own, name)
		}
	}
	own = slices.DeleteFunc(own, func(name string) bool {
		variable := bp.Variable(name)
		return variable == nil || variable.Sensitive || variable.SnapshotOf != ""
	})
	promoted = slices.DeleteFunc(promoted, func(name string) bool {
		return slices.Contains(own, name) || wanted.References[name] == ""
	})
	wanted.Overrides = resource.Distinct(own)
	wanted.PromotedReferences = slices.Sorted(slices.Values(promoted))
}

// chosenInputs names the inputs that have another reference or another value, unless that only follows its reference.
func chosenInputs(before, after resource.Spec) []string {
	names := resource.ChangedValues(before.Inputs, after.Inputs)
	names = slices.DeleteFunc(names, func(name string) bool { return after.References[name] != "" })
	for _, references := range []map[string]string{before.References, after.References} {
		for name := range references {
			if before.References[name] != after.References[name] {
				names = append(names, name)
			}
		}
	}
	return names
}

// ownInputs returns the inputs that the target of a promotion has chosen itself, as a value or as a reference.
func ownInputs(ctx context.Context, q store.Queries, target *resource.Resource) (map[string]bool, error) {
	own := map[string]bool{}
	for _, name := range target.Overrides {
		own[name] = true
	}
	for name := range target.References {
		if own[name] || slices.Contains(target.PromotedReferences, name) {
			continue
		}
		promoted, err := looksPromoted(ctx, q, target, name)
		if err != nil {
			return nil, err
		}
		own[name] = !promoted
	}
	return own, nil
}

// looksPromoted tells from the history who made a reference that was stored without a note of that. A promotion did
// if it came with one, and the source has referred to the same output of a sibling of the referent.
func looksPromoted(ctx context.Context, q store.Queries, target *resource.Resource, input string) (bool, error) {
	from, err := q.PromotionOfReference(ctx, target, input)
	if err != nil || from == "" {
		return false, err
	}
	name, output, _ := strings.Cut(target.References[input], ".")
	referent, err := q.Resource(ctx, name)
	if err != nil {
		return false, err
	}
	references, err := q.PastReferences(ctx, from, input)
	if err != nil {
		return false, err
	}
	for _, reference := range references {
		name, theirs, _ := strings.Cut(reference, ".")
		other, err := q.Resource(ctx, name)
		if errors.Is(err, store.ErrNotFound) {
			continue
		} else if err != nil {
			return false, err
		}
		if theirs == output && other.FamilyID() == referent.FamilyID() && other.ID != referent.ID {
			return true, nil
		}
	}
	return false, nil
}

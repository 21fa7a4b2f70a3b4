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

// checkPicks refuses, for an input with pick_only, whatever is not a reference to its pick. What the resource has
// already may stay, as a reference that was cut does, and so may what an adopted object has.
func (d *drafter) checkPicks(ctx context.Context, bp *blueprint.Blueprint) error {
	inputs := slices.DeleteFunc(bp.InputNames(), func(input string) bool { return !bp.PickOnly(input) })
	for _, input := range inputs {
		check := d.checkPickedReference
		if d.Wanted.References[input] == "" {
			check = d.checkOwnValue
		}
		if err := check(ctx, bp, input); err != nil {
			return err
		}
	}
	return nil
}

func (d *drafter) checkOwnValue(_ context.Context, bp *blueprint.Blueprint, input string) error {
	value := d.Wanted.Inputs[input]
	kept := d.Current != nil && d.Current.Exists() && resource.SameJSON(value, d.comparable().Inputs[input])
	if value == nil || kept || d.Order.Action == resource.Adopt {
		return nil
	}
	return bp.CheckPick(input, "", "")
}

func (d *drafter) checkPickedReference(ctx context.Context, bp *blueprint.Blueprint, input string) error {
	reference := d.Wanted.References[input]
	if d.stands(input, reference) {
		return nil
	}
	name, output, _ := strings.Cut(reference, ".")
	source, err := d.tx.Resource(ctx, name)
	// One that a batch has yet to make is checked when this request has its turn.
	if errors.Is(err, store.ErrNotFound) {
		return nil
	}
	if err != nil {
		return err
	}
	return bp.CheckPick(input, source.Blueprint, output)
}

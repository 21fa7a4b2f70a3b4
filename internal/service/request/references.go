package request

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/rigger/rigger/internal/blueprint"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/service/access"
	"github.com/rigger/rigger/internal/store"
)

// MovedInputs returns the present values of the references that no longer give what was applied, and the references
// that give nothing. A digest stands for a sensitive value.
func (s *Desk) MovedInputs(
	ctx context.Context, tx *store.Tx, res *resource.Resource,
) (moved map[string]any, broken map[string]string, _ error) {
	applied, err := s.version(ctx, tx.Queries, res)
	if err != nil {
		return nil, nil, err
	}
	moved = map[string]any{}
	d := drafter{Desk: s, Draft: Draft{Current: res, Wanted: new(*res)}, tx: tx}
	bp := applied.Blueprint.WithSensitive(res.SensitiveInputs)
	broken, err = d.resolve(ctx, bp, nil, moved, false)
	if err != nil {
		return nil, nil, err
	}
	// The blueprint may spell a value differently from the output.
	spelt, err := applied.Blueprint.Merge(applied.Inputs, moved)
	if err != nil {
		spelt = moved
	}
	maps.DeleteFunc(moved, func(input string,
		_ any) bool {
		return resource.SameJSON(spelt[input], applied.Inputs[input])
	})
	_, secrets := bp.Split(moved)
	for input, value := range secrets {
		moved[input] = veiled(applied.Inputs[input], value)
	}
	return moved, broken, nil
}

// resolve updates the references of wanted, and puts each one's current value in changes. An input that is given a
// value of its own stops being a reference. It returns, by input, the references in force whose outputs have gone.
// narrow leaves the values of the references in force as they are.
func (d *drafter) resolve(
	ctx context.Context, bp *blueprint.Blueprint, asked map[string]string, changes map[string]any, narrow bool,
) (broken map[string]string, _ error) {
	references, broken := map[string]string{}, map[string]string{}
	for input, reference := range d.Wanted.References {
		if value, given := changes[input]; !given || resource.SameJSON(value, d.Wanted.Inputs[input]) {
			references[input] = reference
		}
	}
	for input, reference := range asked {
		name, key, dotted := strings.Cut(strings.TrimSpace(reference), ".")
		input, reference = spelt(input, bp.InputNames()), resource.Fold(name)
		if dotted {
			reference += "." + strings.TrimSpace(key)
		}
		if !strings.EqualFold(references[input], reference) {
			references[input] = reference
		}
	}
	if len(references) > blueprint.MaxReferences {
		return nil, resource.Invalid("references", "There are %d references; the limit is %d.", len(references),
			blueprint.MaxReferences)
	}
	for _, input := range slices.Sorted(maps.Keys(references)) {
		if references[input] == "" {
			delete(references, input)
			if _, given := changes[input]; !given {
				changes[input] = nil
			}
			continue
		}
		standing := d.stands(input, references[input])
		if standing && narrow {
			continue
		}
		later, err := d.deferred(ctx, bp.Variable(input), "references."+input, references[input])
		if err != nil {
			return nil, err
		}
		if later != "" {
			references[input], changes[input], d.Deferred = later, nil, append(d.Deferred, input)
			continue
		}
		source, key, err := d.source(ctx, "references."+input, references[input], standing)
		if err != nil {
			return nil, err
		}
		value, key, err := d.output(ctx, bp.Variable(input), source, key)
		if err != nil {
			return nil, err
		}
		has := value != nil
		if has {
			references[input] = source.Name + "." + key
		}
		switch _, many := value.([]any); {
		case !has && standing:
			broken[input] = references[input]
			continue
		case !has:
			return nil, noSuchOutput("references."+input, source.Name, key, slices.Collect(maps.Keys(source.Outputs)))
		case !many && takesMany(bp.Variable(input)):
			value = []any{value}
		}
		changes[input] = value
	}
	d.Wanted.References, d.Wanted.Unknown = references, d.Deferred
	return broken, nil
}

// stands reports whether an input has a reference already, in a resource of which something exists.
func (d *drafter) stands(input, reference string) bool {
	return d.Current != nil && d.Current.Exists() && d.comparable().References[input] == reference
}

// spelt returns a name as the module spells it, in whichever case it was typed.
func spelt(typed string, names []string) string {
	typed = strings.TrimSpace(typed)
	at := slices.IndexFunc(names, func(name string) bool { return strings.EqualFold(name, typed) })
	if at >= 0 &&
		!slices.Contains(names, typed) {
		return names[at]
	}
	return typed
}

func takesMany(variable *blueprint.Variable) bool {
	return variable != nil && (strings.HasPrefix(variable.Type, "list") || strings.HasPrefix(variable.Type, "set"))
}

// source finds the resource in RESOURCE.OUTPUT. A standing reference has kept it from being destroyed; for a new one,
// a lock does until the transaction ends.
func (d *drafter) source(
	ctx context.Context, field, reference string, standing bool,
) (source *resource.Resource, key string, err error) {
	name, key, ok := strings.Cut(reference, ".")
	if !ok || name == d.Wanted.Name {
		return nil, "", resource.Invalid(field, "%.80q does not name another resource's output.", reference).
			WithHint("Write RESOURCE.OUTPUT.")
	}
	if !standing {
		if err := d.tx.LockReferences(ctx); err != nil {
			return nil, "", err
		}
	}
	source, err = d.tx.Resource(ctx, name)
	switch {
	case errors.Is(err, store.ErrNotFound) || err == nil && (source.Retired() || source.Name != name):
		return nil, "", resource.Invalid(field, "There is no resource %.80q to refer to.", name)
	case err != nil || standing:
		return source, key, err
	}
	return source, key, d.mayRefer(ctx, field, source)
}

func (d *drafter) mayRefer(ctx context.Context, field string, source *resource.Resource) error {
	if !source.Applied {
		return resource.Invalid(field, "%s has not been created, so it cannot be referred to yet.", source.Name)
	}
	// The request would show the output before anyone had been asked.
	if !d.Policy.MayRead(d.actor(), source.Scope()) && !access.MayUse(&d.caller, d.Wanted.Owner, source) {
		return resource.Errorf(resource.CodeForbidden, "The outputs of %s are private to %s.", source.Name,
			source.Owner).At(field).
			WithHint("Ask that owner to share it with %s.", d.Wanted.Owner)
	}
	if source.ActiveRunID != "" && !source.Previewing {
		run, err := d.tx.Run(ctx, source.ActiveRunID)
		if err != nil {
			return err
		}
		if run.Action.Retires() {
			return resource.Invalid(field, "A %s of %s has been asked for, so it cannot be referred to.", run.Action,
				source.Name)
		}
	}
	cycle, err := d.tx.Reaches(ctx, source.Name, d.Wanted.Name)
	if cycle {
		return resource.Invalid(field,
			"%s already refers to %s, directly or through others, so neither could ever be destroyed.", source.Name,
			d.Wanted.Name).
			WithHint("Give one of the two inputs the value itself.")
	}
	return err
}

// Reclaim checks again, for a preview that is confirmed, what its wait did not reserve.
func (s *Desk) Reclaim(ctx context.Context, tx *store.Tx, res *resource.Resource, run *resource.Run) error {
	if err := tx.LockReferences(ctx); err != nil {
		return err
	}
	if !run.Action.CarriesSpec() {
		return s.Allows(ctx, tx.Queries, access.System(run.Via), res, run.Action)
	}
	wanted, err := s.Ledger.At(ctx, tx.Queries, res, run.Revision)
	if err != nil {
		return err
	}
	d := drafter{Desk: s, Draft: Draft{Current: res, Wanted: wanted}, tx: tx, caller: access.System(run.Via)}
	d.renamed, err = s.Catalog.InTermsOf(ctx, tx.Queries, res, wanted.BlueprintDigest)
	if err != nil {
		return err
	}
	for input, reference := range wanted.References {
		if _, _, err := d.source(ctx, "references."+input, reference, d.stands(input, reference)); err != nil {
			return err
		}
	}
	return nil
}

// RefuseBroken refuses a change that would read outputs which have gone. broken has their references, by input.
func RefuseBroken(res *resource.Resource, broken map[string]string) *resource.Error {
	inputs := slices.Sorted(maps.Keys(broken))
	var sentences []string
	for _, input := range inputs {
		sentences = append(sentences,
			fmt.Sprintf("%s takes %s from %s, which is gone or has become sensitive.", res.Name, input, broken[input]))
	}
	return resource.Errorf(resource.CodeBrokenReference, "%s", strings.Join(sentences, " ")).At("references."+inputs[0]).
		WithHint(
			"Refer to another output, or end the reference and keep the value: on its page, or with rigger apply %s %s",
			res.Name, resource.KeepingFlags(inputs, res.Inputs))
}

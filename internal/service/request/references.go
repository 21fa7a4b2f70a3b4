package request

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/rigger/rigger/internal/blueprint"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/service/access"
	"github.com/rigger/rigger/internal/service/judge"
	"github.com/rigger/rigger/internal/store"
)

// MovedInputs returns the present values of the references that no longer give what was applied, and the references
// that give nothing.
func (s *Desk) MovedInputs(
	ctx context.Context, tx *store.Tx, res *resource.Resource,
) (moved map[string]any, broken map[string]string, _ error) {
	applied, err := s.version(ctx, tx.Queries, res)
	if err != nil {
		return nil, nil, err
	}
	moved = map[string]any{}
	broken, err = resolver{Desk: s, tx: tx, current: res, wanted: new(*res)}.resolve(ctx, applied.Blueprint, nil, moved)
	if err != nil {
		return nil, nil, err
	}
	// The blueprint may spell a value differently from the output.
	spelt, err := applied.Blueprint.Merge(applied.Inputs, moved)
	if err != nil {
		spelt = moved
	}
	maps.DeleteFunc(moved, func(input string, _ any) bool { return resource.SameJSON(spelt[input], applied.Inputs[input]) })
	return moved, broken, nil
}

const maxReferences = 20

// resolver reads the references of one request. current is nil if the name is free.
type resolver struct {
	*Desk
	tx              *store.Tx
	caller          resource.Caller
	current, wanted *resource.Resource
	// narrow leaves the values of the references in force as they are.
	narrow bool
}

// resolve updates the references of wanted, and puts each one's current value in changes. An input that is given a
// value of its own stops being a reference. It returns, by input, the references in force whose outputs have gone.
func (r resolver) resolve(
	ctx context.Context, bp *blueprint.Blueprint, asked map[string]string, changes map[string]any,
) (broken map[string]string, _ error) {
	references, broken := map[string]string{}, map[string]string{}
	for input, reference := range r.wanted.References {
		if value, given := changes[input]; !given || resource.SameJSON(value, r.wanted.Inputs[input]) {
			references[input] = reference
		}
	}
	for input, reference := range asked {
		name, key, dotted := strings.Cut(strings.TrimSpace(reference), ".")
		if input, reference = spelt(input, bp.InputNames()), resource.Fold(name); dotted {
			reference += "." + strings.TrimSpace(key)
		}
		if !strings.EqualFold(references[input], reference) {
			references[input] = reference
		}
	}
	if len(references) > maxReferences {
		return nil, resource.Invalid("references", "There are %d references; the limit is %d.", len(references), maxReferences)
	}
	for _, input := range slices.Sorted(maps.Keys(references)) {
		if references[input] == "" {
			delete(references, input)
			if _, given := changes[input]; !given {
				changes[input] = nil
			}
			continue
		}
		standing := r.current != nil && r.current.Exists() && r.current.References[input] == references[input]
		if standing && r.narrow {
			continue
		}
		source, key, err := r.source(ctx, "references."+input, references[input], standing)
		if err != nil {
			return nil, err
		}
		key = spelt(key, slices.Sorted(maps.Keys(source.Outputs)))
		value := source.Outputs[key]
		has := value != nil
		if has {
			references[input] = source.Name + "." + key
		}
		switch _, many := value.([]any); {
		case !has && standing:
			broken[input] = references[input]
			continue
		case !has:
			return nil, resource.Invalid("references."+input, "%s has no output %.80q.", source.Name, key).
				WithHint("Did you mean %q?", resource.Nearest(key, slices.Collect(maps.Keys(source.Outputs))))
		case !many && takesMany(bp.Variable(input)):
			value = []any{value}
		}
		changes[input] = value
	}
	r.wanted.References = references
	return broken, nil
}

// spelt returns a name as the module spells it, in whichever case it was typed.
func spelt(typed string, names []string) string {
	typed = strings.TrimSpace(typed)
	if at := slices.IndexFunc(names, func(name string) bool { return strings.EqualFold(name, typed) }); at >= 0 && !slices.Contains(names, typed) {
		return names[at]
	}
	return typed
}

func takesMany(variable *blueprint.Variable) bool {
	return variable != nil && (strings.HasPrefix(variable.Type, "list") || strings.HasPrefix(variable.Type, "set"))
}

// source finds the resource in RESOURCE.OUTPUT. A standing reference has kept it from being destroyed; for a new one,
// a lock does until the transaction ends.
func (r resolver) source(ctx context.Context, field, reference string, standing bool) (source *resource.Resource, key string, err error) {
	name, key, ok := strings.Cut(reference, ".")
	if !ok || name == r.wanted.Name {
		return nil, "", resource.Invalid(field, "%.80q does not name another resource's output.", reference).WithHint("Write RESOURCE.OUTPUT.")
	}
	if !standing {
		if err := r.tx.LockReferences(ctx); err != nil {
			return nil, "", err
		}
	}
	source, err = r.tx.Resource(ctx, name)
	switch {
	case errors.Is(err, store.ErrNotFound) || err == nil && (source.Retired() || source.Name != name):
		return nil, "", resource.Invalid(field, "There is no resource %.80q to refer to.", name)
	case err != nil || standing:
		return source, key, err
	}
	return source, key, r.mayRefer(ctx, field, source)
}

func (r resolver) mayRefer(ctx context.Context, field string, source *resource.Resource) error {
	if !source.Applied {
		return resource.Invalid(field, "%s has not been created, so it cannot be referred to yet.", source.Name)
	}
	// The request would show the output before anyone had been asked.
	if !r.Policy.MayRead(r.caller, source.Scope()) && !access.MayUse(&r.caller, r.wanted.Owner, source) {
		refusal := resource.Errorf(resource.CodeForbidden, "The outputs of %s are private to %s.", source.Name, source.Owner)
		refusal.Field = field
		return refusal.WithHint("Ask that owner to share it with %s.", r.wanted.Owner)
	}
	if source.ActiveRunID != "" && !source.Previewing {
		run, err := r.tx.Run(ctx, source.ActiveRunID)
		if err != nil {
			return err
		}
		if run.Action.Retires() {
			return resource.Invalid(field, "A %s of %s has been asked for, so it cannot be referred to.", run.Action, source.Name)
		}
	}
	return refuseCycle(ctx, r.tx, field, source.Name, r.wanted.Name)
}

func refuseCycle(ctx context.Context, tx *store.Tx, field, source, user string) error {
	cycle, err := tx.Reaches(ctx, source, user)
	if cycle {
		return resource.Invalid(field, "%s already refers to %s, directly or through others, so neither could ever be destroyed.", source, user).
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
	r := resolver{Desk: s, tx: tx, caller: access.System(run.Via), current: res, wanted: wanted}
	for input, reference := range wanted.References {
		if _, _, err := r.source(ctx, "references."+input, reference, res.Exists() && res.References[input] == reference); err != nil {
			return err
		}
	}
	return nil
}

func inUse(res *resource.Resource, users []resource.Dependent) error {
	return resource.Errorf(resource.CodeInUse, "%s is in use by %s.", res.Name, judge.UserNames(res, users)).
		WithHint("Destroy those first, or end their references. An administrator can cut them.")
}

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
func dropped(spec resource.Spec, renames resource.Renames, bp *blueprint.Blueprint) []string {
	names := slices.Concat(
		slices.Collect(maps.Keys(spec.Inputs)), slices.Collect(maps.Keys(spec.References)), spec.SensitiveInputs)
	names = slices.DeleteFunc(names, func(name string) bool { return bp.Variable(renames.Of(name)) != nil })
	return resource.Distinct(names)
}

// keepRequired lets an input that has become required since the revision which an order goes back to keep its present
// value. held is the Spec from before the order.
func (d *drafter) keepRequired(
	ctx context.Context, bp *blueprint.Blueprint, held resource.Spec, changes map[string]any,
) error {
	wanted := d.Wanted
	present, err := d.Secrets.Inputs(ctx, wanted.ID, held)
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
	names := dropped(wanted.Spec, nil, bp)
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

// warn says what a promotion leaves behind, what is shed, which secrets do not go back, and who uses an output that a
// new version takes away.
func (d *drafter) warn(ctx context.Context) error {
	order, current, wanted := d.Order, d.Current, d.Wanted
	if order.promotion != nil {
		d.Warnings = slices.Clone(order.promotion.warnings)
	}
	d.Warnings = append(d.Warnings, order.renamings...)
	if current == nil || current.BlueprintDigest == wanted.BlueprintDigest && order.Revision == 0 {
		return nil
	}
	bp, err := d.Catalog.BlueprintAt(ctx, d.tx.Queries, wanted.BlueprintDigest)
	if err != nil {
		return err
	}
	source, version := current, "The version that "+current.Name+" moves to"
	var secrets []*resource.Error
	if order.Revision != 0 {
		version = "The version that " + current.Name + " is on"
		source, err = d.Ledger.At(ctx, d.tx.Queries, current, order.Revision)
		if err != nil {
			return err
		}
		secrets, err = d.warnOfSecrets(ctx, d.tx.Queries, source, wanted, bp, order)
		if err != nil {
			return err
		}
	}
	renames, err := d.Catalog.Renames(ctx, d.tx.Queries, source.BlueprintDigest, bp.Digest)
	if err != nil {
		return err
	}
	for _, name := range dropped(source.Spec, renames, bp) {
		if name != blueprint.NameVariable || wanted.KeptName == nil {
			d.Warnings = append(d.Warnings, notUsed(name, "%s does not take %s, so its value is dropped.", version, name))
		}
	}
	users, err := judge.WarnOfUsers(ctx, d.tx.Queries, current, withdrawnBy(bp, current))
	d.Warnings = slices.Concat(d.Warnings, secrets, users)
	return err
}

// notUsed warns of an input whose value an order does not take.
func notUsed(input, format string, args ...any) *resource.Error {
	return resource.Errorf(resource.CodeNotUsed, format, args...).At("inputs." + input)
}

// withdrawnBy names the outputs of a resource that a version does not have, or keeps secret.
func withdrawnBy(bp *blueprint.Blueprint, res *resource.Resource) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(res.Outputs)), func(name string) bool {
		return slices.ContainsFunc(bp.Outputs, func(output blueprint.Output) bool {
			return output.Name == name && !output.Sensitive
		})
	})
}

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
		// An earlier snapshot would take the data back too.
		if !variable.Sensitive && variable.SnapshotOf == "" {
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
	ctx context.Context, q store.Queries, earlier, wanted *resource.Resource, bp *blueprint.Blueprint, order Order,
) (warnings []*resource.Error, _ error) {
	then, err := s.Secrets.Inputs(ctx, earlier.ID, earlier.Spec)
	if err != nil {
		return nil, err
	}
	now, err := s.Secrets.Inputs(ctx, wanted.ID, wanted.Spec)
	if err != nil {
		return nil, err
	}
	renames, err := s.Catalog.Renames(ctx, q, earlier.BlueprintDigest, bp.Digest)
	if err != nil {
		return nil, err
	}
	for _, name := range resource.ChangedValues(resource.Renamed(renames, then), now) {
		// Of an input that the version takes, only a secret is held back without a value in its place.
		_, set := now[name]
		secret := slices.Contains(wanted.SensitiveInputs, name) || !set && bp.Variable(name) != nil
		if !secret || order.gives(name, bp) {
			continue
		}
		warning := notUsed(name, "The secret %s stays as it is now, and does not go back to revision %d.", name,
			order.Revision)
		warnings = append(warnings, warning.WithHint("To change it, give it a value."))
	}
	return warnings, nil
}

// gives reports whether the order itself says what an input is to be.
func (o Order) gives(input string, bp *blueprint.Blueprint) bool {
	typed := slices.Concat(slices.Collect(maps.Keys(o.Inputs)), slices.Collect(maps.Keys(o.References)))
	return slices.ContainsFunc(typed, func(name string) bool { return spelt(name, bp.InputNames()) == input })
}

package request

import (
	"context"
	"maps"
	"slices"

	"github.com/rigger/rigger/internal/blueprint"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/service/judge"
)

// dropped names the inputs of a Spec, its secrets and references too, that a version does not take.
func dropped(spec resource.Spec, bp *blueprint.Blueprint) []string {
	names := slices.Concat(
		slices.Collect(maps.Keys(spec.Inputs)), slices.Collect(maps.Keys(spec.References)), spec.SensitiveInputs)
	names = slices.DeleteFunc(names, func(name string) bool { return bp.Variable(name) != nil })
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

// warn says what a promotion leaves behind, what is shed, which secrets do not go back, and who uses an output that a
// new version takes away.
func (d *drafter) warn(ctx context.Context) error {
	order, current, wanted := d.Order, d.Current, d.Wanted
	if order.promotion != nil {
		d.Warnings = slices.Clone(order.promotion.warnings)
	}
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
		if source, err = d.Ledger.At(ctx, d.tx.Queries, current, order.Revision); err != nil {
			return err
		}
		if secrets, err = d.warnOfSecrets(ctx, source, wanted, bp, order); err != nil {
			return err
		}
	}
	for _, name := range dropped(source.Spec, bp) {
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

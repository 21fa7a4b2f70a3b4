package request

import (
	"encoding/json"

	"github.com/rigger/rigger/internal/blueprint"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/statefile"
)

// A module's variable name mostly names its objects, so that a change replaces them. Neither an adoption nor an upgrade
// changes it by itself. Where it is an input it is kept as one, and otherwise as the resource's KeptName.

// adoptName checks the state that an adoption brings, if any. It takes the name that the adoption gives, or else the
// one that the state was applied with.
func (d *drafter) adoptName(bp *blueprint.Blueprint, changes map[string]any) (err error) {
	order, wanted := d.Order, d.Wanted
	if order.State != nil {
		d.brought, err = readState(bp, wanted, order)
		if err != nil {
			return err
		}
	}
	reserved, input := bp.Reserves(blueprint.NameVariable), bp.Variable(blueprint.NameVariable)
	_, referred := order.References[blueprint.NameVariable]
	given, isGiven := changes[blueprint.NameVariable]
	if !reserved && (input == nil || input.Sensitive || isGiven || referred) {
		return nil
	}
	var name *string
	switch given := given.(type) {
	case string:
		name = &given
	case json.Number:
		name = new(given.String())
	case nil:
		if order.State == nil {
			return nil
		}
		name = bp.NameIn(objectsByBlock(bp, d.brought.State), openOutputs(d.brought.State), changes)
	default:
		return resource.Invalid("inputs.name", "The input name must be text.")
	}
	if reserved {
		delete(changes, blueprint.NameVariable)
		wanted.KeptName = name
	} else if name != nil {
		changes[blueprint.NameVariable] = *name
	}
	return nil
}

// objectsByBlock returns the attributes of a state's objects, under the blocks that the module's moves give them.
func objectsByBlock(bp *blueprint.Blueprint, state *statefile.State) map[string][]map[string]any {
	objects := map[string][]map[string]any{}
	for _, object := range state.Objects {
		block := bp.BlockFor(statefile.BlockOf(object.Address))
		objects[block] = append(objects[block], object.Attributes)
	}
	return objects
}

// openOutputs returns the values of the outputs that are not sensitive, since a name is shown to all.
func openOutputs(state *statefile.State) map[string]any {
	values := map[string]any{}
	for name, output := range state.Outputs {
		if !output.Sensitive {
			values[name] = output.Value
		}
	}
	return values
}

// carryName keeps the name when a resource goes to a version that has begun, or ceased, to list it as an input.
func carryName(bp *blueprint.Blueprint, wanted *resource.Resource, changes map[string]any) {
	held, isHeld := wanted.Inputs[blueprint.NameVariable].(string)
	_, changed := changes[blueprint.NameVariable]
	switch {
	case bp.Reserves(blueprint.NameVariable) && isHeld && !changed:
		wanted.KeptName, changes[blueprint.NameVariable] = &held, nil
	case bp.Variable(blueprint.NameVariable) != nil && wanted.KeptName != nil:
		if !changed {
			changes[blueprint.NameVariable] = *wanted.KeptName
		}
		wanted.KeptName = nil
	}
}

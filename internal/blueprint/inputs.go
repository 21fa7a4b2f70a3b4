package blueprint

import (
	"encoding/json"
	"maps"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/rigger/rigger/client/exact"
	"github.com/rigger/rigger/internal/resource"
)

// Limits on the inputs of one resource.
const (
	maxInputBytes = 256 << 10 // Limit: bytes in a resource's inputs. terraform.tfvars may have twice as many.
	maxDepth      = 16        // Limit: depth of an input.
	maxItems      = 1000      // Limit: items in one list or map of an input.
	// maxUnknown bounds the unknown inputs that are each reported, with a search for the nearest name.
	maxUnknown = 20
)

// Validate checks a resource's whole set of inputs and returns their stored form, that of package exact.
// Equal meanings give equal results, and validating a result changes nothing. Defaults are not filled in, and a null
// input is left out. An error wraps a *resource.Error that blames inputs.NAME and never quotes a sensitive value.
// Problems lists the other bad inputs.
func (b *Blueprint) Validate(inputs map[string]any) (map[string]any, error) {
	return b.Merge(nil, inputs)
}

// examine reads inputs and holds them against the module's validations. The value of a bad input is unknown.
func (b *Blueprint) examine(inputs map[string]any) (clean map[string]any, values map[string]cty.Value, found problems) {
	clean, values, found = b.read(inputs)
	if values != nil {
		found = b.runValidations(values, found)
	}
	return clean, values, found
}

// read returns the stored form of inputs, and the value of every input as the module sees it. There are no values if
// the inputs are refused as a whole.
func (b *Blueprint) read(inputs map[string]any) (clean map[string]any, values map[string]cty.Value, found problems) {
	typed, err := asJSON(inputs)
	if err != nil {
		found.add(err)
		return nil, nil, found
	}
	for _, name := range slices.Sorted(maps.Keys(typed)) {
		if b.Variable(name) == nil && len(found) < maxUnknown {
			found.add(b.unknownInput(name))
		}
	}
	clean, values = map[string]any{}, b.reservedValues()
	for _, v := range b.Variables {
		if given, ok := typed[v.Name]; ok && given == nil && v.keepsNull() {
			clean[v.Name], values[v.Name] = nil, cty.NullVal(v.ctyType)
			continue
		}
		stored, value, err := b.readInput(&v, typed[v.Name])
		values[v.Name] = value
		if err != nil {
			found.add(err)
		} else if stored != nil {
			clean[v.Name] = stored
		}
	}
	// Written out, a number can be far longer than it was typed.
	if _, err := withinSize(clean); err != nil {
		found.add(err)
		return nil, nil, found
	}
	return clean, values, found
}

// keepsNull reports whether a null for the input reaches the module, and is not the same as leaving it out.
func (v *Variable) keepsNull() bool {
	return v.nullable && !v.Sensitive && (v.Required || !v.defaultValue.IsNull())
}

func withinSize(inputs map[string]any) ([]byte, error) {
	data, err := json.Marshal(inputs)
	if err != nil {
		return nil, resource.Invalid("inputs", "The inputs are not JSON values.")
	}
	if len(data) > maxInputBytes {
		return nil, resource.Invalid("inputs", "The inputs take %d KiB; the limit is %d.", len(data)>>10, maxInputBytes>>10)
	}
	return data, nil
}

func asJSON(inputs map[string]any) (typed map[string]any, _ error) {
	data, err := withinSize(inputs)
	if err != nil {
		return nil, err
	}
	if err := exact.Unmarshal(data, &typed); err != nil {
		return nil, resource.Invalid("inputs", "The inputs are nested more than %d deep.", maxDepth)
	}
	return typed, nil
}

func (b *Blueprint) readInput(v *Variable, typed any) (stored any, value cty.Value, err error) {
	stored, err = b.normaliser(v).value(typed, v.ctyType, place{path: v.Name})
	if err == nil {
		stored, err = v.choose(stored)
	}
	switch {
	case err != nil:
		return nil, cty.DynamicVal, err
	case stored == nil && v.Required:
		return nil, cty.DynamicVal, resource.Invalid(field(v.Name), "The input %s is required.", v.Name).
			WithHint("%s", v.Description)
	case stored == nil:
		return nil, v.defaultValue, nil
	}
	value, err = toCty(stored)
	if err == nil {
		value, err = v.complete(value)
	}
	if err != nil {
		return nil, cty.DynamicVal, resource.Invalid(field(v.Name), "The input %s is not a %s.", v.Name, v.Type)
	}
	return stored, value, nil
}

// Merge lays changes over a resource's current inputs and validates the result. A nil removes an input, even one that
// this version of the blueprint no longer has. A resource.Null makes it null, as Terraform would read that in a file.
func (b *Blueprint) Merge(current, changes map[string]any) (map[string]any, error) {
	clean, _, found := b.examine(b.overlay(current, changes))
	if found != nil {
		return nil, found
	}
	return clean, nil
}

func (b *Blueprint) overlay(current, changes map[string]any) map[string]any {
	merged := map[string]any{}
	maps.Copy(merged, current)
	// What an earlier version asked for gives way to the value that this one fixes.
	maps.DeleteFunc(merged, func(name string, _ any) bool {
		return b.closedInput(name) != nil && b.closedInput(name).preset
	})
	for name, value := range changes {
		if _, set := current[name]; value == nil && (set || b.Variable(name) != nil) {
			delete(merged, name)
		} else {
			merged[name] = value
		}
	}
	return merged
}

// Split separates the inputs that may be shown and committed from those that must be encrypted. Neither map is nil.
func (b *Blueprint) Split(inputs map[string]any) (plain, sensitive map[string]any) {
	plain, sensitive = map[string]any{}, map[string]any{}
	for name, value := range inputs {
		if v := b.Variable(name); v != nil && v.Sensitive {
			sensitive[name] = value
		} else {
			plain[name] = value
		}
	}
	return plain, sensitive
}

func (b *Blueprint) unknownInput(name string) error {
	if _, reserved := reservedTypes[name]; reserved && !b.lists(name) {
		return resource.Invalid(field(name), "Rigger sets %s itself, so it is not an input.", name).
			WithHint("Leave it out of the inputs.")
	}
	if v := b.closedInput(name); v != nil && v.preset {
		return resource.Invalid(field(name), "The blueprint %s fixes %s, so it cannot be set.", b.Name, name)
	} else if v != nil {
		return resource.Invalid(field(name), "The blueprint %s does not offer %s.", b.Name, name).
			WithHint("Its publisher can list it under inputs.")
	}
	return suggest(resource.Invalid(field(name), "The blueprint %s has no input %.80q.", b.Name, name),
		name, b.InputNames())
}

func field(input string) string {
	return "inputs." + input
}

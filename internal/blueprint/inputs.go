package blueprint

import (
	"encoding/json"
	"maps"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/rigger/rigger/internal/resource"
)

// Limits on the inputs of one resource.
const (
	maxInputBytes = 256 << 10
	maxDepth      = 16
	maxItems      = 1000
)

// Validate checks a resource's whole set of inputs and returns their stored form, in the Go types of encoding/json.
// Equal meanings give equal results, and validating a result changes nothing. Defaults are not filled in, and a null
// input is left out. An error is a *resource.Error that blames inputs.NAME and never quotes a sensitive value.
func (b *Blueprint) Validate(inputs map[string]any) (map[string]any, error) {
	data, err := json.Marshal(inputs)
	if err != nil {
		return nil, resource.Invalid("inputs", "The inputs are not JSON values.")
	}
	if len(data) > maxInputBytes {
		return nil, resource.Invalid("inputs", "The inputs take %d KiB; the limit is %d.", len(data)>>10, maxInputBytes>>10)
	}
	var typed map[string]any
	if err := decodeJSON(string(data), &typed); err != nil {
		return nil, resource.Invalid("inputs", "The inputs are nested more than %d deep.", maxDepth)
	}
	for _, name := range slices.Sorted(maps.Keys(typed)) {
		if b.Variable(name) == nil {
			return nil, b.unknownInput(name)
		}
	}

	clean := map[string]any{}
	values := map[string]cty.Value{}
	for _, v := range b.Variables {
		value, err := b.normaliser(&v).value(typed[v.Name], v.ctyType, place{path: v.Name})
		switch {
		case err != nil:
			return nil, err
		case value == nil && v.Required:
			return nil, resource.Invalid(field(v.Name), "The input %s is required.", v.Name).WithHint("%s", v.Description)
		case value == nil:
			values[v.Name] = v.defaultValue
			continue
		}
		given, err := toCty(value)
		if err == nil {
			values[v.Name], err = v.complete(given)
		}
		if err != nil {
			return nil, resource.Invalid(field(v.Name), "The input %s is not a %s.", v.Name, v.Type)
		}
		clean[v.Name] = value
	}
	if err := b.runValidations(values); err != nil {
		return nil, err
	}
	return clean, nil
}

// Merge lays changes over a resource's current inputs and validates the result. A null removes an input, even one
// that this version of the blueprint no longer has.
func (b *Blueprint) Merge(current, changes map[string]any) (map[string]any, error) {
	merged := map[string]any{}
	maps.Copy(merged, current)
	for name, value := range changes {
		if _, set := current[name]; set && value == nil {
			delete(merged, name)
		} else {
			merged[name] = value
		}
	}
	return b.Validate(merged)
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
	if _, reserved := reservedTypes[name]; reserved {
		return resource.Invalid(field(name), "Rigger sets %s itself, so it is not an input.", name).
			WithHint("Leave it out of the inputs.")
	}
	return suggest(resource.Invalid(field(name), "The blueprint %s has no input %.80q.", b.Name, name), name, b.inputNames())
}

func field(input string) string {
	return "inputs." + input
}

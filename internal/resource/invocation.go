package resource

import (
	"maps"
	"slices"
)

// Invocation is a Terraform action that a plan will invoke, such as one that stops an instance.
type Invocation struct {
	Address string `json:"address"`
	Type    string `json:"type"`
	// Trigger is the address of the object whose change invokes it.
	Trigger string `json:"trigger,omitempty"`
	// Values are its arguments, without those that are unset, unknown or sensitive.
	Values map[string]any `json:"values,omitempty"`
	// Whole has all its arguments as After, for the gate alone. It is never stored.
	Whole *Object `json:"-"`
}

// Arguments gives the values as the lines of a diff, in order.
func (i Invocation) Arguments() (lines []AttributeChange) {
	for _, name := range slices.Sorted(maps.Keys(i.Values)) {
		lines = append(lines, AttributeChange{Path: name, After: i.Values[name]})
	}
	return lines
}

// Unmasked copies a value without what any of Terraform's masks marks. A mask has the value's shape, and is true at
// each place that it covers. A marked entry of a map is left out, and a marked item of a list is nil.
func Unmasked(value any, masks ...any) any {
	if slices.Contains(masks, any(true)) {
		return nil
	}
	switch value := value.(type) {
	case map[string]any:
		entries := map[string]any{}
		for key, entry := range value {
			within := masksAt(masks, func(mask map[string]any) any { return mask[key] })
			if !slices.Contains(within, any(true)) {
				entries[key] = Unmasked(entry, within...)
			}
		}
		return entries
	case []any:
		kept := make([]any, len(value))
		for i, item := range value {
			kept[i] = Unmasked(item, masksAt(masks, func(mask []any) any { return itemAt(mask, i) })...)
		}
		return kept
	}
	return value
}

func masksAt[Shape any](masks []any, step func(Shape) any) (within []any) {
	for _, mask := range masks {
		shaped, ok := mask.(Shape)
		if ok {
			within = append(within, step(shaped))
		}
	}
	return within
}

func itemAt(list []any, i int) any {
	if i < len(list) {
		return list[i]
	}
	return nil
}

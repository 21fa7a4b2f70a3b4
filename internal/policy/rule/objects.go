package rule

import (
	"cmp"
	"maps"
	"slices"

	"cel.dev/cel-go/common/types"

	"github.com/rigger/rigger/client/exact"
	"github.com/rigger/rigger/internal/resource"
)

// lens is a way to present the values that a plan has as unknown or sensitive.
type lens int

const (
	// shown leaves both out.
	shown lens = iota
	// veiled has both as CEL's unknown, which any result that depends on one then is too.
	veiled
	// unreadable has both as an error, which only has() can look at.
	unreadable
	// revealed has the unknown ones so, and the sensitive ones as they are.
	revealed
)

// through returns the facts with the plan's objects and actions.
func (f Facts) through(l lens) Facts {
	if f.lensed[l] == nil {
		f.lensed[l] = f.variablesThrough(l)
	}
	f.variables = f.lensed[l]
	return f
}

func (f Facts) variablesThrough(l lens) map[string]any {
	objects := make([]any, len(f.plan.Objects))
	for i, o := range f.plan.Objects {
		// What the module leaves to the provider is no choice of the request's.
		chosen := maps.Clone(o.Unknown)
		maps.DeleteFunc(chosen, func(name string, _ any) bool { return slices.Contains(o.Computed, name) })
		objects[i] = map[string]any{
			"address": o.Address, "type": o.Type, "action": string(cmp.Or(o.Action, "none")),
			"account_id": cmp.Or(o.AccountID, f.account),
			"values":     l.values(o.After, chosen, o.Sensitive), "before": l.values(o.Before, nil, o.WasSensitive),
			"unknown": marked(chosen), "sensitive": marked(o.Sensitive),
		}
	}
	actions := make([]any, len(f.plan.Actions))
	for i, a := range f.plan.Actions {
		values := a.Values
		if a.Whole != nil && l != shown {
			values = l.values(a.Whole.After, a.Whole.Unknown, a.Whole.Sensitive)
		}
		actions[i] = map[string]any{"address": a.Address, "type": a.Type, "trigger": a.Trigger, "values": values}
	}
	plan := maps.Clone(f.variables["plan"].(map[string]any))
	plan["objects"], plan["actions"] = objects, actions
	f.variables = maps.Clone(f.variables)
	f.variables["plan"] = plan
	// To CEL every number of a JSON value is a double.
	return exact.Floats(f.variables).(map[string]any)
}

func (l lens) values(values, unknown map[string]any, sensitive any) map[string]any {
	var seen any
	switch l {
	case shown:
		seen = resource.Unmasked(values, unknown, sensitive)
	case veiled:
		seen = veil(veil(values, sensitive, unknownValue), unknown, unknownValue)
	case unreadable:
		seen = veil(veil(values, sensitive, errorValue), unknown, errorValue)
	case revealed:
		seen = veil(values, unknown, unknownValue)
	}
	entries, _ := seen.(map[string]any)
	return entries
}

var (
	unknownValue = types.NewUnknown(0, types.NewAttributeTrail("plan"))
	errorValue   = types.NewErr("the value is hidden")
)

// veil copies a value with a cover at each place that one of Terraform's masks marks.
func veil(value, mask, cover any) any {
	if value == cover || mask == true {
		return cover
	}
	switch mask := mask.(type) {
	case map[string]any:
		given, _ := value.(map[string]any)
		entries := map[string]any{}
		maps.Copy(entries, given)
		for key, within := range mask {
			if marks(within) {
				entries[key] = veil(given[key], within, cover)
			}
		}
		return entries
	case []any:
		// CEL's in passes over an unknown item, so the list is covered as a whole.
		if slices.Contains(mask, any(true)) {
			return cover
		}
		given, _ := value.([]any)
		items := slices.Clone(given)
		for i := range min(len(items), len(mask)) {
			items[i] = veil(items[i], mask[i], cover)
		}
		return items
	}
	return value
}

// marked names the attributes in which a mask marks anything.
func marked(mask any) (names []string) {
	attributes, _ := mask.(map[string]any)
	for _, name := range slices.Sorted(maps.Keys(attributes)) {
		if marks(attributes[name]) {
			names = append(names, name)
		}
	}
	return names
}

func marks(mask any) bool {
	if items, ok := mask.([]any); ok {
		return slices.ContainsFunc(items, marks)
	}
	return mask == true || len(marked(mask)) > 0
}

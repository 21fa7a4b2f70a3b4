package bulk

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/rigger/rigger/internal/blueprint"
	"github.com/rigger/rigger/internal/resource"
)

// compare notes what the new version drops of a resource's inputs, and which it needs.
func (u *upgrade) compare() {
	res := u.res
	held := slices.Concat(
		slices.Collect(maps.Keys(res.Inputs)), slices.Collect(maps.Keys(res.References)), res.SensitiveInputs)
	// The module's name carries over, whether or not it is an input.
	if u.next.Reserves(blueprint.NameVariable) {
		held = slices.DeleteFunc(held, func(name string) bool { return name == blueprint.NameVariable })
	} else if res.KeptName != nil && u.next.Variable(blueprint.NameVariable) != nil {
		held = append(held, blueprint.NameVariable)
	}
	held = resource.Distinct(held)
	for _, name := range held {
		if u.next.Variable(u.renames.Of(name)) == nil {
			u.Drops = append(u.Drops, name)
		}
	}
	held = u.renames.Names(held)
	for _, variable := range u.next.Variables {
		if variable.Required && !slices.Contains(held, variable.Name) {
			u.Needs = append(u.Needs, variable.Name)
		}
	}
}

// giveInputs hands each input of a rollout to the upgrades whose new version takes it, and each answer to those that
// still need it.
func giveInputs(due []*upgrade, asked resource.Rollout) error {
	names := slices.Concat(slices.Collect(maps.Keys(asked.Inputs)), slices.Collect(maps.Keys(asked.References)))
	for _, name := range resource.Distinct(names) {
		known := len(due) == 0
		for _, u := range due {
			known = u.give(name, asked) || known
		}
		if !known {
			return resource.Invalid("inputs."+name, "No version that these resources move to has the input %.80q.", name).
				WithHint("rigger blueprint list BLUEPRINT shows the inputs.")
		}
	}
	for _, u := range due {
		for _, name := range slices.Clone(u.Needs) {
			answer := asked.Answers[u.Blueprint][name]
			if answer != nil {
				u.set(name, u.next.Variable(name), answer, asked)
			}
		}
	}
	return nil
}

// give reports whether the name means anything to the upgrade.
func (u *upgrade) give(name string, asked resource.Rollout) bool {
	value, isValue := asked.Inputs[name]
	reference, isReference := asked.References[name]
	variable := cmp.Or(u.next.Variable(name), u.next.Variable(u.renames.Of(name)))
	if variable == nil {
		// It is no mistake to remove an input that goes anyway.
		return value == nil && reference == "" && slices.Contains(u.Drops, name)
	}
	if isValue {
		u.set(name, variable, value, asked)
	}
	if isReference {
		u.order.References[name] = reference
	}
	if reference != "" {
		u.supplied(variable)
	}
	return true
}

func (u *upgrade) set(name string, variable *blueprint.Variable, value any, asked resource.Rollout) {
	if asked.Typed {
		value = blueprint.Typed(variable.Variable, value)
	}
	u.order.Inputs[name] = value
	if slices.Contains(asked.SensitiveInputs, name) {
		u.order.SensitiveInputs = append(u.order.SensitiveInputs, name)
	}
	if value != nil {
		u.supplied(variable)
	}
}

func (u *upgrade) supplied(variable *blueprint.Variable) {
	u.Needs = slices.DeleteFunc(u.Needs, func(needed string) bool { return needed == variable.Name })
}

// maxNamesInHint keeps a command short enough to read, where it can do without the names.
const maxNamesInHint = 20

// refuseLacking gives the command for the upgrades that lack the same inputs as the first that lacks any.
func refuseLacking(due []*upgrade) error {
	lacking := slices.DeleteFunc(slices.Clone(due), func(u *upgrade) bool { return len(u.Needs) == 0 })
	if len(lacking) == 0 {
		return nil
	}
	first := lacking[0]
	refusal := resource.Invalid("inputs."+first.Needs[0],
		"%d of %d resources lack inputs that the new version needs, so nothing was upgraded.", len(lacking), len(due))
	var alike, flags []string
	for _, u := range lacking {
		if slices.Equal(u.Needs, first.Needs) {
			alike = append(alike, u.Name)
		}
	}
	for _, name := range first.Needs {
		flag := "--set " + name + "=VALUE"
		if first.next.Variable(name).Sensitive {
			flag = "--set-env " + name + "=VARIABLE"
		}
		flags = append(flags, flag)
	}
	if len(alike) > maxNamesInHint && len(alike) == len(due) {
		return refusal.WithHint("Run it again with: %s", strings.Join(flags, " "))
	}
	return refusal.WithHint("Give them on each resource's page, or with: rigger upgrade %s", strings.Join(slices.Concat(alike, flags), " "))
}

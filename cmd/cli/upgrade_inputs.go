package cli

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/rigger/rigger/client"
	"github.com/rigger/rigger/internal/blueprint"
	"github.com/rigger/rigger/internal/resource"
)

// variable returns the input of the new version that a name stands for, or nil.
func (u *upgrade) variable(name string) *client.Variable {
	at := slices.IndexFunc(u.takes, func(v client.Variable) bool { return v.Name == name })
	if at < 0 {
		return nil
	}
	return &u.takes[at]
}

// renamesByMove remembers what the second of two versions calls the inputs of the first.
type renamesByMove map[[2]string]resource.Renames

func (known renamesByMove) of(ctx context.Context, api *client.Client, u *upgrade) (resource.Renames, error) {
	move := [2]string{u.From, u.To}
	renames, asked := known[move]
	if asked || u.From == u.To {
		return renames, nil
	}
	renames, err := api.Renames(ctx, u.blueprint, u.To, u.From)
	known[move] = renames
	return renames, err
}

// compare notes what the new version drops of a resource's inputs, and which it needs.
func (u *upgrade) compare(res client.Resource, next client.BlueprintInfo, renames resource.Renames) {
	u.takes, u.renames = next.Variables, renames
	u.request = client.Request{Name: res.Name, Upgrade: true, Inputs: map[string]any{}, References: map[string]string{}}
	held := slices.Concat(slices.Collect(maps.Keys(res.Inputs)), res.SensitiveInputs)
	// The module's name carries over, whether or not it is an input.
	if next.SetsName {
		held = slices.DeleteFunc(held, func(name string) bool { return name == blueprint.NameVariable })
	} else if res.KeptName != nil && u.variable(blueprint.NameVariable) != nil {
		held = append(held, blueprint.NameVariable)
	}
	slices.Sort(held)
	for _, name := range held {
		if u.variable(renames.Of(name)) == nil {
			u.Drops = append(u.Drops, name)
		}
	}
	held = renames.Names(held)
	for _, variable := range next.Variables {
		if variable.Required && !slices.Contains(held, variable.Name) {
			u.Needs = append(u.Needs, variable.Name)
		}
	}
}

func (u *upgrade) supplied(name string) {
	u.Needs = slices.DeleteFunc(u.Needs, func(needed string) bool { return needed == name })
}

// giveInputs hands each input of the command line to the upgrades whose new version takes it.
func (a *app) giveInputs(ctx context.Context, due []*upgrade, flags inputFlags) error {
	inputs, references, err := flags.read(ctx, a.in)
	if err != nil {
		return err
	}
	for _, name := range slices.Concat(slices.Sorted(maps.Keys(inputs)), slices.Sorted(maps.Keys(references))) {
		value, isValue := inputs[name]
		reference, isReference := references[name]
		gives, known := value != nil || reference != "", false
		for _, u := range due {
			variable := cmp.Or(u.variable(name), u.variable(u.renames.Of(name)))
			if variable == nil {
				known = known || !gives && slices.Contains(u.Drops, name)
				continue
			}
			known = true
			if isValue {
				u.request.Inputs[name] = readFor(*variable, value)
			}
			if isReference {
				u.request.References[name] = reference
			}
			if slices.Contains(flags.secrets(), name) {
				u.request.SensitiveInputs = append(u.request.SensitiveInputs, name)
			}
			if gives {
				u.supplied(variable.Name)
			}
		}
		if !known {
			return resource.Invalid("inputs."+name, "No version that these resources move to has the input %.80q.", name).
				WithHint("rigger blueprint list BLUEPRINT shows the inputs.")
		}
	}
	return nil
}

// askForInputs has a person, if there is one, type what the upgrades still need. A secret would show as it is typed, so
// it is not asked for.
func (a *app) askForInputs(ctx context.Context, due []*upgrade) error {
	if !a.interactive || a.yes {
		return nil
	}
	for _, first := range due {
		for _, name := range slices.Clone(first.Needs) {
			variable := first.variable(name)
			if variable.Sensitive {
				continue
			}
			alike := slices.DeleteFunc(slices.Clone(due), func(u *upgrade) bool {
				return u.To != first.To || !slices.Contains(u.Needs, name)
			})
			a.log.say(plain, "The new version needs %s for %s. %s", name, resource.Few(namesOf(alike)), variable.Description)
			answer, err := a.askAsTyped(ctx, fmt.Sprintf("%s (%s):", name, variable.Type))
			if err != nil || strings.TrimSpace(answer) == "" {
				return err
			}
			for _, u := range alike {
				u.request.Inputs[name] = readFor(*variable, answer)
				u.supplied(name)
			}
		}
	}
	return nil
}

func namesOf(upgrades []*upgrade) []string {
	return each(upgrades, func(u *upgrade) string { return u.Name })
}

// refuseLacking marks the upgrades that lack an input, and gives the command for those that lack the same as the first.
func refuseLacking(due []*upgrade) error {
	lacking := slices.DeleteFunc(slices.Clone(due), func(u *upgrade) bool { return len(u.Needs) == 0 })
	if len(lacking) == 0 {
		return nil
	}
	for _, u := range due {
		u.Result = skipped
	}
	for _, u := range lacking {
		u.Result = needsInputs
	}
	first := lacking[0]
	refusal := resource.Invalid("inputs."+first.Needs[0],
		"%d of %d resources lack inputs that the new version needs, so nothing was upgraded.", len(lacking), len(due))
	alike := slices.DeleteFunc(lacking, func(u *upgrade) bool { return !slices.Equal(u.Needs, first.Needs) })
	command := append([]string{"rigger upgrade"}, namesOf(alike)...)
	for _, name := range first.Needs {
		flag := "--set " + name + "=VALUE"
		if first.variable(name).Sensitive {
			flag = "--set-env " + name + "=VARIABLE"
		}
		command = append(command, flag)
	}
	return refusal.WithHint("Give them: %s", strings.Join(command, " "))
}

// inputsNote says what an upgrade needs and drops.
func (u *upgrade) inputsNote() string {
	var parts []string
	if len(u.Needs) > 0 {
		parts = append(parts, "Needs "+strings.Join(u.Needs, ", ")+".")
	}
	if len(u.Drops) > 0 {
		parts = append(parts, "Drops "+strings.Join(u.Drops, ", ")+".")
	}
	return strings.Join(parts, " ")
}

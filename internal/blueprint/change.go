package blueprint

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"github.com/rigger/rigger/internal/bounded"
	"github.com/rigger/rigger/internal/resource"
)

// Version is a resource's whole set of inputs, with the version of the blueprint that they are for.
type Version struct {
	Blueprint *Blueprint
	Inputs    map[string]any
}

// Change describes the resource whose inputs a request changes.
type Change struct {
	Name string
	// Held is what the resource has. Its Blueprint is nil for a new resource.
	Held Version
	// Applied says that Held has come into being, and Missing that some of it is gone since.
	Applied, Missing bool
	// Seen holds the inputs that would describe what the latest check found in the cloud.
	Seen map[string]any
	// Latest is the blueprint's current version, whose rules hold for resources on every version. By default it is
	// the version that the request is for.
	Latest *Blueprint
}

// Revise is Merge for a request: it also refuses what the change does wrong by the latest version's rules. What the
// resource holds already, or has in the cloud, is never held against it by those.
func (b *Blueprint) Revise(base, changes map[string]any, c Change) (map[string]any, error) {
	latest := cmp.Or(c.Latest, b)
	clean, values, found := b.examine(b.overlay(base, changes))
	if values == nil {
		return nil, found
	}
	found = b.refuseUnchosenNulls(base, clean, found)
	for _, p := range found {
		b.adviseOnVersions(p, changes, c)
	}
	after := latest.translate(b, values, c.Name)
	held := after
	if c.Held.Blueprint != nil {
		held = latest.valuesOf(c.Held, c.Name)
		if c.Seen != nil {
			for name, seen := range latest.valuesOf(Version{c.Held.Blueprint, c.Seen}, c.Name) {
				if seen.IsKnown() && seen.RawEquals(after[name]) {
					held[name] = seen
				}
			}
		}
	}
	old, replacing := after, []string(nil)
	if c.Applied {
		old, replacing = held, latest.effects(held, after).Replaces
	}
	absent := !c.Applied || c.Missing
	scope := changeScope(old, after, absent, replacing)
	public := changeScope(latest.public(old), latest.public(after), absent, replacing)
	unchanged := changeScope(held, held, absent, nil)

	work := new(bounded.Work)
	for _, rule := range latest.rulesFor(b) {
		kept := c.Held.Blueprint != nil && held[rule.input].RawEquals(after[rule.input])
		if found.blame(rule.input) || kept && rule.broken(work, unchanged) {
			continue
		}
		broken := rule.broken(work, scope)
		// No plan checks these rules, so a new value must not pass them by being too much to check.
		if work.Spent() && !kept {
			found.add(resource.Invalid(field(rule.input),
				"The inputs are too large to check against the rule for %s.", rule.input).
				WithHint("Give fewer or shorter values."))
			break
		}
		if !broken {
			continue
		}
		p := rule.problem(work, rule.input, public)
		own := latest.RenamesTo(b).Of(rule.input)
		if b.Variable(own) == nil {
			p.refusal.Hint = needsUpgrade(rule.input)
		} else if own != rule.input {
			p.refusal.Field = field(own)
		}
		found = append(found, p)
	}
	if found != nil {
		return nil, found
	}
	return clean, nil
}

// refuseUnchosenNulls keeps null from being a way past an input's choices. One that the resource holds may stay.
func (b *Blueprint) refuseUnchosenNulls(before, after map[string]any, found problems) problems {
	isNull := func(inputs map[string]any, name string) bool {
		value, set := inputs[name]
		return set && value == nil
	}
	for _, v := range b.Variables {
		if v.Choices != nil && isNull(after, v.Name) && !isNull(before, v.Name) {
			found.add(resource.Invalid(field(v.Name), "The input %s has choices, and null is none of them.", v.Name).
				WithHint("Remove the line to get the default."))
		}
	}
	return found
}

// rulesFor returns what b, the latest version, asks of a request beyond the validations of the version that it is for.
func (b *Blueprint) rulesFor(version *Blueprint) (rules []inputRule) {
	if b.Manifest.Retroactive && b.Digest != version.Digest {
		for _, v := range b.Variables {
			for _, rule := range v.validations {
				rules = append(rules, inputRule{rule, v.Name})
			}
		}
	}
	for i, rule := range b.rules {
		if only := b.Manifest.Rules[i].Digests; len(only) == 0 || slices.Contains(only, version.Digest) {
			rules = append(rules, rule)
		}
	}
	return rules
}

// adviseOnVersions gives the way out of a refusal that comes of being on one version rather than another.
func (b *Blueprint) adviseOnVersions(p problem, changes map[string]any, c Change) {
	if c.Latest != nil {
		for _, v := range c.Latest.Variables {
			if p.refusal.Field == field(v.Name) && b.Variable(v.Name) == nil {
				p.refusal.Hint = needsUpgrade(v.Name)
			}
		}
	}
	if c.Held.Blueprint == nil || c.Held.Blueprint.Digest == b.Digest {
		return
	}
	held := resource.Renamed(c.Held.Blueprint.RenamesTo(b), c.Held.Inputs)
	var needed []string
	for _, v := range b.Variables {
		if v.Required && held[v.Name] == nil && changes[v.Name] == nil {
			needed = append(needed, v.Name)
		}
	}
	if slices.ContainsFunc(needed, func(name string) bool { return p.refusal.Field == field(name) }) {
		advice := "The new version needs " + resource.Few(needed) + ". Give that as you upgrade."
		p.refusal.Hint = strings.TrimSpace(p.refusal.Hint + " " + advice)
	}
	for name := range held {
		if p.refusal.Field == field(name) && b.Variable(name) == nil {
			p.refusal.Hint = "The new version no longer takes it. Leave it out, and its value is dropped."
		}
		if _, given := changes[name]; !given && p.refusal.Field == field(name) && p.refusal.Hint == "" {
			p.refusal.Hint = "The newer version of the blueprint does not take the present value. Change or remove it as you upgrade."
		}
	}
}

func needsUpgrade(input string) string {
	return "Only a newer version of the blueprint has " + input + ". Upgrade the resource, and set it as you do."
}

// Effects names the changed inputs that disturb what exists.
type Effects struct {
	// Restarts is empty if anything Replaces.
	Restarts, Replaces []string
}

// Effects forecasts from the manifest of b, the latest version, what a change will do. Only a plan is certain.
func (b *Blueprint) Effects(name string, before, after Version) Effects {
	effects, renames := b.effects(b.valuesOf(before, name), b.valuesOf(after, name)), b.RenamesTo(after.Blueprint)
	return Effects{Restarts: renames.Names(effects.Restarts), Replaces: renames.Names(effects.Replaces)}
}

func (b *Blueprint) effects(before, after map[string]cty.Value) (effects Effects) {
	work, scope := new(bounded.Work), changeScope(before, after, false, nil)
	for _, name := range b.InputNames() {
		if !before[name].IsKnown() || !after[name].IsKnown() || before[name].RawEquals(after[name]) {
			continue
		}
		replaces := slices.Contains(b.Manifest.Replaces, name)
		if condition := b.replacesIf[name]; condition != nil {
			holds, ok := evaluate(work, condition, scope, cty.Bool)
			replaces = ok && holds.RawEquals(cty.True)
		}
		if replaces {
			effects.Replaces = append(effects.Replaces, name)
		} else if slices.Contains(b.Manifest.Restarts, name) {
			effects.Restarts = append(effects.Restarts, name)
		}
	}
	if effects.Replaces != nil {
		effects.Restarts = nil
	}
	return effects
}

// valuesOf returns a version's inputs as the variables of b.
func (b *Blueprint) valuesOf(version Version, name string) map[string]cty.Value {
	_, values, _ := version.Blueprint.read(version.Inputs)
	return b.translate(version.Blueprint, values, name)
}

// translate turns the values of another version's variables into those of b. A variable that the other lacks has its
// default, and one whose value does not fit is unknown, so that no rule about it has a result.
func (b *Blueprint) translate(from *Blueprint, values map[string]cty.Value, name string) map[string]cty.Value {
	translated, theirs := b.reservedValues(), b.RenamesTo(from)
	translated["name"] = cty.StringVal(name)
	for _, v := range b.Variables {
		translated[v.Name] = cty.DynamicVal
		other := from.Variable(theirs.Of(v.Name))
		if other == nil && !v.Required {
			translated[v.Name] = v.defaultValue
		} else if value, ok := values[theirs.Of(v.Name)]; ok && value.IsKnown() && (v.Sensitive || !other.Sensitive) {
			if fitted, err := v.complete(value); err == nil {
				translated[v.Name] = fitted
			}
		}
	}
	return translated
}

func changeScope(before, after map[string]cty.Value, absent bool, replacing []string) *hcl.EvalContext {
	names := make([]cty.Value, len(replacing))
	for i, name := range replacing {
		names[i] = cty.StringVal(name)
	}
	scope := newScope(after)
	maps.Copy(scope.Variables, map[string]cty.Value{
		nameOld: cty.ObjectVal(before), nameFresh: cty.BoolVal(absent || len(replacing) > 0),
		nameReplacing: cty.TupleVal(names),
	})
	return scope
}

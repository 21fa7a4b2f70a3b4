package blueprint

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/yaml"
)

// Origins tells which input each name stands for in one version, or last stood for before it. Two versions have the
// same input where they have the same origin, however many versions lie between them, and in either direction.
//
// An input's origin is the first name that it had, so most need no entry. One that began under a name which another
// input had given up has NAME@VERSION.
type Origins map[string]string

const reusedMark = "@"

func (o Origins) of(name string) string { return cmp.Or(o[name], name) }

// Follow sets the Origins of a version that is not shared yet, from the version before it. That is nil for the first.
func (b *Blueprint) Follow(before *Blueprint) {
	before = cmp.Or(before, &Blueprint{})
	var renamed, staying, others []string
	for _, name := range b.variableNames() {
		had := slices.Contains(before.variableNames(), name)
		switch source := b.renamedFrom(name); {
		// A renamed_from that stays in the manifest has done its work.
		case source != "" && source != before.renamedFrom(name):
			renamed = append(renamed, name)
		case had:
			staying = append(staying, name)
		default:
			others = append(others, name)
		}
	}
	origins, taken := Origins{}, map[string]bool{}
	maps.Copy(origins, before.Origins)
	for _, name := range slices.Concat(renamed, staying, others) {
		origin := before.Origins.of(name)
		if slices.Contains(renamed, name) {
			origin = before.Origins.of(b.renamedFrom(name))
		}
		if taken[origin] {
			origin = name + reusedMark + resource.ShortDigest(b.Digest)
		}
		origins[name], taken[origin] = origin, true
	}
	maps.DeleteFunc(origins, func(name, origin string) bool { return name == origin })
	if len(origins) > 0 {
		b.Origins = origins
	}
}

// variableNames returns those of the inputs, and of the variables that no request sets.
func (b *Blueprint) variableNames() []string {
	names := b.InputNames()
	for _, v := range b.closed {
		names = append(names, v.Name)
	}
	return names
}

func (b *Blueprint) renamedFrom(name string) string {
	return strings.TrimSpace(b.Manifest.Inputs[name].RenamedFrom)
}

// RenamesTo returns what another version, earlier or later, calls the inputs of this one.
func (b *Blueprint) RenamesTo(other *Blueprint) resource.Renames {
	if b.Digest == other.Digest || len(b.Origins)+len(other.Origins) == 0 {
		return nil
	}
	sameOrigin := func(ours, theirs string) bool { return b.Origins.of(ours) == other.Origins.of(theirs) }
	// A version may have made a rename without saying so, and a later one have said it.
	saidByOne := func(ours, theirs string) bool {
		reused := strings.Contains(b.Origins.of(ours)+other.Origins.of(theirs), reusedMark)
		return !reused && (b.Origins.of(ours) == b.Origins.of(theirs) || other.Origins.of(ours) == other.Origins.of(theirs))
	}
	renames, unpaired := resource.Renames{}, other.variableNames()
	for _, same := range []func(ours, theirs string) bool{sameOrigin, saidByOne} {
		for _, name := range b.variableNames() {
			at := slices.IndexFunc(unpaired, func(theirs string) bool { return same(name, theirs) })
			if at >= 0 && renames[name] == "" {
				renames[name] = unpaired[at]
				unpaired = slices.Delete(unpaired, at, at+1)
			}
		}
	}
	for _, name := range other.variableNames() {
		if renames[name] == "" && slices.Contains(b.variableNames(), name) {
			renames[name] = ""
		}
	}
	maps.DeleteFunc(renames, func(name, renamed string) bool { return name == renamed })
	return renames
}

// OtherNames returns, by variable, the names that it has in other versions, given the Origins of them all.
func (b *Blueprint) OtherNames(family []Origins) map[string][]string {
	others := map[string][]string{}
	for _, name := range b.variableNames() {
		origin := b.Origins.of(name)
		first, _, _ := strings.Cut(origin, reusedMark)
		names := []string{first}
		for _, origins := range append([]Origins{b.Origins}, family...) {
			for other, its := range origins {
				if its == origin {
					names = append(names, other)
				}
			}
		}
		names = slices.DeleteFunc(resource.Distinct(names), func(other string) bool { return other == name })
		if len(names) > 0 {
			others[name] = names
		}
	}
	return others
}

// NamesPassedOn returns the names of inputs that, in another version, stand for an input which this one has renamed.
func (b *Blueprint) NamesPassedOn(other *Blueprint) []string {
	return slices.DeleteFunc(b.InputNames(), func(name string) bool {
		return !slices.ContainsFunc(b.variableNames(), func(heir string) bool {
			return heir != name && b.Origins.of(heir) == other.Origins.of(name)
		})
	})
}

// checkRenames refuses a renamed_from that could not say where one value goes.
func (b *Blueprint) checkRenames(root *yaml.Node) error {
	heirs := map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(b.Manifest.Inputs)) {
		source, line := b.renamedFrom(name), lineOf(root, "inputs", name, "renamed_from")
		switch {
		case source == "":
		case source == name:
			return manifestError(line, "%s cannot be renamed from itself.", name)
		case !hclsyntax.ValidIdentifier(source):
			return manifestError(line, "%.80q is not the name of an input.", source).
				WithHint("Give the one name that %s has in the version before.", name)
		case heirs[source] != "":
			return manifestError(line, "Both %s and %s are renamed from %s, whose value can go to only one.",
				heirs[source], name, source)
		}
		heirs[source] = name
	}
	return nil
}

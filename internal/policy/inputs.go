package policy

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/rigger/rigger/internal/resource"
)

// AdmitInputs holds the values of inputs against a scope's limits on them. Those that before has too pass, so it is
// nil for a resource that is new to the owner. A refusal does not quote a sensitive input.
func (p *Policy) AdmitInputs(scope resource.Scope, before, after map[string]any, sensitive []string) (err error) {
	for _, layer := range p.Layers(scope) {
		err = cmp.Or(err, layer.admitInputs(before, after, sensitive))
	}
	return err
}

// LimitsInputs reports whether AdmitInputs could refuse anything in a scope.
func (p *Policy) LimitsInputs(scope resource.Scope) bool {
	return slices.ContainsFunc(p.Layers(scope), func(l Layer) bool { return len(l.Inputs) > 0 })
}

func (l Layer) admitInputs(before, after map[string]any, sensitive []string) error {
	limits := l.Inputs
	for _, name := range slices.Sorted(maps.Keys(limits)) {
		steps := strings.Split(name, ".")
		had := valuesAt(before, steps)
		for _, value := range valuesAt(after, steps) {
			if len(limits[name]) == 0 || slices.Contains(had, value) || slices.ContainsFunc(limits[name], matching(value)) {
				continue
			}
			if slices.Contains(sensitive, steps[0]) {
				value = "(sensitive)"
			}
			return notAllowed("inputs."+steps[0], name, l, value, limits[name])
		}
	}
	return nil
}

// valuesAt returns as text the values that lie under a path, in whatever lists are on the way.
func valuesAt(value any, steps []string) (found []string) {
	switch value := value.(type) {
	case nil:
	case []any:
		for _, item := range value {
			found = append(found, valuesAt(item, steps)...)
		}
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			if len(steps) == 0 {
				found = append(found, valuesAt(value[key], nil)...)
			} else if strings.EqualFold(key, steps[0]) {
				found = append(found, valuesAt(value[key], steps[1:])...)
			}
		}
	default:
		if len(steps) == 0 {
			return []string{fmt.Sprint(value)}
		}
	}
	return found
}

// matching tests patterns in which * stands for any text, slashes included, as ranges and ARNs have those.
func matching(value string) func(pattern string) bool {
	return func(pattern string) bool {
		expression := strings.ReplaceAll(regexp.QuoteMeta(resource.Fold(pattern)), `\*`, ".*")
		return regexp.MustCompile("^" + expression + "$").MatchString(resource.Fold(value))
	}
}

package blueprint

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/yaml"
)

// NameVariable gets the resource's name, unless the manifest lists it or an adoption found another.
const NameVariable = "name"

// Reserved holds what Rigger tells a module of its resource, through variables and the placeholders of a manifest.
type Reserved struct {
	Name, ResourceID   string
	Region, Account    string
	Owner, Environment string
	Protected          bool
	// KeptName, if set, is what the module gets in place of Name.
	KeptName *string
}

// ReservedOf returns the values of a resource at a spec.
func ReservedOf(res *resource.Resource, spec resource.Spec) Reserved {
	return Reserved{
		Name: res.Name, ResourceID: res.ID, Region: res.Region, Account: res.AccountID, Owner: spec.Owner,
		Environment: res.Environment, Protected: spec.ModuleProtected(), KeptName: spec.KeptName,
	}
}

func (r Reserved) values() map[string]any {
	name := cmp.Or(r.KeptName, &r.Name)
	return map[string]any{NameVariable: *name, "resource_id": r.ResourceID, "protected": r.Protected}
}

// Reserves reports whether Rigger fills a variable that the module has.
func (b *Blueprint) Reserves(name string) bool { return slices.Contains(b.reserved, name) }

// lists reports whether the manifest takes a variable in hand, which then is never Rigger's to fill.
func (b *Blueprint) lists(name string) bool {
	_, listed := b.Manifest.Inputs[name]
	return listed
}

var (
	placeholder = regexp.MustCompile(`\$\{rigger\.(name|region|account|id|owner|environment)\}`)
	// laterPlaceholder matches those that are mere text in a blueprint of the first format.
	laterPlaceholder = regexp.MustCompile(`\$\{rigger\.(owner|environment)\}`)
	// meantAsPlaceholder also matches those that are misspelt or left open.
	meantAsPlaceholder = regexp.MustCompile(`(?i)\$\{[\s{]*rigger\b[^}]*\}?`)
)

func (r Reserved) placeholders() map[string]string {
	return map[string]string{
		"name": r.Name, "region": r.Region, "account": r.Account, "id": r.ResourceID, "environment": r.Environment,
		// Without its kind and namespace, an owner can be part of an object's name.
		"owner": r.Owner[strings.LastIndex(r.Owner, "/")+1:],
	}
}

// fill replaces the placeholders in a value of the manifest.
func (b *Blueprint) fill(value any, r Reserved) any {
	switch value := value.(type) {
	case string:
		return placeholder.ReplaceAllStringFunc(value, func(found string) string {
			if b.format == firstFormat && laterPlaceholder.MatchString(found) {
				return found
			}
			return r.placeholders()[placeholder.FindStringSubmatch(found)[1]]
		})
	case []any:
		items := make([]any, len(value))
		for i, item := range value {
			items[i] = b.fill(item, r)
		}
		return items
	case map[string]any:
		entries := map[string]any{}
		for key, item := range value {
			if b.format != firstFormat {
				key = b.fill(key, r).(string)
			}
			entries[key] = b.fill(item, r)
		}
		return entries
	}
	return value
}

// scalarsOf returns the keys and the plain values within a value of the manifest.
func scalarsOf(node *yaml.Node) (keys, values []*yaml.Node) {
	if node.Kind == yaml.AliasNode {
		return scalarsOf(node.Alias)
	}
	if len(node.Content) == 0 {
		return nil, []*yaml.Node{node}
	}
	for i, child := range node.Content {
		if node.Kind == yaml.MappingNode && i%2 == 0 {
			keys = append(keys, child)
			continue
		}
		innerKeys, innerValues := scalarsOf(child)
		keys, values = append(keys, innerKeys...), append(values, innerValues...)
	}
	return keys, values
}

// usesLaterPlaceholders reports whether a blueprint of the first format would leave a placeholder of the manifest open.
func (b *Blueprint) usesLaterPlaceholders() bool {
	for _, input := range b.Manifest.Inputs {
		for _, preset := range []*yaml.Node{&input.Default, &input.Fixed} {
			keys, values := scalarsOf(preset)
			if slices.ContainsFunc(keys, func(key *yaml.Node) bool { return placeholder.MatchString(key.Value) }) ||
				slices.ContainsFunc(values, func(value *yaml.Node) bool { return laterPlaceholder.MatchString(value.Value) }) {
				return true
			}
		}
	}
	return false
}

// checkPlaceholders refuses those that would reach the cloud as they are written.
func (b *Blueprint) checkPlaceholders() error {
	known := slices.Sorted(maps.Keys(Reserved{}.placeholders()))
	for _, name := range slices.Sorted(maps.Keys(b.Manifest.Inputs)) {
		input := b.Manifest.Inputs[name]
		for _, choice := range input.Choices {
			if found := meantAsPlaceholder.FindString(choice.Value); found != "" {
				return manifestError(choice.Line, "A choice cannot hold %.80s.", found).
					WithHint("Only a default or a fixed value can.")
			}
		}
		keys, values := scalarsOf(&yaml.Node{Content: []*yaml.Node{&input.Default, &input.Fixed}})
		for _, scalar := range slices.Concat(keys, values) {
			if found := meantAsPlaceholder.FindString(placeholder.ReplaceAllString(scalar.Value, "")); found != "" {
				return manifestError(scalar.Line, "Rigger has no value for %.80s.", found).
					WithHint("Write ${rigger.NAME}, where NAME is one of %s.", strings.Join(known, ", "))
			}
		}
	}
	return nil
}

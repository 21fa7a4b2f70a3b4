package blueprint

import (
	"maps"
	"strconv"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/rigger/rigger/internal/resource"
)

// Accept returns a copy of inputs, changed so that the module asks for the value that an attribute has in its cloud.
// The attribute, ADDRESS.PATH, is one that the manifest lists or one key of a map that it lists; a nil value means
// that the cloud no longer has it. The result still needs Validate.
func (b *Blueprint) Accept(inputs map[string]any, attribute string, value any) (map[string]any, error) {
	changed := map[string]any{}
	maps.Copy(changed, inputs)

	if v := b.Variable(b.Manifest.Attributes[attribute]); v != nil {
		// Leaving the input out would bring its default back.
		changed[v.Name] = value
		if value == nil {
			changed[v.Name] = emptyValue(v.ctyType)
		}
		return changed, nil
	}

	whole, rest, _ := strings.Cut(attribute, `["`)
	key, err := strconv.Unquote(`"` + strings.TrimSuffix(rest, "]"))
	v := b.Variable(b.Manifest.Attributes[whole])
	if err != nil || v == nil || !v.ctyType.IsMapType() {
		return nil, resource.Invalid("attributes", "No input of the blueprint %s sets %s.", b.Name, attribute).
			WithHint("Revert the change, or ignore the attribute.")
	}
	current, given := inputs[v.Name].(map[string]any)
	if !given {
		current, _ = v.Default.(map[string]any)
	}
	entries := map[string]any{}
	maps.Copy(entries, current)
	entries[key] = value
	if value == nil {
		delete(entries, key)
	}
	changed[v.Name] = entries
	return changed, nil
}

func emptyValue(ty cty.Type) any {
	switch {
	case ty == cty.String:
		return ""
	case ty.IsMapType():
		return map[string]any{}
	case ty.IsCollectionType():
		return []any{}
	}
	return nil
}

// within reports whether attribute belongs to the resource at address.
func within(attribute, address string) bool {
	return strings.HasPrefix(attribute, address+".") || strings.HasPrefix(attribute, address+"[")
}

package blueprint

import (
	"fmt"
	"maps"
	"slices"

	"github.com/hashicorp/hcl/v2/hclwrite"
)

// presetsFile gives variables the manifest's values as their defaults, which leaves terraform.tfvars to the inputs.
const presetsFile = "rigger_inputs_override.tf"

// Layout returns the module with the values of one resource, as TFVars takes them.
func (b *Blueprint) Layout(inputs map[string]any, reserved Reserved) map[string][]byte {
	files := maps.Clone(b.Files)
	files[TFVarsFile] = b.TFVars(inputs, reserved)
	var presets []byte
	for _, v := range slices.Concat(b.closed, b.Variables) {
		if v.preset {
			presets = fmt.Appendf(presets, "\nvariable %q {\ndefault = %s\n}\n", v.Name, literal(reserved.fill(v.Default)))
		}
	}
	if presets != nil {
		files[presetsFile] = hclwrite.Format(append([]byte("# The values that the blueprint fixes, and its defaults.\n"), presets...))
	}
	return files
}

// CodeOf returns the files of a Layout that are the same for every resource.
func CodeOf(layout map[string][]byte) map[string][]byte {
	code := maps.Clone(layout)
	delete(code, TFVarsFile)
	delete(code, presetsFile)
	return code
}

// fill replaces the placeholders in a value of the manifest.
func (r Reserved) fill(value any) any {
	switch value := value.(type) {
	case string:
		return placeholder.ReplaceAllStringFunc(value, func(found string) string {
			return map[string]string{"name": r.Name, "region": r.Region, "account": r.Account, "id": r.ResourceID}[placeholder.FindStringSubmatch(found)[1]]
		})
	case []any:
		items := make([]any, len(value))
		for i, item := range value {
			items[i] = r.fill(item)
		}
		return items
	case map[string]any:
		entries := map[string]any{}
		for key, item := range value {
			entries[key] = r.fill(item)
		}
		return entries
	}
	return value
}

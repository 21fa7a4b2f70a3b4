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
			presets = fmt.Appendf(presets, "\nvariable %q {\ndefault = %s\n}\n", v.Name, literal(b.fill(v.Default, reserved)))
		}
	}
	if presets != nil {
		files[presetsFile] = hclwrite.Format(append([]byte("# The values that the blueprint fixes, and its defaults.\n"),
			presets...))
	}
	return files
}

// SecretsFile holds what MarkSensitive returns.
const SecretsFile = "rigger_secrets_override.tf"

// MarkSensitive returns the overrides that make some variables and outputs of a root module sensitive.
func MarkSensitive(variables, outputs []string) (text []byte) {
	for _, name := range variables {
		text = fmt.Appendf(text, "variable %q {\n  sensitive = true\n}\n", name)
	}
	for _, name := range outputs {
		text = fmt.Appendf(text, "output %q {\n  sensitive = true\n}\n", name)
	}
	return text
}

// CodeOf returns the files of a Layout that are the same for every resource.
func CodeOf(layout map[string][]byte) map[string][]byte {
	code := maps.Clone(layout)
	delete(code, TFVarsFile)
	delete(code, presetsFile)
	return code
}

package blueprint

import (
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/ext/typeexpr"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/rigger/rigger/client/exact"
	"github.com/rigger/rigger/internal/yaml"
)

// ReadText returns what text from a command line means to an input that takes any value: what it says as JSON, or
// else itself.
func ReadText(text string) any {
	var value any
	if exact.Unmarshal([]byte(text), &value) != nil || value == nil {
		return text
	}
	return value
}

// KeepSpelling returns a value from YAML with each boolean as it was spelt, wherever a type wants text. The type is
// written as in HCL.
func KeepSpelling(value any, typeText string) any {
	expression, diags := hclsyntax.ParseExpression([]byte(typeText), "", hcl.InitialPos)
	if diags.HasErrors() {
		return value
	}
	want, _ := typeexpr.TypeConstraint(expression) // What it cannot read is any.
	return keepSpelling(value, want)
}

func keepSpelling(value any, want cty.Type) any {
	switch value := value.(type) {
	case yaml.Truth:
		if want == cty.String {
			return string(value)
		}
	case []any:
		for i, item := range value {
			if want.IsCollectionType() || want.IsTupleType() && i < want.Length() {
				value[i] = keepSpelling(item, partType(want, i, ""))
			}
		}
	case map[string]any:
		for key, entry := range value {
			if want.IsMapType() || want.IsObjectType() && want.HasAttribute(key) {
				value[key] = keepSpelling(entry, partType(want, 0, key))
			}
		}
	}
	return value
}

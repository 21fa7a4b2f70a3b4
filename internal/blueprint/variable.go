package blueprint

import (
	"encoding/json"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/ext/typeexpr"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"github.com/rigger/rigger/client/exact"
	"github.com/rigger/rigger/internal/resource"
)

// reservedTypes lists the variables that Rigger fills when a module declares them.
var reservedTypes = map[string]cty.Type{"name": cty.String, "resource_id": cty.String, "protected": cty.Bool}

// Variable is one input of a blueprint. The default of a sensitive one is not shown.
type Variable struct {
	resource.Variable

	ctyType      cty.Type
	typeDefaults *typeexpr.Defaults
	typeSource   hcl.Expression
	defaultValue cty.Value
	validations  []validation
	nullable     bool
	// preset is set if the default is the manifest's, not the module's.
	preset bool
}

func (b *Blueprint) readVariable(block *hclsyntax.Block) error {
	v := Variable{ctyType: cty.DynamicPseudoType}
	v.Name, v.nullable = block.Labels[0], constantBool(block, "nullable", true)
	v.Description = constantString(block, "description")
	v.Sensitive = constantBool(block, "sensitive", false) || constantBool(block, "ephemeral", false)
	if b.Variable(v.Name) != nil || slices.Contains(b.reserved, v.Name) {
		return errorAt(CodeInvalid, block.DefRange(), "The variable %q is declared twice.", v.Name)
	}
	if attribute := block.Body.Attributes["type"]; attribute != nil {
		ty, defaults, diags := typeexpr.TypeConstraintWithDefaults(attribute.Expr)
		if diags.HasErrors() {
			return diagnosticError(CodeInvalid, diags)
		}
		v.ctyType, v.typeDefaults, v.typeSource = ty, defaults, attribute.Expr
	}
	v.Type, v.Untyped = typeexpr.TypeString(v.ctyType), block.Body.Attributes["type"] == nil

	if want, reserved := reservedTypes[v.Name]; reserved && !b.lists(v.Name) {
		if v.ctyType != want && v.ctyType != cty.DynamicPseudoType {
			b.refuse(block.DefRange(), "Rigger sets the variable %q to a %s, not to a %s. List it under inputs in %s.",
				v.Name, want.FriendlyName(), v.Type, ManifestFile)
		}
		b.reserved = append(b.reserved, v.Name)
		if v.Name == NameVariable {
			b.readNaming(block)
		}
		return nil
	}

	if err := v.readDefault(block.Body.Attributes["default"]); err != nil {
		return err
	}
	for _, nested := range block.Body.Blocks {
		if nested.Type != "validation" {
			continue
		}
		rule, obstacle := readValidation(nested)
		if obstacle != "" {
			b.warn(nested.DefRange(), "This validation of %s %s, so only the plan checks it.", v.Name, obstacle)
			continue
		}
		v.validations = append(v.validations, rule)
	}
	b.Variables = append(b.Variables, v)
	return nil
}

func (b *Blueprint) readNaming(variable *hclsyntax.Block) {
	for _, nested := range variable.Body.Blocks {
		rule, obstacle := readValidation(nested)
		if nested.Type == "validation" && obstacle == "" {
			b.naming = append(b.naming, rule)
		}
	}
}

func (v *Variable) readDefault(attribute *hclsyntax.Attribute) error {
	if attribute == nil {
		v.Required = true
		return nil
	}
	value, diags := attribute.Expr.Value(nil)
	if diags.HasErrors() {
		return diagnosticError(CodeInvalid, diags)
	}
	var err error
	v.defaultValue, err = v.complete(value)
	if err == nil && !v.Sensitive {
		v.Default, err = fromCty(v.defaultValue)
	}
	if err != nil {
		return errorAt(CodeInvalid, attribute.SrcRange, "The default of %s does not fit its type: %v.", v.Name, err)
	}
	return nil
}

// complete returns a value as the module sees it: of the variable's type, with optional attributes filled in.
func (v *Variable) complete(value cty.Value) (cty.Value, error) {
	if v.typeDefaults != nil && !value.IsNull() {
		value = v.typeDefaults.Apply(value)
	}
	return convert.Convert(value, v.ctyType)
}

// toCty converts what encoding/json can write into tuples, objects and primitives.
func toCty(value any) (cty.Value, error) {
	data, err := json.Marshal(value)
	if err != nil {
		return cty.NilVal, err
	}
	var simple ctyjson.SimpleJSONValue
	err = simple.UnmarshalJSON(data)
	return simple.Value, err
}

// fromCty returns a value in the form of package exact.
func fromCty(value cty.Value) (any, error) {
	data, err := ctyjson.SimpleJSONValue{Value: value}.MarshalJSON()
	if err != nil {
		return nil, err
	}
	var plain any
	err = exact.Unmarshal(data, &plain)
	return plain, err
}

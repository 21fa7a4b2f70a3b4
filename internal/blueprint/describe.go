package blueprint

import (
	"strconv"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/ext/typeexpr"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/rigger/rigger/internal/bounded"
	"github.com/rigger/rigger/internal/resource"
)

// described returns a variable with all that a form needs in order to ask for it.
func (b *Blueprint) described(v *Variable) resource.Variable {
	described, defaults := v.Variable, v.typeDefaults
	if v.Sensitive {
		defaults = nil
	}
	described.Shape = new(shapeOf(v.ctyType, defaults, v.typeSource))
	if v.Choices == nil && !v.Sensitive && (v.ctyType == cty.String || v.ctyType == cty.Number) {
		described.Choices = v.choices()
	}
	if vendor := b.Vendor(); v.Title == "" && v.Name == vendor.Labels.Given() {
		// Beside the catalog's tags, the bare word would mean two things.
		described.Title = vendor.Name + " " + v.Name
	}
	return described
}

// shapeOf describes a type. source is how the module wrote it, which alone knows the order of an object's attributes.
func shapeOf(ty cty.Type, defaults *typeexpr.Defaults, source hcl.Expression) resource.Shape {
	if defaults == nil {
		defaults = &typeexpr.Defaults{}
	}
	inner := argumentOf(source)
	switch {
	case ty == cty.DynamicPseudoType:
		return resource.Shape{Kind: "any"}
	case ty.IsPrimitiveType():
		return resource.Shape{Kind: ty.FriendlyName()}
	case ty.IsObjectType():
		return resource.Shape{Kind: "object", Attributes: attributesOf(ty, defaults, inner)}
	case ty.IsTupleType():
		shape := resource.Shape{Kind: "tuple"}
		sources, _ := hcl.ExprList(inner)
		for i, item := range ty.TupleElementTypes() {
			shape.Items = append(shape.Items, shapeOf(item, defaults.Children[strconv.Itoa(i)], sources[i]))
		}
		return shape
	}
	element := new(shapeOf(ty.ElementType(), defaults.Children[""], inner))
	switch {
	case ty.IsListType():
		return resource.Shape{Kind: "list", Element: element}
	case ty.IsSetType():
		return resource.Shape{Kind: "set", Element: element}
	}
	return resource.Shape{Kind: "map", Element: element}
}

func attributesOf(ty cty.Type, defaults *typeexpr.Defaults, source hcl.Expression) []resource.Attribute {
	var attributes []resource.Attribute
	pairs, _ := hcl.ExprMap(source)
	for _, pair := range pairs {
		name := hcl.ExprAsKeyword(pair.Key)
		attribute := resource.Attribute{Name: name, Optional: ty.AttributeOptional(name)}
		if attribute.Optional {
			pair.Value = argumentOf(pair.Value)
		}
		attribute.Shape = shapeOf(ty.AttributeType(name), defaults.Children[name], pair.Value)
		value, has := defaults.DefaultValues[name]
		if has {
			attribute.Default = completedDefault(value, defaults.Children[name])
		}
		attributes = append(attributes, attribute)
	}
	return attributes
}

// completedDefault returns an attribute's default as the module sees it, with the defaults of its own attributes.
func completedDefault(value cty.Value, within *typeexpr.Defaults) any {
	if within != nil && !value.IsNull() {
		value = within.Apply(value)
	}
	plain, _ := fromCty(value) // It is a constant.
	return plain
}

// argumentOf returns X of list(X), object(X), optional(X, ...) and the like.
func argumentOf(source hcl.Expression) hcl.Expression {
	if source == nil {
		return nil
	}
	call, diags := hcl.ExprCall(source)
	if diags.HasErrors() || len(call.Arguments) == 0 {
		return nil
	}
	return call.Arguments[0]
}

// choices returns the list in a validation of the form contains([...], var.NAME), if there is one.
func (v *Variable) choices() []any {
	for _, rule := range v.validations {
		call, ok := rule.condition.(*hclsyntax.FunctionCallExpr)
		if !ok || call.Name != "contains" || len(call.Args) != 2 {
			continue
		}
		subject, ok := call.Args[1].(*hclsyntax.ScopeTraversalExpr)
		if !ok || len(subject.Traversal) != 2 || traversedName(subject) != v.Name {
			continue
		}
		if list, ok := evaluate(new(bounded.Work), call.Args[0], nil, cty.List(v.ctyType)); ok {
			plain, _ := fromCty(list)
			choices, _ := plain.([]any)
			return choices
		}
	}
	return nil
}

func traversedName(subject *hclsyntax.ScopeTraversalExpr) string {
	attribute, _ := subject.Traversal[1].(hcl.TraverseAttr)
	return attribute.Name
}

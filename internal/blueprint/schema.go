package blueprint

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/rigger/rigger/internal/bounded"
)

// schema is the JSON Schema of one field of a Backstage form. It never has a default: the form would send that along,
// and so undo an existing resource's own value.
type schema struct {
	Title                string             `yaml:"title,omitempty"`
	Description          string             `yaml:"description,omitempty"`
	Type                 string             `yaml:"type"`
	Enum                 []any              `yaml:"enum,omitempty,flow"`
	Items                *schema            `yaml:"items,omitempty"`
	Required             []string           `yaml:"required,omitempty,flow"`
	Properties           map[string]*schema `yaml:"properties,omitempty"`
	AdditionalProperties *schema            `yaml:"additionalProperties,omitempty"`
	Field                string             `yaml:"ui:field,omitempty"`
	Widget               string             `yaml:"ui:widget,omitempty"`
	Options              map[string]any     `yaml:"ui:options,omitempty"`
	Unique               bool               `yaml:"uniqueItems,omitempty"`
}

func (v *Variable) schema() *schema {
	s := typeSchema(v.ctyType)
	switch {
	case v.Sensitive:
		// The Secret field takes only text, which Validate converts.
		s = &schema{Type: "string", Field: "Secret"}
		if !v.ctyType.IsPrimitiveType() {
			s.Description = "Write it as JSON."
		}
	case s.Type == "object" && s.Required != nil && !v.Required:
		// The form would demand the attributes even of an object that is left out. Validate still checks them.
		s.Required = nil
	case v.Choices != nil && s.Items != nil:
		s.Items.Enum, s.Unique, s.Widget = v.Choices, true, "checkboxes"
	case v.Choices != nil:
		s.Enum = v.Choices
	case v.ctyType == cty.String || v.ctyType == cty.Number:
		s.Enum = v.choices()
	}
	s.Title = cmp.Or(v.Title, fieldTitle(v.Name))
	// Many modules begin a description with "(Optional)", which a manifest can make untrue, and end it without a stop.
	description := strings.TrimSpace(strings.TrimPrefix(v.Description, "(Optional)"))
	if description != "" && !strings.ContainsAny(description[len(description)-1:], ".?!") && s.Description+defaultNote(v.Default) != "" {
		description += "."
	}
	s.Description = oneLine(description + " " + s.Description + " " + defaultNote(v.Default))
	return s
}

func typeSchema(ty cty.Type) *schema {
	switch {
	case ty == cty.String, ty == cty.DynamicPseudoType:
		return &schema{Type: "string"}
	case ty == cty.Number:
		return &schema{Type: "number"}
	case ty == cty.Bool:
		// A checkbox cannot tell "no" from "not answered".
		return &schema{Type: "boolean", Widget: "radio"}
	case ty.IsListType(), ty.IsSetType():
		return &schema{Type: "array", Items: typeSchema(ty.ElementType())}
	case ty.IsMapType():
		return &schema{Type: "object", AdditionalProperties: typeSchema(ty.ElementType())}
	case ty.IsTupleType():
		return &schema{Type: "string", Description: "Write it as JSON."}
	}
	s := &schema{Type: "object", Properties: map[string]*schema{}}
	for _, name := range slices.Sorted(maps.Keys(ty.AttributeTypes())) {
		s.Properties[name] = typeSchema(ty.AttributeType(name))
		s.Properties[name].Title = fieldTitle(name)
		if !ty.AttributeOptional(name) {
			s.Required = append(s.Required, name)
		}
	}
	return s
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

func fieldTitle(name string) string {
	return capitalise(strings.Join(words(name), " "))
}

func defaultNote(value any) string {
	data, _ := json.Marshal(value)
	switch text := placeholder.ReplaceAllString(string(data), "<$1>"); text {
	case "null", `""`, "[]", "{}":
		return ""
	case "true":
		return "Default: yes."
	case "false":
		return "Default: no."
	default:
		return "Default: " + text + "."
	}
}

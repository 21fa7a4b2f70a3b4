package e2e

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/ext/typeexpr"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty/convert"
	ctyjson "github.com/zclconf/go-cty/cty/json"
)

// drawnType is a Terraform type, with a way to draw its values.
type drawnType struct {
	text string
	draw func() any
}

// bareText is a value for a string that people write without quotes, although it looks like something else.
type bareText string

var (
	bareTexts = []bareText{"1.10", "12345678901234567890", "1e3", "-0", "007", "0x1F", "1_000", "True", "false", "no", "2027-01-02"}
	numbers   = []json.Number{
		"0", "-1", "22", "1000000", "0.1", "1.50", "1e21", "2.5E-7", "9007199254740993", "12345678901234567890",
		"-98765432109876543210987654321", "0.1234567890123456789012345",
	}
	pieces = []string{
		"a", "Z", " ", "\t", "\n", "\r\n", `"`, "'", `\`, `\n`, ",", "=", ": ", " #", "$", "%", "{", "}", "${a}", "%{if}",
		"${{ parameters.name }}", "{{ 1 }}", "<b>&", "null", "[1]", `{"a":1}`, "é", "e\u0301", "😀", "\u00a0", "\u2028", "\ufeff",
	}
	keys = []string{"a", "B", "for", "null", "true", "1.10", "0", "a.b", "a b", " a", "${k}", "é", "<<", "__proto__", "constructor"}
)

type generator struct{ *rand.Rand }

func oneOf[T any](g generator, choices []T) T { return choices[g.IntN(len(choices))] }

func (g generator) text() string {
	var text strings.Builder
	for range g.IntN(5) {
		text.WriteString(oneOf(g, pieces))
	}
	return text.String()
}

func (g generator) drawType(depth int) drawnType {
	kinds := []string{"string", "string", "number", "bool", "any"}
	if depth > 0 {
		kinds = append(kinds, "list", "set", "map", "map", "tuple", "object", "object", "object")
	}
	switch kind := oneOf(g, kinds); kind {
	case "string":
		return drawnType{kind, func() any { return oneOf(g, []any{g.text(), g.text(), oneOf(g, bareTexts)}) }}
	case "number":
		return drawnType{kind, func() any { return oneOf(g, numbers) }}
	case "bool":
		return drawnType{kind, func() any { return g.IntN(2) == 0 }}
	case "any":
		hidden := g.drawType(max(depth-1, 0))
		return drawnType{kind, func() any { return quoted(hidden.draw()) }}
	case "tuple":
		first, second := g.drawType(depth-1), g.drawType(depth-1)
		return drawnType{fmt.Sprintf("tuple([%s, %s])", first.text, second.text), func() any { return []any{g.part(first), g.part(second)} }}
	case "object":
		return g.drawObject(depth)
	default:
		return g.drawCollection(kind, g.drawType(depth-1))
	}
}

// part draws a part of a larger value, which is null now and then.
func (g generator) part(of drawnType) any {
	if g.IntN(10) == 0 {
		return nil
	}
	return of.draw()
}

func (g generator) drawCollection(kind string, element drawnType) drawnType {
	return drawnType{fmt.Sprintf("%s(%s)", kind, element.text), func() any {
		items, entries := []any{}, map[string]any{}
		for range g.IntN(4) {
			items = append(items, g.part(element))
			entries[oneOf(g, keys)] = items[len(items)-1]
		}
		if kind == "map" {
			return entries
		}
		return items
	}}
}

func (g generator) drawObject(depth int) drawnType {
	var texts []string
	attributes, optional := map[string]drawnType{}, map[string]bool{}
	for _, name := range []string{"port", "cidrs", "on-call"}[:1+g.IntN(3)] {
		attribute := g.drawType(depth - 1)
		text := oneOf(g, []string{
			attribute.text,
			fmt.Sprintf("optional(%s)", attribute.text),
			fmt.Sprintf("optional(%s, %s)", attribute.text, asHCL(g.fitting(attribute))),
		})
		attributes[name], optional[name] = attribute, text != attribute.text
		texts = append(texts, name+" = "+text)
	}
	return drawnType{"object({" + strings.Join(texts, ", ") + "})", func() any {
		entries := map[string]any{}
		for _, name := range slices.Sorted(maps.Keys(attributes)) {
			if !optional[name] || g.IntN(2) == 0 {
				entries[name] = g.part(attributes[name])
			}
		}
		return entries
	}}
}

// fitting draws until Terraform would take the value. It does not take a list(any) of unlike items, for one.
func (g generator) fitting(of drawnType) any {
	expression, _ := hclsyntax.ParseExpression([]byte(of.text), "", hcl.InitialPos)
	constraint, defaults, _ := typeexpr.TypeConstraintWithDefaults(expression)
	fits := func(value any) (ok bool) {
		defer func() { ok = recover() == nil && ok }()
		var typed ctyjson.SimpleJSONValue
		_ = typed.UnmarshalJSON([]byte(asJSON(value)))
		if defaults != nil {
			typed.Value = defaults.Apply(typed.Value)
		}
		_, err := convert.Convert(typed.Value, constraint)
		return err == nil
	}
	for {
		if value := of.draw(); fits(value) {
			return value
		}
	}
}

// asHCL writes a value without Rigger's help: JSON is HCL, once nothing in it starts a template.
func asHCL(value any) string {
	return strings.NewReplacer("$", `\u0024`, "%", `\u0025`).Replace(asJSON(value))
}

func asJSON(value any) string {
	text, _ := json.Marshal(value)
	return string(text)
}

// generatedModule gives each of its variables back as an output.
type generatedModule struct {
	types map[string]drawnType
	// defaulted are the variables that may be left out.
	defaulted map[string]bool
	code      string
}

func (g generator) module(variables int) generatedModule {
	m := generatedModule{types: map[string]drawnType{}, defaulted: map[string]bool{}}
	for i := range variables {
		name, kind := fmt.Sprintf("v%02d", i), g.drawType(3)
		m.types[name], m.defaulted[name] = kind, g.IntN(2) == 0
		m.code += fmt.Sprintf("variable %q {\n  type = %s\n", name, kind.text)
		if m.defaulted[name] {
			m.code += fmt.Sprintf("  default = %s\n", asHCL(g.fitting(kind)))
		}
		m.code += fmt.Sprintf("}\noutput %q { value = var.%s }\n", name, name)
	}
	return m
}

func (g generator) values(m generatedModule) map[string]any {
	values := map[string]any{}
	for _, name := range slices.Sorted(maps.Keys(m.types)) {
		if !m.defaulted[name] || g.IntN(4) > 0 {
			values[name] = g.fitting(m.types[name])
		}
	}
	return values
}

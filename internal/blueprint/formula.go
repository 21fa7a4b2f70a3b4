package blueprint

import (
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"github.com/rigger/rigger/internal/bounded"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/yaml"
)

// The names that a stack's formulas may use.
const (
	nameInputs      = "inputs"
	nameName        = "name"
	nameEnvironment = "environment"
	nameRegion      = "region"
)

// formula is a value in a stack's manifest, each text of which is a template in Terraform's language. What a requester
// gives is only ever a value in one, and is never parsed.
type formula struct {
	line    int
	written any
	// templates holds those texts and keys that are more than plain text.
	templates map[string]hclsyntax.Expression
}

func readFormula(node *yaml.Node, line int, limits *admission) (*formula, error) {
	f := &formula{line: line, written: yaml.Value(node), templates: map[string]hclsyntax.Expression{}}
	for _, text := range textsOf(f.written) {
		if !strings.Contains(text, "${") && !strings.Contains(text, "%{") {
			continue
		}
		var template hclsyntax.Expression
		diags := limits.lex(text, hclsyntax.LexTemplate)
		if !diags.HasErrors() {
			template, diags = hclsyntax.ParseTemplate([]byte(text), ManifestFile, hcl.Pos{Line: line, Column: 1})
		}
		if diags.HasErrors() {
			return nil, manifestError(line, "%s. %s", diags[0].Summary, diags[0].Detail).
				WithHint("Write $${ for a ${ that is meant as text.")
		}
		f.templates[text] = template
	}
	return f, nil
}

// textsOf returns the texts within a value, its keys among them.
func textsOf(value any) (texts []string) {
	switch value := value.(type) {
	case string:
		return []string{value}
	case []any:
		for _, item := range value {
			texts = append(texts, textsOf(item)...)
		}
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			texts = append(append(texts, key), textsOf(value[key])...)
		}
	}
	return texts
}

// uses returns the stack's inputs that the formula reads, sorted. One that it does not name outright is "".
func (f *formula) uses() (inputs []string) {
	for _, template := range f.templates {
		for _, reference := range template.Variables() {
			if reference.RootName() == nameInputs {
				inputs = append(inputs, inputAt(reference))
			}
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(inputs)))
}

func inputAt(reference hcl.Traversal) string {
	step, _ := reference[min(1, len(reference)-1)].(hcl.TraverseAttr)
	return step.Name
}

// whole returns NAME if the formula is ${inputs.NAME} and nothing else.
func (f *formula) whole() string {
	text, _ := f.written.(string)
	wrapped, ok := f.templates[text].(*hclsyntax.TemplateWrapExpr)
	if !ok {
		return ""
	}
	named, ok := wrapped.Wrapped.(*hclsyntax.ScopeTraversalExpr)
	if !ok || len(named.Traversal) != 2 || named.Traversal.RootName() != nameInputs {
		return ""
	}
	return inputAt(named.Traversal)
}

// evaluation works out formulas for one stack, within one budget.
type evaluation struct {
	work  bounded.Work
	scope *hcl.EvalContext
}

// result is what a formula gives. plain is in the form of package exact, in which a number keeps its spelling. It
// means nothing unless value is wholly known.
type result struct {
	plain any
	value cty.Value
}

// of evaluates a formula. A refusal may quote the values that it reads.
func (e *evaluation) of(f *formula) (result, error) {
	worked, err := e.part(f, f.written)
	// The formulas of fifty members could otherwise each repeat a large input.
	if err == nil {
		e.work.Charge(worked.value, false)
	}
	if e.work.Spent() {
		return result{}, resource.Invalid("inputs", "This takes too much work to evaluate.").
			WithHint("Look for loops within loops, and for very long lists, texts or numbers.")
	}
	return worked, err
}

func (e *evaluation) part(f *formula, written any) (result, error) {
	switch written := written.(type) {
	case []any:
		return e.list(f, written)
	case map[string]any:
		return e.object(f, written)
	case string:
		if f.templates[written] != nil {
			return e.template(f.templates[written])
		}
	}
	value, err := toCty(written)
	if err != nil {
		// YAML has numbers that JSON lacks. The member's own reading of the input judges them.
		value = cty.StringVal("")
	}
	return result{written, value}, nil
}

func (e *evaluation) template(template hclsyntax.Expression) (result, error) {
	value, diags := e.work.Value(template, e.scope)
	if diags.HasErrors() {
		return result{}, resource.Invalid("inputs", "%s. %s", diags[0].Summary, diags[0].Detail)
	}
	e.work.Charge(value, false)
	if !value.IsWhollyKnown() || e.work.Spent() {
		return result{value: cty.UnknownVal(value.Type())}, nil
	}
	plain, err := fromCty(value)
	if err != nil {
		return result{}, resource.Invalid("inputs", "This gives a value that no input can hold.")
	}
	return result{plain, value}, nil
}

func (e *evaluation) list(f *formula, written []any) (result, error) {
	plain, values := make([]any, len(written)), make([]cty.Value, len(written))
	for i, item := range written {
		worked, err := e.part(f, item)
		if err != nil {
			return result{}, err
		}
		plain[i], values[i] = worked.plain, worked.value
	}
	return result{plain, cty.TupleVal(values)}, nil
}

func (e *evaluation) object(f *formula, written map[string]any) (result, error) {
	plain, values, known := map[string]any{}, map[string]cty.Value{}, true
	for _, writtenKey := range slices.Sorted(maps.Keys(written)) {
		workedKey, err := e.part(f, writtenKey)
		if err != nil {
			return result{}, err
		}
		worked, err := e.part(f, written[writtenKey])
		if err != nil {
			return result{}, err
		}
		key, err := convert.Convert(workedKey.value, cty.String)
		switch {
		case err != nil || key.IsNull():
			return result{}, resource.Invalid("inputs", "The key %.80s gives no text.", writtenKey)
		case !key.IsKnown():
			known = false
		case values[key.AsString()].Type() != cty.NilType:
			return result{}, resource.Invalid("inputs", "The key %.80s gives the same text as another.", writtenKey)
		default:
			plain[key.AsString()], values[key.AsString()] = worked.plain, worked.value
		}
	}
	if !known {
		return result{value: cty.DynamicVal}, nil
	}
	return result{plain, cty.ObjectVal(values)}, nil
}

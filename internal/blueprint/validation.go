package blueprint

import (
	"fmt"
	"maps"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"github.com/rigger/rigger/internal/bounded"
	"github.com/rigger/rigger/internal/resource"
)

// validation is a variable's validation block.
type validation struct {
	condition, message hclsyntax.Expression
}

// readValidation returns the rule, or what keeps Go from evaluating it. That must be settled beforehand: inside can(),
// a missing function would read as a failed condition.
func readValidation(block *hclsyntax.Block) (rule validation, obstacle string) {
	condition, message := block.Body.Attributes["condition"], block.Body.Attributes["error_message"]
	if condition == nil || message == nil {
		return rule, "lacks a condition or an error_message"
	}
	for _, reference := range condition.Expr.Variables() {
		if reference.RootName() != nameVar {
			obstacle = "refers to " + reference.RootName()
		}
	}
	if name := unknownFunction(condition.Expr); name != "" {
		obstacle = "calls " + name
	}
	return validation{condition: condition.Expr, message: message.Expr}, obstacle
}

func unknownFunction(expr hclsyntax.Expression) (name string) {
	_ = hclsyntax.VisitAll(expr, func(node hclsyntax.Node) hcl.Diagnostics {
		if call, ok := node.(*hclsyntax.FunctionCallExpr); ok {
			if _, known := functions[call.Name]; !known {
				name = call.Name
			}
		}
		return nil
	})
	return name
}

// runValidations evaluates the module's own rules over the value of every input, and adds to the problems found. A bad
// value becomes unknown, so that it is not held against another input too.
func (b *Blueprint) runValidations(values map[string]cty.Value, found problems) problems {
	work, scope := new(bounded.Work), newScope(values)
	for _, v := range b.Variables {
		for _, rule := range v.validations {
			if !found.blame(v.Name) && rule.broken(work, scope) {
				found = append(found, rule.problem(work, v.Name, newScope(b.public(values))))
				values[v.Name] = cty.DynamicVal
				scope = newScope(values)
			}
		}
	}
	return found
}

// reservedValues leaves the reserved variables unknown. A rule that depends on one has no result, and is left to the
// plan. It also has the variables that no request sets.
func (b *Blueprint) reservedValues() map[string]cty.Value {
	values := map[string]cty.Value{}
	for _, name := range b.reserved {
		values[name] = cty.UnknownVal(reservedTypes[name])
	}
	for _, v := range b.closed {
		values[v.Name] = v.defaultValue
		if v.Sensitive {
			values[v.Name] = cty.DynamicVal
		}
	}
	return values
}

// public returns the values that a message may quote.
func (b *Blueprint) public(values map[string]cty.Value) map[string]cty.Value {
	public := maps.Clone(values)
	for _, v := range b.Variables {
		if v.Sensitive {
			public[v.Name] = cty.DynamicVal
		}
	}
	return public
}

// broken is false for a rule that has no result, because a value is unknown or the work is too much.
func (rule validation) broken(work *bounded.Work, scope *hcl.EvalContext) bool {
	holds, ok := evaluate(work, rule.condition, scope, cty.Bool)
	return !ok || holds.IsKnown() && holds.False()
}

func (rule validation) reason(work *bounded.Work, public *hcl.EvalContext) string {
	message, ok := evaluate(work, rule.message, public, cty.String)
	if !ok || !message.IsKnown() {
		return "It breaks a rule of the module."
	}
	return strings.TrimSpace(message.AsString())
}

func (rule validation) problem(work *bounded.Work, input string, public *hcl.EvalContext) problem {
	reason := rule.reason(work, public)
	value := quoted(public.Variables[nameVar].GetAttr(input))
	return problem{resource.Invalid(field(input), "The input %s%s is not valid. %s", input, value, reason), reason}
}

func newScope(values map[string]cty.Value) *hcl.EvalContext {
	return &hcl.EvalContext{Variables: map[string]cty.Value{nameVar: cty.ObjectVal(values)}, Functions: functions}
}

func evaluate(work *bounded.Work, expr hclsyntax.Expression, scope *hcl.EvalContext, want cty.Type) (cty.Value, bool) {
	value, diags := work.Value(expr, scope)
	if diags.HasErrors() || value.IsNull() {
		return cty.NilVal, false
	}
	value, err := convert.Convert(value, want)
	return value, err == nil
}

// quoted returns a short string or a number for a message, and nothing for any other value.
func quoted(value cty.Value) string {
	switch {
	case !value.IsKnown() || value.IsNull():
		return ""
	case value.Type() == cty.Number:
		return " (" + value.AsBigFloat().Text('g', 15) + ")"
	case value.Type() == cty.String && len(value.AsString()) <= 80:
		return fmt.Sprintf(" (%q)", value.AsString())
	}
	return ""
}

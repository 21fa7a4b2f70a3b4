package bounded

import (
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
)

// maxSteps bounds some evaluations that belong together. A step stands for handling one small value.
const maxSteps = 500_000 // Limit: values that one request's validations may handle, and likewise its rules.

// Work evaluates expressions within one budget of steps. Each value is charged by its size before an operator, a loop
// or a function takes it, so time and memory both follow the steps. The zero value has spent none. It is for one
// goroutine.
type Work struct{ steps int }

// Spent reports whether the budget has run out. From then on, every value is unknown.
func (w *Work) Spent() bool { return w.steps > maxSteps }

// Value is expr.Value(scope), within the budget.
func (w *Work) Value(expr hclsyntax.Expression, scope *hcl.EvalContext) (cty.Value, hcl.Diagnostics) {
	if scope != nil {
		functions := map[string]function.Function{}
		for name, amplifies := range amplifiers {
			if inner, offered := scope.Functions[name]; offered {
				functions[name] = w.prepaid(inner, amplifies)
			}
		}
		scope = scope.NewChild()
		scope.Functions = functions
	}
	return w.operand(expr).Value(scope)
}

// operand is an expression whose value is charged.
type operand struct {
	// The parentheses let a walk of the tree reach the expression itself.
	*hclsyntax.ParenthesesExpr
	work *Work
	// numeric says that text will be read as a number.
	numeric bool
}

func (o operand) Value(scope *hcl.EvalContext) (cty.Value, hcl.Diagnostics) {
	if o.work.Spent() {
		return cty.DynamicVal, nil
	}
	value, diags := o.Expression.Value(scope)
	o.work.steps += len(diags)
	o.work.Charge(value, o.numeric)
	if o.work.Spent() {
		return cty.DynamicVal, nil
	}
	return value, diags
}

func (w *Work) operand(expr hclsyntax.Expression) hclsyntax.Expression {
	return w.operandOf(expr, false)
}

func (w *Work) operandOf(expr hclsyntax.Expression, numeric bool) hclsyntax.Expression {
	if expr == nil {
		return nil
	}
	return operand{&hclsyntax.ParenthesesExpr{Expression: w.metered(expr), SrcRange: expr.Range()}, w, numeric}
}

func (w *Work) operands(exprs []hclsyntax.Expression, numeric bool) []hclsyntax.Expression {
	charged := make([]hclsyntax.Expression, len(exprs))
	for i, expr := range exprs {
		charged[i] = w.operandOf(expr, numeric)
	}
	return charged
}

// metered returns a copy of a tree, which others share, with its operands charged. A collection that is only indexed
// is no operand: one item of a long list costs no more than that item.
func (w *Work) metered(expr hclsyntax.Expression) hclsyntax.Expression {
	w.steps++
	switch expr := expr.(type) {
	case *hclsyntax.ParenthesesExpr:
		return w.metered(expr.Expression)
	case *hclsyntax.TemplateWrapExpr:
		return w.metered(expr.Wrapped)
	case *hclsyntax.TemplateExpr:
		c := *expr
		c.Parts = w.operands(c.Parts, false)
		return &c
	case *hclsyntax.TemplateJoinExpr:
		return &hclsyntax.TemplateJoinExpr{Tuple: w.operand(expr.Tuple)}
	case *hclsyntax.FunctionCallExpr:
		c := *expr
		c.Args = w.operands(c.Args, takesNumbers[c.Name])
		return &c
	case *hclsyntax.UnaryOpExpr:
		c := *expr
		c.Val = w.operandOf(c.Val, true)
		return &c
	case *hclsyntax.BinaryOpExpr:
		c := *expr
		numeric := c.Op.Impl.Params()[0].Type == cty.Number
		c.LHS, c.RHS = w.operandOf(c.LHS, numeric), w.operandOf(c.RHS, numeric)
		return &c
	case *hclsyntax.ConditionalExpr:
		c := *expr
		c.Condition, c.TrueResult, c.FalseResult = w.operand(c.Condition), w.operand(c.TrueResult), w.operand(c.FalseResult)
		return &c
	case *hclsyntax.ForExpr:
		c := *expr
		c.CollExpr, c.CondExpr = w.operand(c.CollExpr), w.operand(c.CondExpr)
		c.KeyExpr, c.ValExpr = w.operand(c.KeyExpr), w.operand(c.ValExpr)
		return &c
	case *hclsyntax.SplatExpr:
		c := *expr
		c.Source, c.Each = w.operand(c.Source), w.operand(c.Each)
		return &c
	case *hclsyntax.IndexExpr:
		c := *expr
		c.Collection, c.Key = w.metered(c.Collection), w.operand(c.Key)
		return &c
	case *hclsyntax.RelativeTraversalExpr:
		c := *expr
		c.Source = w.metered(c.Source)
		w.chargeKeys(c.Traversal)
		return &c
	case *hclsyntax.ScopeTraversalExpr:
		w.chargeKeys(expr.Traversal)
	case *hclsyntax.TupleConsExpr:
		c := *expr
		c.Exprs = w.operands(c.Exprs, false)
		return &c
	case *hclsyntax.ObjectConsExpr:
		c := *expr
		c.Items = make([]hclsyntax.ObjectConsItem, len(expr.Items))
		for i, item := range expr.Items {
			c.Items[i] = hclsyntax.ObjectConsItem{KeyExpr: w.operand(item.KeyExpr), ValueExpr: w.operand(item.ValueExpr)}
		}
		return &c
	case *hclsyntax.ObjectConsKeyExpr:
		// A bare name is text, and no reference.
		if _, bare := expr.Wrapped.(*hclsyntax.ScopeTraversalExpr); !bare && hcl.ExprAsKeyword(expr.Wrapped) == "" {
			return w.metered(expr.Wrapped)
		}
	}
	return expr
}

func (w *Work) chargeKeys(traversal hcl.Traversal) {
	for _, step := range traversal {
		if index, ok := step.(hcl.TraverseIndex); ok {
			w.Charge(index.Key, false)
		}
	}
}

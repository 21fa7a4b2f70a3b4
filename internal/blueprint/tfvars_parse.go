package blueprint

import (
	"bytes"
	"maps"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"github.com/rigger/rigger/client/exact"
	"github.com/rigger/rigger/internal/bounded"
	"github.com/rigger/rigger/internal/resource"
)

// TFVarsFile is the name of the file of inputs at the root of a resource's repository.
const TFVarsFile = "terraform.tfvars"

// maxTFVarsBytes leaves room for comments and escapes around the largest inputs.
const maxTFVarsBytes = 2 * maxInputBytes

// ParseTFVars reads a terraform.tfvars that anybody may have written. It evaluates nothing: whatever is not a plain
// value is refused, naming the line. The inputs still need Validate, and the reserved variables Reserved.Verify.
func ParseTFVars(content []byte) (inputs, reserved map[string]any, err error) {
	if len(content) > maxTFVarsBytes {
		return nil, nil, resource.Errorf(resource.CodeInvalid,
			"%s takes %d KiB; the limit is %d.", TFVarsFile, len(content)>>10, maxTFVarsBytes>>10)
	}
	text, err := plainText(content)
	if err != nil {
		return nil, nil, err
	}
	// A lone CR would not end a comment, and a heredoc that ends the file needs a line end after its marker.
	text = append(bytes.ReplaceAll(text, []byte("\r"), []byte("\n")), '\n')
	if err := checkTokens(text); err != nil {
		return nil, nil, err
	}
	file, diags := hclsyntax.ParseConfig(text, TFVarsFile, hcl.InitialPos)
	if diags.HasErrors() {
		return nil, nil, diagnosticError(resource.CodeInvalid, diags)
	}
	body := file.Body.(*hclsyntax.Body)
	if len(body.Blocks) > 0 {
		block := body.Blocks[0]
		return nil, nil, errorAt(resource.CodeInvalid, block.DefRange(), "Blocks are not allowed.").
			WithHint("Write %s = { ... }.", block.Type)
	}

	inputs, reserved = map[string]any{}, map[string]any{}
	inOrder := slices.SortedFunc(maps.Values(body.Attributes), func(a, b *hclsyntax.Attribute) int {
		return a.SrcRange.Start.Byte - b.SrcRange.Start.Byte
	})
	for _, attribute := range inOrder {
		into := inputs
		if _, ok := reservedTypes[attribute.Name]; ok {
			into = reserved
		}
		into[attribute.Name], err = plainValue(attribute.Expr, text)
		if err != nil {
			return nil, nil, err
		}
	}
	return inputs, reserved, nil
}

// Verify refuses the reserved variables of a parsed file if one differs from r. One that is left out is no change.
func (r Reserved) Verify(parsed map[string]any) error {
	for _, name := range slices.Sorted(maps.Keys(parsed)) {
		if want := r.values()[name]; parsed[name] != want {
			return resource.Invalid(name, "%s changes %s, which Rigger sets.", TFVarsFile, name).
				WithHint("Put back %s = %s.", name, literal(want))
		}
	}
	return nil
}

// checkTokens refuses operators, templates and deep nesting before they reach the parser, which recurses on them.
func checkTokens(text []byte) error {
	if diags := new(bounded.Syntax).Check(text, TFVarsFile, hclsyntax.LexConfig); diags.HasErrors() {
		return diagnosticError(resource.CodeInvalid, diags)
	}
	tokens, diags := hclsyntax.LexConfig(text, TFVarsFile, hcl.InitialPos)
	if diags.HasErrors() {
		return diagnosticError(resource.CodeInvalid, diags)
	}
	depth := 0
	for i, token := range tokens {
		switch token.Type {
		case hclsyntax.TokenOBrace, hclsyntax.TokenOBrack:
			depth++
			if depth > maxDepth {
				return errorAt(resource.CodeInvalid, token.Range, "Values are nested more than %d deep.", maxDepth)
			}
		case hclsyntax.TokenCBrace, hclsyntax.TokenCBrack:
			depth = max(depth-1, 0)
		case hclsyntax.TokenMinus:
			if tokens[i+1].Type != hclsyntax.TokenNumberLit {
				return notPlain(token.Range)
			}
		case hclsyntax.TokenOParen, hclsyntax.TokenBang, hclsyntax.TokenQuestion, hclsyntax.TokenStar,
			hclsyntax.TokenTemplateInterp, hclsyntax.TokenTemplateControl:
			return notPlain(token.Range)
		}
	}
	return nil
}

// plainValue reads an expression of a file. A number keeps its spelling there, so that 1.10 can be a version.
func plainValue(expr hclsyntax.Expression, file []byte) (any, error) {
	switch expr := expr.(type) {
	case *hclsyntax.TupleConsExpr:
		items := make([]any, len(expr.Exprs))
		for i, item := range expr.Exprs {
			var err error
			items[i], err = plainValue(item, file)
			if err != nil {
				return nil, err
			}
		}
		return items, nil
	case *hclsyntax.ObjectConsExpr:
		return plainObject(expr, file)
	}
	value, err := plainPrimitive(expr)
	if err != nil {
		return nil, err
	}
	if value.Type() == cty.Number {
		return exact.Spelt(spelling(expr, file)), nil
	}
	return fromCty(value)
}

// spelling returns a number as it stands in a file, without what may lie between its sign and its digits.
func spelling(number hclsyntax.Expression, file []byte) string {
	if negated, ok := number.(*hclsyntax.UnaryOpExpr); ok {
		return "-" + spelling(negated.Val, file)
	}
	return string(number.Range().SliceBytes(file))
}

func plainObject(expr *hclsyntax.ObjectConsExpr, file []byte) (any, error) {
	entries := map[string]any{}
	for _, item := range expr.Items {
		key := hcl.ExprAsKeyword(item.KeyExpr)
		if key == "" {
			value, err := plainPrimitive(item.KeyExpr.(*hclsyntax.ObjectConsKeyExpr).Wrapped)
			if err != nil {
				return nil, err
			}
			value, err = convert.Convert(value, cty.String)
			if err != nil {
				return nil, notPlain(item.KeyExpr.Range())
			}
			key = value.AsString()
		}
		if _, repeated := entries[key]; repeated {
			return nil, errorAt(resource.CodeInvalid, item.KeyExpr.Range(), "The key %.80q is set twice.", key)
		}
		var err error
		entries[key], err = plainValue(item.ValueExpr, file)
		if err != nil {
			return nil, err
		}
	}
	return entries, nil
}

func plainPrimitive(expr hclsyntax.Expression) (cty.Value, error) {
	switch expr := expr.(type) {
	case *hclsyntax.LiteralValueExpr, *hclsyntax.TemplateExpr: // checkTokens has left only text in templates.
	case *hclsyntax.UnaryOpExpr:
		if _, literal := expr.Val.(*hclsyntax.LiteralValueExpr); !literal {
			return cty.NilVal, notPlain(expr.Range())
		}
	default:
		return cty.NilVal, notPlain(expr.Range())
	}
	value, diags := expr.Value(nil)
	if diags.HasErrors() {
		return cty.NilVal, diagnosticError(resource.CodeInvalid, diags)
	}
	if value.Type() == cty.Number && !inRange(value) {
		return cty.NilVal, errorAt(resource.CodeInvalid, expr.Range(), "The number is too large or too small.").
			WithHint("If it is text, put it in double quotes.")
	}
	return value, nil
}

func notPlain(at hcl.Range) error {
	return errorAt(resource.CodeInvalid, at, "Only plain values are allowed: no functions, references or calculations.").
		WithHint("Put text in double quotes, and write $${ for a literal ${.")
}

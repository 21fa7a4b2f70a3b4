package blueprint

import (
	"bytes"
	"maps"
	"path"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/rigger/rigger/internal/bounded"
)

// Limits on the module of a new blueprint. A module that is called twice counts twice.
const (
	maxBlocks    = 20_000 // Limit: blocks in a blueprint, counting a module once for each call.
	maxVariables = 2000   // Limit: variables in a blueprint.
	maxCallDepth = 32     // Limit: depth of its module calls.
	maxLabel     = 256
)

// admission holds a new blueprint against the limits, each part before it is parsed or evaluated. A stored blueprint
// has a nil one, which admits everything: it must open whatever the limits have become since.
type admission struct {
	syntax            bounded.Syntax
	work              bounded.Work
	blocks, variables int
}

// texts looks at the manifest and at every file of code.
func (a *admission) texts(files map[string][]byte) error {
	if a == nil {
		return nil
	}
	manifest, err := ParseManifest(files[ManifestFile])
	if err != nil {
		return err
	}
	conditions := slices.Collect(maps.Values(manifest.ReplacesIf))
	var diags hcl.Diagnostics
	for _, rule := range manifest.Rules {
		conditions = append(conditions, rule.Condition)
		diags = diags.Extend(a.syntax.Check([]byte(rule.ErrorMessage), ManifestFile, hclsyntax.LexTemplate))
	}
	for _, condition := range conditions {
		diags = diags.Extend(a.syntax.Check([]byte(condition), ManifestFile, hclsyntax.LexExpression))
	}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if path.Ext(name) == ".tf" && !diags.HasErrors() {
			diags = a.syntax.Check(files[name], name, hclsyntax.LexConfig)
		}
	}
	if diags.HasErrors() {
		return diagnosticError(CodeInvalid, diags)
	}
	return nil
}

// block counts a block of a module, and tries out the constants that Rigger will read of it.
func (a *admission) block(block *hclsyntax.Block, source []byte, callDepth int) error {
	if a == nil {
		return nil
	}
	a.blocks += 1 + len(block.Body.Blocks)
	if block.Type == "variable" && callDepth == 0 {
		a.variables++
	}
	switch at := block.DefRange(); {
	case a.blocks > maxBlocks:
		return errorAt(CodeInvalid, at, "A blueprint has at most %d blocks, counting a module once for each call.", maxBlocks)
	case a.variables > maxVariables:
		return errorAt(CodeInvalid, at, "A module has at most %d variables.", maxVariables)
	case callDepth > maxCallDepth:
		return errorAt(CodeInvalid, at, "Modules call each other more than %d deep.", maxCallDepth)
	case slices.ContainsFunc(block.Labels, func(label string) bool { return len(label) > maxLabel }):
		return errorAt(CodeInvalid, at, "The name of a block has at most %d characters.", maxLabel)
	}
	// The type may turn text into a number.
	kind := block.Body.Attributes["type"]
	numeric := kind != nil && bytes.Contains(kind.Range().SliceBytes(source), []byte("number"))
	for _, expr := range constantsOf(block, callDepth == 0) {
		value, _ := a.work.Value(expr, nil)
		a.work.Charge(value, numeric)
		if a.work.Spent() {
			return tooMuchWork(expr)
		}
	}
	return nil
}

// constantsOf returns the expressions of a block that reading it may evaluate.
func constantsOf(block *hclsyntax.Block, root bool) (constants []hclsyntax.Expression) {
	add := func(names ...string) {
		for _, name := range names {
			if attribute := block.Body.Attributes[name]; attribute != nil {
				constants = append(constants, attribute.Expr)
			}
		}
	}
	switch {
	case block.Type == "module":
		add("source", "version")
	case block.Type == "provider":
		add("alias", "region")
	case root && (block.Type == "variable" || block.Type == "output"):
		add("description", "sensitive", "ephemeral", "nullable", "default")
	case block.Type == "required_providers":
		add(slices.Sorted(maps.Keys(block.Body.Attributes))...)
	}
	if kind := block.Body.Attributes["type"]; kind != nil && root && block.Type == "variable" {
		constants = append(constants, defaultsInType(kind.Expr)...)
	}
	for _, nested := range block.Body.Blocks {
		constants = append(constants, constantsOf(nested, root)...)
	}
	return constants
}

// defaultsInType returns the defaults of a type's optional attributes.
func defaultsInType(kind hclsyntax.Expression) (defaults []hclsyntax.Expression) {
	_ = hclsyntax.VisitAll(kind, func(node hclsyntax.Node) hcl.Diagnostics {
		call, ok := node.(*hclsyntax.FunctionCallExpr)
		if ok && call.Name == "optional" && len(call.Args) > 1 {
			defaults = append(defaults, call.Args[1])
		}
		return nil
	})
	return defaults
}

// conditions refuses validations and rules that are too much work even for the defaults, and so for every request.
func (a *admission) conditions(b *Blueprint) error {
	values := b.reservedValues()
	var exprs []hclsyntax.Expression
	for _, v := range b.Variables {
		values[v.Name] = v.defaultValue
		if v.Required {
			values[v.Name] = cty.DynamicVal
		}
		for _, rule := range v.validations {
			exprs = append(exprs, rule.condition, rule.message)
		}
	}
	for _, rule := range b.rules {
		exprs = append(exprs, rule.condition, rule.message)
	}
	scope := changeScope(values, values, true, nil)
	for _, expr := range slices.AppendSeq(exprs, maps.Values(b.replacesIf)) {
		_, _ = a.work.Value(expr, scope)
		if a.work.Spent() {
			return tooMuchWork(expr)
		}
	}
	return nil
}

func tooMuchWork(expr hclsyntax.Expression) error {
	return errorAt(CodeInvalid, expr.Range(), "This takes too much work to evaluate.").
		WithHint("Look for loops within loops, and for very long lists, texts or numbers.")
}

package blueprint

import (
	"maps"
	"path"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/ext/typeexpr"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/rigger/rigger/internal/bounded"
)

// maxChain bounds how many variables, locals and outputs are followed from one to the next.
const maxChain = 100

// evaluator works out what it can of a blueprint's code without Terraform, within one budget. Objects, data sources,
// errors and whatever is past the budget are unknown.
type evaluator struct {
	files   map[string][]byte
	work    bounded.Work
	folders map[string]*folderCode
	chain   int
}

// folderCode is the code of one folder.
type folderCode struct {
	blocks                    hclsyntax.Blocks
	variables, calls, outputs map[string]*hclsyntax.Block
	locals                    hclsyntax.Attributes
}

// bindings are the values of count, each and the iterators of dynamic blocks.
type bindings map[string]cty.Value

// moduleRun is one call of a module. It evaluates a variable, a local or a call once, when that is first needed.
type moduleRun struct {
	*evaluator
	*folderCode
	dir string
	// caller evaluates the arguments in call, with bound. The root module has none, and is given its variables.
	caller *moduleRun
	call   *hclsyntax.Block
	bound  bindings
	values map[[2]string]cty.Value
}

// evaluate returns the root module with the values of its variables, or nil for a stack.
func (b *Blueprint) evaluate(variables map[string]cty.Value) *moduleRun {
	root := (&evaluator{files: b.Files, folders: map[string]*folderCode{}}).open(".")
	if root == nil {
		return nil
	}
	for name, value := range variables {
		root.values[[2]string{nameVar, name}] = value
	}
	return root
}

func (e *evaluator) open(dir string) *moduleRun {
	e.work.Charge(cty.True, false)
	if _, read := e.folders[dir]; !read {
		e.folders[dir] = e.parse(dir)
	}
	if e.folders[dir] == nil || e.work.Spent() {
		return nil
	}
	return &moduleRun{evaluator: e, folderCode: e.folders[dir], dir: dir, values: map[[2]string]cty.Value{}}
}

func (e *evaluator) parse(dir string) *folderCode {
	// Parsing notes its findings in the blueprint, so it gets one that nobody shares.
	files, err := (&Blueprint{Files: e.files}).parseFolder(dir)
	if err != nil {
		return nil
	}
	code := &folderCode{
		variables: map[string]*hclsyntax.Block{}, calls: map[string]*hclsyntax.Block{},
		outputs: map[string]*hclsyntax.Block{}, locals: hclsyntax.Attributes{},
	}
	for _, file := range files {
		for _, block := range file.Body.(*hclsyntax.Body).Blocks {
			switch block.Type {
			case "locals":
				maps.Copy(code.locals, block.Body.Attributes)
			case "variable":
				code.variables[block.Labels[0]] = block
			case "output":
				code.outputs[block.Labels[0]] = block
			case "module":
				code.calls[block.Labels[0]] = block
				code.blocks = append(code.blocks, block)
			case "resource":
				code.blocks = append(code.blocks, block)
			}
		}
	}
	return code
}

// called returns the module that a block calls, or nil if its code cannot be had.
func (m *moduleRun) called(call *hclsyntax.Block, bound bindings) *moduleRun {
	source := m.argument(call.Body, "source", nil)
	if source.Type() != cty.String || !source.IsKnown() || source.IsNull() || !IsLocal(source.AsString()) {
		return nil
	}
	child := m.open(path.Join(m.dir, source.AsString()))
	if child != nil {
		child.caller, child.call, child.bound = m, call, bound
	}
	return child
}

// argument is null if the block does not set it.
func (m *moduleRun) argument(body *hclsyntax.Body, name string, bound bindings) cty.Value {
	attribute := body.Attributes[name]
	if attribute == nil {
		return cty.NullVal(cty.DynamicPseudoType)
	}
	return m.value(attribute.Expr, bound)
}

func (m *moduleRun) value(expr hclsyntax.Expression, bound bindings) cty.Value {
	if m.work.Spent() {
		return cty.DynamicVal
	}
	scope := &hcl.EvalContext{Functions: standInsFor(expr)}
	scope = scope.NewChild()
	scope.Variables, scope.Functions = m.variablesOf(expr, bound), moduleFunctions
	value, diags := m.work.Value(expr, scope)
	if diags.HasErrors() {
		return cty.DynamicVal
	}
	return value
}

// variablesOf returns just what an expression refers to.
func (m *moduleRun) variablesOf(expr hclsyntax.Expression, bound bindings) map[string]cty.Value {
	variables, members := map[string]cty.Value{}, map[string]map[string]cty.Value{nameVar: {}, "local": {}, "module": {}}
	for _, reference := range expr.Variables() {
		root := reference.RootName()
		member, named := reference[min(1, len(reference)-1)].(hcl.TraverseAttr)
		value, isBound := bound[root]
		switch {
		case isBound:
			variables[root] = value
		case named && members[root] != nil:
			members[root][member.Name] = m.member(root, member.Name)
		default:
			variables[root] = cty.DynamicVal
		}
	}
	for root, values := range members {
		if _, settled := variables[root]; !settled {
			variables[root] = cty.ObjectVal(values)
		}
	}
	return variables
}

// member returns var.NAME, local.NAME or module.NAME. One that depends on itself finds itself unknown.
func (m *moduleRun) member(root, name string) cty.Value {
	key := [2]string{root, name}
	if value, done := m.values[key]; done {
		return value
	}
	if m.chain >= maxChain {
		return cty.DynamicVal
	}
	m.values[key] = cty.DynamicVal
	m.chain++
	switch call := m.calls[name]; {
	case root == nameVar && m.caller != nil && m.variables[name] != nil:
		m.values[key] = m.variable(m.variables[name])
	case root == "local" && m.locals[name] != nil:
		m.values[key] = m.value(m.locals[name].Expr, nil)
	case root == "module" && call != nil && call.Body.Attributes["count"] == nil && call.Body.Attributes["for_each"] == nil:
		m.values[key] = m.called(call, nil).results()
	}
	m.chain--
	return m.values[key]
}

// results returns the outputs.
func (m *moduleRun) results() cty.Value {
	if m == nil {
		return cty.DynamicVal
	}
	outputs := map[string]cty.Value{}
	for name, block := range m.outputs {
		m.work.Charge(cty.True, false)
		outputs[name] = m.argument(block.Body, "value", nil)
	}
	return cty.ObjectVal(outputs)
}

// variable returns the value that a called module sees.
func (m *moduleRun) variable(block *hclsyntax.Block) cty.Value {
	name := block.Labels[0]
	value := m.caller.argument(m.call.Body, name, m.bound)
	refusesNull := m.argument(block.Body, "nullable", nil).RawEquals(cty.False)
	if m.call.Body.Attributes[name] == nil || value.IsNull() && refusesNull {
		value = m.argument(block.Body, "default", nil)
	}
	kind := block.Body.Attributes["type"]
	if kind == nil {
		return value
	}
	if !m.affords(value, kind.Expr) {
		return cty.DynamicVal
	}
	var v Variable
	var diags hcl.Diagnostics
	v.ctyType, v.typeDefaults, diags = typeexpr.TypeConstraintWithDefaults(kind.Expr)
	if diags.HasErrors() {
		return cty.DynamicVal
	}
	value, err := v.complete(value)
	if err != nil {
		return cty.DynamicVal
	}
	return value
}

// affords pays ahead for giving a value a type, which may add all of its attributes and defaults to each object.
func (m *moduleRun) affords(value cty.Value, kind hclsyntax.Expression) bool {
	m.work.Charge(value, true)
	if m.work.Spent() {
		return false
	}
	var additions []cty.Value
	_ = hclsyntax.VisitAll(kind, func(hclsyntax.Node) hcl.Diagnostics {
		additions = append(additions, cty.True)
		return nil
	})
	for _, expr := range defaultsInType(kind) {
		fallback, _ := m.work.Value(expr, nil)
		// Each of its objects would get defaults in turn, and so on.
		if objectsIn(fallback) > 1 {
			return false
		}
		additions = append(additions, fallback)
	}
	for left := objectsIn(value); left >= 0 && !m.work.Spent(); left-- {
		for _, addition := range additions {
			m.work.Charge(addition, true)
		}
	}
	return !m.work.Spent()
}

func objectsIn(value cty.Value) (count int) {
	_ = cty.Walk(value, func(_ cty.Path, part cty.Value) (bool, error) {
		if part.Type().IsObjectType() || part.Type().IsMapType() {
			count++
		}
		return true, nil
	})
	return count
}

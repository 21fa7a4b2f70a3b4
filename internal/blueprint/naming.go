package blueprint

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/rigger/rigger/internal/bounded"
)

// nameMarks stand in for the name while a module is evaluated. The first shows only where the name arrives unchanged,
// and the second also where the module lower-cases it or replaces its punctuation.
var nameMarks = []string{"Rigger_Mark-9.z", "riggermark9z"}

// maxLocalRounds bounds the chains of locals that are followed.
const maxLocalRounds = 8

// maxPlaces bounds the places in one text at which a name is tried.
const maxPlaces = 16

// NameIn returns the value that the variable name had when some objects were made from the module with these inputs.
// objects holds their attributes, by resource block, and outputs what the module gave. It returns nil if neither tells.
func (b *Blueprint) NameIn(objects map[string][]map[string]any, outputs, inputs map[string]any) *string {
	_, variables, _ := b.read(inputs)
	if variables == nil {
		return nil
	}
	for _, mark := range nameMarks {
		search := &nameSearch{code: &Blueprint{Files: b.Files}, objects: objects, mark: mark, votes: map[string]int{}}
		variables[NameVariable] = cty.StringVal(mark)
		search.compare(search.module(".", "", variables), outputs)
		if names := slices.Sorted(maps.Keys(search.votes)); len(names) > 0 {
			return new(slices.MaxFunc(names, func(x, y string) int { return search.votes[x] - search.votes[y] }))
		}
	}
	return nil
}

// nameSearch evaluates what it can of a module, and holds each argument that has the mark against what exists. It only
// proposes: the plan of the adoption shows whether the name is right.
type nameSearch struct {
	code    *Blueprint
	objects map[string][]map[string]any
	mark    string
	work    bounded.Work
	votes   map[string]int
}

// module returns the outputs.
func (s *nameSearch) module(dir, prefix string, given map[string]cty.Value) cty.Value {
	files, err := s.code.parseFolder(dir)
	if err != nil || s.work.Spent() {
		return cty.DynamicVal
	}
	var blocks hclsyntax.Blocks
	for _, file := range files {
		blocks = append(blocks, file.Body.(*hclsyntax.Body).Blocks...)
	}
	scope, called := s.scopeOf(blocks, given), map[string]cty.Value{}
	for _, block := range blocks {
		address := prefix + strings.Join(block.Labels, ".")
		switch source := constantString(block, "source"); {
		case block.Type == "resource" && s.objects[address] != nil:
			arguments := cty.ObjectVal(s.arguments(block, scope))
			for _, attributes := range s.objects[address] {
				s.compare(arguments, attributes)
			}
		case block.Type == "module" && IsLocal(source):
			name := block.Labels[0]
			called[name] = s.module(path.Join(dir, source), prefix+"module."+name+".", s.arguments(block, scope))
		}
	}
	scope.Variables["module"] = cty.ObjectVal(called)
	outputs := map[string]cty.Value{}
	for _, block := range blocks {
		if value := block.Body.Attributes["value"]; block.Type == "output" && value != nil {
			outputs[block.Labels[0]] = s.value(value.Expr, scope)
		}
	}
	return cty.ObjectVal(outputs)
}

// scopeOf returns the variables and the locals of a module.
func (s *nameSearch) scopeOf(blocks hclsyntax.Blocks, given map[string]cty.Value) *hcl.EvalContext {
	variables, pending, locals := maps.Clone(given), hclsyntax.Attributes{}, map[string]cty.Value{}
	for _, block := range blocks {
		if block.Type == "locals" {
			maps.Copy(pending, block.Body.Attributes)
		}
		if fallback := block.Body.Attributes["default"]; block.Type == "variable" && fallback != nil {
			if _, set := variables[block.Labels[0]]; !set {
				variables[block.Labels[0]], _ = s.work.Value(fallback.Expr, nil)
			}
		}
	}
	scope := newScope(variables)
	for range maxLocalRounds {
		for name, attribute := range pending {
			locals[name] = s.value(attribute.Expr, scope)
			if locals[name].IsWhollyKnown() {
				delete(pending, name)
			}
		}
		scope.Variables["local"] = cty.ObjectVal(locals)
	}
	return scope
}

func (s *nameSearch) arguments(block *hclsyntax.Block, scope *hcl.EvalContext) map[string]cty.Value {
	values := map[string]cty.Value{}
	for name, attribute := range block.Body.Attributes {
		values[name] = s.value(attribute.Expr, scope)
	}
	return values
}

// value takes whatever only a plan could tell as unknown.
func (s *nameSearch) value(expr hclsyntax.Expression, scope *hcl.EvalContext) cty.Value {
	for _, reference := range expr.Variables() {
		if _, known := scope.Variables[reference.RootName()]; !known {
			scope.Variables[reference.RootName()] = cty.DynamicVal
		}
	}
	value, diags := s.work.Value(expr, scope)
	if diags.HasErrors() {
		return cty.DynamicVal
	}
	return value
}

// compare counts a vote for each name that would turn a marked text into the one that exists.
func (s *nameSearch) compare(argument cty.Value, existing any) {
	if !argument.IsKnown() || argument.IsNull() {
		return
	}
	switch existing := existing.(type) {
	case map[string]any:
		if argument.Type().IsObjectType() || argument.Type().IsMapType() {
			for key, entry := range argument.AsValueMap() {
				s.compare(entry, existing[key])
			}
		}
	case string:
		if argument.Type() != cty.String {
			return
		}
		if name, fits := Replacement(argument.AsString(), s.mark, existing); fits {
			s.votes[name]++
		}
	}
}

// Replacement returns what must stand for a part of a text, in all its places or else in one, to give another text.
func Replacement(text, part, other string) (replacement string, fits bool) {
	pieces := strings.Split(text, part)
	places := len(pieces) - 1
	if part == "" || places == 0 {
		return "", false
	}
	start, length := len(pieces[0]), len(part)+(len(other)-len(text))/places
	if length >= 0 && start+length <= len(other) && strings.Join(pieces, other[start:start+length]) == other {
		return other[start : start+length], true
	}
	for _, piece := range pieces[1:min(len(pieces), maxPlaces)] {
		rest, starts := strings.CutPrefix(other, text[:start])
		replacement, ends := strings.CutSuffix(rest, text[start+len(part):])
		if starts && ends {
			return replacement, true
		}
		start += len(part) + len(piece)
	}
	return "", false
}

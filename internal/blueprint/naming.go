package blueprint

import (
	"maps"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"
)

// nameMarks stand in for the name while a module is evaluated. The first shows only where the name arrives unchanged,
// and the second also where the module lower-cases it or replaces its punctuation.
var nameMarks = []string{"Rigger_Mark-9.z", "riggermark9z"}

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
		search := &nameSearch{objects: objects, mark: mark, votes: map[string]int{}}
		variables[NameVariable] = cty.StringVal(mark)
		root := b.evaluate(variables)
		search.module(root, "")
		search.compare(root.results(), outputs)
		if names := slices.Sorted(maps.Keys(search.votes)); len(names) > 0 {
			return new(slices.MaxFunc(names, func(x, y string) int { return search.votes[x] - search.votes[y] }))
		}
	}
	return nil
}

// nameSearch evaluates what it can of a module, and holds each argument that has the mark against what exists. It only
// proposes: the plan of the adoption shows whether the name is right.
type nameSearch struct {
	objects map[string][]map[string]any
	mark    string
	votes   map[string]int
}

func (s *nameSearch) module(m *moduleRun, prefix string) {
	if m == nil {
		return
	}
	for _, block := range m.blocks {
		address := prefix + strings.Join(block.Labels, ".")
		if block.Type == "module" {
			s.module(m.called(block, nil), prefix+"module."+block.Labels[0]+".")
		}
		if block.Type != "resource" || s.objects[address] == nil {
			continue
		}
		for name, attribute := range block.Body.Attributes {
			argument := m.value(attribute.Expr, nil)
			for _, attributes := range s.objects[address] {
				s.compare(argument, attributes[name])
			}
		}
	}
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

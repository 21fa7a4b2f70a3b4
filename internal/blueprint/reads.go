package blueprint

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

const (
	// gap stands in a path for a part that only a run can tell.
	gap = "\x00"
	// ownFolder starts a path that is built from path.module or path.root.
	ownFolder = "\x01"

	// Past these bounds a part counts as a gap, which errs on the side of keeping.
	maxSpellings   = 16
	maxPathLength  = 1024
	maxPathSteps   = 100
	maxAlternation = 6
)

// fileRead is one place where the code looks for files.
type fileRead struct {
	at hcl.Range
	// path starts at the root module's folder, and may hold gaps.
	path string
	// lists is set for a fileset, which misses a file without failing.
	lists bool
	// elsewhere is set if not even the folder is known, so that it is seldom the module's own.
	elsewhere bool
}

func (r fileRead) constant() bool { return !strings.Contains(r.path, gap) }

// patterns match all that the read may find.
func (r fileRead) patterns() []string {
	first, last := strings.Index(r.path, gap), strings.LastIndex(r.path, gap)
	patterns := []string{strings.ReplaceAll(r.path, gap, "*")}
	if r.lists && first >= 0 {
		before, after := r.path[:first], r.path[last+1:]
		patterns = []string{before + "*" + after, before + "*/**/*" + after}
		if r.elsewhere && strings.HasPrefix(after, "/") {
			patterns = []string{"**" + after}
		}
	}
	if r.lists && !doublestar.ValidatePattern(patterns[0]) {
		return []string{"**"}
	}
	return patterns
}

func (r fileRead) finds(name string) bool {
	return slices.ContainsFunc(r.patterns(), func(pattern string) bool {
		matches, _ := doublestar.Match(pattern, name)
		return matches
	})
}

// Reads reports whether the module may read or list a file at a path within its folder.
func (b *Blueprint) Reads(name string) bool {
	return slices.ContainsFunc(b.fileReads(), func(read fileRead) bool {
		return !read.elsewhere && read.finds(name)
	})
}

// fileReads returns those of the root module and of all that it calls.
func (b *Blueprint) fileReads() []fileRead {
	return (&pathScope{code: &Blueprint{Files: b.Files}, dir: "."}).reads()
}

// pathScope spells out the paths in one call of a module. It follows locals, and variables up to the caller.
type pathScope struct {
	code   *Blueprint
	dir    string
	caller *pathScope
	// given holds the call's arguments.
	given, locals, defaults hclsyntax.Attributes
}

func (s *pathScope) reads() (reads []fileRead) {
	files, _ := s.code.parseFolder(s.dir)
	var blocks hclsyntax.Blocks
	for _, file := range files {
		blocks = append(blocks, file.Body.(*hclsyntax.Body).Blocks...)
	}
	s.locals, s.defaults = hclsyntax.Attributes{}, hclsyntax.Attributes{}
	for _, block := range blocks {
		switch block.Type {
		case "locals":
			maps.Copy(s.locals, block.Body.Attributes)
		case "variable":
			s.defaults[block.Labels[0]] = block.Body.Attributes["default"]
		}
	}
	for _, block := range blocks {
		_ = hclsyntax.VisitAll(block.Body, func(node hclsyntax.Node) hcl.Diagnostics {
			reads = append(reads, s.readsAt(node)...)
			return nil
		})
		if source := constantString(block, "source"); block.Type == "module" && IsLocal(source) {
			called := &pathScope{code: s.code, dir: path.Join(s.dir, source), caller: s, given: block.Body.Attributes}
			reads = append(reads, called.reads()...)
		}
	}
	// A block's attributes are visited in no order.
	slices.SortStableFunc(reads, func(a, b fileRead) int {
		if a.at.Filename != b.at.Filename {
			return strings.Compare(a.at.Filename, b.at.Filename)
		}
		return a.at.Start.Byte - b.at.Start.Byte
	})
	return reads
}

func (s *pathScope) readsAt(node hclsyntax.Node) (reads []fileRead) {
	steps := maxPathSteps
	var paths []string
	call, _ := node.(*hclsyntax.FunctionCallExpr)
	lists := call != nil && call.Name == "fileset" && len(call.Args) == 2
	template, isTemplate := node.(*hclsyntax.TemplateExpr)
	switch {
	case lists:
		paths = concatenate(s.spell(call.Args[0], &steps), []string{"/"}, s.spell(call.Args[1], &steps))
	case call != nil && len(call.Args) > 0 && fileFunction.MatchString(call.Name+`("`):
		paths = s.spell(call.Args[0], &steps)
	case isTemplate && len(template.Parts) > 1:
		// A provider reads such a path, as the source of an object in a bucket.
		paths = slices.DeleteFunc(s.spell(template, &steps), func(text string) bool {
			return !strings.HasPrefix(text, ownFolder)
		})
	}
	for _, text := range paths {
		elsewhere := strings.HasPrefix(text, gap)
		text = path.Clean(strings.ReplaceAll(text, ownFolder, ""))
		if strings.Count(text, "{") > maxAlternation {
			text = text[:strings.Index(text, "{")] + gap
		}
		// One file of which nothing is known could be any, and mostly comes from a fileset.
		if !path.IsAbs(text) && (lists || !strings.HasSuffix(text, gap)) {
			reads = append(reads, fileRead{at: node.Range(), path: text, lists: lists, elsewhere: elsewhere})
		}
	}
	return reads
}

// spell returns the texts that an expression may give.
func (s *pathScope) spell(expr hclsyntax.Expression, steps *int) []string {
	*steps--
	if *steps < 0 {
		return []string{gap}
	}
	switch expr := expr.(type) {
	case *hclsyntax.LiteralValueExpr:
		if expr.Val.Type() == cty.String {
			return concatenate([]string{expr.Val.AsString()})
		}
	case *hclsyntax.ParenthesesExpr:
		return s.spell(expr.Expression, steps)
	case *hclsyntax.TemplateWrapExpr:
		return s.spell(expr.Wrapped, steps)
	case *hclsyntax.TemplateExpr:
		var parts [][]string
		for _, part := range expr.Parts {
			parts = append(parts, s.spell(part, steps))
		}
		return concatenate(parts...)
	case *hclsyntax.ConditionalExpr:
		return concatenate(append(s.spell(expr.TrueResult, steps), s.spell(expr.FalseResult, steps)...))
	case *hclsyntax.FunctionCallExpr:
		if expr.Name == "abspath" && len(expr.Args) == 1 {
			return s.spell(expr.Args[0], steps)
		}
	case *hclsyntax.ScopeTraversalExpr:
		if step, named := expr.Traversal[len(expr.Traversal)-1].(hcl.TraverseAttr); named && len(expr.Traversal) == 2 {
			return s.spellReference(expr.Traversal.RootName(), step.Name, steps)
		}
	}
	return []string{gap}
}

func (s *pathScope) spellReference(kind, name string, steps *int) []string {
	switch {
	case kind == "path" && name == "module":
		return []string{ownFolder + s.dir}
	case kind == "path":
		return []string{ownFolder + "."}
	case kind == "local" && s.locals[name] != nil:
		return s.spell(s.locals[name].Expr, steps)
	case kind == "var" && s.given[name] != nil:
		return s.caller.spell(s.given[name].Expr, steps)
	case kind == "var" && s.caller != nil && s.defaults[name] != nil:
		return s.spell(s.defaults[name].Expr, steps)
	}
	return []string{gap}
}

// concatenate returns every text that is made of one spelling of each part.
func concatenate(parts ...[]string) []string {
	texts := []string{""}
	for _, part := range parts {
		var longer []string
		for _, start := range texts {
			for _, end := range part {
				if len(longer) == maxSpellings || len(start)+len(end) > maxPathLength {
					return []string{gap}
				}
				longer = append(longer, start+end)
			}
		}
		texts = longer
	}
	return texts
}

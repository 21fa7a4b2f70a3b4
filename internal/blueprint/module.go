package blueprint

import (
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"github.com/rigger/rigger/internal/resource"
)

// moduleCall locates a module inside Blueprint.Files. The root module has no callers.
type moduleCall struct {
	dir     string
	prefix  string
	keyed   bool
	callers []string
	limits  *admission
	// parsed holds the code of each folder, which is read once however often it is called.
	parsed map[string][]*hcl.File
}

// labelCounts lists the blocks whose labels are read.
var labelCounts = map[string]int{"variable": 1, "output": 1, "module": 1, "provider": 1, "resource": 2, "data": 2}

// readModule records what a module declares, and what Check has to say about it.
func (b *Blueprint) readModule(call moduleCall) error {
	if call.parsed == nil {
		call.parsed = map[string][]*hcl.File{}
	}
	first := call.parsed[call.dir] == nil
	if first {
		files, err := b.parseFolder(call.dir)
		if err != nil {
			return err
		}
		call.parsed[call.dir] = files
	}
	for _, file := range call.parsed[call.dir] {
		for _, block := range file.Body.(*hclsyntax.Body).Blocks {
			if err := call.limits.block(block, file.Bytes, len(call.callers)); err != nil {
				return err
			}
			if err := b.readBlock(call, block); err != nil {
				return err
			}
			name := strings.TrimPrefix(block.TypeRange.Filename, ModuleDir+"/")
			b.setup.readBlock(block, name, file.Bytes, len(call.callers) == 0)
		}
	}
	// Only now have its blocks passed the limits.
	if first {
		b.setup.readNeeds(call.parsed[call.dir])
	}
	return nil
}

func (b *Blueprint) parseFolder(dir string) (files []*hcl.File, _ error) {
	for _, name := range slices.Sorted(maps.Keys(b.Files)) {
		if path.Dir(name) != dir {
			continue
		}
		b.inspectFile(name)
		b.setup.readFile(name, b.Files[name])
		if !IsCode(name) || name == presetsFile {
			continue
		}
		file, diags := hclsyntax.ParseConfig(b.Files[name], path.Join(ModuleDir, name), hcl.InitialPos)
		if diags.HasErrors() {
			return nil, diagnosticError(CodeInvalid, diags)
		}
		files = append(files, file)
	}
	if files == nil {
		return nil, resource.Errorf(CodeInvalid, "The folder %s has no .tf file.", path.Join(ModuleDir, dir))
	}
	return files, nil
}

// isCollection reports whether an attribute, which may be nil, is written as a list or a map.
func isCollection(attribute *hclsyntax.Attribute) bool {
	if attribute == nil {
		return false
	}
	switch attribute.Expr.(type) {
	case *hclsyntax.SplatExpr, *hclsyntax.TupleConsExpr, *hclsyntax.ObjectConsExpr, *hclsyntax.ForExpr:
		return true
	}
	return false
}

func (b *Blueprint) readBlock(call moduleCall, block *hclsyntax.Block) error {
	if want, read := labelCounts[block.Type]; read && len(block.Labels) != want {
		return errorAt(CodeInvalid, block.DefRange(),
			"A %s block has %d labels, not %d.", block.Type, want, len(block.Labels))
	}
	attributes := block.Body.Attributes
	root := len(call.callers) == 0
	b.inspectBlock(block, root)
	switch {
	case block.Type == "variable" && root:
		return b.readVariable(block)
	case block.Type == "output" && root:
		b.Outputs = append(b.Outputs, Output{
			Name:        block.Labels[0],
			Description: constantString(block, "description"),
			Sensitive:   constantBool(block, "sensitive", false),
			many:        isCollection(attributes["value"]),
		})
	case block.Type == "resource":
		b.readRepetition(call.prefix+strings.Join(block.Labels, "."), block)
		b.Resources = append(b.Resources, Resource{
			Address: call.prefix + strings.Join(block.Labels, "."),
			Type:    block.Labels[0],
			Counted: attributes["count"] != nil,
			Keyed:   call.keyed || attributes["for_each"] != nil,
		})
	case block.Type == "action":
		b.actions = append(b.actions, call.prefix+"action."+strings.Join(block.Labels, "."))
	case block.Type == "moved":
		b.readMove(call.prefix, block)
	case block.Type == "data":
		b.DataSources = append(b.DataSources, block.Labels[0])
	case block.Type == "check":
		for _, nested := range block.Body.Blocks {
			if err := b.readBlock(call, nested); err != nil {
				return err
			}
		}
	case block.Type == "module":
		b.readRepetition(call.prefix+"module."+block.Labels[0], block)
		return b.readCall(call, block)
	}
	return nil
}

func (b *Blueprint) readCall(caller moduleCall, block *hclsyntax.Block) error {
	source := constantString(block, "source")
	dir := path.Join(caller.dir, source)
	if !IsLocal(source) || !fs.ValidPath(dir) {
		b.setup.Obstacle = "the blueprint calls a module that it does not contain"
		b.refuse(block.DefRange(),
			"The module %q comes from outside the blueprint, so the digest would not cover it. Publish the blueprint, which fetches it.",
			block.Labels[0])
		return nil
	}
	callers := append(slices.Clone(caller.callers), caller.dir)
	if slices.Contains(callers, dir) {
		return errorAt(CodeInvalid, block.DefRange(), "The module %q calls itself.", block.Labels[0])
	}
	return b.readModule(moduleCall{
		dir:     dir,
		prefix:  caller.prefix + "module." + block.Labels[0] + ".",
		keyed:   caller.keyed || block.Body.Attributes["count"] != nil || block.Body.Attributes["for_each"] != nil,
		callers: callers,
		limits:  caller.limits,
		parsed:  caller.parsed,
	})
}

// constant returns the value of a block's argument, if it is a constant of that type.
func constant(block *hclsyntax.Block, name string, want cty.Type) (cty.Value, bool) {
	attribute := block.Body.Attributes[name]
	if attribute == nil {
		return cty.NilVal, false
	}
	value, diags := attribute.Expr.Value(nil)
	if diags.HasErrors() || value.IsNull() {
		return cty.NilVal, false
	}
	value, err := convert.Convert(value, want)
	return value, err == nil
}

func constantString(block *hclsyntax.Block, name string) string {
	if value, ok := constant(block, name, cty.String); ok {
		return strings.TrimSpace(value.AsString())
	}
	return ""
}

func constantBool(block *hclsyntax.Block, name string, otherwise bool) bool {
	if value, ok := constant(block, name, cty.Bool); ok {
		return value.True()
	}
	return otherwise
}

func errorAt(code string, at hcl.Range, format string, args ...any) *resource.Error {
	return resource.Errorf(code, "%s, line %d: "+format, append([]any{at.Filename, at.Start.Line}, args...)...)
}

// diagnosticError reports the first of diags; the rest tend to follow from it.
func diagnosticError(code string, diags hcl.Diagnostics) *resource.Error {
	first := diags[0]
	if first.Subject == nil {
		return resource.Errorf(code, "%s. %s", first.Summary, first.Detail)
	}
	return errorAt(code, *first.Subject, "%s. %s", first.Summary, first.Detail)
}

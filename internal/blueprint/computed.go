package blueprint

import (
	"path"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/rigger/rigger/internal/resource"
)

// MarkComputed gives each object its Computed attributes. A plan shows them as unknown, just as it does an argument
// that the module takes from another object. Only the code tells the two apart.
func (b *Blueprint) MarkComputed(objects []resource.Object) {
	if b.hasUnreadCode() {
		return
	}
	given := givenTo{}
	for name, content := range b.Files {
		if IsCode(name) {
			given.read(name, content)
		}
	}
	for i, object := range objects {
		for name, unknown := range object.Unknown {
			if unknown == true && !given.waits(object.Type+"."+name, map[string]bool{}) {
				objects[i].Computed = append(objects[i].Computed, name)
			}
		}
	}
}

// hasUnreadCode reports whether the module has code that only the engine reads, which could set anything.
func (b *Blueprint) hasUnreadCode() bool {
	for name := range b.Files {
		if strings.HasSuffix(name, ".tf.json") || strings.Contains(path.Base(name), ".tofu") {
			return true
		}
	}
	return false
}

// givenTo holds what the expressions refer to that are given to each local.NAME, var.NAME and TYPE.ARGUMENT. It does
// not tell modules apart, which can only make more arguments count as taken from an object.
type givenTo map[string][]hcl.Traversal

func (g givenTo) read(name string, content []byte) {
	file, diags := hclsyntax.ParseConfig(content, name, hcl.InitialPos)
	if diags.HasErrors() {
		return // Terraform would refuse it, so it is none of the module's.
	}
	for _, block := range file.Body.(*hclsyntax.Body).Blocks {
		switch {
		case block.Type == "locals":
			g.note("local", block)
		case block.Type == "module":
			g.note("var", block)
		case block.Type == "resource" && len(block.Labels) == 2:
			g.note(block.Labels[0], block)
		}
	}
}

func (g givenTo) note(prefix string, block *hclsyntax.Block) {
	add := func(name string, attribute *hclsyntax.Attribute) {
		for _, reference := range attribute.Expr.Variables() {
			stands := []hcl.Traversal{reference}
			each := block.Body.Attributes["for_each"]
			if each != nil && reference.RootName() == "each" {
				stands = each.Expr.Variables()
			}
			g[prefix+"."+name] = append(g[prefix+"."+name], stands...)
		}
	}
	for name, attribute := range block.Body.Attributes {
		add(name, attribute)
	}
	for _, nested := range block.Body.Blocks {
		each := nested.Body.Attributes["for_each"]
		if each != nil && nested.Type == "dynamic" && len(nested.Labels) == 1 {
			add(nested.Labels[0], each)
		}
	}
}

// waits reports whether a name's value can depend on an object, a data source or a module's output.
func (g givenTo) waits(name string, seen map[string]bool) bool {
	if seen[name] {
		return false
	}
	seen[name] = true
	return slices.ContainsFunc(g[name], func(reference hcl.Traversal) bool {
		switch root := reference.RootName(); root {
		case "count", "path", "terraform":
			return false
		case "var", "local":
			member, named := reference[min(1, len(reference)-1)].(hcl.TraverseAttr)
			return !named || g.waits(root+"."+member.Name, seen)
		}
		return true
	})
}

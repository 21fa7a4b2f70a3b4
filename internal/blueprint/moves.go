package blueprint

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
)

// move is a moved block, between two resource blocks or two module calls. Its addresses have no keys.
type move struct{ from, to string }

func (b *Blueprint) readMove(prefix string, block *hclsyntax.Block) {
	from, to := blockNamed(block.Body.Attributes["from"]), blockNamed(block.Body.Attributes["to"])
	if from != "" && to != "" {
		b.moves = append(b.moves, move{prefix + from, prefix + to})
	}
}

// blockNamed returns the address that an argument holds, without its keys, or "".
func blockNamed(attribute *hclsyntax.Attribute) string {
	if attribute == nil {
		return ""
	}
	address, diags := hcl.AbsTraversalForExpr(attribute.Expr)
	if diags.HasErrors() {
		return ""
	}
	names := []string{address.RootName()}
	for _, step := range address[1:] {
		if name := stepName(step); name != "" {
			names = append(names, name)
		}
	}
	return strings.Join(names, ".")
}

// Claims reports whether the objects of a resource block, named without keys, are the module's.
func (b *Blueprint) Claims(block string) bool { return b.BlockFor(block) != "" }

// BlockFor returns the module's resource block for the objects that a state has under one: that same block, or the one
// that its moved blocks lead to. It returns "" if there is none.
func (b *Blueprint) BlockFor(block string) string { return b.follow(block, map[move]bool{}) }

// follow takes each move once, so that moves in a circle come to an end.
func (b *Blueprint) follow(block string, followed map[move]bool) string {
	if slices.ContainsFunc(b.Resources, func(r Resource) bool { return r.Address == block }) {
		return block
	}
	for _, m := range b.moves {
		if followed[m] || !strings.HasPrefix(block+".", m.from+".") {
			continue
		}
		followed[m] = true
		if found := b.follow(m.to+block[len(m.from):], followed); found != "" {
			return found
		}
	}
	return ""
}

// ProviderSource returns the address in full of the provider that the module calls by a name.
func (b *Blueprint) ProviderSource(name string) string {
	const registry = "registry.terraform.io"
	switch {
	case name == builtIn:
		return "terraform.io/builtin/terraform"
	case b.setup.Providers[name] == nil:
		return registry + "/hashicorp/" + name
	}
	return b.setup.Source(name, registry)
}

package blueprint

import (
	"cmp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
)

// move is a moved block. Its addresses are within scope, the calls that lead to its module, whatever their keys.
type move struct{ scope, from, to address }

func (b *Blueprint) readMove(prefix string, block *hclsyntax.Block) {
	from, to := addressIn(block.Body.Attributes["from"]), addressIn(block.Body.Attributes["to"])
	if from != nil && to != nil {
		b.moves = append(b.moves, move{parseAddress(strings.TrimSuffix(prefix, ".")), from, to})
	}
}

// addressIn returns the address that an argument holds, or nil.
func addressIn(attribute *hclsyntax.Attribute) address {
	if attribute == nil {
		return nil
	}
	steps, diags := hcl.AbsTraversalForExpr(attribute.Expr)
	if diags.HasErrors() {
		return nil
	}
	return addressOf(steps)
}

func (m move) reversed() move { return move{m.scope, m.to, m.from} }

// apply returns where the move takes an object, or nil if it is about others. As in Terraform, a move with a key at
// either end is of one instance, and any other is of all instances, which keep their keys.
func (m move) apply(at address) address {
	start, end := len(m.scope), len(m.scope)+len(m.from)
	if len(at) < end || at[end-1].name != m.from.last().name || at[:start].block() != m.scope.block() ||
		!slices.Equal(at[start:end-1], m.from[:len(m.from)-1]) {
		return nil
	}
	to := slices.Clone(m.to)
	if m.from.last().key == "" && m.to.last().key == "" {
		to[len(to)-1].key = at[end-1].key
	} else if at[end-1].key != m.from.last().key {
		return nil
	}
	return slices.Concat(at[:start], to, at[end:])
}

// moved returns where the module's moves take an object. Each is taken once, and of two that fit, the one that names
// the object more closely goes first.
func (b *Blueprint) moved(at address) address {
	rest := slices.SortedStableFunc(slices.Values(b.moves), func(m, n move) int {
		return cmp.Compare(len(n.scope)+len(n.from), len(m.scope)+len(m.from))
	})
	for {
		next := slices.IndexFunc(rest, func(m move) bool { return m.apply(at) != nil })
		if next < 0 {
			return at
		}
		at = rest[next].apply(at)
		rest = slices.Delete(rest, next, next+1)
	}
}

// maxSources ends a search through moves that lead into themselves, such as a module's into its own child.
const maxSources = 200

// sourcesOf returns an address, and then those from which some moves lead to it, the nearest first.
func sourcesOf(at address, moves []move) []address {
	sources := []address{at}
	for i := 0; i < len(sources) && len(sources) < maxSources; i++ {
		for _, m := range moves {
			source := m.reversed().apply(sources[i])
			if source != nil && !slices.ContainsFunc(sources, func(a address) bool { return slices.Equal(a, source) }) {
				sources = append(sources, source)
			}
		}
	}
	return sources
}

// Claims reports whether the objects of a resource block, named without keys, are the module's.
func (b *Blueprint) Claims(block string) bool { return b.BlockFor(block) != "" }

// BlockFor returns the module's resource block for the objects that a state has under one: that same block, or the one
// that its moved blocks lead to. It returns "" if there is none.
func (b *Blueprint) BlockFor(block string) string { return b.follow(block, map[int]bool{}) }

// follow takes each move once, so that moves in a circle come to an end.
func (b *Blueprint) follow(block string, followed map[int]bool) string {
	if slices.ContainsFunc(b.Resources, func(r Resource) bool { return r.Address == block }) {
		return block
	}
	for i, m := range b.moves {
		from, to := slices.Concat(m.scope, m.from).block(), slices.Concat(m.scope, m.to).block()
		if followed[i] || !strings.HasPrefix(block+".", from+".") {
			continue
		}
		followed[i] = true
		found := b.follow(to+block[len(from):], followed)
		if found != "" {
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

package policy

import (
	"slices"

	"github.com/rigger/rigger/internal/resource"
)

// readerLists returns the secret_readers of each layer that has any. A reader is in all of them.
func (p *Policy) readerLists(scope resource.Scope) (lists [][]string) {
	for _, layer := range p.Layers(scope) {
		if len(layer.SecretReaders) > 0 {
			lists = append(lists, layer.SecretReaders)
		}
	}
	return lists
}

// NamesReaders reports whether the guardrails say who reads the secrets of a scope. Otherwise its owner does.
func (p *Policy) NamesReaders(scope resource.Scope) bool { return len(p.readerLists(scope)) > 0 }

// ReadsSecrets reports whether the caller may read the sensitive outputs and the states in a scope.
func (p *Policy) ReadsSecrets(caller resource.Caller, scope resource.Scope) bool {
	lists := p.readerLists(scope)
	switch {
	case !caller.Reaches(scope.Environment):
		return false
	case caller.Admin || len(lists) == 0:
		return caller.Owns(scope.Owner)
	}
	return !slices.ContainsFunc(lists, func(readers []string) bool { return !caller.Is(readers...) })
}

// WidensReaders reports whether a secret that passes from one scope to another may reach someone who is not among the
// readers that the first one names.
func (p *Policy) WidensReaders(from, to resource.Scope) bool {
	return slices.ContainsFunc(p.readerLists(from), func(readers []string) bool {
		within := func(others []string) bool {
			return !slices.ContainsFunc(others, func(ref string) bool { return !slices.Contains(readers, ref) })
		}
		return !slices.ContainsFunc(p.readerLists(to), within)
	})
}

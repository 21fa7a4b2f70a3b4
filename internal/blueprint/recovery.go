package blueprint

import (
	"cmp"
	"maps"
	"regexp"
	"slices"

	"github.com/rigger/rigger/internal/identity"
	"github.com/rigger/rigger/internal/resource"
)

var importForms = []string{resource.ImportLastSegment, resource.ImportName, resource.ImportARN}

// stateOnly matches the types whose objects exist nowhere but in the state, or on the worker's disk.
var stateOnly = regexp.MustCompile(`^(random|tls|null|time|local|archive|terraform)_`)

// StateOnly reports whether the objects of a type cannot outlast a state that lacks them.
func StateOnly(objectType string) bool { return stateOnly.MatchString(objectType) }

// Kinds returns the built-in table with what the manifest adds. The manifest's rows come first, and then those of the
// module's other types, since two types can have ARNs that look alike.
func (b *Blueprint) Kinds() identity.Table {
	var table, others identity.Table
	for _, objectType := range slices.Sorted(maps.Keys(b.Manifest.Recover)) {
		kind, given := identity.Builtin.Of(objectType), b.Manifest.Recover[objectType]
		kind.ID = cmp.Or(given.ID, kind.ID)
		if given.Service != "" {
			kind.Service, kind.ResourceType, kind.ImportID = given.Service, given.ResourceType, given.ImportID
		}
		table = append(table, kind)
	}
	declared := b.ResourceTypes()
	for _, kind := range identity.Builtin {
		_, given := b.Manifest.Recover[kind.Type]
		switch {
		case given:
		case slices.Contains(declared, kind.Type):
			table = append(table, kind)
		default:
			others = append(others, kind)
		}
	}
	return append(table, others...)
}

// CanRepeat reports whether creating an object of a type a second time does no harm.
func (b *Blueprint) CanRepeat(objectType string) bool {
	return StateOnly(objectType) || slices.Contains(b.Manifest.Repeatable, objectType) ||
		resource.VendorOfType(objectType).Repeatable.MatchString(objectType)
}

// canRecover reports whether Rigger has a way to settle a create of a type whose result it never heard.
func (b *Blueprint) canRecover(objectType string) bool {
	kind := b.Kinds().Of(objectType)
	return kind.ID != "" || kind.FoundByTag() || b.CanRepeat(objectType)
}

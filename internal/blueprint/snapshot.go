package blueprint

import (
	"maps"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/rigger/rigger/internal/resource"
)

// SnapshotInput returns the input that names a snapshot to restore, or nil.
func (b *Blueprint) SnapshotInput() *Variable {
	at := slices.IndexFunc(b.Variables, func(v Variable) bool { return v.SnapshotOf != "" })
	if at < 0 {
		return nil
	}
	return &b.Variables[at]
}

// RestoredAddress returns that of the object which the input restores, or "" unless there is just one.
func (b *Blueprint) RestoredAddress() string {
	input := b.SnapshotInput()
	found := slices.DeleteFunc(slices.Clone(b.Resources), func(r Resource) bool {
		return input == nil || r.Type != input.SnapshotOf
	})
	if len(found) != 1 || found[0].Counted || found[0].Keyed {
		return ""
	}
	return found[0].Address
}

// shapeSnapshot marks a variable as that input, if the manifest says so.
func (b *Blueprint) shapeSnapshot(v *Variable, input Input) error {
	v.SnapshotOf = resource.Fold(input.SnapshotOf)
	if v.SnapshotOf == "" {
		return nil
	}
	var types []string
	for _, vendor := range resource.Vendors {
		types = append(types, slices.Sorted(maps.Keys(vendor.Restorable))...)
	}
	for name, other := range b.Manifest.Inputs {
		if name != v.Name && other.SnapshotOf != "" {
			return resource.Invalid("", "Only one input can have snapshot_of.")
		}
	}
	switch {
	case !slices.Contains(types, v.SnapshotOf):
		return resource.Invalid("", "Rigger knows the snapshots of %s, and none of %.80s.", strings.Join(types, ", "),
			v.SnapshotOf)
	case v.ctyType != cty.String || v.Sensitive || !input.Fixed.IsZero():
		return resource.Invalid("", "%s names a snapshot, so it must be a string that is neither sensitive nor fixed.",
			v.Name)
	}
	return nil
}

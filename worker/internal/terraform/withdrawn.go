package terraform

import (
	"maps"
	"slices"

	"github.com/rigger/rigger/internal/planfile"
)

// WithdrawnOutputs names the outputs that have a value, and that the plan leaves null or sensitive. Terraform marks
// both sides of a change as sensitive if either is, so those that were secret already are among them.
func (r *PlanResult) WithdrawnOutputs() (names []string) {
	for _, name := range slices.Sorted(maps.Keys(r.Raw.OutputChanges)) {
		change := r.Raw.OutputChanges[name]
		gone := change.After == nil && !planfile.Covers(change.AfterUnknown)
		if change.Before != nil && (gone || planfile.Covers(change.AfterSensitive)) {
			names = append(names, name)
		}
	}
	return names
}

package compare

import (
	"slices"
	"strings"

	"github.com/rigger/rigger/internal/cloud"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/worker/internal/terraform"
)

// Spared is the drift that a narrow run must leave as it is.
type Spared []resource.Change

// Spare returns the drift that a plan would undo, and that unasked, the plan of the revision in force, would undo too.
func Spare(
	dialect *cloud.Dialect,
	inForce *resource.Resource, unasked *terraform.PlanResult,
	outcome *resource.Resource, planned *terraform.PlanResult,
) Spared {
	drifted := resource.Drift{Changes: Drift(dialect, inForce, unasked)}.Attributes()
	found := resource.NewDrift(Drift(dialect, outcome, planned), nil).Keep(func(address, path string) bool {
		// The provider's default tags, which are Rigger's own, cannot be ignored.
		return path == resource.PowerPath || drifted[address+"."+path].Path != "" && !dialect.Labels.Derived(path)
	})
	whole := unasked.Plan.Addresses(resource.Create, resource.Replace, resource.Delete)
	return slices.DeleteFunc(found.Changes, func(change resource.Change) bool {
		return len(change.Attributes) == 0 && !slices.Contains(whole, change.Address)
	})
}

// UndoneBy reports whether a planned change would undo any of it.
func (s Spared) UndoneBy(change resource.Change) bool {
	if change.Action != resource.Update {
		return slices.ContainsFunc(s, func(left resource.Change) bool { return left.Address == change.Address })
	}
	return slices.ContainsFunc(change.Attributes, func(a resource.AttributeChange) bool {
		return s.has(change.Address, a.Path)
	})
}

// ExceededBy reports whether an update does more than undo it.
func (s Spared) ExceededBy(update resource.Change) bool {
	return slices.ContainsFunc(update.Attributes, func(a resource.AttributeChange) bool {
		return !a.Unknown && !s.has(update.Address, a.Path)
	})
}

func (s Spared) has(address, path string) bool {
	for _, left := range s {
		for _, kept := range left.Attributes {
			if left.Address == address && strings.HasPrefix(path, kept.Path) {
				return true
			}
		}
	}
	return false
}

package resource

import (
	"slices"
	"strings"
)

// Unlisted names what a plan does beyond undoing the drift.
func (d Drift) Unlisted(plan *Plan) (names []string) {
	for _, change := range plan.Changes {
		var listed Change
		at := slices.IndexFunc(d.Changes, func(found Change) bool { return found.Address == change.Address })
		if at >= 0 {
			listed = d.Changes[at]
		}
		if change.Action != Update {
			if listed.Action != undoneBy[change.Action] {
				names = append(names, change.Address)
			}
			continue
		}
		for _, attribute := range change.Attributes {
			// What only the apply tells follows from the rest of the plan.
			if !attribute.Unknown && !listed.lists(attribute, change.RuleLists) {
				names = append(names, change.Address+"."+attribute.Path)
			}
		}
	}
	for _, action := range plan.Actions {
		names = append(names, action.Address)
	}
	return names
}

// undoneBy gives, for what a plan does to a whole object, the drift that this undoes.
var undoneBy = map[ChangeAction]ChangeAction{Create: Delete, Delete: Create, Replace: Replace, Import: Import}

// lists reports whether drift has a planned attribute, with the value that the plan found. Drift has a set whole where
// a plan goes item by item, so wholes are the plan's own sets.
func (c Change) lists(planned AttributeChange, wholes []AttributeChange) bool {
	for _, listed := range c.Attributes {
		if listed.Path == planned.Path {
			return digest(listed.After) == digest(planned.Before)
		}
		if strings.HasPrefix(planned.Path, listed.Path+"[") {
			return !slices.ContainsFunc(wholes, func(whole AttributeChange) bool {
				return whole.Path == listed.Path && digest(whole.Before) != digest(listed.After)
			})
		}
	}
	return false
}

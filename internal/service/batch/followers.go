package batch

import (
	"slices"
	"strings"

	"github.com/rigger/rigger/internal/resource"
)

// CodePlannedLater means that a resource takes outputs which an earlier turn of its batch or stack will make or may
// change, so no plan shows all that it will do. It is only a warning.
// Next step: none. It waits again for a deletion, a higher cost or a review that was not shown.
const CodePlannedLater = "planned_later"

// markFollowers says of each item whose sources may get new outputs that it is planned at its turn. Otherwise people
// would take it to stay as it is, or to do only what its plan shows.
func markFollowers(b *resource.Batch) {
	moving := map[string]bool{}
	for _, item := range b.Items {
		if item.Status != resource.ItemPlanned || item.Action != resource.Apply {
			continue
		}
		var sources []string
		for _, name := range item.After {
			if moving[name] {
				sources = append(sources, b.Item(name).Label())
			}
		}
		after := strings.Join(sources, " and ")
		switch {
		case len(sources) == 0 || item.Unplanned:
		case item.Dormant:
			item.Unplanned = true
		default:
			warning := resource.Errorf(CodePlannedLater, "%s is planned again at its turn, with the outputs that %s has then.",
				item.Label(), after)
			item.Warnings = append(slices.Clip(item.Warnings), warning)
		}
		moving[item.Name] = item.Unplanned || len(sources) > 0 || movesOutputs(item.Plan)
	}
}

// movesOutputs holds for any change of an object, since a plan lists only the outputs that it knows.
func movesOutputs(plan *resource.Plan) bool {
	return plan != nil && (!plan.Empty() || len(plan.Outputs) > 0 || slices.ContainsFunc(plan.Warnings, PlannedLater))
}

// PlannedLater reports whether a warning has CodePlannedLater.
func PlannedLater(warning *resource.Error) bool { return warning.Code == CodePlannedLater }

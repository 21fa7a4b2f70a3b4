// Package compare reads off a plan how the cloud differs from what Rigger applied. It does no I/O.
package compare

import (
	"cmp"
	"maps"
	"slices"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/rigger/rigger/client/exact"
	"github.com/rigger/rigger/internal/cloud"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/worker/internal/terraform"
)

// Drift turns a plan around: what it would undo is what happened.
func Drift(dialect *cloud.Dialect, res *resource.Resource, planned *terraform.PlanResult) []resource.Change {
	intended := map[string]resource.Change{}
	for _, change := range planned.Plan.Changes {
		intended[change.Address] = change
	}
	var drift []resource.Change
	for _, raw := range planned.Raw.ResourceChanges {
		found := resource.UpdateOf(raw.Address, raw.Type)
		change := intended[raw.Address]
		switch change.Action {
		case resource.Create:
			found.Action = resource.Delete
		case resource.Delete:
			found.Action = resource.Create
		case resource.Update, resource.Replace:
			found.Action, found.Attributes = change.Action, reversed(change, raw.Change)
		case resource.Import:
		}
		actual, ok := raw.Change.Before.(map[string]any)
		if ok && raw.Type == dialect.Machine.Type && raw.Mode == tfjson.ManagedResourceMode {
			power, drifted := res.PowerDrift(dialect.Machine.State(actual))
			if drifted {
				found.Attributes = append(found.Attributes, power)
			}
		}
		if found.Action != resource.Update || len(found.Attributes) > 0 {
			drift = append(drift, found)
		}
	}
	slices.SortFunc(drift, func(a, b resource.Change) int { return cmp.Compare(a.Address, b.Address) })
	return drift
}

// reversed lists the attributes that differ in their own right, not as a result of the plan.
func reversed(change resource.Change, raw *tfjson.Change) (attributes []resource.AttributeChange) {
	actual, _ := raw.Before.(map[string]any)
	wanted, _ := raw.After.(map[string]any)
	for _, attribute := range change.Attributes {
		if attribute.Unknown || change.Action == resource.Replace && !attribute.ForcesReplacement {
			continue
		}
		attribute.Before, attribute.After = attribute.After, attribute.Before
		name := resource.ListOf(attribute.Path)
		if name != "" && unordered(name, actual, wanted) {
			if slices.ContainsFunc(attributes, func(a resource.AttributeChange) bool { return a.Path == name }) {
				continue
			}
			attribute.Path, attribute.Before, attribute.After = name, wanted[name], actual[name]
			attribute.Sensitive = hides(raw.BeforeSensitive, name) || hides(raw.AfterSensitive, name)
			if attribute.Sensitive {
				attribute.Before, attribute.After = nil, nil
			}
		}
		attributes = append(attributes, attribute)
	}
	return attributes
}

// unordered tells a set of blocks, such as a group's rules, from a single nested block. A position in a set means
// nothing, so the set is shown, accepted and ignored whole.
func unordered(name string, actual, wanted map[string]any) bool {
	has, _ := actual[name].([]any)
	wants, _ := wanted[name].([]any)
	return name == "ingress" || name == "egress" || len(has) != 1 || len(wants) != 1
}

// hides reports whether a mask of sensitive values marks anything in an attribute.
func hides(mask any, name string) bool {
	attributes, ok := mask.(map[string]any)
	return !ok && mask == true || terraform.Marked(attributes[name])
}

// GrownDisks returns, as drift, the disks that a plan would make smaller.
func GrownDisks(dialect *cloud.Dialect, plan resource.Plan) (grown []resource.Change) {
	for _, change := range plan.Changes {
		for _, size := range change.Attributes {
			growsOnly := change.Action == resource.Update && size.Path == dialect.GrowsOnly[change.Type]
			if growsOnly && size.After != nil && exact.Float(size.After) < exact.Float(size.Before) {
				size.Before, size.After = size.After, size.Before
				grown = append(grown, resource.UpdateOf(change.Address, change.Type, size))
			}
		}
	}
	return grown
}

// Updates reports whether a plan gives an attribute a known new value.
func Updates(plan *resource.Plan, address, path string) bool {
	return plan != nil && slices.ContainsFunc(plan.Changes, func(change resource.Change) bool {
		return change.Address == address && change.Action == resource.Update &&
			slices.ContainsFunc(change.Attributes, func(a resource.AttributeChange) bool {
				return a.Path == path && !a.Unknown
			})
	})
}

// Names returns the ADDRESS.PATH of each attribute.
func Names(changes []resource.Change) []string {
	return slices.Sorted(maps.Keys(resource.Drift{Changes: changes}.Attributes()))
}

package worker

import (
	"context"
	"slices"
	"strings"

	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/worker/internal/terraform"
)

// spareDrift takes out of a narrow run's plan all that the revision in force would do too, since nobody asked for that.
func (j *job) spareDrift(ctx context.Context) error {
	if !j.run.Options.Narrow {
		return nil
	}
	unasked := &terraform.PlanResult{}
	if !j.planned.Plan.Empty() {
		if err := j.under(ctx, j.attempt.Resource.Revision, func(ctx context.Context) (err error) {
			unasked, err = j.workspace.Plan(ctx, terraform.PlanOptions{})
			return err
		}); err != nil {
			return err
		}
	}
	j.spared = j.sparing(unasked)
	if !slices.ContainsFunc(j.planned.Plan.Changes, j.spares) {
		return nil
	}
	for _, attribute := range attributeNames(j.spared) {
		address, path, ok := j.blueprint.SplitAttribute(attribute)
		if ok && path != resource.PowerPath && !strings.HasPrefix(address, "module.") {
			if err := j.workspace.Ignore(address, path); err != nil {
				return err
			}
		}
	}
	j.runLog.infof("Planning again, to leave alone what was changed outside Rigger.")
	var err error
	if j.planned, err = j.workspace.Plan(ctx, terraform.PlanOptions{}); err != nil || !slices.ContainsFunc(j.planned.Plan.Changes, j.spares) {
		return err
	}
	return j.planAround(ctx)
}

// sparing returns the drift that the plan would undo and that the plan of the revision in force would undo too.
func (j *job) sparing(unasked *terraform.PlanResult) []resource.Change {
	var attributes map[string]resource.AttributeChange
	if unasked.Raw != nil {
		attributes = resource.Drift{Changes: j.driftOf(j.attempt.Resource, unasked)}.Attributes()
	}
	found := resource.NewDrift(j.driftOf(j.attempt.Outcome(), j.planned), nil).Keep(func(address, path string) bool {
		// The provider's default tags, which are Rigger's own, cannot be ignored.
		return path == resource.PowerPath || attributes[address+"."+path].Path != "" && !j.dialect.Labels.Derived(path)
	})
	return slices.DeleteFunc(found.Changes, func(change resource.Change) bool {
		return len(change.Attributes) == 0 && !slices.Contains(unasked.Plan.Addresses(resource.Create, resource.Replace, resource.Delete), change.Address)
	})
}

// spares reports whether a planned change would undo something that the run must leave.
func (j *job) spares(change resource.Change) bool {
	return slices.ContainsFunc(j.spared, func(left resource.Change) bool {
		return left.Address == change.Address && (change.Action != resource.Update || slices.ContainsFunc(change.Attributes, func(a resource.AttributeChange) bool {
			return slices.ContainsFunc(left.Attributes, func(kept resource.AttributeChange) bool { return strings.HasPrefix(a.Path, kept.Path) })
		}))
	})
}

// planAround plans only the objects that can be changed without undoing drift. No setting ignores a missing object.
func (j *job) planAround(ctx context.Context) (err error) {
	var targets []string
	for _, change := range j.planned.Plan.Changes {
		if !j.spares(change) {
			targets = append(targets, change.Address)
		} else if change.Action == resource.Update && j.asksOf(change) {
			return j.entangled(change)
		}
	}
	if j.planned, err = j.workspace.Plan(ctx, terraform.PlanOptions{Targets: targets, RefreshOnly: targets == nil}); err != nil {
		return err
	}
	if at := slices.IndexFunc(j.planned.Plan.Changes, j.spares); at >= 0 {
		return j.entangled(j.planned.Plan.Changes[at])
	}
	return nil
}

// asksOf reports whether an update does more than undo drift.
func (j *job) asksOf(change resource.Change) bool {
	return slices.ContainsFunc(change.Attributes, func(a resource.AttributeChange) bool {
		return !a.Unknown && !j.spares(resource.Change{Address: change.Address, Action: resource.Update, Attributes: []resource.AttributeChange{a}})
	})
}

func (j *job) entangled(change resource.Change) error {
	return resource.Errorf(resource.CodeNotInPlace, "This change cannot be made without also undoing what happened to %s outside Rigger.", change.Address).
		WithHint("Check %s and revert the drift, then ask again.", j.run.ResourceName)
}

package worker

import (
	"cmp"
	"context"
	"maps"
	"slices"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/rigger/rigger/internal/cloud"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/statefile"
	"github.com/rigger/rigger/worker/internal/terraform"
)

// compare reads the drift off the plan. Terraform's own list of drift would not do: it holds values that the cloud computes,
// and lacks whatever a refresh has since written into the state.
func (j *job) compare(ctx context.Context) error {
	var objects []statefile.Object
	for _, raw := range j.planned.Raw.ResourceChanges {
		if attributes, ok := raw.Change.Before.(map[string]any); ok && raw.Mode == tfjson.ManagedResourceMode && !slices.Contains(j.foreign, raw.Address) {
			objects = append(objects, statefile.Object{Address: raw.Address, Type: raw.Type, ID: cloud.Text(attributes, "id"), ARN: cloud.Text(attributes, "arn"), Attributes: attributes})
		}
	}
	instances, err := j.survey(ctx, objects)
	if err != nil {
		return err
	}
	unplanned := j.accessDrift(instances, func(address, path string) bool { return !updates(&j.planned.Plan, address, path) })
	drift := resource.NewDrift(j.driftOf(j.attempt.Wanted, j.planned), nil).With(unplanned)
	j.result.Drift = slices.DeleteFunc(drift.Changes, func(change resource.Change) bool { return slices.Contains(j.foreign, change.Address) })
	for _, object := range cloud.ExistingIn(j.planned.Raw.ResourceChanges) {
		if slices.Contains(j.foreign, object.Address) {
			j.result.Drift = append(j.result.Drift, resource.Change{Address: object.Address, Type: object.Type, Action: resource.Delete})
		}
	}
	j.result.Lasting = attributeNames(slices.Concat(j.grownDisks(), unplanned))
	j.result.Access, j.result.Fingerprint = expectations(instances), j.fingerprintOf(objects, instances)

	if len(j.result.Drift) == 0 {
		j.runLog.infof("%s has what Rigger applied.", j.dialect.Name)
	}
	found := j.attempt.Resource.Watch.Outside(resource.NewDrift(j.result.Drift, nil))
	for _, change := range found.Changes {
		if change.Action == resource.Delete {
			j.runLog.warnf("%s is gone from %s.", change.Address, j.dialect.Name)
		}
		for _, attribute := range change.Attributes {
			j.runLog.warnf("%s.%s was changed outside Rigger.", change.Address, attribute.Path)
		}
	}
	lacking := resource.NewDrift(j.result.Drift, nil).Status == resource.DriftMissing
	j.result.Seen, err = j.observeAside(ctx, objects, lacking)
	return err
}

// driftOf turns a plan around: what it would undo is what happened.
func (j *job) driftOf(res *resource.Resource, planned *terraform.PlanResult) []resource.Change {
	intended := map[string]resource.Change{}
	for _, change := range planned.Plan.Changes {
		intended[change.Address] = change
	}
	var drift []resource.Change
	for _, raw := range planned.Raw.ResourceChanges {
		found := resource.Change{Address: raw.Address, Type: raw.Type, Action: resource.Update}
		switch change := intended[raw.Address]; change.Action {
		case resource.Create:
			found.Action = resource.Delete
		case resource.Delete:
			found.Action = resource.Create
		case resource.Update, resource.Replace:
			found.Action, found.Attributes = change.Action, reversed(change, raw.Change)
		case resource.Import:
		}
		if actual, ok := raw.Change.Before.(map[string]any); ok && raw.Type == j.dialect.Machine.Type && raw.Mode == tfjson.ManagedResourceMode {
			if power, drifted := res.PowerDrift(j.dialect.Machine.State(actual)); drifted {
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
			if attribute.Sensitive = hides(raw.BeforeSensitive, name) || hides(raw.AfterSensitive, name); attribute.Sensitive {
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
	return !ok && mask == true || marked(attributes[name])
}

func marked(mask any) bool {
	switch mask := mask.(type) {
	case []any:
		return slices.ContainsFunc(mask, marked)
	case map[string]any:
		for _, inner := range mask {
			if marked(inner) {
				return true
			}
		}
	}
	return mask == true
}

// fingerprintOf returns what a sweep should see of the objects.
func (j *job) fingerprintOf(objects []statefile.Object, instances []surveyed) resource.Fingerprint {
	snapshots := make([]resource.Snapshot, len(objects))
	for i, object := range objects {
		snapshots[i] = resource.Snapshot{Type: object.Type, Attributes: maps.Clone(object.Attributes)}
		if at := slices.IndexFunc(instances, func(s surveyed) bool { return s.id == object.ID }); at >= 0 {
			snapshots[i].Attributes[resource.AccessAttribute] = instances[at].actual
		}
	}
	outcome := j.attempt.Outcome()
	outcome.Watch.Access = expectations(instances)
	return outcome.Fingerprint(snapshots, j.dialect.IgnoredTags)
}

// attributeNames returns the ADDRESS.PATH of each attribute.
func attributeNames(changes []resource.Change) []string {
	return slices.Sorted(maps.Keys(resource.Drift{Changes: changes}.Attributes()))
}

package worker

import (
	"context"
	"maps"
	"slices"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/rigger/rigger/internal/cloud"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/statefile"
	"github.com/rigger/rigger/internal/work"
	"github.com/rigger/rigger/worker/internal/compare"
)

// compare reads the drift off the plan. Terraform's own list of drift would not do: it holds values that the cloud computes,
// and lacks whatever a refresh has since written into the state.
func (p *proposal) compare(ctx context.Context) (result work.Result, _ error) {
	var objects []statefile.Object
	for _, raw := range p.planned.Raw.ResourceChanges {
		if attributes, ok := raw.Change.Before.(map[string]any); ok && raw.Mode == tfjson.ManagedResourceMode && !slices.Contains(p.foreign, raw.Address) {
			objects = append(objects, statefile.Object{Address: raw.Address, Type: raw.Type, ID: cloud.Text(attributes, "id"), ARN: cloud.Text(attributes, "arn"), Attributes: attributes})
		}
	}
	instances, err := p.survey(ctx, objects)
	if err != nil {
		return result, err
	}
	unplanned := p.accessDrift(instances, func(address, path string) bool { return !compare.Updates(&p.planned.Plan, address, path) })
	drift := resource.NewDrift(compare.Drift(p.dialect, p.wanted, p.planned), nil).With(unplanned)
	result.Drift = slices.DeleteFunc(drift.Changes, func(change resource.Change) bool { return slices.Contains(p.foreign, change.Address) })
	for _, object := range cloud.ExistingIn(p.planned.Raw.ResourceChanges) {
		if slices.Contains(p.foreign, object.Address) {
			result.Drift = append(result.Drift, resource.Change{Address: object.Address, Type: object.Type, Action: resource.Delete})
		}
	}
	result.Lasting = compare.Names(slices.Concat(compare.GrownDisks(p.dialect, p.planned.Plan), unplanned))
	result.Access, result.Fingerprint = expectations(instances), p.fingerprintOf(objects, instances)

	if len(result.Drift) == 0 {
		p.runLog.Infof("%s has what Rigger applied.", p.dialect.Name)
	}
	found := p.Resource.Watch.Outside(resource.NewDrift(result.Drift, nil))
	for _, change := range found.Changes {
		if change.Action == resource.Delete {
			p.runLog.Warnf("%s is gone from %s.", change.Address, p.dialect.Name)
		}
		for _, attribute := range change.Attributes {
			p.runLog.Warnf("%s.%s was changed outside Rigger.", change.Address, attribute.Path)
		}
	}
	lacking := resource.NewDrift(result.Drift, nil).Status == resource.DriftMissing
	result.Seen, err = p.observeAside(ctx, objects, lacking)
	return result, err
}

// fingerprintOf returns what a sweep should see of the objects.
func (b *bench) fingerprintOf(objects []statefile.Object, instances []surveyed) resource.Fingerprint {
	snapshots := make([]resource.Snapshot, len(objects))
	for i, object := range objects {
		snapshots[i] = resource.Snapshot{Type: object.Type, Attributes: maps.Clone(object.Attributes)}
		if at := slices.IndexFunc(instances, func(s surveyed) bool { return s.id == object.ID }); at >= 0 {
			snapshots[i].Attributes[resource.AccessAttribute] = instances[at].actual
		}
	}
	outcome := b.outcome()
	outcome.Watch.Access = expectations(instances)
	return outcome.Fingerprint(snapshots, b.dialect.IgnoredTags)
}

package worker

import (
	"context"
	"maps"
	"slices"

	"github.com/rigger/rigger/internal/cloud"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/statefile"
	"github.com/rigger/rigger/internal/work"
	"github.com/rigger/rigger/worker/internal/compare"
)

// compare reads the drift off the plan. Terraform's own list of drift would not do: it holds values that the cloud
// computes, and lacks whatever a refresh has since written into the state.
func (p *proposal) compare(ctx context.Context) (result work.Result, _ error) {
	var objects []statefile.Object
	var passed []resource.Change
	for _, read := range cloud.ExistingIn(p.planned.Raw.ResourceChanges) {
		if slices.Contains(p.foreign, read.Address) {
			passed = append(passed, resource.Change{Address: read.Address, Type: read.Type, Action: resource.Delete})
			continue
		}
		objects = append(objects, statefile.Object{
			Address: read.Address, Type: read.Type, ID: read.Text("id"), ARN: read.Text("arn"),
			Attributes: read.Attributes,
		})
	}
	instances, err := p.survey(ctx, objects)
	if err != nil {
		return result, err
	}
	unplanned := p.accessDrift(instances, func(address, path string) bool {
		return !compare.Updates(&p.planned.Plan, address, path)
	})
	drift := resource.NewDrift(compare.Drift(p.dialect, p.wanted, p.planned), nil).With(unplanned)
	isForeign := func(change resource.Change) bool { return slices.Contains(p.foreign, change.Address) }
	result.Drift = append(slices.DeleteFunc(drift.Changes, isForeign), passed...)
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
	// A sweep compares this with what it lists in the resource's own account.
	elsewhere := map[string]bool{}
	for _, held := range b.state.Parsed().Objects {
		elsewhere[held.Address] = held.OtherAccount(b.wanted) != ""
	}
	objects = slices.DeleteFunc(slices.Clone(objects), func(o statefile.Object) bool { return elsewhere[o.Address] })
	snapshots := make([]resource.Snapshot, len(objects))
	for i, object := range objects {
		snapshots[i] = resource.Snapshot{Type: object.Type, Attributes: maps.Clone(object.Attributes)}
		at := slices.IndexFunc(instances, func(s surveyed) bool { return s.id == object.ID })
		if at >= 0 {
			snapshots[i].Attributes[resource.AccessAttribute] = instances[at].actual
		}
	}
	outcome := b.outcome()
	outcome.Watch.Access = expectations(instances)
	return outcome.Fingerprint(snapshots, b.dialect.IgnoredTags)
}

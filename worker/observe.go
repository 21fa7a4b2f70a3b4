package worker

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/rigger/rigger/internal/cloud"
	"github.com/rigger/rigger/internal/price"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/statefile"
	"github.com/rigger/rigger/internal/work"
	"github.com/rigger/rigger/worker/internal/terraform"
)

// lookLimit bounds the look at what a run left, for which someone who cancelled it is waiting.
const lookLimit = time.Minute

// takeResult notes what exists, from a state that a successful run has brought up to date.
func (j *job) takeResult() {
	state := j.state.parsed()
	outputs := plainOutputs(state)
	if !j.run.Action.Creates() {
		outputs = j.withoutUnapplied(outputs, state.Objects)
	}
	lacking := resource.NewDrift(j.spared, nil).Status == resource.DriftMissing
	j.result.Seen = j.observation(state.Objects, outputs, lacking)
}

func plainOutputs(state *statefile.State) map[string]any {
	outputs := map[string]any{}
	for name, output := range state.Outputs {
		if !output.Sensitive {
			outputs[name] = output.Value
		}
	}
	return outputs
}

// observation sums objects up. Terraform keeps the old value of an output whose object is gone, so if some are lacking
// it leaves out each text that none of the rest accounts for.
func (j *job) observation(objects []statefile.Object, outputs map[string]any, lacking bool) *resource.Observation {
	j.withholdCopies(outputs)
	seen := &resource.Observation{Outputs: outputs}
	var billed []price.Object
	for _, object := range objects {
		if j.dialect.Holds(object.Type) {
			address := cmp.Or(object.Address, object.ID)
			billed = append(billed, price.Object{Address: address, Type: object.Type, Values: object.Attributes})
		}
		if instance := j.dialect.Instance(object.Attributes, j.attempt.Wanted.Region); object.Type == j.dialect.Machine.Type && instance.Power != resource.PowerAbsent {
			seen.Instances = append(seen.Instances, instance)
		}
	}
	seen.Charges = j.dialect.Meters.Charges(j.attempt.Wanted.Region, billed...)
	maps.DeleteFunc(outputs, func(_ string, value any) bool {
		_, isText := value.(string)
		return lacking && (value == nil || isText && !accountsFor(objects, value))
	})
	return seen
}

// accountsFor reports whether an output is a text that one of some objects has, or that holds the id of one.
func accountsFor(objects []statefile.Object, value any) bool {
	output, isText := value.(string)
	return isText && slices.ContainsFunc(objects, func(object statefile.Object) bool {
		named := object.ID != "" && strings.Contains(output, object.ID)
		return named || slices.Contains(cloud.Texts(object.Attributes), output)
	})
}

// observeAside is for a check, which writes no state. Where the cloud has moved, only a plan to refresh it has the outputs.
func (j *job) observeAside(ctx context.Context, objects []statefile.Object, lacking bool) (*resource.Observation, error) {
	outputs := plainOutputs(j.state.parsed())
	if lacking || j.planned.Drift.Empty() {
		return j.observation(objects, j.withoutUnapplied(outputs, objects), lacking), nil
	}
	refreshed, err := j.workspace.Plan(ctx, terraform.PlanOptions{RefreshOnly: true})
	if err != nil {
		return nil, err
	}
	for name, output := range refreshed.Raw.OutputChanges {
		if _, shown := outputs[name]; shown && !marked(output.AfterUnknown) && !marked(output.AfterSensitive) {
			outputs[name] = output.After
		}
	}
	return j.observation(objects, j.withoutUnapplied(outputs, objects), false), nil
}

// lookBack records what a run that began to apply has left, when it ends early or waits again. It never changes how
// the run ends: if it cannot look, the service says so.
func (j *job) lookBack() {
	ctx, cancel := context.WithTimeout(j.tenure.working, min(lookLimit, j.config.Worker.PlanTimeout))
	defer cancel()
	if j.run.Action == resource.Adopt || !j.tenure.safe() {
		return
	}
	j.runLog.infof("Looking at what the run has left.")
	found, err := j.aftermath(ctx)
	if j.state != nil {
		err = cmp.Or(j.state.secure(j.workspace), err)
	}
	if err != nil {
		j.runLog.warnf("Rigger could not look. %s", j.explain(cmp.Or(context.Cause(ctx), err)).Message)
		return
	}
	j.left = &found
}

func (j *job) aftermath(ctx context.Context) (found work.Aftermath, err error) {
	if j.workspace == nil {
		err = j.prepare(ctx)
	} else if j.session == nil {
		err = j.authorize(ctx, reading)
	}
	if err != nil {
		return found, err
	}
	// The cloud is asked first: it fails fastest, and knows of an instance whose launch Terraform did not live to note.
	live, err := j.tagged(ctx)
	if err != nil {
		return found, err
	}
	found.Restarted = j.restarted
	rest, raw, err := j.remainder(ctx)
	state := j.state.parsed()
	if found.Unsure = err != nil; err == nil && j.attempt.Shown != nil {
		found.Done = j.attempt.Shown.Done(rest)
		found.Lists = listsAsLeft(found.Done, raw)
	}
	objects := slices.DeleteFunc(slices.Clone(state.Objects), func(held statefile.Object) bool {
		// A state that could not be refreshed may hold an instance that is gone.
		return found.Unsure && held.Type == j.dialect.Machine.Type && j.dialect.RegionOf(held.Attributes, j.attempt.Wanted.Region) == j.attempt.Wanted.Region
	})
	for _, object := range live {
		if object.Type == j.dialect.Machine.Type && !slices.ContainsFunc(objects, func(held statefile.Object) bool { return same(held, object) }) {
			objects = append(objects, statefile.Object{Type: object.Type, ID: object.ID, Attributes: object.Attributes})
		}
	}
	for _, object := range state.Objects {
		power, differs := j.attempt.Resource.PowerDrift(j.dialect.Machine.State(object.Attributes))
		if differs && object.Type == j.dialect.Machine.Type && power.After != string(j.attempt.Resource.Power) {
			found.Done = append(found.Done, resource.Change{Address: object.Address, Type: object.Type, Action: resource.Update, Attributes: []resource.AttributeChange{power}})
		}
	}
	// They were read under the run's inputs, which may leave one empty although its object is still there.
	outputs := maps.Clone(j.attempt.Resource.Outputs)
	for name, value := range plainOutputs(state) {
		// If nothing was changed, a new value that no object has only echoes an input that was not applied.
		echo := len(found.Done) == 0 && !found.Unsure && value != "" && !accountsFor(objects, value)
		if outputs != nil && value != nil && !echo {
			outputs[name] = value
		}
	}
	if j.attempt.Resource.Applied {
		outputs = lastApplied(j.attempt.Resource.Outputs, outputs, objects)
	}
	lost := slices.ContainsFunc(found.Done, func(change resource.Change) bool { return change.Action == resource.Delete })
	found.Observation = *j.observation(objects, outputs, lost)
	return found, nil
}

// remainder refreshes the state, and returns what the run would still have to do, with the objects if it read any.
func (j *job) remainder(ctx context.Context) (*resource.Plan, []*tfjson.ResourceChange, error) {
	destroying := j.run.Action == resource.Destroy
	switch empty := len(j.state.parsed().Objects) == 0; {
	case empty && destroying:
		return &resource.Plan{}, nil, nil
	case empty && !j.attempt.Resource.Applied:
		return j.attempt.Shown, nil, nil
	}
	if err := j.refresh(ctx); err != nil || j.attempt.Shown == nil {
		return nil, nil, err
	}
	rest, err := j.workspace.Plan(ctx, terraform.PlanOptions{Destroy: destroying})
	if err != nil {
		return nil, nil, err
	}
	// Terraform does not plan the access that the run was to put back, so it cannot tell whether that is done.
	asked := j.attempt.Resource.Watch.BriefFor(j.run).Reverted
	rest.Plan.Amend(resource.Drift{Changes: j.attempt.Shown.Changes}.Only(asked).Changes)
	return &rest.Plan, rest.Raw.ResourceChanges, nil
}

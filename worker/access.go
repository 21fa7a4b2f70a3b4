package worker

import (
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/rigger/rigger/internal/cloud"
	"github.com/rigger/rigger/internal/periodic"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/statefile"
)

// codeNotReverted means that the cloud would not take an instance's access back.
// Next step: put it back by hand, or accept or ignore it.
const codeNotReverted = "not_reverted"

// surveyed is an instance with the access that it has, and that it should have.
type surveyed struct {
	address, id      string
	actual, expected resource.Access
}

// survey reads the access of the instances among the objects.
func (j *job) survey(ctx context.Context, objects []statefile.Object) (instances []surveyed, err error) {
	keeper, ok := j.session.(cloud.AccessKeeper)
	if !ok {
		return nil, nil
	}
	accepted := j.attempt.Resource.Watch.BriefFor(j.run).Accepted
	for _, object := range objects {
		if object.Type != j.dialect.Machine.Type || object.Deposed {
			continue
		}
		actual, err := keeper.Access(ctx, object.ID)
		if resource.CodeOf(err) == cloud.CodeMissing {
			continue
		} else if err != nil {
			return nil, err
		}
		expected := maps.Clone(actual)
		remembered, watched := j.attempt.Resource.Watch.Access[object.ID]
		if !watched {
			remembered = j.accessInState(keeper, object, actual)
		}
		maps.Copy(expected, remembered)
		for path := range actual {
			if value, ok := accepted[object.Address+"."+path]; ok {
				expected[path] = value
			} else if j.configured(object.Address, path) {
				expected[path] = actual[path] // The plan sees to it.
			}
		}
		instances = append(instances, surveyed{object.Address, object.ID, actual, expected})
	}
	return instances, nil
}

// accessInState tells what an instance that is not watched yet had when its state was written.
func (j *job) accessInState(keeper cloud.AccessKeeper, instance statefile.Object, actual resource.Access) resource.Access {
	var attributes map[string]any
	var all []map[string]any
	for _, object := range j.state.opening.Objects {
		if all = append(all, object.Attributes); object.Type == instance.Type && object.ID == instance.ID {
			attributes = object.Attributes
		}
	}
	if attributes == nil {
		return nil
	}
	access := keeper.AccessInState(attributes, all, actual)
	// Any apply takes a profile that was attached by hand into the state, so the input is the better witness.
	if input := j.blueprint.Manifest.Attributes[instance.Address+"."+resource.ProfilePath]; input != "" && j.attempt.Resource.Inputs[input] == nil {
		access[resource.ProfilePath] = nil
	}
	return access
}

// configured reports whether the root module gives an attribute a value, so that a plan shows any change to it.
func (j *job) configured(address, path string) bool {
	plan := j.planned.Raw
	block, _, _ := strings.Cut(address, "[")
	if plan.Config == nil || plan.Config.RootModule == nil {
		return false
	}
	resources := plan.Config.RootModule.Resources
	at := slices.IndexFunc(resources, func(r *tfjson.ConfigResource) bool { return r.Address == block })
	if at < 0 {
		return false
	}
	name, inner, nested := strings.Cut(path, "[0].")
	expression := resources[at].Expressions[name]
	if nested && expression != nil && len(expression.NestedBlocks) == 1 {
		expression = expression.NestedBlocks[0][inner]
	}
	if expression == nil || expression.ExpressionData == nil {
		return false
	}
	input := j.blueprint.Manifest.Attributes[address+"."+path]
	if input == "" && len(expression.References) == 1 {
		input = strings.TrimPrefix(expression.References[0], "var.")
	}
	variable := plan.Variables[input]
	return variable == nil || variable.Value != nil && variable.Value != ""
}

// accessDrift lists the differences that are not ignored and that count.
func (j *job) accessDrift(instances []surveyed, counts func(address, path string) bool) (drift []resource.Change) {
	outcome := j.attempt.Outcome()
	for _, instance := range instances {
		differences := slices.DeleteFunc(instance.expected.Differences(instance.actual), func(a resource.AttributeChange) bool {
			return outcome.IgnoresAccess(a.Path) || !counts(instance.address, a.Path)
		})
		if len(differences) > 0 {
			drift = append(drift, resource.Change{Address: instance.address, Type: j.dialect.Machine.Type, Action: resource.Update, Attributes: differences})
		}
	}
	return drift
}

func expectations(instances []surveyed) map[string]resource.Access {
	expected := map[string]resource.Access{}
	for _, instance := range instances {
		expected[instance.id] = instance.expected
	}
	return expected
}

// planAccess adds to the plan the access that a person has asked to have put back.
func (j *job) planAccess(ctx context.Context) error {
	asked := j.attempt.Resource.Watch.BriefFor(j.run).Reverted
	if len(asked) == 0 {
		return nil
	}
	var staying []statefile.Object
	for _, raw := range j.instanceChanges() {
		if cloud.Stays(raw) {
			staying = append(staying, statefile.Object{Address: raw.Address, Type: raw.Type, ID: cloud.Text(raw.Change.Before, "id")})
		}
	}
	instances, err := j.survey(ctx, staying)
	if err != nil {
		return err
	}
	reverts := j.accessDrift(instances, func(address, path string) bool {
		return slices.Contains(asked, address+"."+path) && !updates(&j.planned.Plan, address, path)
	})
	j.reverts = map[string]resource.Access{}
	for _, revert := range reverts {
		id := instances[slices.IndexFunc(instances, func(s surveyed) bool { return s.address == revert.Address })].id
		j.reverts[id] = resource.Access{}
		for i, a := range revert.Attributes {
			j.reverts[id][a.Path] = a.Before
			revert.Attributes[i].Before, revert.Attributes[i].After = a.After, a.Before
		}
	}
	j.planned.Plan.Amend(reverts)
	return nil
}

// revertAccess carries out what planAccess added, and succeeds only once the cloud shows it.
func (j *job) revertAccess(ctx context.Context) (acted bool, err error) {
	keeper, _ := j.session.(cloud.AccessKeeper) // Without one, nothing was found to put back.
	for _, id := range slices.Sorted(maps.Keys(j.reverts)) {
		wanted := j.reverts[id]
		j.runLog.infof("Putting back %s of instance %s.", strings.Join(slices.Sorted(maps.Keys(wanted)), ", "), id)
		if err := keeper.SetAccess(ctx, id, wanted); err != nil {
			return true, err
		}
		for deadline := time.Now().Add(j.config.Worker.Settle); ; {
			actual, err := keeper.Access(ctx, id)
			if err != nil {
				return true, err
			}
			left := wanted.Differences(actual)
			if len(left) == 0 {
				break
			}
			if time.Now().After(deadline) {
				return true, resource.Errorf(codeNotReverted, "Rigger could not put back %s of instance %s: it is %v, and was %v.", left[0].Path, id, left[0].After, left[0].Before).
					WithHint("Put it back in %s, or accept or ignore it.", j.dialect.Name)
			}
			if err := periodic.Sleep(ctx, time.Second); err != nil {
				return true, err
			}
		}
	}
	return len(j.reverts) > 0, nil
}

// takeAccess ends an apply or an adoption. What the run has set is expected from now on, and any other difference is
// the drift that it leaves.
func (j *job) takeAccess(ctx context.Context) error {
	objects := j.state.parsed().Objects
	instances, err := j.survey(ctx, objects)
	if err != nil {
		return err
	}
	keeper, _ := j.session.(cloud.AccessKeeper)
	// The run's own plan is that of an earlier attempt, if there was one.
	for _, plan := range []*resource.Plan{&j.planned.Plan, j.run.Plan} {
		for _, instance := range instances {
			for path, value := range instance.actual {
				rewired := plan != nil && slices.ContainsFunc(plan.Changes, func(change resource.Change) bool { return keeper.Rewires(change.Type, path) })
				if updates(plan, instance.address, path) || rewired {
					instance.expected[path] = value
				}
			}
		}
	}
	left := j.accessDrift(instances, func(string, string) bool { return true })
	for _, name := range attributeNames(left) {
		j.runLog.warnf("%s was changed outside Rigger. No input sets it, so it stays until someone reverts, accepts or ignores it.", name)
	}
	lasting := resource.NewDrift(j.grown, nil).With(left)
	j.result.Drift, j.result.Lasting = lasting.With(j.spared).Changes, attributeNames(lasting.Changes)
	j.result.Access, j.result.Fingerprint = expectations(instances), j.fingerprintOf(objects, instances)
	return nil
}

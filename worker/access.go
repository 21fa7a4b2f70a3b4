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
	"github.com/rigger/rigger/internal/work"
	"github.com/rigger/rigger/worker/internal/compare"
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
func (p *proposal) survey(ctx context.Context, objects []statefile.Object) (instances []surveyed, err error) {
	keeper, ok := p.session.(cloud.AccessKeeper)
	if !ok {
		return nil, nil
	}
	accepted := p.Resource.Watch.BriefFor(p.Run).Accepted
	for _, object := range objects {
		if object.Type != p.dialect.Machine.Type || object.Deposed {
			continue
		}
		actual, err := keeper.Access(ctx, object.ID)
		if resource.CodeOf(err) == cloud.CodeMissing {
			continue
		} else if err != nil {
			return nil, err
		}
		expected := maps.Clone(actual)
		remembered, watched := p.Resource.Watch.Access[object.ID]
		if !watched {
			remembered = p.accessInState(keeper, object, actual)
		}
		maps.Copy(expected, remembered)
		for path := range actual {
			value, ok := accepted[object.Address+"."+path]
			if ok {
				expected[path] = value
			} else if p.configured(object.Address, path) {
				expected[path] = actual[path] // The plan sees to it.
			}
		}
		instances = append(instances, surveyed{object.Address, object.ID, actual, expected})
	}
	return instances, nil
}

// accessInState tells what an instance that is not watched yet had when its state was written.
func (b *bench) accessInState(
	keeper cloud.AccessKeeper, instance statefile.Object, actual resource.Access,
) resource.Access {
	var attributes map[string]any
	var all []map[string]any
	for _, object := range b.state.Opening().Objects {
		all = append(all, object.Attributes)
		if object.Type == instance.Type && object.ID == instance.ID {
			attributes = object.Attributes
		}
	}
	if attributes == nil {
		return nil
	}
	access := keeper.AccessInState(attributes, all, actual)
	// Any apply takes a profile that was attached by hand into the state, so the input is the better witness.
	input := b.blueprint.Manifest.Attributes[instance.Address+"."+resource.ProfilePath]
	if input != "" && b.Resource.Inputs[input] == nil {
		access[resource.ProfilePath] = nil
	}
	return access
}

// configured reports whether the root module gives an attribute a value, so that a plan shows any change to it.
func (p *proposal) configured(address, path string) bool {
	plan := p.planned.Raw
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
	input := p.blueprint.Manifest.Attributes[address+"."+path]
	if input == "" && len(expression.References) == 1 {
		input = strings.TrimPrefix(expression.References[0], "var.")
	}
	variable := plan.Variables[input]
	return variable == nil || variable.Value != nil && variable.Value != ""
}

// accessDrift lists the differences that are not ignored and that count.
func (b *bench) accessDrift(instances []surveyed, counts func(address, path string) bool) (drift []resource.Change) {
	outcome := b.outcome()
	for _, instance := range instances {
		differences := instance.expected.Differences(instance.actual)
		differences = slices.DeleteFunc(differences, func(a resource.AttributeChange) bool {
			return outcome.IgnoresAccess(a.Path) || !counts(instance.address, a.Path)
		})
		if len(differences) > 0 {
			drift = append(drift, resource.UpdateOf(instance.address, b.dialect.Machine.Type, differences...))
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

// planAccess adds to the plan the access that a person has asked to have put back, and returns it by instance.
func (p *proposal) planAccess(ctx context.Context) (map[string]resource.Access, error) {
	asked := p.Resource.Watch.BriefFor(p.Run).Reverted
	if len(asked) == 0 {
		return nil, nil
	}
	var staying []statefile.Object
	for _, raw := range p.instanceChanges() {
		if cloud.Stays(raw) {
			staying = append(staying, statefile.Object{
				Address: raw.Address, Type: raw.Type, ID: cloud.Text(raw.Change.Before, "id"),
			})
		}
	}
	instances, err := p.survey(ctx, staying)
	if err != nil {
		return nil, err
	}
	reverts := p.accessDrift(instances, func(address, path string) bool {
		return slices.Contains(asked, address+"."+path) && !compare.Updates(&p.planned.Plan, address, path)
	})
	wanted := map[string]resource.Access{}
	for _, revert := range reverts {
		id := instances[slices.IndexFunc(instances, func(s surveyed) bool { return s.address == revert.Address })].id
		wanted[id] = resource.Access{}
		for i, a := range revert.Attributes {
			wanted[id][a.Path] = a.Before
			revert.Attributes[i].Before, revert.Attributes[i].After = a.After, a.Before
		}
	}
	p.planned.Plan.Amend(reverts)
	return wanted, nil
}

// revertAccess carries out what planAccess added, and succeeds only once the cloud shows it.
func (p *proposal) revertAccess(ctx context.Context) (acted bool, err error) {
	keeper, _ := p.session.(cloud.AccessKeeper) // Without one, nothing was found to put back.
	for _, id := range slices.Sorted(maps.Keys(p.reverts)) {
		wanted := p.reverts[id]
		p.runLog.Infof("Putting back %s of instance %s.", strings.Join(slices.Sorted(maps.Keys(wanted)), ", "), id)
		if err := keeper.SetAccess(ctx, id, wanted); err != nil {
			return true, err
		}
		for deadline := time.Now().Add(p.config.Worker.Settle); ; {
			actual, err := keeper.Access(ctx, id)
			if err != nil {
				return true, err
			}
			left := wanted.Differences(actual)
			if len(left) == 0 {
				break
			}
			if time.Now().After(deadline) {
				return true, resource.Errorf(codeNotReverted,
					"Rigger could not put back %s of instance %s: it is %v, and was %v.",
					left[0].Path, id, left[0].After, left[0].Before).
					WithHint("Put it back in %s, or accept or ignore it.", p.dialect.Name)
			}
			if err := periodic.Sleep(ctx, time.Second); err != nil {
				return true, err
			}
		}
	}
	return len(p.reverts) > 0, nil
}

// takeAccess ends an apply or an adoption. What the run has set is expected from now on, and any other difference is
// the drift that it leaves.
func (p *proposal) takeAccess(ctx context.Context) (result work.Result, _ error) {
	objects := p.state.Parsed().Objects
	instances, err := p.survey(ctx, objects)
	if err != nil {
		return result, err
	}
	keeper, _ := p.session.(cloud.AccessKeeper)
	// The run's own plan is that of an earlier attempt, if there was one.
	for _, plan := range []*resource.Plan{&p.planned.Plan, p.Run.Plan} {
		for _, instance := range instances {
			for path, value := range instance.actual {
				rewired := plan != nil && slices.ContainsFunc(plan.Changes, func(change resource.Change) bool {
					return keeper.Rewires(change.Type, path)
				})
				if compare.Updates(plan, instance.address, path) || rewired {
					instance.expected[path] = value
				}
			}
		}
	}
	left := p.accessDrift(instances, func(string, string) bool { return true })
	for _, name := range compare.Names(left) {
		p.runLog.Warnf("%s was changed outside Rigger. "+
			"No input sets it, so it stays until someone reverts, accepts or ignores it.", name)
	}
	lasting := resource.NewDrift(p.grown, nil).With(left)
	result.Drift, result.Lasting = lasting.With(p.spared).Changes, compare.Names(lasting.Changes)
	result.Access, result.Fingerprint = expectations(instances), p.fingerprintOf(objects, instances)
	return result, nil
}

package worker

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/rigger/rigger/internal/adoption"
	"github.com/rigger/rigger/internal/adoption/inventory"
	"github.com/rigger/rigger/internal/cloud"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/worker/internal/terraform"
)

func (j *job) leaveAlone(reason string) error {
	return resource.Errorf(resource.CodeNotAdoptable, "%s cannot be adopted. %s", cmp.Or(j.run.Options.CloudID, j.run.ResourceName), reason).
		WithHint("Remove the cause and retry, or destroy %s, which frees the name and leaves the object alone.", j.run.ResourceName)
}

// planImport plans the imports, and refuses a plan that would do anything else but set Rigger's tags.
func (j *job) planImport(ctx context.Context) (err error) {
	name := j.moduleName()
	if name != "" {
		j.runLog.infof("The module's variable name gets %q.", name)
	}
	options := terraform.PlanOptions{Imports: j.imports}
	if j.planned, err = j.planMended(ctx, options); err != nil {
		return err
	}
	if err := j.claim(ctx); err != nil {
		return err
	}
	excess, unsure := beyondTagging(j.dialect, j.planned.Plan)
	if len(excess) == 0 && len(unsure) > 0 {
		// A data source that reads a retagged object waits for the apply. Without the tags, it is read at once.
		j.unlabelled, options.Quiet = true, true
		err = j.under(ctx, j.run.Revision, func(ctx context.Context) error {
			untagged, err := j.workspace.Plan(ctx, options)
			if err == nil {
				excess, unsure = beyondTagging(j.dialect, untagged.Plan)
				excess = append(excess, unsure...)
			}
			return err
		})
		j.unlabelled = false
	}
	if len(excess) > 0 {
		reason := fmt.Sprintf("The blueprint cannot express it: the plan would %.1500s.", strings.Join(excess, ", "))
		return j.leaveAlone(reason + nameAdvice(name, alteredIn(j.planned.Plan)))
	}
	if err != nil {
		return err
	}
	if err := j.compareOutputs(name); err != nil {
		return err
	}
	return j.protectData(ctx)
}

// claim makes sure that no object of the plan is another resource's, and keeps it so.
func (j *job) claim(ctx context.Context) error {
	objects, addresses := cloud.ExistingIn(j.planned.Raw.ResourceChanges), map[string]string{}
	for _, object := range objects {
		if j.dialect.Holds(object.Type) {
			addresses[inventory.Key(object.Attributes)] = object.Address
		}
		if object.Type == j.dialect.Machine.Type && j.attempt.Wanted.CanPower() {
			j.result.Halted = resource.PowerOf(j.dialect.Machine.State(object.Attributes)) == resource.PowerStopped
		}
	}
	if err := j.control.Take(ctx, j.lease, addresses); err != nil {
		return err
	}
	for _, object := range objects {
		if others, err := j.othersObject(ctx, object.Attributes); err != nil {
			return err
		} else if others {
			return j.leaveAlone(fmt.Sprintf("%s has the %s %s of another resource.", object.Address, j.dialect.Labels.ID, j.dialect.Labels.Noun))
		}
	}
	refusal, err := adoption.Refusal(ctx, j.dialect, j.session, objects)
	if refusal != "" {
		return j.leaveAlone(refusal)
	}
	return err
}

// beyondTagging lists what a plan does other than import objects and set Rigger's tags on them. Apart from that, it lists
// the values that the plan leaves open.
func beyondTagging(dialect *cloud.Dialect, plan resource.Plan) (excess, unsure []string) {
	labels, local := dialect.Labels, dialect.Conventions.Local
	for _, change := range plan.Changes {
		if change.Action != resource.Import && change.Action != resource.Update {
			excess = append(excess, fmt.Sprint(change.Action, " ", change.Address, causeOf(change)))
		}
		for _, attribute := range change.Attributes {
			// An import leaves unset what the cloud does not hold.
			unread := attribute.Before == nil && !attribute.Sensitive && !attribute.Unknown &&
				(cloud.IsZero(attribute.After) && !strings.HasPrefix(attribute.Path, labels.Given()) && !labels.Derived(attribute.Path) || local.MatchString(attribute.Path) || strings.HasPrefix(attribute.Path, "timeouts"))
			// The provider may leave all the tags unknown if one is empty; a change to any but Rigger's then still shows in those given.
			ours := labels.IsOwn(attribute.Path) || slices.Contains(labels.Attributes[1:], attribute.Path)
			switch text := fmt.Sprintf("change %s of %s", attribute.Path, change.Address); {
			case change.Action != resource.Update || unread || ours:
			case attribute.Unknown:
				unsure = append(unsure, text)
			default:
				excess = append(excess, text+fromTo(attribute))
			}
		}
	}
	return excess, unsure
}

// applyImport never marks the resource unsettled, as it creates nothing. That mark would let the destroy of a failed
// adoption find the object by its tag and delete it.
func (j *job) applyImport(ctx context.Context) error {
	if err := j.authorize(ctx, changing); err != nil {
		return err
	}
	if err := j.attempt.BeginApply(ctx, false); err != nil {
		return err
	}
	if err := j.workspace.Apply(ctx); err != nil {
		return err
	}
	j.takeResult()
	return j.takeAccess(ctx)
}

// protectData protects an adopted resource that holds data, so that losing it takes a second step.
func (j *job) protectData(ctx context.Context) error {
	for _, object := range cloud.ExistingIn(j.planned.Raw.ResourceChanges) {
		if resource.HoldsData(object.Type) {
			j.runLog.infof("%s may hold data, so %s starts protected.", object.Address, j.run.ResourceName)
			return j.control.Protect(ctx, j.lease)
		}
	}
	return nil
}

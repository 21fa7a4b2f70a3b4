package worker

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/worker/internal/terraform"
)

// inspect reads the object afresh, whatever a scan saw, and makes its description the run's revision.
func (j *job) inspect(ctx context.Context) error {
	if err := j.attempt.Load(ctx); err != nil {
		return err
	}
	res, id := j.attempt.Wanted, j.run.Options.CloudID
	found, err := j.finder().Describe(ctx, res, id)
	if err != nil {
		return err
	}
	if found.Obstacle != "" {
		return j.leaveAlone(found.Obstacle)
	}
	j.journal.infof("Read the inputs of %s from %s.", res.Name, id)
	j.adoptedType, j.result.Halted = found.Type, found.Stopped
	return j.attempt.Derive(ctx, found.Inputs, found.Protected, found.Stopped)
}

func (j *job) leaveAlone(reason string) error {
	return resource.Errorf(resource.CodeNotAdoptable, "%s cannot be adopted. %s", j.run.Options.CloudID, reason).
		WithHint("Remove the cause and retry, or destroy %s, which frees the name and leaves the object alone.", j.run.ResourceName)
}

// planImport plans the import, and refuses a plan that would do anything else but set Rigger's tags.
func (j *job) planImport(ctx context.Context) (err error) {
	var addresses []string
	for _, block := range j.blueprint.Resources {
		if block.Type == j.adoptedType && !block.Keyed {
			addresses = append(addresses, block.Address+map[bool]string{true: "[0]"}[block.Counted])
		}
	}
	if len(addresses) != 1 {
		return j.leaveAlone(fmt.Sprintf("The blueprint %s does not have just one %s.", j.blueprint.Name, j.adoptedType))
	}
	if j.planned, err = j.planMended(ctx, terraform.PlanOptions{Imports: map[string]string{addresses[0]: j.run.Options.CloudID}}); err != nil {
		return err
	}
	if excess := beyondTagging(j.planned.Plan, addresses[0]); len(excess) > 0 {
		return j.leaveAlone("The blueprint cannot express it: the plan would " + strings.Join(excess, ", ") + ".")
	}
	return nil
}

// beyondTagging lists what a plan does other than import the object at an address and set Rigger's tags on it.
func beyondTagging(plan resource.Plan, address string) (excess []string) {
	// The provider keeps force_destroy to itself, and an import leaves it unset. It leaves all of tags_all unknown if one
	// tag is empty; a change to any tag but Rigger's then still shows in tags.
	harmless := []string{"force_destroy", "tags_all"}
	for _, tag := range []string{resource.TagID, resource.TagOwner} {
		harmless = append(harmless, fmt.Sprintf("tags[%q]", tag), fmt.Sprintf("tags_all[%q]", tag))
	}
	for _, change := range plan.Changes {
		switch {
		case change.Address != address || change.Action != resource.Import && change.Action != resource.Update:
			excess = append(excess, fmt.Sprint(change.Action, " ", change.Address))
		case change.Action == resource.Update:
			for _, attribute := range change.Attributes {
				if !slices.Contains(harmless, attribute.Path) {
					excess = append(excess, "change "+attribute.Path)
				}
			}
		}
	}
	return excess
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

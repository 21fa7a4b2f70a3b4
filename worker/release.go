package worker

import (
	"context"
	"strings"

	"github.com/rigger/rigger/internal/resource"
)

// codeDrifted means that a release found drift, which plain Terraform would undo.
// Next step: revert, accept or ignore it.
const codeDrifted = "drifted"

// planRelease plans without Rigger's tags, and makes sure that taking them off is all that the plan does.
func (j *job) planRelease(ctx context.Context) error {
	if err := j.plan(ctx); err != nil {
		return err
	}
	drift := resource.NewDrift(j.driftOf(j.attempt.Wanted, j.planned), nil).Keep(func(_, path string) bool {
		return path != resource.PowerPath && !j.dialect.Labels.IsOwn(path)
	})
	var differing []string
	for _, change := range drift.Changes {
		differing = append(differing, change.Address)
	}
	if differing == nil {
		return nil
	}
	return resource.Errorf(codeDrifted, "%s differs from what Rigger applied, in %s, so plain Terraform would change it.", j.run.ResourceName, strings.Join(differing, ", ")).
		WithHint("Check it, then revert, accept or ignore the drift, and release it again.")
}

// untag clears the tags that Terraform does not look after, such as a root disk's, and leaves a state that knows it.
func (j *job) untag(ctx context.Context) error {
	if err := j.authorize(ctx, changing); err != nil {
		return err
	}
	if err := j.session.Untag(ctx, j.run.ResourceID); err != nil {
		return err
	}
	if err := j.refresh(ctx); err != nil {
		return err
	}
	for _, object := range j.state.parsed().Objects {
		if j.dialect.Labels.Holder(object.Attributes) == j.run.ResourceID {
			j.runLog.warnf("%s keeps Rigger's tags, because changes to its tags are ignored. Remove them in %s.", object.Address, j.dialect.Name)
		}
	}
	j.runLog.infof("Fetch the state with: rigger state pull %s", j.run.ResourceID)
	return nil
}

package worker

import (
	"context"
	"strings"

	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/worker/internal/compare"
	"github.com/rigger/rigger/worker/internal/terraform"
)

// codeDrifted means that a release found drift, which plain Terraform would undo.
// Next step: revert, accept or ignore it.
const codeDrifted = "drifted"

// planRelease plans without Rigger's tags, and makes sure that taking them off is all that the plan does.
func (b *bench) planRelease(ctx context.Context) (*proposal, error) {
	p, err := b.plan(ctx)
	if err != nil {
		return nil, err
	}
	drift := resource.NewDrift(compare.Drift(b.dialect, b.wanted, p.planned), nil).Keep(func(_, path string) bool {
		return path != resource.PowerPath && !b.dialect.Labels.IsOwn(path)
	})
	var differing []string
	for _, change := range drift.Changes {
		differing = append(differing, change.Address)
	}
	if differing == nil {
		return p, nil
	}
	return nil, resource.Errorf(codeDrifted,
		"%s differs from what Rigger applied, in %s, so plain Terraform would change it.",
		b.Run.ResourceName, strings.Join(differing, ", ")).
		WithHint("Check it, then revert, accept or ignore the drift, and release it again.")
}

// untag clears the tags that Terraform does not look after, such as a root disk's, and leaves a state that knows it.
func (b *bench) untag(ctx context.Context) error {
	if err := b.authorize(ctx, changing); err != nil {
		return err
	}
	for _, session := range b.sessions() {
		if err := session.Untag(ctx, b.Run.ResourceID); err != nil {
			return err
		}
	}
	if err := terraform.Refresh(ctx, b.workspace); err != nil {
		return err
	}
	for _, object := range b.state.Parsed().Objects {
		if b.dialect.Labels.Holder(object.Attributes) == b.Run.ResourceID {
			b.runLog.Warnf("%s keeps Rigger's tags, because changes to its tags are ignored. Remove them in %s.",
				object.Address, b.dialect.Name)
		}
	}
	b.runLog.Infof("Fetch the state with: rigger state pull %s", b.Run.ResourceID)
	return nil
}

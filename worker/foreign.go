package worker

import (
	"context"
	"slices"

	"github.com/rigger/rigger/internal/cloud"
	"github.com/rigger/rigger/internal/resource"
)

// codeForeign means that an object now carries another resource's id.
// Next step: give yours another name, or destroy the resource.
const codeForeign = "object_not_ours"

// planOwn plans, and keeps the run away from the objects that have passed to another resource.
func (b *bench) planOwn(ctx context.Context) (*proposal, error) {
	planned, err := b.planAsked(ctx)
	if err != nil {
		return nil, err
	}
	passed, foreign, err := b.sentry.Passed(ctx, cloud.ExistingIn(planned.Raw.ResourceChanges))
	if err != nil {
		return nil, err
	}
	if len(passed) == 0 || b.Run.Action == resource.Check {
		return &proposal{bench: b, planned: planned, foreign: foreign}, nil
	}
	// After any other run, the next would make the object again under the same name.
	for _, object := range passed {
		if stillWanted(b.Run, planned.Plan, object) {
			return nil, b.notOurs(object.Address, object.Text("id"))
		}
	}
	for _, address := range foreign {
		b.runLog.Warnf("%s now belongs to another resource, so Rigger forgets it and leaves it as it is.", address)
		if err := b.workspace.Forget(ctx, address); err != nil {
			return nil, err
		}
	}
	planned, err = b.planAsked(ctx)
	return &proposal{bench: b, planned: planned}, err
}

func stillWanted(run *resource.Run, plan resource.Plan, object cloud.Existing) bool {
	switch {
	case run.Action == resource.Destroy || run.Options.Narrow:
		return false
	case run.Action != resource.Apply:
		return true
	}
	renames := func(a resource.AttributeChange) bool { return a.ForcesReplacement && a.Before == object.Text("id") }
	return !slices.ContainsFunc(plan.Changes, func(change resource.Change) bool {
		givenUp := change.Action == resource.Delete || slices.ContainsFunc(change.Attributes, renames)
		return change.Address == object.Address && givenUp
	})
}

func (a *attempt) notOurs(address, id string) error {
	const message = "%s (%s) now carries another resource's %s %s, so Rigger leaves it alone."
	return resource.Errorf(codeForeign, message, address, id, a.dialect.Labels.ID, a.dialect.Labels.Noun).
		WithHint("Give this resource's object another name, or destroy the resource, which does not touch that one.")
}

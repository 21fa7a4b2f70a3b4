package worker

import (
	"context"

	"github.com/rigger/rigger/internal/cloud"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/work"
	"github.com/rigger/rigger/worker/internal/terraform"
)

// giveUpOn takes a create out of the journal although its object was not found. The cloud may yet list one, which the
// tag alone can then bring in.
func (j *job) giveUpOn(ctx context.Context, intent terraform.Create) error {
	return j.control.Settle(ctx, j.lease, work.Settlement{ID: intent.ID, Doubt: intent.Type})
}

// refuseCopies stops the run at tagged objects that no create of the resource can have made, and that none of its states
// has held. Anybody can copy a tag, as a console does when it clones an instance, and to take the copy is to delete it.
func (j *job) refuseCopies(ctx context.Context, lacking []cloud.Object) error {
	past, err := j.control.Past(ctx, j.lease)
	if err != nil {
		return err
	}
	var copies []cloud.Object
	for _, object := range lacking {
		if !past.InDoubt(object.Type) && !past.Held.Has(object.ID, object.ARN) && !past.Held.Has(object.Spellings...) {
			copies = append(copies, object)
		}
	}
	if copies == nil {
		return nil
	}
	const message = "These carry this resource's tag, but Rigger did not make them, so it leaves them alone: %s."
	return resource.Errorf(codeAmbiguous, message, j.besideHeld(copies)).
		WithHint("In %s, remove their %s %s, then retry.", j.dialect.Name, j.dialect.Labels.ID, j.dialect.Labels.Noun)
}

// among returns a test for the objects that have one of some keys.
func among(keys work.Keys) func(cloud.Object) bool {
	return func(object cloud.Object) bool { return keys.Has(object.Spellings...) }
}

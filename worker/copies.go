package worker

import (
	"context"

	"github.com/rigger/rigger/internal/cloud"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/worker/internal/terraform"
)

// giveUpOn takes a create out of the journal although its object was not found. The cloud may yet list one, which the
// tag alone can then bring in.
func (j *job) giveUpOn(ctx context.Context, intent terraform.Create) error {
	if err := j.service.Store.Doubt(ctx, j.run.ResourceID, intent.Type); err != nil {
		return err
	}
	return j.attempt.Settle(ctx, intent.ID)
}

// refuseCopies stops the run at tagged objects that no create of the resource can have made, and that none of its states
// has held. Anybody can copy a tag, as a console does when it clones an instance, and to take the copy is to delete it.
func (j *job) refuseCopies(ctx context.Context, lacking []cloud.Object) error {
	var copies []cloud.Object
	for _, object := range lacking {
		possible, err := j.service.Store.InDoubt(ctx, j.run.ResourceID, object.Type)
		if err == nil && !possible {
			ids := append([]string{object.ID, object.ARN}, object.Spellings...)
			possible, err = j.service.Store.OnceHeld(ctx, j.run.ResourceID, ids)
		}
		if err != nil {
			return err
		}
		if !possible {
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

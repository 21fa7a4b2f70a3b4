package worker

import (
	"context"
	"slices"

	"github.com/google/uuid"

	"github.com/rigger/rigger/internal/cloud"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/worker/internal/terraform"
)

// codeForeign means that an object now carries another resource's id.
// Next step: give yours another name, or destroy the resource.
const codeForeign = "object_not_ours"

// othersObject reports whether an object carries the id of another resource, of this installation or any. A tag that is
// no id, or that of a resource which has ended, is only drift.
func (j *job) othersObject(ctx context.Context, attributes map[string]any) (bool, error) {
	id := j.dialect.Labels.Holder(attributes)
	if id == j.run.ResourceID || uuid.Validate(id) != nil {
		return false, nil
	}
	holders, err := j.control.Holders(ctx, []string{id}, nil)
	holder, known := holders.ByTag[id]
	return holder != "" || !known, err
}

// disown keeps a run away from objects that have passed to another resource, as a bucket's name does when the bucket is
// deleted and someone else makes one. What has no tags of its own, such as a bucket's settings, goes with what it names.
func (j *job) disown(ctx context.Context, options terraform.PlanOptions) (err error) {
	objects := cloud.ExistingIn(j.planned.Raw.ResourceChanges)
	var passed []cloud.Existing
	for _, object := range objects {
		if others, err := j.othersObject(ctx, object.Attributes); err != nil {
			return err
		} else if others {
			passed = append(passed, object)
		}
	}
	for _, object := range objects {
		own := j.dialect.Labels.Holder(object.Attributes) == j.run.ResourceID
		if !own && slices.ContainsFunc(passed, func(other cloud.Existing) bool {
			return other.Address == object.Address || object.Mentions(other.Text("id")) || object.Mentions(other.Text("arn"))
		}) {
			j.foreign = append(j.foreign, object.Address)
		}
	}
	if len(passed) == 0 || j.run.Action == resource.Check {
		return nil
	}
	// After any other run, the next would make the object again under the same name.
	if at := slices.IndexFunc(passed, j.stillWanted); at >= 0 {
		return j.notOurs(passed[at].Address, passed[at].Text("id"))
	}
	for _, address := range j.foreign {
		j.runLog.warnf("%s now belongs to another resource, so Rigger forgets it and leaves it as it is.", address)
		if err := j.workspace.Forget(ctx, address); err != nil {
			return err
		}
	}
	j.planned, err = j.planMended(ctx, options)
	return err
}

func (j *job) stillWanted(object cloud.Existing) bool {
	switch {
	case j.run.Action == resource.Destroy || j.run.Options.Narrow:
		return false
	case j.run.Action != resource.Apply:
		return true
	}
	return !slices.ContainsFunc(j.planned.Plan.Changes, func(change resource.Change) bool {
		renamed := slices.ContainsFunc(change.Attributes, func(a resource.AttributeChange) bool { return a.ForcesReplacement && a.Before == object.Text("id") })
		return change.Address == object.Address && (change.Action == resource.Delete || renamed)
	})
}

func (j *job) notOurs(address, id string) error {
	return resource.Errorf(codeForeign, "%s (%s) now carries another resource's %s %s, so Rigger leaves it alone.", address, id, j.dialect.Labels.ID, j.dialect.Labels.Noun).
		WithHint("Give this resource's object another name, or destroy the resource, which does not touch that one.")
}

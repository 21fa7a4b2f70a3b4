package worker

import (
	"cmp"
	"context"

	"github.com/rigger/rigger/internal/cloud"
	"github.com/rigger/rigger/internal/resource"
)

// forTheGate returns the plan with the values of its objects.
func (j *job) forTheGate(ctx context.Context) (*resource.Plan, error) {
	if j.planned == nil {
		return j.powerPlan(ctx)
	}
	plan := &j.planned.Plan
	plan.Withdrawn = j.planned.WithdrawnOutputs()
	plan.Objects = j.planned.Objects()
	if addresser, can := j.session.(cloud.Addresser); can {
		for i, object := range plan.Objects {
			if object.Fresh && object.Type == j.dialect.Machine.Type {
				plan.Objects[i].GetsAddress = addresser.GetsAddress(ctx, object, plan.Objects)
			}
		}
	}
	return plan, nil
}

// powerPlan has the instances of a stop or a start as they are now, which may not be as they were last seen.
func (j *job) powerPlan(ctx context.Context) (*resource.Plan, error) {
	var plan resource.Plan
	for _, id := range j.instances() {
		instance, err := j.powerer().Instance(ctx, id)
		if err != nil {
			return nil, err
		}
		if others, err := j.othersObject(ctx, instance.Attributes); err != nil || others {
			return nil, cmp.Or(err, j.notOurs("The instance", id))
		}
		plan.Objects = append(plan.Objects, resource.Object{Address: id, Type: instance.Type, Before: instance.Attributes, After: instance.Attributes})
	}
	return &plan, nil
}

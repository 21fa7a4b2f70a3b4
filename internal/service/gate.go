package service

import (
	"context"

	"github.com/rigger/rigger/internal/gate"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/service/judge"
	"github.com/rigger/rigger/internal/store"
)

// Judge prices a plan, records it, and takes it to the gate.
// The plan of a stop or a start has only its objects. It returns the approval that the run
// needs before it may go on, if any. A denial is a final error.
func (a *Attempt) Judge(ctx context.Context, plan *resource.Plan) (needed *resource.Approval, err error) {
	var refusal error
	err = a.fenced(ctx, func(tx *store.Tx, res *resource.Resource, run *resource.Run) error {
		if run.Action.CarriesSpec() {
			warnings, err := judge.WarnOfUsers(ctx, tx.Queries, res, plan.Withdrawn)
			if err != nil {
				return err
			}
			plan.Warnings = warnings
		}
		a.judged, needed, refusal = a.service.Judge.Plan(ctx, tx, res, run, a.Outcome(), plan)
		if refusal != nil && !resource.IsFinal(refusal) {
			return refusal
		}
		// A resumed run goes on showing the whole plan that it began to apply, not the remainder.
		if !run.Action.Powers() && (run.AppliedAt == nil || needed != nil || refusal != nil) {
			run.Plan = plan
		}
		a.Shown = run.Plan
		return tx.SaveRun(ctx, run)
	})
	if err != nil {
		return nil, err
	}
	return needed, refusal
}

// judgeAgain asks the gate once more, just before the apply. Only the time has moved since Judge.
func (a *Attempt) judgeAgain() (gate.Pass, error) {
	if a.judged == nil {
		return gate.Pass{}, store.ErrNoPass
	}
	a.judged.Now = resource.Now()
	verdict, err := gate.Judge(a.service.Policy, *a.judged)
	if verdict.Approval != nil {
		// The next attempt's Judge says the same, and that attempt waits.
		due := resource.Errorf(resource.CodeReviewRequired, "The change has come to need a review since it was checked.")
		due.Temporary = true
		return gate.Pass{}, due
	}
	return verdict.Pass, err
}

package worker

import (
	"context"

	"github.com/rigger/rigger/internal/blueprint"
	"github.com/rigger/rigger/internal/config"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/work"
)

// attempt is a claim, with what the worker has been told of the run since.
type attempt struct {
	work.Claim
	control Control

	// Wanted is the resource with the run's revision in force. It and the three below are set by Load.
	Wanted         *resource.Resource
	Account        config.Account
	Inputs, Former map[string]any

	// Shown is the plan that the run shows, and Began says whether any attempt has begun to apply it.
	Shown *resource.Plan
	Began bool
}

func newAttempt(control Control, claim work.Claim) *attempt {
	return &attempt{Claim: claim, control: control, Shown: claim.Run.Plan, Began: claim.Run.AppliedAt != nil}
}

// Load puts a revision in force, or the run's own for 0.
func (a *attempt) Load(ctx context.Context, number int) error {
	revision, err := a.control.Revision(ctx, a.Lease, number)
	if err != nil {
		return err
	}
	a.Wanted, a.Account, a.Inputs, a.Former = revision.Resource, revision.Account, revision.Inputs, revision.Former
	return nil
}

// Outcome returns Wanted as the run's success will leave it.
func (a *attempt) Outcome() *resource.Resource { return a.Run.Outcome(a.Resource, a.Wanted) }

// Judge returns the approval that a plan needs, if any. A denial is a final error.
func (a *attempt) Judge(ctx context.Context, plan *resource.Plan) (*resource.Approval, error) {
	verdict, err := a.control.Judge(ctx, a.Lease, work.Propose(plan))
	if err != nil {
		return nil, err
	}
	a.Shown = verdict.Shown
	if verdict.Refusal != nil {
		return nil, verdict.Refusal
	}
	return verdict.Needed, nil
}

// BeginApply must succeed before anything is changed in the cloud.
func (a *attempt) BeginApply(ctx context.Context, unsettles bool) error {
	err := a.control.BeginApply(ctx, a.Lease, unsettles)
	a.Began = a.Began || err == nil
	return err
}

// Derive makes what an adoption has read the run's revision.
func (a *attempt) Derive(ctx context.Context, derived work.Derived) error {
	res, err := a.control.Derive(ctx, a.Lease, derived)
	if err != nil {
		return err
	}
	a.Resource, a.Run.Revision = res, res.Revision
	return nil
}

// Owed returns how the run must leave the instances that it stops, should it end early.
func (a *attempt) Owed() []resource.Stance { return a.Resource.Watch.Owed(a.Run) }

// Owe must succeed before an instance is stopped.
func (a *attempt) Owe(ctx context.Context, instances []resource.Stance) error {
	// Remembered first, as the write may succeed although its reply is lost.
	a.Resource.Watch.Fallback = resource.Fallback{RunID: a.Run.ID, Instances: instances}
	return a.control.Owe(ctx, a.Lease, instances)
}

// blueprintAt returns the blueprint with a digest.
func (w *Worker) blueprintAt(ctx context.Context, digest string) (*blueprint.Blueprint, error) {
	return w.cache.Load(digest, func() ([]byte, error) { return w.control.Blueprint(ctx, digest) })
}

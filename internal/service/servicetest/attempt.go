package servicetest

import (
	"context"
	"time"

	"github.com/google/uuid"

	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/service"
	"github.com/rigger/rigger/internal/service/attempt"
	"github.com/rigger/rigger/internal/store"
	"github.com/rigger/rigger/internal/work"
)

// Attempt plays a worker that has claimed a run. It needs no Vault.
type Attempt struct {
	work.Claim
	Control *attempt.Control
	// Wanted is set by Load. Shown and Began follow the run.
	Wanted *resource.Resource
	Shown  *resource.Plan
	Began  bool
	// Left is what the attempt reports, should it end early.
	Left *work.Aftermath
	// Providers are those that it runs.
	Providers resource.Providers

	svc    *service.Service
	judged work.Proposal
}

// Worker returns one that has every account.
func Worker(svc *service.Service) work.Worker {
	return work.Worker{ID: uuid.NewString(), Accounts: svc.Config.Credentialed(), Slots: 1}
}

// Claim returns an attempt at the run that is next in line, or nil.
func Claim(ctx context.Context, svc *service.Service) (*Attempt, error) {
	control := attempt.New(svc, new(store.Watcher))
	claim, err := control.Claim(ctx, Worker(svc))
	if claim == nil {
		return nil, err
	}
	return &Attempt{
		Claim: *claim, Control: control, Shown: claim.Run.Plan, Began: claim.Run.AppliedAt != nil, svc: svc,
	}, nil
}

// Load fills in Wanted.
func (a *Attempt) Load(ctx context.Context) (err error) {
	a.Wanted, err = a.svc.Ledger.At(ctx, a.svc.Store.Queries, a.Resource, a.Run.Revision)
	return err
}

// Judge returns the approval that a plan needs, or the refusal.
func (a *Attempt) Judge(ctx context.Context, plan *resource.Plan) (*resource.Approval, error) {
	proposal := work.Propose(plan)
	proposal.Providers = a.Providers
	a.judged = proposal
	verdict, err := a.Control.Judge(ctx, a.Lease, proposal)
	a.Shown = verdict.Shown
	if verdict.Refusal != nil {
		return nil, verdict.Refusal
	}
	return verdict.Needed, err
}

// BeginApply begins to apply the plan that was judged.
func (a *Attempt) BeginApply(ctx context.Context, unsettles bool) error {
	err := a.Control.BeginApply(ctx, a.Lease, a.judged, unsettles)
	a.Began = a.Began || err == nil
	return err
}

// SaveState stores a state that only claims to be sealed.
func (a *Attempt) SaveState(ctx context.Context, state *store.State) error {
	state.RunID = a.Run.ID
	return a.svc.Store.InTx(ctx, func(tx *store.Tx) error { return tx.AddState(ctx, a.Resource.ID, state) })
}

// Succeed ends the run well.
func (a *Attempt) Succeed(ctx context.Context, result work.Result) error {
	return a.Control.Finish(ctx, a.Lease, work.Outcome{End: work.Succeeded, Result: result})
}

// Hold has it wait for a person, as if the gate had called for that.
func (a *Attempt) Hold(ctx context.Context, approval resource.Approval) error {
	if err := a.svc.Store.NoteAsked(ctx, a.Lease, approval); err != nil {
		return err
	}
	return a.Control.Finish(ctx, a.Lease, work.Outcome{End: work.Held, Approval: &approval, Left: a.Left})
}

// Requeue gives it up for another attempt.
func (a *Attempt) Requeue(ctx context.Context, wait time.Duration) error {
	return a.Control.Finish(ctx, a.Lease, work.Outcome{End: work.Requeued, Wait: wait})
}

// Abort ends it as failed, with a cause, or as cancelled, without.
func (a *Attempt) Abort(ctx context.Context, cause *resource.Error) error {
	outcome := work.Outcome{End: work.Failed, Cause: cause, Left: a.Left}
	if cause == nil {
		outcome.End = work.Cancelled
	}
	return a.Control.Finish(ctx, a.Lease, outcome)
}

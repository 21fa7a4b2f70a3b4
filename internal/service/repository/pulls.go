package repository

import (
	"context"
	"errors"
	"fmt"

	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/service/access"
	"github.com/rigger/rigger/internal/service/audit"
	"github.com/rigger/rigger/internal/service/request"
	"github.com/rigger/rigger/internal/store"
)

const viaPullRequest = "pull_request"

// StartPull starts the run that a waiting pull request calls for: a plan while it is open, and an apply in the name of
// whoever merged it. It stores the run or the refusal with the pull request, in the run's transaction, so a merge is
// applied once. While the resource is busy it leaves the pull request waiting.
func (s *Tracker) StartPull(ctx context.Context, res *resource.Resource, pull *store.Pull) error {
	started := *pull
	err := s.Store.InTx(ctx, func(tx *store.Tx) error {
		stored, err := tx.LockPull(ctx, pull.ID)
		if err != nil {
			return err
		}
		started = *stored
		if !started.Waiting() {
			return nil
		}
		accepted, err := s.startPull(ctx, tx, res, stored)
		if err != nil {
			return err
		}
		started.RunID, started.Basis = accepted.Run.ID, accepted.Resource.Revision
		return tx.SavePull(ctx, &started)
	})
	refusal, refused := errors.AsType[*resource.Error](err)
	switch {
	case err == nil:
		*pull = started
	case refused && refusal.Code == resource.CodeRunActive:
		return nil
	case refused && !refusal.Temporary:
		if pull.Merged() {
			merger, _ := s.merger(pull)
			attempt := audit.Attempt{Caller: merger, Action: string(resource.Apply)}
			attempt.Concerns(res)
			s.Ledger.Audit.Denied(ctx, attempt, err)
		}
		pull.Refusal, pull.Basis = pull.Edit.Locate(refusal), res.Revision
		return s.SavePull(ctx, res, pull)
	}
	return err
}

func (s *Tracker) startPull(
	ctx context.Context, tx *store.Tx, res *resource.Resource, pull *store.Pull,
) (*resource.Submission, error) {
	current, err := tx.LockName(ctx, res.Name)
	if err != nil {
		return nil, err
	}
	if current == nil || current.ID != res.ID {
		return nil, resource.Errorf(resource.CodeConflict, "Rigger no longer manages %s.", res.Name)
	}
	order := request.Order{
		Request:     resource.Request{Action: resource.Apply, Name: res.Name, Inputs: pull.Edit.Over(current.Inputs)},
		PullRequest: pull.Number,
	}
	if pull.Merged() {
		merger, known := s.merger(pull)
		if !known || !merger.Owns(current.Owner) {
			return nil, resource.Errorf(resource.CodeForbidden,
				"The login %.80q, which merged this, stands for neither %s nor an administrator.", pull.MergedBy, current.Owner).
				WithHint("An administrator can map the login under forge_users.")
		}
		return s.Requests.Start(ctx, tx, merger, current, order)
	}
	// Plans take turns. If one displaced another, two pull requests would never let each other finish.
	active, err := tx.LockActiveRun(ctx, res.ID)
	if err == nil && active.Action == resource.PlanOnly {
		return nil, resource.Errorf(resource.CodeRunActive, "%s is being planned.", res.Name)
	} else if err != nil && !errors.Is(err, store.ErrNotFound) {
		return nil, err
	}
	order.Action = resource.PlanOnly
	return s.Requests.Start(ctx, tx, access.System(viaPullRequest), current, order)
}

// merger returns whom the merging login stands for. One that stands for nobody still gets a name for the audit record.
func (s *Tracker) merger(pull *store.Pull) (caller resource.Caller, known bool) {
	caller, known = s.Policy.ForgeCaller(pull.MergedBy)
	if !known {
		caller = resource.Caller{User: "user:forge/" + resource.Fold(pull.MergedBy), Via: viaPullRequest}
	}
	return caller, known
}

// SavePull stores what has just been decided about a pull request, and audits a merge that is refused.
func (s *Tracker) SavePull(ctx context.Context, res *resource.Resource, pull *store.Pull) error {
	return s.Store.InTx(ctx, func(tx *store.Tx) error {
		if err := tx.SavePull(ctx, pull); err != nil || !pull.Merged() || pull.Objection() == nil {
			return err
		}
		merger, _ := s.merger(pull)
		return tx.Audit(ctx, merger, resource.AuditEntry{
			Action: "pull_request.refuse", Resource: res.Name, Detail: fmt.Sprintf("%s: %s", pull.URL, pull.Objection().Code),
		})
	})
}

// Yields reports whether an edit of the inputs of res gives those of want, however the values are spelt.
func (s *Tracker) Yields(
	ctx context.Context, res *resource.Resource, edit *resource.Edit, want resource.Spec,
) (bool, error) {
	bp, err := s.Catalog.Blueprint(ctx, res.BlueprintDigest)
	if err != nil {
		return false, err
	}
	inputs, err := s.Secrets.Inputs(ctx, res.ID, res.Spec)
	if err != nil {
		return false, err
	}
	edited, invalid := bp.Merge(inputs, edit.Over(res.Inputs))
	plain, _ := bp.WithSensitive(res.SensitiveInputs).Split(edited)
	return invalid == nil && len(resource.ChangedValues(plain, want.Inputs)) == 0, nil
}

// Proposed ties a proposal's run to the pull request that was opened for it, and returns the run.
func (s *Tracker) Proposed(
	ctx context.Context, caller resource.Caller, pull *store.Pull,
) (run *resource.Run, err error) {
	err = s.Store.InTx(ctx, func(tx *store.Tx) error {
		if err := tx.SavePull(ctx, pull); err != nil {
			return err
		}
		var res *resource.Resource
		res, run, err = tx.LockRun(ctx, pull.RunID)
		if err != nil {
			return err
		}
		run.Options.PullRequest = pull.Number
		if err := tx.SaveRun(ctx, run); err != nil {
			return err
		}
		if err := tx.RecordLags(ctx, res.ID); err != nil {
			return err
		}
		return tx.Audit(ctx, caller, resource.AuditEntry{
			Action: "pull_request.open", Resource: res.Name, RunID: run.ID, Detail: pull.URL,
		})
	})
	return run, err
}

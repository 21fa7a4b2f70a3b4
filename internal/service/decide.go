package service

import (
	"cmp"
	"context"

	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/store"
)

// withRun locks a run, lets fn move it on, and saves and audits the result.
func (s *Service) withRun(ctx context.Context, caller resource.Caller, id string, entry resource.AuditEntry, fn func(*resource.Resource, *resource.Run) error) (run *resource.Run, err error) {
	err = s.Store.InTx(ctx, func(tx *store.Tx) error {
		var res *resource.Resource
		if res, run, err = tx.LockRun(ctx, resource.Fold(id)); err != nil {
			return missing(err, "run", id)
		}
		if err := fn(res, run); err != nil {
			return err
		}
		if err := s.save(ctx, tx, res, run); err != nil {
			return err
		}
		entry.Resource, entry.RunID = res.Name, run.ID
		return tx.Audit(ctx, caller, entry)
	})
	return run, err
}

// Approve lets a waiting run go on with the plan that it showed.
func (s *Service) Approve(ctx context.Context, caller resource.Caller, id string, decision resource.Decision) (*resource.Run, error) {
	return s.decide(ctx, caller, id, "run.approve", resource.Approved, decision)
}

// Reject ends a waiting run.
func (s *Service) Reject(ctx context.Context, caller resource.Caller, id string, decision resource.Decision) (*resource.Run, error) {
	return s.decide(ctx, caller, id, "run.reject", resource.Rejected, decision)
}

func (s *Service) decide(ctx context.Context, caller resource.Caller, id, action, verdict string, decision resource.Decision) (*resource.Run, error) {
	entry := resource.AuditEntry{Action: action, Detail: decision.Comment}
	return s.withRun(ctx, caller, id, entry, func(res *resource.Resource, run *resource.Run) error {
		if err := s.mayDecide(caller, res, run, verdict); err != nil {
			return err
		}
		return run.Decide(caller.User, verdict, decision, now())
	})
}

func (s *Service) mayDecide(caller resource.Caller, res *resource.Resource, run *resource.Run, verdict string) error {
	switch {
	case run.Status != resource.RunWaiting && run.Error != nil && run.Error.Code == resource.CodeStalePlan:
		return run.Error
	case run.Status != resource.RunWaiting:
		return resource.Errorf(resource.CodeConflict, "The run is %s, not awaiting approval.", run.Status)
	case run.Approval.Kind == resource.Confirmation:
		return mayChange(caller, res)
	case verdict == resource.Approved && caller.User == run.Requester:
		return resource.Errorf(resource.CodeForbidden, "Nobody approves their own request.").WithHint("Ask another approver.")
	case !caller.Admin && !caller.Is(s.Policy.Approvers(run.Owner)...):
		return resource.Errorf(resource.CodeForbidden, "Only an approver for %s may decide on this run.", run.Owner)
	}
	return nil
}

// Cancel ends a run, or tells its worker to. The run may still succeed if it was about to.
func (s *Service) Cancel(ctx context.Context, caller resource.Caller, id string) (*resource.Run, error) {
	actor := caller
	if actor.User == "" {
		// A plugin cancels only the runs that it started, when the task of the person who asked for them is cancelled.
		run, err := s.Run(ctx, id)
		if err != nil {
			return nil, err
		}
		actor.User = run.Requester
	}
	return s.withRun(ctx, actor, id, resource.AuditEntry{Action: "run.cancel"}, func(res *resource.Resource, run *resource.Run) error {
		if err := mayCancel(caller, res, run); err != nil {
			return err
		}
		// Only a worker can put back what an interrupted attempt has stopped.
		if len(res.Watch.Owed(run)) > 0 {
			run.CancelledBy = actor.User
			return nil
		}
		return run.Cancel(actor.User, now())
	})
}

func mayCancel(caller resource.Caller, res *resource.Resource, run *resource.Run) error {
	// A user's token can expire before the task that it started ends, so the plugin may cancel its own runs.
	if caller.User != "" || caller.Via != run.Via {
		if err := mayChange(caller, res); err != nil {
			return err
		}
	}
	if run.Status.Finished() {
		return resource.Errorf(resource.CodeConflict, "The run has already ended.")
	}
	return nil
}

// RetryOrder returns the order that asks again for what a failed or cancelled run was to do. It is judged afresh.
func (s *Service) RetryOrder(ctx context.Context, id, key string) (Order, error) {
	run, err := s.Run(ctx, id)
	if err != nil {
		return Order{}, err
	}
	return Order{
		Request: resource.Request{
			Action: run.Action, Name: run.ResourceName, Preview: run.Options.Preview, CloudID: run.Options.CloudID,
		},
		Key: key, ResourceID: run.ResourceID, Exactly: run.Revision, PullRequest: run.Options.PullRequest,
	}, retriable(run)
}

func retriable(run *resource.Run) error {
	switch {
	case run.Status != resource.RunFailed && run.Status != resource.RunCancelled:
		return resource.Errorf(resource.CodeConflict, "Only a failed or cancelled run can be retried.")
	case run.Options.InPlaceOnly:
		// A plain apply would revert the drift that the decision left alone.
		return resource.Errorf(resource.CodeConflict, "A decision on drift cannot be retried.").WithHint("Check %s, and decide again.", run.ResourceName)
	}
	return nil
}

// notOvertaken refuses to ask again for a revision older than the one in force, which would undo all that came since.
func notOvertaken(res *resource.Resource, action resource.Action, revision int) error {
	if !action.CarriesSpec() || revision >= res.Revision {
		return nil
	}
	return resource.Errorf(resource.CodeConflict, "%s has been changed since this run.", res.Name).
		WithHint("To have its inputs, go back to revision %d.", revision)
}

// RunDenials returns, by operation, why the caller cannot do it to the run now.
func (s *Service) RunDenials(ctx context.Context, caller resource.Caller, run *resource.Run) (map[string]string, error) {
	res, err := s.Store.Resource(ctx, run.ResourceID)
	if err != nil {
		return nil, err
	}
	retry := cmp.Or(retriable(run), notOvertaken(res, run.Action, run.Revision))
	if retry == nil {
		retry = s.allows(ctx, s.Store.Queries, caller, res, run.Action)
	}
	return reasons(map[string]error{
		"approve": s.mayDecide(caller, res, run, resource.Approved),
		"reject":  s.mayDecide(caller, res, run, resource.Rejected),
		"cancel":  mayCancel(caller, res, run),
		"retry":   retry,
	})
}

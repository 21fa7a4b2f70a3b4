// Package approval lets people approve, reject and cancel runs.
package approval

import (
	"context"
	"slices"
	"strings"

	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/service/access"
	"github.com/rigger/rigger/internal/service/edit"
	"github.com/rigger/rigger/internal/service/ledger"
	"github.com/rigger/rigger/internal/service/request"
	"github.com/rigger/rigger/internal/store"
)

// Desk takes the decisions on runs.
type Desk struct {
	Store    *store.Store
	Privacy  *access.Privacy
	Ledger   *ledger.Ledger
	Requests *request.Desk
	Edits    *edit.Editor
	Batches  Batches
}

// Batches takes the decision on a stack's run, which only passes on the question of the batch that it leads.
type Batches interface {
	DecideLed(
		ctx context.Context, tx *store.Tx, caller resource.Caller, run *resource.Run, verdict string, d resource.Decision,
	) error
}

// withRun locks a run, lets fn move it on, and audits that.
func (s *Desk) withRun(
	ctx context.Context, caller resource.Caller, id string, entry resource.AuditEntry,
	fn func(*store.Tx, *resource.Resource, *resource.Run) error,
) (run *resource.Run, err error) {
	err = s.Store.InTx(ctx, func(tx *store.Tx) error {
		var res *resource.Resource
		res, run, err = tx.LockRun(ctx, resource.Fold(id))
		if err != nil {
			return store.Missing(err, "run", id)
		}
		if err := fn(tx, res, run); err != nil {
			return err
		}
		return tx.Audit(ctx, caller, entry.About(run))
	})
	return run, err
}

// Approve lets a waiting run go on with the plan that it showed.
func (s *Desk) Approve(
	ctx context.Context, caller resource.Caller, id string, decision resource.Decision,
) (*resource.Run, error) {
	return s.decide(ctx, caller, id, "run.approve", resource.Approved, decision)
}

// Reject ends a waiting run.
func (s *Desk) Reject(
	ctx context.Context, caller resource.Caller, id string, decision resource.Decision,
) (*resource.Run, error) {
	return s.decide(ctx, caller, id, "run.reject", resource.Rejected, decision)
}

func (s *Desk) decide(
	ctx context.Context, caller resource.Caller, id, action, verdict string, decision resource.Decision,
) (*resource.Run, error) {
	entry := resource.AuditEntry{Action: action, Detail: decision.Comment}
	return s.withRun(ctx, caller, id, entry, func(tx *store.Tx, res *resource.Resource, run *resource.Run) error {
		return s.Decide(ctx, tx, caller, res, run, verdict, decision)
	})
}

// Decide records and saves a verdict on a locked run.
func (s *Desk) Decide(
	ctx context.Context, tx *store.Tx, caller resource.Caller, res *resource.Resource, run *resource.Run,
	verdict string, decision resource.Decision,
) error {
	if err := s.mayDecide(caller, res, run, verdict); err != nil {
		return err
	}
	if run.LeadsBatchID != "" {
		return s.Batches.DecideLed(ctx, tx, caller, run, verdict, decision)
	}
	if verdict == resource.Approved && run.Unconfirmed() {
		if err := s.Requests.Reclaim(ctx, tx, res, run); err != nil {
			return err
		}
	}
	run.Approval.TokenIssuers = resource.Distinct(slices.Concat(run.Approval.TokenIssuers, caller.TokenIssuers))
	// The number may have been raised during the wait.
	run.Approval.Reviews = s.Privacy.Policy.Staffed(run.Approval.Reviews, run.Environment)
	if err := run.Decide(caller, verdict, decision, s.Privacy.SpeaksFor(caller), resource.Now()); err != nil {
		return err
	}
	if run.Status == resource.RunWaiting {
		if err := s.Ledger.Notices.AnnounceTally(ctx, tx, res, run); err != nil {
			return err
		}
	}
	if run.Options.Edit != nil && run.Status == resource.RunQueued {
		if err := s.Edits.ResumeEdit(ctx, tx, res, run); err != nil {
			return err
		}
	}
	return s.Ledger.Save(ctx, tx, res, run)
}

func (s *Desk) mayDecide(caller resource.Caller, res *resource.Resource, run *resource.Run, verdict string) error {
	switch {
	case run.Status != resource.RunWaiting && run.Error != nil && run.Error.Code == resource.CodeStalePlan:
		return run.Error
	case run.Status != resource.RunWaiting:
		return resource.Errorf(resource.CodeConflict, "The run is %s, not awaiting approval.", run.Status)
	case run.Approval.Kind == resource.Confirmation && verdict == resource.Approved && run.Options.Preview &&
		caller.User != run.Requester:
		return resource.Errorf(resource.CodeForbidden, "Only %s, who asked for this preview, can apply it.", run.Requester).
			WithHint("Ask for the change yourself; the preview gives way.")
	case run.Approval.Kind == resource.Confirmation:
		return access.MayChange(caller, res)
	}
	return s.MayReview(caller, run.Requester, run.Signoffs(), verdict)
}

// MayReview says why the caller cannot give a verdict on any part of a review, or returns nil.
func (s *Desk) MayReview(caller resource.Caller, requester string, reviews []resource.Signoff, verdict string) error {
	switch {
	case verdict == resource.Approved && caller.User == requester:
		return resource.Errorf(resource.CodeForbidden, "Nobody approves their own request.").WithHint("Ask another approver.")
	case verdict == resource.Approved && slices.Contains(caller.TokenIssuers, requester):
		return resource.Errorf(resource.CodeForbidden, "%s asked for this run, and also issued this token.", requester).
			WithHint("Nobody approves their own request. Sign in with rigger login, or approve it in the portal.")
	}
	var awaited []string
	var counted string
	for _, review := range reviews {
		switch approves := verdict == resource.Approved; {
		case approves && !review.Open():
		case !s.Privacy.SpeaksFor(caller)(review):
			awaited = append(awaited, review.Awaited())
		case approves && review.Counted(caller) != "":
			counted = review.Counted(caller)
		default:
			return nil
		}
	}
	if counted != "" {
		return countedAlready(caller, counted, reviews)
	}
	return resource.Errorf(resource.CodeForbidden, "Only %s may decide on this run.",
		strings.Join(slices.Compact(awaited), " or "))
}

// countedAlready refuses a second approval that one person could have given.
func countedAlready(caller resource.Caller, person string, reviews []resource.Signoff) error {
	switch {
	case person != caller.User:
		return resource.Errorf(resource.CodeForbidden, "%s issued this token, and already counts for this review.", person).
			WithHint("One person counts once. Sign in with rigger login, or approve it in the portal.")
	case slices.Contains(resource.Voters(reviews), person):
		return resource.Errorf(resource.CodeForbidden, "You have approved this, and it waits for another person.")
	}
	return resource.Errorf(resource.CodeForbidden, "This was approved with a token that you issued, so you already count.").
		WithHint("Ask another approver.")
}

// Cancel ends a run, or tells its worker to. The run may still succeed if it was about to. It keeps the comment of
// whoever asked first.
func (s *Desk) Cancel(ctx context.Context, caller resource.Caller, id, comment string) (*resource.Run, error) {
	actor := caller
	if actor.User == "" {
		// A plugin cancels only the runs that it started, when the task of the person who asked for them is cancelled.
		run, err := s.Ledger.Run(ctx, id)
		if err != nil {
			return nil, err
		}
		actor.User = run.Requester
	}
	entry := resource.AuditEntry{Action: "run.cancel", Detail: strings.TrimSpace(comment)}
	return s.withRun(ctx, actor, id, entry, func(tx *store.Tx, res *resource.Resource, run *resource.Run) error {
		if err := mayCancel(caller, res, run); err != nil {
			return err
		}
		return s.CallOff(ctx, tx, res, run, actor.User, entry.Detail)
	})
}

// CallOff cancels and saves a locked run, in someone's name.
func (s *Desk) CallOff(
	ctx context.Context, tx *store.Tx, res *resource.Resource, run *resource.Run, by, comment string,
) error {
	if run.CancelledBy == "" {
		run.CancelComment = comment
	}
	if err := run.Cancel(by, resource.Now()); err != nil {
		return err
	}
	return s.Ledger.Save(ctx, tx, res, run)
}

func mayCancel(caller resource.Caller, res *resource.Resource, run *resource.Run) error {
	// A user's token can expire before the task that it started ends, so the plugin may cancel its own runs.
	if caller.User != "" || caller.Via != run.Via {
		if err := access.MayChange(caller, res); err != nil {
			return err
		}
	}
	if run.Status.Finished() {
		return resource.Errorf(resource.CodeConflict, "The run has already ended.")
	}
	return nil
}

// RunDenials returns, by operation, why the caller cannot do it to the run now.
func (s *Desk) RunDenials(ctx context.Context, caller resource.Caller, run *resource.Run) (map[string]string, error) {
	res, err := s.Store.Resource(ctx, run.ResourceID)
	if err != nil {
		return nil, err
	}
	return request.Reasons(map[string]error{
		"approve": s.mayDecide(caller, res, run, resource.Approved),
		"reject":  s.mayDecide(caller, res, run, resource.Rejected),
		"cancel":  mayCancel(caller, res, run),
		"retry":   s.Requests.MayRetry(ctx, caller, res, run),
	})
}

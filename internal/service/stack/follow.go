package stack

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/rigger/rigger/internal/gate"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/service/batch"
	"github.com/rigger/rigger/internal/store"
)

// Follow brings a stack's run in line with its batch.
func (s *Leader) Follow(ctx context.Context, tx *store.Tx, lead batch.Lead, moved []*resource.BatchItem) error {
	b, run := lead.Batch, lead.Run
	// Its log and its error quote those of its members, which may pass secrets to each other.
	run.HasSecrets = run.HasSecrets || b.HasSecrets
	lead.Stack.HasSecrets = lead.Stack.HasSecrets || run.HasSecrets && !run.Background
	if err := tx.Narrate(ctx, run.ID, narrate(moved)); err != nil {
		return err
	}
	if err := s.goOn(ctx, tx, lead); err != nil {
		return err
	}
	if err := s.rejoin(ctx, tx.Queries, lead); err != nil {
		return err
	}
	if run.AppliedAt != nil && !run.Action.Powers() {
		live, err := madeMembers(ctx, tx.Queries, lead.Stack)
		if err != nil {
			return err
		}
		// Noted all along, since a run that waits can be ended from outside.
		run.Effects = lead.Stack.Inventory(live)
	}
	switch {
	case b.Status == resource.BatchSucceeded:
		return s.succeed(ctx, tx, lead)
	case b.Status == resource.BatchFailed:
		return s.abort(ctx, tx, lead, statusAfter(b), failureOf(b, lead.Stack.Name))
	case b.Status == resource.BatchCancelled:
		return s.abort(ctx, tx, lead, resource.RunCancelled, b.Error)
	case b.Status == resource.BatchWaiting && run.Status != resource.RunWaiting && run.CancelledBy == "":
		if err := run.Hold(*b.Approval, resource.Now()); err != nil {
			return err
		}
		return s.Ledger.Save(ctx, tx, lead.Stack, run)
	case run.Background:
		return tx.SaveRun(ctx, run)
	}
	// The run stands as it did, so neither the repository nor anybody else needs telling.
	if err := s.Ledger.Survey(ctx, tx.Queries, lead.Stack); err != nil {
		return err
	}
	return errors.Join(tx.SaveRun(ctx, run), tx.SaveResource(ctx, lead.Stack))
}

// goOn takes up a run that is new, or whose question has been answered. One that still waits shows the parts of its
// review that have been given.
func (s *Leader) goOn(ctx context.Context, tx *store.Tx, lead batch.Lead) error {
	b, run, now := lead.Batch, lead.Run, resource.Now()
	if run.Status == resource.RunWaiting {
		run.Approval = answerTo(run.Approval, b)
		if run.Approval.Decision != resource.Approved {
			return nil
		}
		if err := run.Resume(now); err != nil {
			return err
		}
	}
	if run.Status != resource.RunQueued {
		return nil
	}
	if err := run.Claim(now); err != nil {
		return err
	}
	if run.AppliedAt != nil {
		run.Enter(stepApply, now)
		if err := run.BeginApply(now); err != nil {
			return err
		}
	} else if run.Plan == nil {
		run.Enter(stepPlan, now)
	}
	return s.Ledger.Save(ctx, tx, lead.Stack, run)
}

// answerTo returns what has become of the question that a run put for its batch.
func answerTo(asked *resource.Approval, b *resource.Batch) *resource.Approval {
	for _, known := range []*resource.Approval{b.Approval, b.Confirmation, b.Review} {
		if known != nil && known.Kind == asked.Kind && known.PlanDigest == asked.PlanDigest {
			return new(*known)
		}
	}
	// It was about a member's run, which has been decided on by itself.
	if b.Ending == "" && !b.Status.Finished() || b.Status == resource.BatchSucceeded {
		answered := *asked
		answered.Decision, answered.DecidedBy, answered.DecidedAt = resource.Approved, resource.System, new(resource.Now())
		return &answered
	}
	return asked
}

// Begin asks the gate again, just before the first member is changed.
func (s *Leader) Begin(ctx context.Context, tx *store.Tx, lead batch.Lead) error {
	stack, run, now := lead.Stack, lead.Run, resource.Now()
	if err := s.goOn(ctx, tx, lead); err != nil || run.Background {
		return err
	}
	if err := s.recheck(ctx, tx, lead); err != nil {
		return err
	}
	wanted, err := s.Ledger.At(ctx, tx.Queries, stack, run.Revision)
	if err != nil {
		return err
	}
	if err := remember(ctx, tx, lead, wanted); err != nil {
		return err
	}
	run.Enter(stepApply, now)
	if err := errors.Join(run.BeginApply(now), run.Timing.Commit(stack, now)); err != nil {
		return err
	}
	tx.Present(gate.Led(run, wanted))
	if unsettles(run, stack, wanted) {
		stack.UnsettledAt = cmp.Or(stack.UnsettledAt, &now)
	}
	if !stack.Applied && run.Action == resource.Apply {
		stack.Revision, stack.Spec = wanted.Revision, wanted.Spec
	}
	return s.Ledger.Save(ctx, tx, stack, run)
}

// unsettles reports whether the members may differ from the stack's Spec until a run has succeeded.
func unsettles(run *resource.Run, stack, wanted *resource.Resource) bool {
	return run.Action == resource.Apply && !onlyGuards(run, stack, wanted) || run.Action.Retires() && stack.Exists()
}

// recheck refuses what has become impossible while the run planned or waited.
func (s *Leader) recheck(ctx context.Context, tx *store.Tx, lead batch.Lead) error {
	idle := *lead.Stack
	idle.ActiveRunID = ""
	if lead.Run.Action.Retires() || lead.Run.Action.CarriesSpec() && lead.Run.Options.Preview {
		if err := s.Requests.Reclaim(ctx, tx, &idle, lead.Run); err != nil {
			return err
		}
	}
	if lead.Run.Plan == nil {
		return nil
	}
	due, err := s.Judge.Whole(ctx, tx.Queries, lead.Stack, lead.Run, new(*lead.Run.Plan))
	if err != nil {
		return err
	}
	if !lead.Batch.Approves(due) {
		return resource.Errorf(resource.CodeStalePlan, "A review has become due since the plan. %s",
			strings.Join(resource.Reasons(due), " ")).WithHint("Retry the run, which asks for it.")
	}
	return s.fitQuota(ctx, tx, lead)
}

// remember notes the versions that an upgrade leaves, the members' providers too.
func remember(ctx context.Context, tx *store.Tx, lead batch.Lead, wanted *resource.Resource) error {
	stack, run := lead.Stack, lead.Run
	if run.Action != resource.Apply || run.Plan == nil {
		return nil
	}
	providers := resource.Providers{}
	for name, version := range stack.Providers {
		providers[name] = version
	}
	for _, move := range run.Plan.ProviderMoves() {
		providers[move.Source] = move.After
	}
	if !stack.Leaves(wanted.BlueprintDigest, providers) {
		return nil
	}
	live, err := madeMembers(ctx, tx.Queries, stack)
	if err != nil {
		return err
	}
	stack.Remember(0)
	former := &stack.Former[len(stack.Former)-1]
	former.Members = map[string]resource.Providers{}
	for key, member := range live {
		former.Members[key] = member.Providers
	}
	return nil
}

// succeed ends a run whose members are all done, once Vault is as it wants.
func (s *Leader) succeed(ctx context.Context, tx *store.Tx, lead batch.Lead) error {
	stack, run := lead.Stack, lead.Run
	if !run.Background {
		done, failure, err := s.Deliveries.Await(ctx, tx, stack, run)
		switch {
		case err != nil:
			return err
		case failure != nil:
			return s.abort(ctx, tx, lead, resource.RunFailed, failure)
		case !done && run.CancelledBy != "":
			return s.abort(ctx, tx, lead, resource.RunCancelled, nil)
		case !done:
			return nil
		}
	}
	switch run.Action {
	case resource.Apply:
		if err := s.commit(ctx, tx, lead); err != nil {
			return err
		}
	case resource.Destroy:
		stack.UnsettledAt, stack.ScheduledAt = nil, nil
		stack.Members = slices.Clone(stack.Members)
		for i := range stack.Members {
			stack.Members[i].Status = resource.Destroyed
		}
	default:
	}
	run.Effects = nil
	return s.finish(ctx, tx, lead, resource.RunSucceeded, nil)
}

// finish ends a run, and takes off the stack's list the members that only the run had put there.
func (s *Leader) finish(
	ctx context.Context, tx *store.Tx, lead batch.Lead, status resource.RunStatus, cause *resource.Error,
) error {
	if err := lead.Run.Finish(status, cause, resource.Now()); err != nil {
		return err
	}
	if err := s.Ledger.Save(ctx, tx, lead.Stack, lead.Run); err != nil || lead.Run.Background {
		return err
	}
	return s.Ledger.FollowMembers(ctx, tx, lead.Stack)
}

// commit puts the revision of an apply in force.
func (s *Leader) commit(ctx context.Context, tx *store.Tx, lead batch.Lead) error {
	stack, run := lead.Stack, lead.Run
	wanted, err := s.Ledger.At(ctx, tx.Queries, stack, run.Revision)
	if err != nil {
		return err
	}
	tx.Present(gate.Led(run, wanted))
	whole, changed := unsettles(run, stack, wanted), resource.ChangedInputs(stack.Spec, wanted.Spec)
	stack.StaleReferences = slices.DeleteFunc(stack.StaleReferences, func(input string) bool {
		return slices.Contains(changed, input)
	})
	stack.Revision, stack.Spec = wanted.Revision, wanted.Spec
	if !whole {
		return nil
	}
	stack.Applied, stack.UnsettledAt = true, nil
	stack.Members, err = s.layout(ctx, tx.Queries, stack)
	if err != nil {
		return err
	}
	if err := s.Ledger.Survey(ctx, tx.Queries, stack); err != nil {
		return err
	}
	stack.Arrive()
	return nil
}

// abort ends a run early. If no member had begun to change, the stack is as the run found it.
func (s *Leader) abort(
	ctx context.Context, tx *store.Tx, lead batch.Lead, status resource.RunStatus, cause *resource.Error,
) error {
	stack, run := lead.Stack, lead.Run
	untouched, err := leftUntouched(ctx, tx.Queries, lead)
	if err != nil {
		return err
	}
	if untouched {
		if stack.UnsettledAt != nil && !stack.UnsettledAt.Before(*run.AppliedAt) {
			stack.UnsettledAt = nil
			stack.Arrive()
		}
		run.AppliedAt, run.Effects = nil, nil
	}
	if cause != nil && len(run.Effects) > 0 && status == resource.RunFailed {
		cause = new(*cause)
		cause.Hint = joinSentences(cause.Hint, "Retry the run, which does only the rest, or destroy "+stack.Name+".")
	}
	return s.finish(ctx, tx, lead, status, cause)
}

// leftUntouched reports whether a run has begun to apply, and yet has changed nothing.
func leftUntouched(ctx context.Context, q store.Queries, lead batch.Lead) (bool, error) {
	if lead.Run.AppliedAt == nil || lead.Batch.Status == resource.BatchSucceeded {
		return false, nil
	}
	for _, item := range lead.Batch.Items {
		if item.RunID == "" {
			continue
		}
		run, err := q.Run(ctx, item.RunID)
		if err != nil || run.AppliedAt != nil || run.Status == resource.RunSucceeded {
			return false, err
		}
	}
	// A member whose create has failed keeps its name, and so needs a stack that cannot be abandoned.
	live, err := madeMembers(ctx, q, lead.Stack)
	return lead.Stack.Applied || len(live) == 0, err
}

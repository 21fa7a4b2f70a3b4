package batch

import (
	"cmp"
	"context"
	"slices"

	"github.com/rigger/rigger/internal/resource"
)

// windUp ends a batch that has nothing more to start, once its runs have ended. A rollout stays stopped instead.
func (p *pass) windUp(ctx context.Context) error {
	b := p.batch
	broken := b.Any(resource.ItemStatus.Broken)
	over := !b.Any(resource.ItemStatus.Ahead) && !b.Any(resource.ItemStatus.Live)
	switch {
	case !b.Begun, broken && b.Kind == resource.BatchRollout:
	case broken && (over || !b.KeepGoing):
		p.end(resource.BatchFailed, nil)
	case over:
		p.end(resource.BatchSucceeded, nil)
	}
	if b.Ending == "" {
		return nil
	}
	left := p.itemsWhere(func(item *resource.BatchItem) bool { return item.Status.Live() || item.Reserves })
	if held, err := p.hold(ctx, left); err != nil || !held {
		return err
	}
	if err := p.callOffRuns(ctx); err != nil || b.Any(resource.ItemStatus.Live) {
		return err
	}
	return p.finish(ctx)
}

// callOffRuns cancels the runs that plan or wait. Those that are at work go on, unless the batch was cancelled.
func (p *pass) callOffRuns(ctx context.Context) error {
	b := p.batch
	by, reason := b.CancelledBy, b.CancelComment
	if by == "" {
		by, reason = resource.System, whyEnding(b)
	}
	for _, item := range b.Items {
		if proposing(item) && b.CancelledBy != "" {
			item.Status = resource.ItemCancelled
		}
		if liveRunID(item) == "" || item.Status == resource.ItemRunning && b.CancelledBy == "" {
			continue
		}
		res, run, err := p.tx.LockRun(ctx, liveRunID(item))
		if err == nil && !run.Status.Finished() && run.CancelledBy == "" {
			err = p.Approvals.CallOff(ctx, p.tx, res, run, by, reason)
		}
		if err != nil {
			return err
		}
		if item.Status != resource.ItemPlanning {
			p.takeStatus(item, run)
		} else if run.Status.Finished() {
			item.Status = resource.ItemPending
		}
	}
	return nil
}

// whyEnding tells a run why its batch calls it off. It quotes no error, which may be private to another owner.
func whyEnding(b *resource.Batch) string {
	var names []string
	for _, item := range b.Items {
		if item.Status.Broken() {
			names = append(names, item.Name)
		}
	}
	if len(names) == 0 {
		return "Its batch starts nothing more."
	}
	return resource.Few(names) + " did not succeed, so its batch starts nothing more."
}

// finish frees the names of which nothing was made.
func (p *pass) finish(ctx context.Context) error {
	b := p.batch
	b.Status = b.Ending
	// The cancellation came too late to stop anything.
	done := !slices.ContainsFunc(b.Items, func(item *resource.BatchItem) bool {
		return !item.Status.Well() && item.Status != resource.ItemSkipped
	})
	if b.Status == resource.BatchCancelled && b.Begun && done {
		b.Status, b.Error = resource.BatchSucceeded, nil
	}
	if b.Status == resource.BatchFailed && b.Error == nil {
		b.Error = failureOf(b)
	}
	for _, item := range b.Items {
		if item.Status.Ahead() && !b.DryRun {
			item.Status, item.Note = resource.ItemSkipped, "The batch ended before its turn."
		}
		if !item.Reserves {
			continue
		}
		if err := p.Requests.Unreserve(ctx, p.tx, b.ID, item.Name); err != nil {
			return err
		}
		item.Reserves = false
	}
	return nil
}

// failureOf names the items that are broken, and quotes the first that has failed, or else the first.
func failureOf(b *resource.Batch) *resource.Error {
	var names []string
	var first, firstFailed *resource.Error
	for _, item := range b.Items {
		if item.Status.Broken() {
			names, first = append(names, item.Label()), cmp.Or(first, item.Error)
		}
		if item.Status == resource.ItemFailed {
			firstFailed = cmp.Or(firstFailed, item.Error)
		}
	}
	first = cmp.Or(firstFailed, first)
	failure := resource.Errorf(resource.CodeItemFailed, "%s did not succeed.", resource.Few(names))
	if !b.Begun {
		failure = resource.Errorf(resource.CodePlanFailed, "The plan of %s failed, so nothing was changed.", resource.Few(names))
	}
	if first != nil {
		failure.Message, failure.Hint, failure.RunID = failure.Message+" "+first.Message, first.Hint, first.RunID
	}
	return failure
}

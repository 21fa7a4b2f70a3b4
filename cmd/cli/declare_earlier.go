package cli

import (
	"cmp"
	"context"
	"slices"

	"github.com/rigger/rigger/client"
)

// startFile posts a file's batch, after any earlier one that has some of its resources. So the same command goes on
// where it was interrupted, and one with a file that has changed since loses nothing of that.
func (a *app) startFile(ctx context.Context, request client.BatchRequest) (*batchWatcher, error) {
	for {
		w, refusal := a.startBatch(ctx, request)
		earlier, err := a.inTheWay(ctx, refusal)
		if earlier == nil || request.DryRun {
			return w, cmp.Or(err, refusal)
		}
		if err := a.outwait(ctx, earlier, refusal); err != nil {
			return nil, err
		}
	}
}

// inTheWay returns the batch that a refusal blames, or nil.
func (a *app) inTheWay(ctx context.Context, refusal error) (*client.Batch, error) {
	problem := problemIn(refusal)
	if problem == nil || problem.BatchID == "" {
		return nil, nil
	}
	return a.api.Batch(ctx, problem.BatchID)
}

// outwait returns nil once an earlier batch has ended. As with a single resource, a preview that its requester has not
// confirmed gives way to their next request.
func (a *app) outwait(ctx context.Context, earlier *client.Batch, refusal error) error {
	me, err := a.api.Me(ctx)
	if err != nil {
		return err
	}
	if earlier.Status.Finished() || earlier.Requester != me.User || earlier.Kind == client.BatchStack {
		return refusal
	}
	if unconfirmed(earlier) {
		a.log.say(dim, "Cancelling your earlier preview, batch %s.", earlier.ID)
		_, err := a.cancelBatch(ctx, earlier.ID, "A newer request took its place.", true)
		return err
	}
	if a.noWait {
		return refusal
	}
	a.log.say(bold, "Waiting for your earlier batch %s (%s).", earlier.ID, earlier.Title)
	w := a.watchBatch(earlier)
	w.leavesWaits = true
	if err := w.follow(ctx); err != nil || w.batch.Status.Finished() {
		return err
	}
	return batchVerdict(w.batch)
}

func unconfirmed(b *client.Batch) bool {
	begun := slices.ContainsFunc(b.Items, func(item client.BatchItem) bool {
		return item.RunID != "" && item.Status != client.ItemWaiting
	})
	asking := b.Status == client.BatchWaiting && b.Approval != nil && b.Approval.Kind == client.Confirmation
	return b.Preview && !begun && (asking || b.Status == client.BatchPlanning)
}

package batch

import (
	"cmp"
	"context"

	"github.com/rigger/rigger/internal/resource"
)

// snapshot is what tells the changes of a pass.
type snapshot struct {
	head, question string
	status         resource.BatchStatus
	items          []string
	statuses       []resource.ItemStatus
}

func snapshotOf(b *resource.Batch) snapshot {
	head := *b
	head.Items = nil
	taken := snapshot{head: resource.JSONText([]any{head, b.BatchState}), status: b.Status, question: ownQuestion(b)}
	for _, item := range b.Items {
		taken.items, taken.statuses = append(taken.items, resource.JSONText(item)), append(taken.statuses, item.Status)
	}
	return taken
}

// ownQuestion names the kind of approval that the plans wait for, if any. An item's run tells of its own wait.
func ownQuestion(b *resource.Batch) string {
	if b.Status.Finished() || !b.Confirmation.Open() && !b.Review.Open() {
		return ""
	}
	return string(b.Question().Kind)
}

// moved returns the items whose status is new.
func (s snapshot) moved(b *resource.Batch) (items []*resource.BatchItem) {
	for i, item := range b.Items {
		if s.statuses == nil || s.statuses[i] != item.Status {
			items = append(items, item)
		}
	}
	return items
}

// sumUp derives the batch's question, status, counts and costs from its items.
func (p *pass) sumUp() {
	b := p.batch
	b.Counts, b.CostBefore, b.CostAfter = map[string]int{}, &resource.Cost{}, &resource.Cost{}
	for _, item := range b.Items {
		b.Counts[string(item.Status)]++
		b.HasSecrets = b.HasSecrets || item.HasSecrets
		if item.Plan != nil {
			unknown := &resource.Cost{Approximate: true}
			b.CostBefore = b.CostBefore.Add(cmp.Or(item.Plan.CostBefore, unknown))
			b.CostAfter = b.CostAfter.Add(cmp.Or(item.Plan.CostAfter, unknown))
		}
	}
	question := b.Question()
	switch {
	case question != nil:
		b.Approval = question
	case b.Approval.Open():
		b.Approval = p.answer
	}
	if !b.Status.Finished() {
		b.Status = statusOf(b)
	}
	if b.Kind == resource.BatchRollout && b.Ending == "" {
		b.Error = nil
		if b.Status == resource.BatchStopped {
			b.Error = failureOf(b)
		}
	}
}

func statusOf(b *resource.Batch) resource.BatchStatus {
	busy := b.Any(resource.ItemStatus.Busy)
	switch {
	case b.Ending != "":
		return resource.BatchRunning
	case b.Kind == resource.BatchRollout && b.Any(resource.ItemStatus.Broken) && !busy:
		return resource.BatchStopped
	case b.PausedBy != "":
		return resource.BatchPaused
	case !b.Weighed:
		return resource.BatchPlanning
	case b.Approval.Open() && !busy:
		return resource.BatchWaiting
	}
	return resource.BatchRunning
}

// save stores what the pass has changed, and tells people of that.
func (p *pass) save(ctx context.Context) error {
	b, was := p.batch, p.stored
	pause := idlePause
	if b.Status == resource.BatchPlanning || b.Status == resource.BatchRunning || b.Status.Finished() {
		pause = busyPause
	}
	if err := p.tx.PostponeBatch(ctx, b.ID, pause); err != nil {
		return err
	}
	is := snapshotOf(b)
	var changed []*resource.BatchItem
	for i, item := range b.Items {
		if was.items == nil || was.items[i] != is.items[i] || was.statuses[i] != item.Status {
			changed = append(changed, item)
		}
	}
	if was.head == is.head && len(changed) == 0 {
		return nil
	}
	b.Version++
	if err := p.tx.SaveBatch(ctx, b, changed); err != nil || p.lead != nil {
		return err
	}
	if is.question != was.question && is.question != "" {
		if err := p.Notices.AnnounceQuestion(ctx, p.tx, b); err != nil {
			return err
		}
	}
	if b.Status == was.status {
		return nil
	}
	return p.Notices.AnnounceBatch(ctx, p.tx, b)
}

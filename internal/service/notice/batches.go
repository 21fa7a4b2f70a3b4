package notice

import (
	"context"
	"fmt"
	"strings"

	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/store"
)

// BatchPath is a batch's page in the portal.
func BatchPath(id string) string { return "/rigger/batches/" + id }

// DirectBatch tells, of a single batch, where a person can see it and who can let it go on.
func (s *Sender) DirectBatch(b *resource.Batch) {
	portal := s.Config.Backstage.AppURL
	if portal != "" {
		b.URL = portal + BatchPath(b.ID)
	}
	if b.Waiting() {
		b.Approvers = s.deciders(b)
	}
}

func (s *Sender) deciders(b *resource.Batch) (refs []string) {
	if b.Approval.Kind == resource.Confirmation {
		return []string{b.Requester}
	}
	for _, review := range b.Approval.Reviews {
		if review.Open() {
			refs = append(refs, s.Policy.Deciders(review)...)
		}
	}
	return resource.Distinct(refs)
}

// AnnounceQuestion tells those who can answer that a batch's plans wait. It gives no reasons, which may be private to
// another of the batch's owners.
func (s *Sender) AnnounceQuestion(ctx context.Context, tx *store.Tx, b *resource.Batch) error {
	// Whoever asks for a preview is looking at it.
	if b.Preview && b.Approval.Kind == resource.Confirmation {
		return nil
	}
	err := tx.Emit(ctx, resource.EventBatchWaiting, resource.EventData{
		BatchID: b.ID, Status: string(resource.BatchWaiting), Actor: b.Requester, Awaits: b.Approval.Kind,
		PlanDigest: b.Approval.PlanDigest,
	})
	if err != nil {
		return err
	}
	return s.tellOfBatch(ctx, tx, b, &resource.Notification{
		Recipients: s.deciders(b), Topic: "approval", Severity: "high", Scope: b.ID + "/" + string(b.Approval.Kind),
		Title:       withTally(fmt.Sprintf("“%s” waits for a %s", b.Title, b.Approval.Kind), b.Approval.Reviews),
		Description: nameOf(b.Requester) + " asked for it. Its page has all the plans.",
	})
}

// AnnounceBatch tells the requester of what nobody may be watching for: a rollout that has stopped or ended, and a
// batch that was rejected or not approved in time. Owners hear of each run.
func (s *Sender) AnnounceBatch(ctx context.Context, tx *store.Tx, b *resource.Batch) error {
	news := &resource.Notification{
		Recipients: []string{b.Requester}, Topic: "failure", Severity: "high",
		Scope: fmt.Sprintf("%s/%s/%d", b.ID, b.Status, b.Version),
	}
	switch {
	case b.DryRun:
		return nil
	case b.Status == resource.BatchStopped:
		news.Title, news.Description = "“"+b.Title+"” has stopped", b.Error.Message+" Resume it, or cancel it."
	case b.Status == resource.BatchSucceeded && b.Kind == resource.BatchRollout:
		news.Title, news.Description = "“"+b.Title+"” is done", "Its page lists the resources."
		news.Topic, news.Severity = changeTopic, "normal"
	case b.Status.Finished() && b.Error != nil && b.CancelledBy != b.Requester && !b.Any(resource.ItemStatus.Broken):
		news.Title, news.Description = "“"+b.Title+"” has ended early", b.Error.Error()
	default:
		return nil
	}
	return s.tellOfBatch(ctx, tx, b, news)
}

// tellOfBatch sends news by way of the first item, since every event is about a resource.
func (s *Sender) tellOfBatch(ctx context.Context, tx *store.Tx, b *resource.Batch, news *resource.Notification) error {
	var people []string
	for _, ref := range news.Recipients {
		if strings.HasPrefix(ref, "user:") || strings.HasPrefix(ref, "group:") {
			people = append(people, ref)
		}
	}
	for _, item := range b.Items {
		if item.Seen.ResourceID != "" && len(people) > 0 {
			news.Recipients, news.Link = people, BatchPath(b.ID)
			return s.Tell(ctx, tx, &resource.Resource{ID: item.Seen.ResourceID, Name: item.Name}, news)
		}
	}
	return nil
}

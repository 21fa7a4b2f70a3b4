package service

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/store"
)

// save stores a run's transition and queues whatever follows from it: a worker, the repository, the catalog and the
// people to tell. It all commits together, so no outage can lose a part.
func (s *Service) save(ctx context.Context, tx *store.Tx, res *resource.Resource, run *resource.Run) error {
	if err := tx.SaveRun(ctx, run); err != nil {
		return err
	}
	// A retry after a passing fault is left to Redispatch, which minds the backoff.
	if run.Status == resource.RunQueued && (run.Attempt == 0 || run.Approval != nil) {
		if err := tx.Enqueue(ctx, store.RunJob{}); err != nil {
			return err
		}
	}
	if run.Background {
		return nil
	}

	was := res.Status
	res.Track(run)
	setback := s.setBack(res, run)
	if err := tx.SaveResource(ctx, res); err != nil {
		return err
	}
	if run.Attempt == 0 || run.Status == resource.RunApplying || run.Status.Finished() {
		if err := tx.RecordLags(ctx, res.ID); err != nil {
			return err
		}
	}
	if res.Status == was {
		return nil
	}
	return s.tell(ctx, tx, res, cmp.Or(setback, s.news(res, run)))
}

// tell asks Backstage to refresh the resource's entity and, given a notification, to deliver it.
func (s *Service) tell(ctx context.Context, tx *store.Tx, res *resource.Resource, notification *resource.Notification) error {
	if s.Config.Backstage.URL == "" || res.CatalogURL == "" && notification == nil {
		return nil
	}
	return tx.Enqueue(ctx, store.EventJob{Event: resource.Event{ResourceID: res.ID, Name: res.Name, Notification: notification}})
}

// news returns what people should hear of a run's new status, if anything.
func (s *Service) news(res *resource.Resource, run *resource.Run) *resource.Notification {
	news := &resource.Notification{
		Recipients: []string{res.Owner}, Link: RunPath(run.ID), Severity: "high",
		Scope: fmt.Sprintf("%s/%s/%d", run.ID, run.Status, run.Attempt),
	}
	switch {
	case run.Status == resource.RunFailed && !res.OnlyPreviewed(run):
		news.Topic, news.Description = "failure", run.Error.Error()
		news.Title = fmt.Sprintf("%s: the %s failed", res.Name, run.Action)
	case run.Status == resource.RunWaiting && (run.Approval.Kind == resource.Review || !run.Options.Preview):
		news.Topic, news.Description, news.Severity = "approval", strings.Join(run.Approval.Reasons, " "), "normal"
		news.Title = fmt.Sprintf("%s: the %s waits for a %s", res.Name, run.Action, run.Approval.Kind)
		if run.Approval.Kind == resource.Review {
			news.Recipients = append(news.Recipients, s.Policy.Approvers(run.Owner)...)
		}
	default:
		return nil
	}
	return news
}

// RunPath is a run's page in the portal.
func RunPath(runID string) string { return "/rigger/runs/" + runID }

func entityPath(res *resource.Resource) string { return "/catalog/default/resource/" + res.Name }

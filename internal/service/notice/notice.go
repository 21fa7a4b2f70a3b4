// Package notice words what people hear of their resources, and queues it for Backstage.
package notice

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/rigger/rigger/internal/config"
	"github.com/rigger/rigger/internal/policy"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/store"
)

// Sender queues a notice in the transaction of the change that it tells of.
type Sender struct {
	Config *config.Config
	Policy *policy.Policy
}

// Tell asks Backstage to refresh the resource's entity and, given news, to show that. Unless the news says otherwise,
// it is for the owner, is of normal severity, and links to the resource's page.
func (s *Sender) Tell(ctx context.Context, tx *store.Tx, res *resource.Resource, news *resource.Notification) error {
	if news != nil {
		news.Severity, news.Link = cmp.Or(news.Severity, "normal"), cmp.Or(news.Link, EntityPath(res))
		if news.Recipients == nil {
			news.Recipients = []string{res.Owner}
		}
	}
	return s.send(ctx, tx, res, store.EventJob{Event: resource.Event{Notification: news}})
}

func (s *Sender) send(ctx context.Context, tx *store.Tx, res *resource.Resource, job store.EventJob) error {
	if s.Config.Backstage.URL == "" || res.CatalogURL == "" && job.Notification == nil {
		return nil
	}
	job.ResourceID, job.Name = res.ID, res.Name
	return tx.Enqueue(ctx, job)
}

// Announce tells people of a run's new status. waited says that it has just stopped waiting, and setback is news to
// tell in place of a failure.
func (s *Sender) Announce(
	ctx context.Context, tx *store.Tx, res *resource.Resource, run *resource.Run, waited bool,
	setback *resource.Notification,
) error {
	// The stack's own run speaks for its members'.
	if res.IsMember() && run.BatchID != "" {
		return s.Tell(ctx, tx, res, nil)
	}
	// Whoever asks for a preview is looking at it.
	told := (waited || run.Status == resource.RunWaiting) && (run.Approval.Kind == resource.Review || !run.Options.Preview)
	if told {
		if err := s.announceWait(ctx, tx, res, run); err != nil {
			return err
		}
	}
	news := cmp.Or(setback, endNews(res, run, told))
	if news == nil && told {
		return nil
	}
	return s.Tell(ctx, tx, res, news)
}

// AnnounceTally rewrites the notice of a run that still waits, after one of the several approvals that it needs.
func (s *Sender) AnnounceTally(ctx context.Context, tx *store.Tx, res *resource.Resource, run *resource.Run) error {
	if resource.Tally(run.Signoffs()) == "" || res.IsMember() && run.BatchID != "" {
		return nil
	}
	return s.announceWait(ctx, tx, res, run)
}

// withTally adds to the title of a wait how many of several approvals it has.
func withTally(title string, reviews []resource.Signoff) string {
	tally := resource.Tally(reviews)
	if tally == "" {
		return title
	}
	return title + ", with " + tally
}

// announceWait says that a run waits, or how its wait ended. Backstage keeps the first time of a notice that is
// rewritten, so the end is a notice of its own, and the earlier one is only put into the past.
func (s *Sender) announceWait(ctx context.Context, tx *store.Tx, res *resource.Resource, run *resource.Run) error {
	news := s.approvalNews(res, run)
	if run.Status == resource.RunWaiting {
		return s.send(ctx, tx, res, store.EventJob{Event: resource.Event{Notification: news}, WaitingRun: run.ID})
	}
	past := *news
	past.Topic, past.Severity = "approval", "low"
	past.Title = fmt.Sprintf("%s waited for a %s", subject(run), run.Approval.Kind)
	past.Description = "It needs no decision any more."
	news.Scope += "/end"
	return errors.Join(s.Tell(ctx, tx, res, &past), s.Tell(ctx, tx, res, news))
}

func (s *Sender) approvalNews(res *resource.Resource, run *resource.Run) *resource.Notification {
	news := &resource.Notification{
		Recipients: []string{res.Owner}, Topic: "approval", Link: RunPath(run.ID), Scope: run.ID + "/approval",
	}
	// A run can wait once in each attempt. The approval of a hand edit begins its next attempt at once.
	if run.Attempt > 1 && run.Options.Edit == nil {
		news.Scope += fmt.Sprintf("/%d", run.Attempt)
	}
	if strings.HasPrefix(run.Requester, "user:") {
		news.Recipients = append(news.Recipients, run.Requester)
	}
	for _, review := range run.Signoffs() {
		news.Recipients = append(news.Recipients, s.Policy.Deciders(review)...)
	}
	news.Recipients = resource.Distinct(news.Recipients)

	// Backstage draws a normal notice with a green tick, which only an approval deserves.
	var outcome string
	approval := run.Approval
	decider, comment := nameOf(approval.DecidedBy), cmp.Or(approval.Comment, "There is no comment.")
	switch {
	case run.Status == resource.RunWaiting:
		outcome, news.Description, news.Severity = "waits for a "+string(approval.Kind), strings.Join(approval.Reasons, " "),
			"high"
		outcome = withTally(outcome, run.Signoffs())
	case approval.Decision == resource.Rejected:
		outcome, news.Description, news.Severity = "was rejected by "+decider, comment, "high"
	case approval.Decision == resource.Approved && approval.Kind == resource.Confirmation:
		outcome, news.Description, news.Severity = "was confirmed by "+decider, comment, "normal"
	case approval.Decision == resource.Approved:
		decider = cmp.Or(namesOf(resource.Voters(run.Signoffs())), decider)
		outcome, news.Description, news.Severity = "was approved by "+decider, comment, "normal"
	case run.Status == resource.RunFailed:
		outcome, news.Description, news.Severity, news.Topic = "was not approved in time", run.Error.Error(), "high",
			"failure"
	default:
		outcome, news.Severity = "was cancelled by "+nameOf(run.CancelledBy), "low"
		news.Description = cmp.Or(run.CancelComment, "It needs no decision any more.")
	}
	news.Title = subject(run) + " " + outcome
	return news
}

func namesOf(refs []string) string {
	var names []string
	for _, ref := range refs {
		names = append(names, nameOf(ref))
	}
	return strings.Join(names, " and ")
}

// subject begins the title of a notification about a run.
func subject(run *resource.Run) string { return run.ResourceName + ": “" + run.Title + "”" }

// RunPath is a run's page in the portal.
func RunPath(runID string) string { return "/rigger/runs/" + runID }

// EntityPath is a resource's page in the portal.
func EntityPath(res *resource.Resource) string { return "/catalog/default/resource/" + res.Name }

// Direct tells, of a single run, where a person can see it and who can let it go on.
func (s *Sender) Direct(run *resource.Run) {
	portal := s.Config.Backstage.AppURL
	if portal != "" {
		run.URL = portal + RunPath(run.ID)
	}
	if run.Status != resource.RunWaiting {
		return
	}
	if run.Approval.Kind == resource.Confirmation {
		run.Approvers = []string{run.Owner}
	}
	for _, review := range run.Signoffs() {
		if review.ApprovedBy == "" {
			run.Approvers = append(run.Approvers, s.Policy.Deciders(review)...)
		}
	}
	run.Approvers = resource.Distinct(run.Approvers)
}

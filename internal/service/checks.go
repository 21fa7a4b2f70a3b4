package service

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/store"
)

// Rigger adds no check of its own while so many are open. Routine ones leave room for the sweep's suspects.
const (
	maxOpenChecks   = 500
	maxOpenRoutine  = 100
	namedInOneAlert = 5
)

// CheckDue queues a check of the resources whose full plan is due. every is how often it is called. It takes twice the
// share that would just keep up, so that resources made together are spread out and a backlog still shrinks.
func (s *Service) CheckDue(ctx context.Context, every time.Duration) error {
	interval := s.Config.Upkeep.CheckInterval
	due, err := s.Store.Unplanned(ctx, now().Add(-interval), 2*every.Seconds()/interval.Seconds())
	if err != nil {
		return err
	}
	return s.queueChecks(ctx, due, nil, maxOpenRoutine)
}

// CheckSuspects queues a check of the resources at a site whose objects, by resource id, no longer look as they did
// when last planned. began is when the listing began.
func (s *Service) CheckSuspects(ctx context.Context, site store.Site, objects map[string][]resource.Snapshot, began time.Time) error {
	watched, err := s.Store.Watched(ctx, site, began)
	if err != nil {
		return err
	}
	var suspects []string
	seen := map[string]resource.Fingerprint{}
	for _, res := range watched {
		seen[res.ID] = res.Fingerprint(objects[res.ID], s.Config.AWS.IgnoreTags)
		// A check that failed would fail again at each sweep.
		if res.Watch.Suspects(seen[res.ID]) || res.Outdated(objects[res.ID]) && res.Drift.Status != resource.DriftUnknown {
			suspects = append(suspects, res.ID)
		}
	}
	return s.queueChecks(ctx, suspects, seen, maxOpenChecks)
}

// queueChecks takes as many as the limit has room for. The rest are still due on the next pass.
func (s *Service) queueChecks(ctx context.Context, ids []string, seen map[string]resource.Fingerprint, limit int) error {
	open, err := s.Store.OpenChecks(ctx)
	if err != nil {
		return err
	}
	var problems []error
	for _, id := range ids[:min(len(ids), max(limit-open, 0))] {
		_, err := s.withResource(ctx, id, func(tx *store.Tx, res *resource.Resource) error {
			if free, err := tx.Checkable(ctx, id); err != nil || !free {
				return err
			}
			order := Order{Request: resource.Request{Action: resource.Check, Name: res.Name}}
			_, err := s.startBriefed(ctx, tx, system("drift"), res, order, resource.Brief{Seen: seen[id]})
			return err
		})
		problems = append(problems, err)
	}
	return errors.Join(problems...)
}

// startBriefed is start for a run that must know something of the drift behind it.
func (s *Service) startBriefed(ctx context.Context, tx *store.Tx, caller resource.Caller, res *resource.Resource, order Order, brief resource.Brief) (*resource.Submission, error) {
	accepted, err := s.start(ctx, tx, caller, res, order)
	if err != nil {
		return nil, err
	}
	brief.RunID = accepted.Run.ID
	accepted.Resource.Watch.Brief = brief
	return accepted, tx.SaveResource(ctx, accepted.Resource)
}

// recordCheck stores the result of a check that has ended, tells the owner what is new, and starts an automatic revert.
func (s *Service) recordCheck(ctx context.Context, tx *store.Tx, res *resource.Resource, run *resource.Run, drift resource.Drift) error {
	changed := drift.Digest() != res.Drift.Digest()
	if res.Drift = drift; drift.Status == resource.DriftNone {
		res.Watch.Reverted = ""
	}
	was := res.Status
	if err := s.appraise(ctx, tx.Queries, res, false); err != nil {
		return err
	}
	res.Settle()
	if err := tx.SaveResource(ctx, res); err != nil {
		return err
	}
	var reverting bool
	undoable := drift.Keep(func(address, path string) bool { return !slices.Contains(res.Watch.Lasting, address+"."+path) })
	// After a failure the difference may be half of someone's apply, which is for a person to finish or undo.
	if res.AutoRevert && run.Status == resource.RunSucceeded && undoable.InPlace() && res.Settled != resource.Failed && res.Watch.Reverted != drift.Digest() {
		res.Watch.Reverted = drift.Digest()
		order := Order{Request: resource.Request{Action: resource.Apply, Name: res.Name}, InPlaceOnly: true}
		_, err := s.start(ctx, tx, system("drift"), res, order)
		// A refusal has stored nothing, and the owner still hears of the drift.
		if reverting = err == nil; !reverting && resource.CodeOf(err) == "" {
			return err
		}
	}
	switch {
	case !changed && res.Status == was:
		return nil
	case !changed:
		return s.tell(ctx, tx, res, nil)
	}
	return s.tell(ctx, tx, res, driftNews(res, run, reverting))
}

// tellOfDrift tells the owner if a successful apply has left drift that was not among the known.
func (s *Service) tellOfDrift(ctx context.Context, tx *store.Tx, res *resource.Resource, run *resource.Run, known resource.Drift) error {
	told := known.Attributes()
	fresh := res.Drift.Status == resource.DriftMissing && known.Status != resource.DriftMissing
	for attribute := range res.Drift.Attributes() {
		fresh = fresh || told[attribute].Path == ""
	}
	if !fresh {
		return nil
	}
	return s.tell(ctx, tx, res, driftNews(res, run, false))
}

func driftNews(res *resource.Resource, run *resource.Run, reverting bool) *resource.Notification {
	news := &resource.Notification{
		Recipients: []string{res.Owner}, Topic: "drift", Severity: "normal", Link: entityPath(res), Scope: run.ID + "/drift",
	}
	switch res.Drift.Status {
	case resource.DriftNone, resource.DriftUnknown:
		return nil
	case resource.DriftMissing:
		gone := (&resource.Plan{Changes: res.Drift.Changes}).Addresses(resource.Delete)
		news.Title, news.Severity = res.Name+" was deleted outside Rigger", "high"
		news.Description = fmt.Sprintf("Gone from AWS: %s. Create it again, or destroy the resource.", few(gone))
	case resource.DriftFound:
		next := "Revert, accept or ignore it on the resource's page."
		if reverting {
			next = "Rigger is reverting it."
		}
		if reverting && len(res.Watch.Lasting) > 0 {
			next = fmt.Sprintf("Rigger is reverting it, except %s. Decide on that on the resource's page.", few(res.Watch.Lasting))
		}
		differing := slices.Sorted(maps.Keys(res.Drift.Attributes()))
		if len(differing) == 0 {
			differing = (&resource.Plan{Changes: res.Drift.Changes}).Addresses(resource.Create, resource.Replace)
		}
		news.Title, news.Description = res.Name+" was changed outside Rigger", fmt.Sprintf("Changed: %s. %s", few(differing), next)
	}
	return news
}

func few(names []string) string {
	if len(names) <= namedInOneAlert {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:namedInOneAlert], ", "), len(names)-namedInOneAlert)
}

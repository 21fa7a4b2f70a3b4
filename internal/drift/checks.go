package drift

import (
	"context"
	"errors"
	"time"

	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/service"
	"github.com/rigger/rigger/internal/service/access"
	"github.com/rigger/rigger/internal/service/request"
	"github.com/rigger/rigger/internal/store"
)

// Rigger adds no check of its own while so many are open. Routine ones leave room for the sweep's suspects.
const (
	maxOpenChecks  = 500 // Limit: open checks, past which a sweep adds none.
	maxOpenRoutine = 100 // Limit: open checks, past which the daily ones wait.
)

// CheckDue queues a check of the resources whose full plan is due. every is how often it is called. It takes twice the
// share that would just keep up, so that resources made together are spread out and a backlog still shrinks.
func CheckDue(ctx context.Context, s *service.Service, every time.Duration) error {
	interval := s.Config.Upkeep.CheckInterval
	due, err := s.Store.Unplanned(ctx, time.Now().Add(-interval), 2*every.Seconds()/interval.Seconds())
	if err != nil {
		return err
	}
	return queueChecks(ctx, s, due, nil, maxOpenRoutine)
}

// checkSuspects queues a check of the resources at a site whose objects, by resource id, no longer look as they did
// when last planned. began is when the listing began.
func (w Sweeper) checkSuspects(
	ctx context.Context, site store.Site, objects map[string][]resource.Snapshot, began time.Time,
) error {
	watched, err := w.Service.Store.Watched(ctx, site, began)
	if err != nil {
		return err
	}
	var suspects []string
	seen := map[string]resource.Fingerprint{}
	for _, res := range watched {
		seen[res.ID] = res.Fingerprint(objects[res.ID], w.Clouds.Of(res.Vendor()).Dialect().IgnoredTags)
		// A check that failed would fail again at each sweep.
		outdated := res.Outdated(objects[res.ID]) && res.Drift.Status != resource.DriftUnknown
		if outdated || res.Watch.Suspects(seen[res.ID]) {
			suspects = append(suspects, res.ID)
		}
	}
	return queueChecks(ctx, w.Service, suspects, seen, maxOpenChecks)
}

// queueChecks takes as many as the limit has room for. The rest are still due on the next pass.
func queueChecks(
	ctx context.Context, s *service.Service, ids []string, seen map[string]resource.Fingerprint, limit int,
) error {
	open, err := s.Store.OpenChecks(ctx)
	if err != nil {
		return err
	}
	var problems []error
	for _, id := range ids[:min(len(ids), max(limit-open, 0))] {
		_, err := s.Ledger.WithResource(ctx, id, func(tx *store.Tx, res *resource.Resource) error {
			if free, err := tx.Checkable(ctx, id); err != nil || !free {
				return err
			}
			order := request.Order{Request: resource.Request{Action: resource.Check, Name: res.Name}}
			_, err := s.Requests.StartBriefed(ctx, tx, access.System("drift"), res, order,
				resource.Brief{Seen: seen[id]})
			return err
		})
		problems = append(problems, err)
	}
	return errors.Join(problems...)
}

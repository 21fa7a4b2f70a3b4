package service

import (
	"fmt"
	"time"

	"github.com/rigger/rigger/internal/resource"
)

const viaExpiry = "expiry"

// reprieve puts off an expiry that could not destroy its resource, and returns what to tell the owner. Destroying it
// the moment that the obstacle goes would surprise whoever lifts a protection for another reason.
func (s *Service) reprieve(res *resource.Resource, title string, cause error) *resource.Notification {
	wait := max(s.Config.Upkeep.ExpiryWarning, time.Hour)
	res.ExpiresAt, res.Expiry = new(Now().Add(wait)), resource.ExpiryWarned
	return expiryNews(res, title, fmt.Sprintf("%s It expires again in %s, on %s.", cause, resource.FormatDuration(wait), resource.Exactly(*res.ExpiresAt)))
}

// setBack draws the consequences of a run that ended early, and returns news to tell in place of the usual, if any.
func (s *Service) setBack(res *resource.Resource, run *resource.Run) *resource.Notification {
	if run.Status != resource.RunFailed && run.Status != resource.RunCancelled {
		return nil
	}
	// Rigger does not check a half-made resource by itself, so "none" would stay on show whatever the run removed.
	if res.UnsettledAt != nil && res.Drift.Status == resource.DriftNone {
		res.Drift.Status = resource.DriftUnknown
	}
	switch {
	case run.Via != viaExpiry || res.Expiry != resource.ExpiryFired:
		return nil
	case run.Status == resource.RunCancelled:
		return s.reprieve(res, "has expired but was kept", resource.Errorf(resource.CodeCancelled, "Its destroy was called off."))
	case run.AppliedAt == nil:
		return s.reprieve(res, "has expired but was kept", run.Error)
	}
	news := s.reprieve(res, "has expired, and its destroy failed", run.Error)
	news.Topic, news.Severity, news.Link = "failure", "high", RunPath(run.ID)
	return news
}

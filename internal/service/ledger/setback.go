package ledger

import (
	"fmt"
	"time"

	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/service/notice"
)

// ExpiryNews returns a notice about the expiry of a resource.
func ExpiryNews(res *resource.Resource, title, description string) *resource.Notification {
	return &resource.Notification{
		Recipients: []string{res.Owner}, Topic: "expiry", Severity: "normal", Link: notice.EntityPath(res),
		Title: res.Name + " " + title, Description: description,
		Scope: fmt.Sprintf("%s/expiry/%d/%d", res.ID, res.ExpiresAt.Unix(), res.Expiry),
	}
}

// ReprieveLength is how long an expiry is put off for.
func (s *Ledger) ReprieveLength() time.Duration { return max(s.Config.Upkeep.ExpiryWarning, time.Hour) }

// Reprieve puts off an expiry that could not destroy its resource, and returns what to tell the owner. Destroying it
// the moment that the obstacle goes would surprise whoever lifts a protection for another reason.
func (s *Ledger) Reprieve(res *resource.Resource, title string, cause error) *resource.Notification {
	wait := s.ReprieveLength()
	res.ExpiresAt, res.Expiry = new(resource.Now().Add(wait)), resource.ExpiryWarned
	return ExpiryNews(res, title, fmt.Sprintf("%s It expires again in %s, on %s.", cause, resource.FormatDuration(wait),
		resource.Exactly(*res.ExpiresAt)))
}

// setBack draws the consequences of a run that ended early, and returns news to tell in place of the usual, if any.
func (s *Ledger) setBack(res *resource.Resource, run *resource.Run) *resource.Notification {
	if run.Status != resource.RunFailed && run.Status != resource.RunCancelled {
		return nil
	}
	// Rigger does not check a half-made resource by itself, so "none" would stay on show whatever the run removed.
	if res.UnsettledAt != nil && res.Drift.Status == resource.DriftNone {
		res.Drift.Status = resource.DriftUnknown
	}
	switch {
	case run.Via != notice.ViaExpiry || res.Expiry != resource.ExpiryFired:
		return nil
	case run.Status == resource.RunCancelled:
		return s.Reprieve(res, "has expired but was kept",
			resource.Errorf(resource.CodeCancelled, "Its destroy was called off."))
	case run.AppliedAt == nil:
		return s.Reprieve(res, "has expired but was kept", run.Error)
	}
	news := s.Reprieve(res, "has expired, and its destroy failed", run.Error)
	news.Topic, news.Severity, news.Link = "failure", "high", notice.RunPath(run.ID)
	return news
}

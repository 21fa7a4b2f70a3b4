package attempt

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/service/access"
	"github.com/rigger/rigger/internal/service/notice"
	"github.com/rigger/rigger/internal/service/request"
	"github.com/rigger/rigger/internal/work"
)

// endCheck ends a check with its result, or as failed.
func (c *Control) endCheck(ctx context.Context, t turn, outcome work.Outcome) error {
	res, result, now := t.res, outcome.Result, resource.Now()
	if outcome.End == work.Failed {
		// What a check found before it failed does not count.
		result = work.Result{Fingerprint: t.held.Resource.Watch.Known}
	}
	status, drift := resource.RunSucceeded, res.Watch.Outside(resource.NewDrift(result.Drift, &now))
	if outcome.End == work.Failed {
		status, drift.Status = resource.RunFailed, resource.DriftUnknown
		// Drift that is known stays so; its absence no longer is.
		if len(res.Drift.Changes) > 0 {
			drift = res.Drift
		}
	} else {
		res.Watch.Access, res.Watch.Lasting = result.Access, result.Lasting
		res.Observe(result.Seen)
	}
	if err := t.run.Finish(status, outcome.Cause, now); err != nil {
		return err
	}
	if err := c.svc.Ledger.Save(ctx, t.Tx, res, t.run); err != nil {
		return err
	}
	res.Watch.Learn(t.run, result.Fingerprint, now)
	return c.recordCheck(ctx, t, drift)
}

// recordCheck stores the result of a check that has ended, tells the owner what is new, and starts an automatic revert.
func (c *Control) recordCheck(ctx context.Context, t turn, drift resource.Drift) error {
	tx, res, run := t.Tx, t.res, t.run
	changed := drift.Digest() != res.Drift.Digest()
	res.Drift = drift
	if drift.Status == resource.DriftNone {
		res.Watch.Reverted = ""
	}
	was := res.Status
	if err := c.svc.Ledger.Appraise(ctx, tx.Queries, res, false); err != nil {
		return err
	}
	res.Settle()
	if err := tx.SaveResource(ctx, res); err != nil {
		return err
	}
	var reverting bool
	undoable := drift.Keep(func(address, path string) bool {
		return !slices.Contains(res.Watch.Lasting, address+"."+path)
	})
	// After a failure the difference may be half of someone's apply, which is for a person to finish or undo.
	sound := run.Status == resource.RunSucceeded && res.Settled != resource.Failed
	if res.AutoRevert && sound && undoable.InPlace() && res.Watch.Reverted != drift.Digest() {
		res.Watch.Reverted = drift.Digest()
		order := request.Order{Request: resource.Request{Action: resource.Apply, Name: res.Name}, InPlaceOnly: true}
		_, err := c.svc.Requests.Start(ctx, tx, access.System("drift"), res, order)
		// A refusal has stored nothing, and the owner still hears of the drift.
		reverting = err == nil
		if !reverting && resource.CodeOf(err) == "" {
			return err
		}
	}
	switch {
	case !changed && res.Status == was:
		return nil
	case !changed:
		return c.svc.Notices.Tell(ctx, tx, res, nil)
	}
	return c.announceDrift(ctx, t, reverting)
}

// tellOfDrift tells the owner if a successful apply has left drift that was not among the known.
func (c *Control) tellOfDrift(ctx context.Context, t turn, known resource.Drift) error {
	res := t.res
	told := known.Attributes()
	fresh := res.Drift.Status == resource.DriftMissing && known.Status != resource.DriftMissing
	for attribute := range res.Drift.Attributes() {
		fresh = fresh || told[attribute].Path == ""
	}
	if !fresh {
		return nil
	}
	return c.announceDrift(ctx, t, false)
}

// announceDrift tells the owner and the webhooks of the drift that the resource has, if it has any.
func (c *Control) announceDrift(ctx context.Context, t turn, reverting bool) error {
	res := t.res
	news := driftNews(res, t.run, reverting)
	if err := c.svc.Notices.Tell(ctx, t.Tx, res, news); err != nil || news == nil {
		return err
	}
	return t.Emit(ctx, resource.EventDrift, resource.EventData{
		Resource: res.Name, Owner: res.Owner, Environment: res.Environment, Status: string(res.Drift.Status),
	})
}

func driftNews(res *resource.Resource, run *resource.Run, reverting bool) *resource.Notification {
	news := &resource.Notification{
		Recipients: []string{res.Owner}, Topic: "drift", Severity: "normal", Link: notice.EntityPath(res),
		Scope: run.ID + "/drift",
	}
	switch res.Drift.Status {
	case resource.DriftNone, resource.DriftUnknown:
		return nil
	case resource.DriftMissing:
		gone := (&resource.Plan{Changes: res.Drift.Changes}).Addresses(resource.Delete)
		news.Title, news.Severity = res.Name+" was deleted outside Rigger", "high"
		news.Description = fmt.Sprintf("Gone from %s: %s. Create it again, or destroy the resource.", res.Cloud(),
			resource.Few(gone))
	case resource.DriftFound:
		next := "Revert, accept or ignore it on the resource's page."
		if reverting {
			next = "Rigger is reverting it."
		}
		if reverting && len(res.Watch.Lasting) > 0 {
			next = fmt.Sprintf("Rigger is reverting it, except %s. Decide on that on the resource's page.",
				resource.Few(res.Watch.Lasting))
		}
		differing := slices.Sorted(maps.Keys(res.Drift.Attributes()))
		if len(differing) == 0 {
			differing = (&resource.Plan{Changes: res.Drift.Changes}).Addresses(resource.Create, resource.Replace)
		}
		news.Title = res.Name + " was changed outside Rigger"
		news.Description = fmt.Sprintf("Changed: %s. %s", resource.Few(differing), next)
	}
	return news
}

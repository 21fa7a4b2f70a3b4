// Package clock does what falls due with nobody asking: expiries, schedules, and references that have moved.
package clock

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/rigger/rigger/internal/config"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/service/access"
	"github.com/rigger/rigger/internal/service/ledger"
	"github.com/rigger/rigger/internal/service/notice"
	"github.com/rigger/rigger/internal/service/request"
	"github.com/rigger/rigger/internal/store"
)

// Clock may tick in any number of processes at once.
type Clock struct {
	Config   *config.Config
	Store    *store.Store
	Notices  *notice.Sender
	Ledger   *ledger.Ledger
	Requests *request.Desk
}

// longestSilence is more than a restart of every worker takes.
const longestSilence = 10 * time.Minute

// Tick does what has fallen due: expiries and their warnings, schedules, references that have moved, and the
// end of plans that nobody approved.
// Each is checked again and marked done under the resource's lock, so it happens once however many workers tick.
func (s *Clock) Tick(ctx context.Context) error {
	if err := s.Store.Pulse(ctx, longestSilence); err != nil {
		return err
	}
	due, err := s.Store.Timely(ctx, resource.Now(), s.Config.Upkeep.ExpiryWarning)
	problems := []error{err}
	for _, id := range due {
		_, err := s.Ledger.WithResource(ctx, id,
			func(tx *store.Tx, res *resource.Resource) error { return s.tickResource(ctx, tx, res) })
		refusal, refused := errors.AsType[notDestroyedError](err)
		if refused {
			_, err = s.Ledger.WithResource(ctx, id,
				func(tx *store.Tx, res *resource.Resource) error { return s.keep(ctx, tx, res, refusal.cause) })
		}
		// A stack's schedule stays due while a member has a run of its own.
		if resource.CodeOf(err) != resource.CodeRunActive {
			problems = append(problems, err)
		}
	}
	followers, err := s.Store.Followers(ctx)
	problems = append(problems, err)
	for _, id := range followers {
		_, err := s.Ledger.WithResource(ctx, id,
			func(tx *store.Tx, res *resource.Resource) error { return s.followReferences(ctx, tx, res) })
		problems = append(problems, err)
	}
	stale, err := s.Store.StaleRuns(ctx, resource.Now())
	problems = append(problems, err)
	for _, id := range stale {
		problems = append(problems, s.Ledger.Fail(ctx, id, resource.PlanExpired(), waitedTooLong))
	}
	return errors.Join(problems...)
}

// Prune drops the logs, plan details and superseded states that are past the retention period.
func (s *Clock) Prune(ctx context.Context) error {
	if s.Config.Upkeep.Retention == 0 {
		return nil
	}
	return s.Store.Prune(ctx, resource.Now().Add(-s.Config.Upkeep.Retention))
}

func (s *Clock) tickResource(ctx context.Context, tx *store.Tx, res *resource.Resource) error {
	at := resource.Now()
	reached := func(t *time.Time, early time.Duration) bool { return t != nil && !at.Before(t.Add(-early)) }
	idle := res.ActiveRunID == "" || res.Previewing
	var err error
	switch {
	case res.Retired():
		return nil
	case expired(res, at):
		err = s.expire(ctx, tx, res)
	case res.Expiry == resource.ExpiryAhead && reached(res.ExpiresAt, s.Config.Upkeep.ExpiryWarning):
		res.Expiry = resource.ExpiryWarned
		left := resource.FormatDuration(max(res.ExpiresAt.Sub(at), 0).Round(time.Second))
		advice := fmt.Sprintf("It will be destroyed on %s. Extend it on its page if you still need it.",
			resource.Exactly(*res.ExpiresAt))
		err = s.Notices.Tell(ctx, tx, res, ledger.ExpiryNews(res, "expires in "+left, advice))
	case idle && reached(res.ScheduledAt, 0):
		err = s.followSchedule(ctx, tx, res, at)
	}
	if err != nil {
		return fmt.Errorf("looking after %s: %w", res.Name, err)
	}
	return tx.SaveResource(ctx, res)
}

// followSchedule goes by what the schedule says of the present, not by the moment that fell due, so that after
// downtime the instance ends up right without replaying what was missed.
func (s *Clock) followSchedule(ctx context.Context, tx *store.Tx, res *resource.Resource, at time.Time) error {
	res.ScheduledAt = new(res.Schedule.Next(at))
	running := res.Schedule.Running(at)
	switch {
	case !res.Applied, res.IsStack() && res.Power == "":
		return nil
	case running != res.Halted && !res.PartlyStopped():
		return nil
	case running:
		err := s.startOwn(ctx, tx, access.System("schedule"), res, resource.Start)
		if resource.CodeOf(err) != resource.CodeQuota {
			return err
		}
		return s.Notices.Tell(ctx, tx, res, &resource.Notification{
			Topic: "failure", Severity: "high",
			Title: res.Name + " was not started", Description: err.Error(),
			Scope: fmt.Sprintf("%s/schedule/%d", res.ID, at.Unix()),
		})
	}
	return s.startOwn(ctx, tx, access.System("schedule"), res, resource.Stop)
}

// startOwn queues one of Rigger's own runs for a locked resource, and brings res up to date.
func (s *Clock) startOwn(
	ctx context.Context, tx *store.Tx, caller resource.Caller, res *resource.Resource, action resource.Action,
) error {
	order := request.Order{Request: resource.Request{Action: action, Name: res.Name}}
	accepted, err := s.Requests.Start(ctx, tx, caller, res, order)
	if err != nil {
		return err
	}
	*res = *accepted.Resource
	return nil
}

func waitedTooLong(_ *resource.Resource, run *resource.Run) bool {
	return run.Status == resource.RunWaiting && !resource.Now().Before(run.Approval.ExpiresAt)
}

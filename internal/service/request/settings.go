package request

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/rigger/rigger/internal/gate"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/service/judge"
	"github.com/rigger/rigger/internal/store"
)

// Arrange changes a resource's expiry, schedule or handling of drift.
func (s *Desk) Arrange(
	ctx context.Context, caller resource.Caller, name string, settings resource.Settings,
) (*resource.Resource, error) {
	return s.Ledger.WithResource(ctx, name, func(tx *store.Tx, res *resource.Resource) error {
		before := *res
		pass, err := s.arrange(ctx, tx.Queries, caller, res, settings, resource.Now())
		if err != nil {
			return err
		}
		tx.Present(pass)
		if res.ActiveRunID != "" {
			run, err := tx.LockActiveRun(ctx, res.ID)
			if err != nil {
				return err
			}
			run.Timing.Overtake(settings)
			if err := tx.SaveRun(ctx, run); err != nil {
				return err
			}
		}
		if err := tx.SaveResource(ctx, res); err != nil {
			return err
		}
		if err := passOnSettings(ctx, tx, res, settings); err != nil {
			return err
		}
		detail := strings.Join(describeSettings(&before, res), "; ")
		if detail != "" {
			err = s.Notices.TellOwner(ctx, tx, caller, res, "changed its settings", "Now: "+detail+".")
		}
		entry := resource.AuditEntry{Action: "resource.settings", Resource: res.Name, Detail: detail}
		return errors.Join(err, tx.Audit(ctx, caller, entry))
	})
}

// ForecastSettings judges settings as Arrange does, stores nothing, and says what they would lead to.
func (s *Desk) ForecastSettings(
	ctx context.Context, caller resource.Caller, name string, settings resource.Settings,
) (resource.ClockForecast, error) {
	res, err := s.Ledger.Resource(ctx, name)
	if err != nil {
		return resource.ClockForecast{}, err
	}
	at := resource.Now()
	if _, err := s.arrange(ctx, s.Store.Queries, caller, res, settings, at); err != nil {
		return resource.ClockForecast{}, err
	}
	return res.ForecastClock(at), nil
}

// arrange lays settings over res. Only an expiry and a schedule are changes to judge: the rest start runs, which are
// judged in their turn.
func (s *Desk) arrange(
	ctx context.Context, q store.Queries, caller resource.Caller, res *resource.Resource,
	settings resource.Settings, at time.Time,
) (gate.Pass, error) {
	if err := maySettle(caller, res); err != nil {
		return gate.Pass{}, err
	}
	if res.IsMember() {
		lifetime := resource.Request{TTL: resource.Fold(settings.TTL + settings.Extend)}
		if err := res.RefuseToPart(lifetime, nil); err != nil {
			return gate.Pass{}, err
		}
	}
	before := *res
	if err := res.Arrange(settings, at); err != nil || len(describeClock(&before, res)) == 0 {
		return gate.Pass{}, err
	}
	verdict, err := s.judgeClock(ctx, q, caller, &before, res)
	if verdict.Approval != nil {
		reasons := strings.Join(verdict.Approval.Reasons, " ")
		err = resource.Errorf(resource.CodeReviewRequired, "This change to %s needs a review. %s", res.Name, reasons).
			WithHint("Send the ttl or the schedule with an apply, which waits for one.")
	}
	return verdict.Pass, err
}

// judgeClock takes an expiry or a schedule to the gate as an apply that leaves every object as it is.
func (s *Desk) judgeClock(
	ctx context.Context, q store.Queries, caller resource.Caller, before, after *resource.Resource,
) (gate.Verdict, error) {
	settled := *before
	if before.ActiveRunID != "" {
		// What the active run only shows for now must not count as settled.
		active, err := q.Run(ctx, before.ActiveRunID)
		if err != nil {
			return gate.Verdict{}, err
		}
		active.Timing.Without(&settled)
	}
	objects, err := s.Judge.ObjectsForRules(ctx, q, before)
	if err != nil {
		return gate.Verdict{}, err
	}
	run := NewRun(ctx, caller, before, after, Order{Request: resource.Request{Action: resource.Apply}})
	plan := &resource.Plan{Objects: objects, CostBefore: after.Cost, CostAfter: after.Cost}
	question, err := s.Judge.Question(ctx, q, judge.Change{Run: run, Existing: &settled, Held: before, Wanted: after},
		plan)
	if err != nil {
		return gate.Verdict{}, err
	}
	return s.Judge.Gate(question)
}

func describeSettings(before, after *resource.Resource) []string {
	parts := describeClock(before, after)
	if before.ManagedBy != after.ManagedBy {
		parts = append(parts, "managed by "+cmp.Or(after.ManagedBy, "no tool"))
	}
	if before.AutoRevert != after.AutoRevert {
		parts = append(parts, fmt.Sprintf("auto_revert %t", after.AutoRevert))
	}
	if before.AutoFollow != after.AutoFollow {
		parts = append(parts, fmt.Sprintf("auto_follow %t", after.AutoFollow))
	}
	return parts
}

func describeClock(before, after *resource.Resource) (parts []string) {
	switch {
	case resource.SameJSON(before.ExpiresAt, after.ExpiresAt):
	case after.ExpiresAt == nil:
		parts = append(parts, "never expires")
	default:
		parts = append(parts, "expires "+after.ExpiresAt.UTC().Format(time.RFC3339))
	}
	if !resource.SameJSON(before.Schedule, after.Schedule) {
		parts = append(parts, describeSchedule(after.Schedule))
	}
	return parts
}

func describeSchedule(s *resource.Schedule) string {
	if s == nil {
		return "no schedule"
	}
	return fmt.Sprintf("runs %s %s-%s %s", strings.Join(s.Days, ","), s.Start, s.Stop, s.TimeZone)
}

package clock

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/service/access"
	"github.com/rigger/rigger/internal/service/notice"
	"github.com/rigger/rigger/internal/service/request"
	"github.com/rigger/rigger/internal/store"
)

func brokenNews(res *resource.Resource) *resource.Notification {
	refusal := request.RefuseBroken(res, res.Watch.Broken)
	return &resource.Notification{
		Topic: "reference", Severity: "high",
		Scope:       fmt.Sprintf("%s/reference/%d", res.ID, resource.Now().UnixMicro()),
		Title:       res.Name + " has a broken reference",
		Description: refusal.Message + " It keeps the last value, and cannot be applied. " + refusal.Hint,
	}
}

const viaReference = "reference"

// followReferences plans, or applies, what has changed in the outputs that a locked resource refers to. Its owner hears
// of each new set of values once, and of outputs that have gone.
func (s *Clock) followReferences(ctx context.Context, tx *store.Tx, res *resource.Resource) error {
	if _, err := tx.LockActiveRun(ctx, res.ID); !errors.Is(err, store.ErrNotFound) {
		return err
	}
	if err := tx.TakeFollower(ctx, res.ID); err != nil {
		return err
	}
	if res.IsStack() {
		if err := s.Ledger.FollowMembers(ctx, tx, res); err != nil {
			return err
		}
	}
	if res.Retired() || !res.Applied {
		return nil
	}
	moved, broken, err := s.Requests.MovedInputs(ctx, tx, res)
	if err != nil && !resource.IsFinal(err) {
		return err
	}
	var key string
	res.StaleReferences, res.Watch.Broken = slices.Sorted(maps.Keys(moved)), broken
	switch {
	case len(broken) > 0:
		key = fmt.Sprintf("broken %.8x", sha256.Sum256([]byte(resource.JSONText(broken))))
	case len(moved) > 0:
		key = fmt.Sprintf("%.8x", sha256.Sum256([]byte(resource.JSONText(moved))))
	}
	told := key == res.Watch.Followed
	res.Watch.Followed = key
	if err := tx.SaveResource(ctx, res); err != nil || told || key == "" {
		return err
	}
	if len(broken) > 0 {
		return s.Notices.Tell(ctx, tx, res, brokenNews(res))
	}

	var sources []string
	for _, input := range res.StaleReferences {
		sources = append(sources, res.References[input])
	}
	news := &resource.Notification{
		Topic: "reference",
		Scope: fmt.Sprintf("%s/reference/%d", res.ID, resource.Now().UnixMicro()),
		Title: fmt.Sprintf("%s uses %s, which has changed", res.Name, resource.Few(sources)),
	}
	order := request.Order{Request: resource.Request{Action: resource.PlanOnly, Name: res.Name}, Follows: true}
	next := fmt.Sprintf("Rigger has planned what follows from that. Apply %s to take the new value.",
		cmp.Or(res.Stack, res.Name))
	follows, err := autoFollows(ctx, tx.Queries, res)
	if err != nil {
		return err
	}
	// After a failure, an apply would also finish whatever someone else began.
	if follows && res.Settled != resource.Failed {
		order.Action = resource.Apply
		next = fmt.Sprintf("Rigger is applying that to %s. A plan that replaces something waits for you.", res.Name)
	}
	switch accepted, err := s.Requests.Start(ctx, tx, access.System(viaReference), res, order); {
	case err == nil:
		news.Link, news.Description = notice.RunPath(accepted.Run.ID), next
	case resource.IsFinal(err):
		news.Severity, news.Description = "high", "The new value cannot be applied. "+err.Error()
	default:
		return err
	}
	return s.Notices.Tell(ctx, tx, res, news)
}

// autoFollows reports whether a resource takes new values unasked. A member also does if its stack is set to.
func autoFollows(ctx context.Context, q store.Queries, res *resource.Resource) (bool, error) {
	if res.AutoFollow || !res.IsMember() {
		return res.AutoFollow, nil
	}
	stack, err := q.Resource(ctx, res.Stack)
	return err == nil && stack.AutoFollow, err
}

package service

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/store"
)

const viaReference = "reference"

// followReferences plans, or applies, what has changed in the outputs that a locked resource refers to. Its owner hears
// of each new set of values once, and of outputs that have gone.
func (s *Service) followReferences(ctx context.Context, tx *store.Tx, res *resource.Resource) error {
	if _, err := tx.LockActiveRun(ctx, res.ID); !errors.Is(err, store.ErrNotFound) {
		return err
	}
	if err := tx.TakeFollower(ctx, res.ID); err != nil || res.Retired() || !res.Applied {
		return err
	}
	moved, broken, err := s.movedInputs(ctx, tx, res)
	if err != nil && !resource.IsFinal(err) {
		return err
	}
	var key string
	res.StaleReferences, res.Watch.Broken = slices.Sorted(maps.Keys(moved)), broken
	switch {
	case len(broken) > 0:
		key = fmt.Sprintf("broken %.8x", sha256.Sum256([]byte(jsonText(broken))))
	case len(moved) > 0:
		key = fmt.Sprintf("%.8x", sha256.Sum256([]byte(jsonText(moved))))
	}
	told := key == res.Watch.Followed
	res.Watch.Followed = key
	if err := tx.SaveResource(ctx, res); err != nil || told || key == "" {
		return err
	}
	if len(broken) > 0 {
		return s.tell(ctx, tx, res, brokenNews(res))
	}

	var sources []string
	for _, input := range res.StaleReferences {
		sources = append(sources, res.References[input])
	}
	news := &resource.Notification{
		Recipients: []string{res.Owner}, Topic: "reference", Severity: "normal", Link: entityPath(res),
		Scope: fmt.Sprintf("%s/reference/%d", res.ID, Now().UnixMicro()),
		Title: fmt.Sprintf("%s uses %s, which has changed", res.Name, resource.Few(sources)),
	}
	order, next := Order{Request: resource.Request{Action: resource.PlanOnly, Name: res.Name}, Follows: true}, "Rigger has planned what follows from that. Apply %s to take the new value."
	// After a failure, an apply would also finish whatever someone else began.
	if res.AutoFollow && res.Settled != resource.Failed {
		order.Action, next = resource.Apply, "Rigger is applying that to %s. A plan that replaces something waits for you."
	}
	switch accepted, err := s.start(ctx, tx, System(viaReference), res, order); {
	case err == nil:
		news.Link, news.Description = RunPath(accepted.Run.ID), fmt.Sprintf(next, res.Name)
	case resource.IsFinal(err):
		news.Severity, news.Description = "high", "The new value cannot be applied. "+err.Error()
	default:
		return err
	}
	return s.tell(ctx, tx, res, news)
}

// movedInputs returns the present values of the references that no longer give what was applied, and the references
// that give nothing.
func (s *Service) movedInputs(
	ctx context.Context, tx *store.Tx, res *resource.Resource,
) (moved map[string]any, broken map[string]string, _ error) {
	applied, err := s.version(ctx, tx.Queries, res)
	if err != nil {
		return nil, nil, err
	}
	moved = map[string]any{}
	broken, err = resolver{Service: s, tx: tx, current: res, wanted: new(*res)}.resolve(ctx, applied.Blueprint, nil, moved)
	if err != nil {
		return nil, nil, err
	}
	// The blueprint may spell a value differently from the output.
	spelt, err := applied.Blueprint.Merge(applied.Inputs, moved)
	if err != nil {
		spelt = moved
	}
	maps.DeleteFunc(moved, func(input string, _ any) bool { return sameJSON(spelt[input], applied.Inputs[input]) })
	return moved, broken, nil
}

package bulk

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/service/audit"
	"github.com/rigger/rigger/internal/service/request"
	"github.com/rigger/rigger/internal/store"
)

// Forecast says what a batch would hold, and stores nothing.
func (s *Desk) Forecast(
	ctx context.Context, caller resource.Caller, asked Request, outside Obstacle,
) (*resource.BatchForecast, error) {
	ctx = audit.Forecast(ctx)
	if err := asked.check(); err != nil {
		return nil, err
	}
	if err := s.wakeRivals(ctx, asked); err != nil {
		return nil, err
	}
	f := &resource.BatchForecast{Stages: []resource.Stage{}, Upgrades: []*resource.Upgrade{}}
	if asked.Rollout != nil {
		return f, s.forecastRollout(ctx, caller, *asked.Rollout, f)
	}
	tried, err := s.try(ctx, caller, asked)
	if err != nil || len(asked.Declared) == 0 {
		return f, note(f, err)
	}
	f.Resources, err = s.compareAll(ctx, caller, asked.Declared, tried.Items, outside)
	return f, note(f, err)
}

// note makes a refusal the forecast's problem, and returns any other error.
func note(f *resource.BatchForecast, err error) error {
	if !resource.IsFinal(err) {
		return err
	}
	f.Problem, _ = errors.AsType[*resource.Error](err)
	return nil
}

func (s *Desk) forecastRollout(
	ctx context.Context, caller resource.Caller, asked resource.Rollout, f *resource.BatchForecast,
) error {
	r, err := s.workOut(ctx, s.Store.Queries, caller, asked)
	if err != nil {
		return err
	}
	f.Stages = append(f.Stages, r.stages...)
	for _, u := range slices.Concat(r.due, r.skipped) {
		f.Upgrades = append(f.Upgrades, &u.Upgrade)
	}
	return note(f, r.obstacle(ctx, s.Store.Queries))
}

// try lets a batch arrive and takes that back, so that it meets every check that the real one would.
func (s *Desk) try(ctx context.Context, caller resource.Caller, asked Request) (tried *resource.Batch, _ error) {
	err := s.Store.InTx(ctx, func(tx *store.Tx) error {
		return tx.Rehearse(ctx, func() error {
			proposal, err := s.propose(ctx, tx, caller, asked)
			if err != nil {
				return err
			}
			tried, err = s.Batches.Open(ctx, tx, caller, proposal)
			return err
		})
	})
	return tried, err
}

// compareAll asks side by side, since a new resource's forecast waits for the forge. It returns the first item's fault.
func (s *Desk) compareAll(
	ctx context.Context, caller resource.Caller, declared []request.Order, items []*resource.BatchItem, outside Obstacle,
) ([]*resource.Forecast, error) {
	forecasts, faults := make([]*resource.Forecast, len(items)), make([]error, len(items))
	var asking errgroup.Group
	asking.SetLimit(obstaclesAtOnce)
	for i, item := range items {
		at := slices.IndexFunc(declared, func(order request.Order) bool { return resource.Fold(order.Name) == item.Name })
		asking.Go(func() error {
			forecasts[i], faults[i] = s.compare(ctx, caller, declared[at], item, outside)
			return faults[i]
		})
	}
	if asking.Wait() != nil {
		return nil, cmp.Or(faults...)
	}
	return forecasts, nil
}

// compare returns what differs in one declared resource, or why it is refused.
func (s *Desk) compare(
	ctx context.Context, caller resource.Caller, order request.Order, item *resource.BatchItem, outside Obstacle,
) (*resource.Forecast, error) {
	one, err := s.Forecasts.Of(ctx, caller, order, outside)
	if err != nil {
		return nil, err
	}
	for _, problem := range one.Problems {
		_, input, _ := strings.Cut(problem.Field, ".")
		switch {
		case len(item.After) > 0 && order.References[input] != "":
			one.Summary = []string{"It can be compared once " + strings.Join(item.After, " and ") + " is applied."}
		case problem.Code == resource.CodeRunActive:
			one.Summary = []string{problem.Message}
		default:
			problem.Message = item.Name + ": " + problem.Message
			return nil, problem
		}
		one.Effect, one.Problems = resource.EffectOther, []*resource.Error{}
	}
	return one, nil
}

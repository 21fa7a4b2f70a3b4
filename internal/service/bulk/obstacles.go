package bulk

import (
	"cmp"
	"context"
	"errors"

	"github.com/google/uuid"
	"golang.org/x/sync/errgroup"

	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/service/request"
	"github.com/rigger/rigger/internal/store"
)

// Obstacle may object to a new resource for reasons that the database does not hold. It must be safe for concurrent
// use.
type Obstacle func(*resource.Resource) *resource.Error

const obstaclesAtOnce = 8

// checkOutside asks about each new resource of a file, so that a repository in the way refuses the whole before any of
// it is made. It holds no transaction meanwhile, and leaves every other fault to the batch's arrival.
func (s *Desk) checkOutside(
	ctx context.Context, caller resource.Caller, declared []request.Order, outside Obstacle,
) error {
	refusals := make([]error, len(declared))
	var asking errgroup.Group
	asking.SetLimit(obstaclesAtOnce)
	for i, order := range declared {
		asking.Go(func() error {
			wanted, err := s.newcomer(ctx, caller, order)
			if wanted == nil {
				return err
			}
			refusal := outside(wanted)
			if refusal != nil {
				refusal.Message = wanted.Name + ": " + refusal.Message
				refusals[i] = refusal
			}
			return nil
		})
	}
	err := asking.Wait()
	return cmp.Or(err, cmp.Or(refusals...))
}

// newcomer returns the name, owner and repository of the resource that the caller's order would create, or nil.
func (s *Desk) newcomer(ctx context.Context, caller resource.Caller, order request.Order) (*resource.Resource, error) {
	asked, invalid := order.Normalize()
	if invalid != nil || asked.Owner == "" || !caller.Owns(asked.Owner) {
		return nil, nil //nolint:nilerr // The arrival refuses it.
	}
	bearer, err := s.Store.Resource(ctx, asked.Name)
	if err == nil && !bearer.Retired() || err != nil && !errors.Is(err, store.ErrNotFound) {
		return nil, err
	}
	return &resource.Resource{
		ID: uuid.NewString(), Name: asked.Name, Spec: resource.Spec{Owner: asked.Owner},
		Repo: resource.Repo{
			Owner: cmp.Or(asked.Repo.Owner, s.Config.Forge.Organization), Name: cmp.Or(asked.Repo.Name, asked.Name),
		},
	}, nil
}

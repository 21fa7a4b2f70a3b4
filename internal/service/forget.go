package service

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/statefile"
	"github.com/rigger/rigger/internal/store"
)

// Forget takes the objects at an address out of a resource's state and its create journal, and returns their addresses.
// It asks nothing of the cloud, so it works when no plan does.
func (s *Service) Forget(ctx context.Context, caller resource.Caller, name, address string) (forgotten []string, err error) {
	address = strings.TrimSpace(address)
	_, err = s.WithResource(ctx, name, func(tx *store.Tx, res *resource.Resource) error {
		if err := s.mayForget(caller, res, address); err != nil {
			return err
		}
		if err := s.makeWay(ctx, tx, res, resource.Apply); err != nil {
			return err
		}
		var held []string
		if forgotten, held, err = s.forgetInState(ctx, tx, res, address); err != nil {
			return err
		}
		creates, err := tx.Creates(ctx, res.ID)
		for _, create := range creates {
			if held = append(held, create.Address); create.Address != "" && statefile.Within(create.Address, address) {
				forgotten, err = append(forgotten, create.Address), errors.Join(err, tx.DropCreate(ctx, res.ID, create.ID))
			}
		}
		if forgotten = slices.Compact(slices.Sorted(slices.Values(forgotten))); err != nil {
			return err
		} else if len(forgotten) == 0 {
			refusal := resource.Errorf(resource.CodeNotFound, "The state of %s has nothing at %.200q.", res.Name, address)
			if nearest := resource.Nearest(address[:min(len(address), 200)], held); nearest != "" {
				return refusal.WithHint("Did you mean %s?", nearest)
			}
			return refusal
		}
		res.Charges = slices.DeleteFunc(res.Charges, func(charge resource.Charge) bool { return slices.Contains(forgotten, charge.Address) })
		return errors.Join(s.appraise(ctx, tx.Queries, res, false), tx.SaveResource(ctx, res),
			tx.Audit(ctx, caller, resource.AuditEntry{Action: "state.forget", Resource: res.Name, Detail: strings.Join(forgotten, ", ")}))
	})
	return forgotten, err
}

// mayForget keeps an owner from forgetting its way round protection or a limit: the object stays, and is made again.
func (s *Service) mayForget(caller resource.Caller, res *resource.Resource, address string) error {
	if err := mayChange(caller, res); err != nil {
		return err
	}
	limits := s.Policy.Limits(res.Scope())
	billed := slices.ContainsFunc(res.Charges, func(charge resource.Charge) bool {
		return statefile.Within(charge.Address, address) && (charge.Basis == resource.ListPrice || charge.Basis == resource.PriceUnknown)
	}) || res.Charges == nil && res.InstanceType != ""
	switch {
	case caller.Admin:
	case res.Protected:
		return resource.Errorf(resource.CodeProtected, "%s is protected, so only an administrator can have it forget an object.", res.Name)
	case billed && (limits.MaxMonthlyUSD > 0 || limits.MaxResources > 0):
		return resource.Errorf(resource.CodeForbidden, "%.200s would go on being billed outside the limits of %s.", address, res.Owner).
			WithHint("Ask an administrator to forget it.")
	}
	return res.Allows(resource.Apply)
}

// forgetInState returns the addresses that it removed, and those that are left.
func (s *Service) forgetInState(ctx context.Context, tx *store.Tx, res *resource.Resource, address string) (removed, left []string, err error) {
	stored, err := tx.State(ctx, res.ID, 0)
	if errors.Is(err, store.ErrNotFound) {
		return nil, nil, nil
	} else if err != nil {
		return nil, nil, err
	}
	secrets, err := s.vault()
	if err != nil {
		return nil, nil, err
	}
	data, err := secrets.Open(ctx, stored.Sealed, StateContext(res.ID))
	if err == nil {
		data, removed, err = statefile.Without(data, address)
	}
	if err != nil {
		return nil, nil, err
	}
	state, err := statefile.Read(data)
	if err != nil {
		return nil, nil, err
	}
	next := &store.State{StateVersion: resource.StateVersion{Serial: state.Serial, Size: len(data), Source: store.StateForgotten}, CloudIDs: []string{}}
	for _, object := range state.Objects {
		left = append(left, object.Address)
		for _, id := range []string{object.ID, object.ARN} {
			if slices.Contains(stored.CloudIDs, store.DeletionOf(res.ID, id).Key) {
				next.CloudIDs = append(next.CloudIDs, id)
			}
		}
	}
	if removed == nil {
		return nil, left, nil
	}
	if next.Sealed, err = secrets.Seal(ctx, data, StateContext(res.ID)); err != nil {
		return nil, nil, err
	}
	return removed, left, tx.AddState(ctx, res.ID, next)
}

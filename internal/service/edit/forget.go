package edit

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/service/access"
	"github.com/rigger/rigger/internal/service/judge"
	"github.com/rigger/rigger/internal/service/seal"
	"github.com/rigger/rigger/internal/statefile"
	"github.com/rigger/rigger/internal/store"
	"github.com/rigger/rigger/internal/work"
)

// Forget takes the objects at an address out of a resource's state and its create journal, and returns their addresses.
// It asks nothing of the cloud, so it works when no plan does. If it has to wait for a review, it returns that run
// instead.
func (s *Editor) Forget(
	ctx context.Context, caller resource.Caller, name, address string,
) (forgotten []string, waiting *resource.Run, err error) {
	address = strings.TrimSpace(address)
	_, err = s.Ledger.WithResource(ctx, name, func(tx *store.Tx, res *resource.Resource) error {
		if err := cmp.Or(access.MayChange(caller, res), res.NeedsState()); err != nil {
			return err
		}
		held, err := s.Judge.Holdings(ctx, tx.Queries, res, 0)
		if err != nil {
			return err
		}
		if err := s.mayForget(caller, res, held, address); err != nil {
			return err
		}
		if err := s.Ledger.MakeWay(ctx, tx, res, resource.Apply); err != nil {
			return err
		}
		var e editing
		e, forgotten, err = s.forgetting(ctx, tx, res, address)
		if err != nil {
			return err
		}
		waiting, err = s.edit(ctx, tx, caller, res, resource.HandEdit{Forget: address}, e)
		return err
	})
	if waiting != nil {
		return []string{}, waiting, err
	}
	return forgotten, nil, err
}

func (s *Editor) forgetting(
	ctx context.Context, tx *store.Tx, res *resource.Resource, address string,
) (_ editing, forgotten []string, _ error) {
	holdings, err := s.Judge.Holdings(ctx, tx.Queries, res, 0)
	if err != nil {
		return editing{}, nil, err
	}
	creates, err := tx.Creates(ctx, res.ID)
	if err != nil {
		return editing{}, nil, err
	}
	objects, stored := holdings.Objects, holdings.StoredWithin(address)
	var held []string
	var lost []resource.Object
	for i, object := range objects {
		held = append(held, object.Address)
		if statefile.Within(object.Address, address) {
			objects[i], lost = losing(object), append(lost, object)
		}
	}
	creates = slices.DeleteFunc(creates, func(create store.Create) bool { return create.Address == "" })
	for _, create := range creates {
		held = append(held, create.Address)
	}
	forgotten = slices.DeleteFunc(slices.Clone(held), func(found string) bool {
		return !statefile.Within(found, address)
	})
	forgotten = resource.Distinct(forgotten)
	if len(forgotten) == 0 {
		return editing{}, nil, nothingAt(res, address, held)
	}

	write := func() error {
		for _, create := range creates {
			if slices.Contains(forgotten, create.Address) || slices.Contains(stored, create.Address) {
				err = errors.Join(err, tx.DropCreate(ctx, res.ID, create.ID))
			}
		}
		res.Charges = slices.DeleteFunc(res.Charges, func(charge resource.Charge) bool {
			return slices.Contains(forgotten, charge.Address) || slices.Contains(stored, charge.Address)
		})
		res.Lack(lost)
		return errors.Join(err, s.forgetInState(ctx, tx, res, stored))
	}
	listed := strings.Join(forgotten, ", ")
	return editing{
		asks: fmt.Sprintf("Forget %.2000s, and leave whatever exists as it is.", listed),
		spec: res.Spec, objects: objects,
		entry: resource.AuditEntry{Action: "state.forget", Detail: listed}, write: write,
	}, forgotten, nil
}

func nothingAt(res *resource.Resource, address string, held []string) error {
	refusal := resource.Errorf(resource.CodeNotFound, "The state of %s has nothing at %.200q.", res.Name, address)
	nearest := resource.Nearest(address[:min(len(address), 200)], held)
	if nearest == "" {
		return refusal
	}
	return refusal.WithHint("Did you mean %s?", nearest)
}

// mayForget keeps an owner from forgetting its way round protection or a limit: the object stays, and is made again.
func (s *Editor) mayForget(caller resource.Caller, res *resource.Resource, held judge.Holdings, address string) error {
	// After an upgrade that failed half way, a charge has the address that the upgrade gave its object.
	stored := held.StoredWithin(address)
	limits := s.Policy.Limits(res.Scope())
	billed := slices.ContainsFunc(res.Charges, func(charge resource.Charge) bool {
		return (statefile.Within(charge.Address, address) || slices.Contains(stored, charge.Address)) &&
			(charge.Basis == resource.ListPrice || charge.Basis == resource.PriceUnknown)
	}) || res.Charges == nil && res.CanPower()
	switch {
	case caller.Admin:
	case res.Protected:
		return resource.Errorf(resource.CodeProtected,
			"%s is protected, so only an administrator can have it forget an object.", res.Name)
	case billed && (limits.MaxMonthlyUSD > 0 || limits.MaxResources > 0):
		return resource.Errorf(resource.CodeForbidden, "%.200s would go on being billed outside the limits of %s.", address,
			res.Owner).
			WithHint("Ask an administrator to forget it.")
	}
	return res.Allows(resource.Apply)
}

func (s *Editor) forgetInState(ctx context.Context, tx *store.Tx, res *resource.Resource, addresses []string) error {
	stored, err := tx.State(ctx, res.ID, 0)
	if errors.Is(err, store.ErrNotFound) {
		return nil
	} else if err != nil {
		return err
	}
	secrets, err := s.Secrets.Client()
	if err != nil {
		return err
	}
	data, err := secrets.Open(ctx, stored.Sealed, seal.StateContext(res.ID))
	if err != nil {
		return err
	}
	data, removed, err := statefile.Without(data, addresses...)
	if err != nil || removed == nil {
		return err
	}
	state, err := statefile.Read(data)
	if err != nil {
		return err
	}
	next := &store.State{
		StateVersion: resource.StateVersion{Serial: state.Serial, Size: len(data), Source: store.StateForgotten},
		CloudIDs:     []string{}, Blueprint: stored.Blueprint,
	}
	for _, object := range state.Objects {
		for _, id := range []string{object.ID, object.ARN} {
			if slices.Contains(stored.CloudIDs, work.Key(id)) {
				next.CloudIDs = append(next.CloudIDs, id)
			}
		}
	}
	next.Sealed, err = secrets.Seal(ctx, data, seal.StateContext(res.ID))
	if err != nil {
		return err
	}
	return tx.AddState(ctx, res.ID, next)
}

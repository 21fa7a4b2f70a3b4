package request

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/store"
)

// revise lays an order over the Spec of wanted.
func (s *Desk) revise(ctx context.Context, tx *store.Tx, caller resource.Caller, current, wanted *resource.Resource, order Order) error {
	unrevised := wanted.Spec
	if order.promotion != nil {
		wanted.BlueprintDigest = order.promotion.source.BlueprintDigest
	}
	var earlier resource.Spec
	if order.Revision != 0 {
		then, err := s.Ledger.At(ctx, tx.Queries, wanted, order.Revision)
		if err != nil {
			return err
		}
		earlier = then.Spec
		order.inheritedSecrets = slices.Concat(order.inheritedSecrets, earlier.SensitiveInputs)
	}
	if order.Upgrade {
		latest, err := s.Catalog.Offered(ctx, tx.Queries, wanted.Blueprint)
		if err != nil {
			return err
		}
		wanted.BlueprintDigest = latest.Digest
	}
	wanted.Owner = cmp.Or(order.Owner, wanted.Owner)
	if order.Description != nil {
		wanted.Description = *order.Description
	}
	if order.Tags != nil {
		wanted.Tags = order.Tags
	}
	if order.SharedWith != nil {
		wanted.SharedWith = order.SharedWith
	}
	if order.Protected != nil {
		wanted.Protected, wanted.ProtectedAsAdopted = *order.Protected, false
	}
	wanted.Component, wanted.System = *cmp.Or(order.Component, &wanted.Component), *cmp.Or(order.System, &wanted.System)
	if wanted.Deliver = cmp.Or(order.Deliver, wanted.Deliver); wanted.Deliver != nil && wanted.Deliver.VaultPath == "" {
		wanted.Deliver = nil
	}
	if wanted.RepoURL == "" {
		wanted.Repo = resource.Repo{Owner: cmp.Or(order.Repo.Owner, wanted.Repo.Owner), Name: cmp.Or(order.Repo.Name, wanted.Repo.Name)}
	}

	bp, err := s.secretKeeping(ctx, tx.Queries, current, wanted, order)
	if err != nil {
		return err
	}
	if order.Revision != 0 {
		goBack(&wanted.Spec, earlier, bp)
	}
	if order.Ignore != nil {
		if wanted.Ignore, err = parseIgnore(bp, order.Ignore); err != nil {
			return err
		}
	}
	if order.Action == resource.Adopt {
		err := cmp.Or(reserveObject(ctx, tx, wanted, order), checkImports(bp, order.Imports))
		if err == nil && order.State != nil {
			_, err = readState(bp, wanted, order)
		}
		if err != nil {
			return err
		} else if !order.IntoBlueprint() {
			return s.foreseeAdoption(ctx, tx, wanted, order)
		}
	}
	changes := map[string]any{}
	maps.Copy(changes, order.Inputs)
	if order.Action == resource.Adopt {
		if err := keepAdoptedName(bp, wanted, order, changes); err != nil {
			return err
		}
	}
	if !wanted.Applied || wanted.BlueprintDigest != unrevised.BlueprintDigest {
		if err := s.Catalog.AdmitAliases(bp); err != nil {
			return err
		}
	}
	if wanted.BlueprintDigest != unrevised.BlueprintDigest {
		carryName(bp, wanted, changes)
	}
	if err := s.carryOver(ctx, unrevised, wanted, bp, order, changes); err != nil {
		return err
	}
	resolver := resolver{s, tx, caller, current, wanted, order.narrow(current)}
	broken, err := resolver.resolve(ctx, bp, order.References, changes)
	if err != nil {
		return err
	}
	if len(broken) > 0 {
		return RefuseBroken(current, broken)
	}
	before, err := s.Secrets.Inputs(ctx, wanted.ID, wanted.Spec)
	if err != nil {
		return err
	}
	change, err := s.describe(ctx, tx.Queries, current, wanted)
	if err != nil {
		return err
	}
	after, err := bp.Revise(before, changes, change)
	if err != nil {
		return err
	}
	// What is adopted is where it is.
	if order.Action != resource.Adopt {
		if err := bp.CheckPlaces(wanted.Region, before, after); err != nil {
			return err
		}
	}
	if err := s.Secrets.SetInputs(ctx, wanted, bp, before, after); err != nil {
		return err
	}
	noteOverrides(bp, unrevised, earlier, wanted, order)
	if err := s.Judge.AdmitInputs(ctx, tx.Queries, current, wanted); err != nil {
		return err
	}
	return s.Ledger.Shape(ctx, tx.Queries, wanted)
}

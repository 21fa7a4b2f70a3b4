package service

import (
	"context"
	"maps"
	"slices"

	"github.com/rigger/rigger/internal/blueprint"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/service/request"
	"github.com/rigger/rigger/internal/store"
)

// Claim reserves some objects for an adopt run. It takes their addresses, by id or ARN.
func (a *Attempt) Claim(ctx context.Context, addresses map[string]string) error {
	return a.fenced(ctx, func(tx *store.Tx, res *resource.Resource, _ *resource.Run) error {
		held, err := tx.ClaimObjects(ctx, res.ID, slices.Sorted(maps.Keys(addresses)))
		if len(held) > 0 {
			return request.BelongsTo(addresses[held[0].Key], held[0].Name)
		}
		return err
	})
}

// Derived is what a worker read from the cloud. Blueprint is set if it wrote one.
type Derived struct {
	Blueprint         *blueprint.Blueprint
	Inputs            map[string]any
	Protected, Halted bool
}

// Derive makes what the worker read from AWS the revision of an adopt run, if the owner's guardrails and quota admit it.
// Like any revision, it comes into force only once its plan has passed the gate.
func (a *Attempt) Derive(ctx context.Context, derived Derived) error {
	s, inputs, halted := a.service, derived.Inputs, derived.Halted
	return a.fenced(ctx, func(tx *store.Tx, res *resource.Resource, run *resource.Run) error {
		wanted, err := s.Ledger.At(ctx, tx.Queries, res, run.Revision)
		if err != nil {
			return err
		}
		assumed := wanted.Spec
		wanted.Inputs, wanted.Protected, wanted.Halted = inputs, derived.Protected, halted
		wanted.ProtectedAsAdopted = false
		if bp := derived.Blueprint; bp != nil {
			if err := tx.KeepBlueprint(ctx, bp.Digest, bp.Name, bp.Archive()); err != nil {
				return err
			}
			wanted.BlueprintDigest = bp.Digest
		}
		if err := s.Ledger.Shape(ctx, tx.Queries, wanted); err != nil {
			return err
		}
		// The request was admitted, except for what only AWS could tell.
		admitted := *res
		admitted.InstanceType, admitted.Cost = "", nil
		if err := s.Policy.Admit(&admitted, wanted, resource.Now()); err != nil {
			return err
		}
		if err := s.Judge.CheckQuota(ctx, tx, &admitted, wanted); err != nil {
			return err
		}
		if !resource.SameJSON(assumed, wanted.Spec) {
			if run.Revision, err = tx.AddRevision(ctx, res.ID, wanted.Spec, run.Requester); err != nil {
				return err
			}
		}
		if err := s.Judge.AdmitInputs(ctx, tx.Queries, nil, wanted); err != nil {
			return err
		}
		if err := tx.ClaimCost(ctx, run.ID, wanted.AskedMonthly()); err != nil {
			return err
		}
		// The object costs what it did before, so its adoption is no rise that needs approval.
		res.Revision, res.Spec, res.Halted = run.Revision, wanted.Spec, halted
		if err := s.Ledger.Appraise(ctx, tx.Queries, res, true); err != nil {
			return err
		}
		if err := tx.SaveResource(ctx, res); err != nil {
			return err
		}
		a.Resource, a.Run.Revision = res, run.Revision
		return tx.SaveRun(ctx, run)
	})
}

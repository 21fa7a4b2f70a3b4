// Package ledger keeps the record of resources and runs: it finds, locks, prices and saves them.
package ledger

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/rigger/rigger/internal/config"
	"github.com/rigger/rigger/internal/policy"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/service/audit"
	"github.com/rigger/rigger/internal/service/catalog"
	"github.com/rigger/rigger/internal/service/notice"
	"github.com/rigger/rigger/internal/store"
)

// Ledger stores each move of a run together with all that follows from it.
type Ledger struct {
	Config  *config.Config
	Store   *store.Store
	Policy  *policy.Policy
	Catalog *catalog.Catalog
	Notices *notice.Sender
	Audit   *audit.Recorder

	prices priceCache
}

// hideLaterSecrets hides the inputs of a run that have become secret since, as Revisions does.
func (s *Ledger) hideLaterSecrets(ctx context.Context, run *resource.Run) error {
	if run.Plan == nil || len(run.Plan.Inputs) == 0 {
		return nil
	}
	res, err := s.Resource(ctx, run.ResourceID)
	if err != nil || !res.HasSecrets {
		return err
	}
	// A plan names inputs as either of two versions does.
	byVersion, err := s.EverSecret(ctx, s.Store.Queries, res, res.BlueprintDigest)
	secret := slices.Concat(slices.Collect(maps.Values(byVersion))...)
	for i, input := range run.Plan.Inputs {
		name, _, _ := strings.Cut(input.Path, "[")
		if slices.Contains(secret, name) {
			run.Plan.Inputs[i] = resource.AttributeChange{Path: name, Sensitive: true}
		}
	}
	run.Plan.Inputs = slices.CompactFunc(run.Plan.Inputs, func(a, b resource.AttributeChange) bool {
		return a.Path == b.Path
	})
	return err
}

// Revisions lists those of a resource. An input that is secret in one of them is shown in none.
func (s *Ledger) Revisions(
	ctx context.Context, res *resource.Resource, paging store.Paging,
) (resource.Page[*resource.Revision], error) {
	page, err := s.Store.Revisions(ctx, res, paging)
	if err != nil {
		return page, err
	}
	secret, err := s.EverSecret(ctx, s.Store.Queries, res, res.BlueprintDigest)
	for _, revision := range page.Items {
		for name := range revision.Inputs {
			if slices.Contains(secret[revision.BlueprintDigest], name) {
				delete(revision.Inputs, name)
				revision.SensitiveInputs = append(revision.SensitiveInputs, name)
			}
		}
		slices.Sort(revision.SensitiveInputs)
	}
	return page, err
}

// Resource finds a resource by name or id.
func (s *Ledger) Resource(ctx context.Context, nameOrID string) (*resource.Resource, error) {
	res, err := s.Store.Resource(ctx, resource.Fold(nameOrID))
	return res, store.Missing(err, "resource", nameOrID)
}

// Run finds a run.
func (s *Ledger) Run(ctx context.Context, id string) (*resource.Run, error) {
	run, err := s.Store.Run(ctx, resource.Fold(id))
	if err != nil {
		return nil, store.Missing(err, "run", id)
	}
	return run, s.hideLaterSecrets(ctx, run)
}

// WithResource locks a resource, by name or id, for the length of fn.
func (s *Ledger) WithResource(
	ctx context.Context, nameOrID string, fn func(*store.Tx, *resource.Resource) error,
) (*resource.Resource, error) {
	res, err := s.Resource(ctx, nameOrID)
	if err != nil {
		return nil, err
	}
	err = s.Store.InTx(ctx, func(tx *store.Tx) error {
		res, err = tx.LockResource(ctx, res.ID)
		if err != nil {
			return err
		}
		return fn(tx, res)
	})
	return res, err
}

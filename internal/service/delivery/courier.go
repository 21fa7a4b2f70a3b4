// Package delivery keeps outputs in Vault. Only a worker's identity may write there, so the API asks with Await, and
// every other method is for a worker.
package delivery

import (
	"context"
	"maps"
	"slices"

	"github.com/rigger/rigger/internal/config"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/service/catalog"
	"github.com/rigger/rigger/internal/service/judge"
	"github.com/rigger/rigger/internal/service/ledger"
	"github.com/rigger/rigger/internal/service/seal"
	"github.com/rigger/rigger/internal/store"
	"github.com/rigger/rigger/internal/vault"
	"github.com/rigger/rigger/internal/work"
)

// Courier writes, moves and removes the secrets of resources.
type Courier struct {
	Config  *config.Config
	Store   *store.Store
	Catalog *catalog.Catalog
	Secrets *seal.Keeper
	Ledger  *ledger.Ledger
	Judge   *judge.Judge
}

// Fence runs a transaction, unless the run behind a delivery may no longer act. Vault knows no lease, so each write
// there follows one.
type Fence func(func(*store.Tx) error) error

func holds(*store.Tx) error { return nil }

// Place returns where a run is to leave the outputs of wanted. That has no path if nowhere.
func (s *Courier) Place(run *resource.Run, wanted *resource.Resource) store.Secret {
	if run.Action.Retires() || wanted.SecretPath() == "" {
		return store.Secret{}
	}
	return store.Secret{Mount: s.Config.Vault.DeliveryMount, Path: wanted.SecretPath()}
}

// Kept returns a resource's secret at a place.
func (s *Courier) Kept(res *resource.Resource, place store.Secret) vault.Kept {
	return s.Secrets.Vault.Keep(place.Mount, place.Path, res.ID)
}

// Claim takes a place before it is written to, so that a later run knows to clear it.
func (s *Courier) Claim(ctx context.Context, fence Fence, wanted *resource.Resource, place store.Secret) error {
	return fence(func(tx *store.Tx) error {
		if err := s.Judge.SecretFree(ctx, tx, wanted); err != nil {
			return err
		}
		return tx.ClaimSecret(ctx, wanted.ID, place)
	})
}

// Deliver writes outputs to a claimed place, if it has a path, and only then clears every other that the resource has
// written to. Even with an error, it says what it has done.
func (s *Courier) Deliver(
	ctx context.Context, fence Fence, res *resource.Resource, wanted store.Secret, outputs map[string]any,
) (done work.Delivery, written *resource.Delivered, _ error) {
	places, err := s.Store.Secrets(ctx, res.ID)
	if err != nil {
		return done, nil, err
	}
	if wanted.Path != "" {
		if err := fence(holds); err != nil {
			return done, nil, err
		}
		if err := s.Kept(res, wanted).Write(ctx, outputs); err != nil {
			return done, nil, err
		}
		keys := append([]string{}, slices.Sorted(maps.Keys(outputs))...)
		done.Written = wanted.String()
		written = &resource.Delivered{Mount: wanted.Mount, Path: wanted.Path, Keys: keys, Resource: res.Name}
	}
	for _, place := range places {
		if place == wanted {
			continue
		}
		if err := fence(holds); err != nil {
			return done, written, err
		}
		removed, err := s.Kept(res, place).Remove(ctx)
		if err != nil {
			return done, written, err
		}
		if removed {
			done.Removed = append(done.Removed, place.String())
		}
		if err := fence(func(tx *store.Tx) error { return tx.DropSecret(ctx, res.ID, place) }); err != nil {
			return done, written, err
		}
	}
	return done, written, nil
}

// Standing returns the place that a resource last delivered to.
func Standing(res *resource.Resource) store.Secret {
	return store.Secret{Mount: res.Delivered.Mount, Path: res.Delivered.Path}
}

package service

import (
	"context"

	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/store"
)

// Secret returns where the run is to write the outputs. It has no path if nowhere.
func (a *Attempt) Secret() store.Secret {
	if a.Run.Action.Retires() {
		return store.Secret{}
	}
	return store.Secret{Mount: a.service.Config.Vault.DeliveryMount, Path: a.Wanted.SecretPath()}
}

// ClaimSecret must succeed before that place is written to, so that a later run knows to clear it.
func (a *Attempt) ClaimSecret(ctx context.Context) error {
	return a.fenced(ctx, func(tx *store.Tx, res *resource.Resource, _ *resource.Run) error {
		if err := a.service.Judge.SecretFree(ctx, tx, a.Wanted); err != nil {
			return err
		}
		return tx.ClaimSecret(ctx, res.ID, a.Secret())
	})
}

// DropSecret frees a place that has been cleared.
func (a *Attempt) DropSecret(ctx context.Context, secret store.Secret) error {
	return a.fenced(ctx, func(tx *store.Tx, res *resource.Resource, _ *resource.Run) error {
		return tx.DropSecret(ctx, res.ID, secret)
	})
}

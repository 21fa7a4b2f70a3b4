package service

import (
	"context"
	"strings"

	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/store"
)

// secretFree refuses a path that another resource delivers to. Only a worker can ask Vault who else has written there.
func (s *Service) secretFree(ctx context.Context, tx *store.Tx, wanted *resource.Resource) error {
	if wanted.Deliver == nil {
		return nil
	}
	if err := s.keepToEnvironment(wanted); err != nil {
		return err
	}
	holder, err := tx.SecretHolder(ctx, s.Config.Vault.DeliveryMount, wanted)
	if holder == "" {
		return err
	}
	refusal := resource.Errorf(resource.CodeSecretTaken, "%s already delivers to %s.", holder, wanted.SecretPath()).WithHint("Choose another path.")
	refusal.Field = "deliver.vault_path"
	return refusal
}

// keepToEnvironment refuses a new path in another environment's folder, which that environment's applications read.
func (s *Service) keepToEnvironment(wanted *resource.Resource) error {
	folder, _, _ := strings.Cut(wanted.Deliver.VaultPath, "/")
	_, reserved := s.Config.Environments[folder]
	standing := wanted.Delivered != nil && wanted.Delivered.Path == wanted.SecretPath()
	if !reserved || standing || folder == wanted.Environment {
		return nil
	}
	return resource.Invalid("deliver.vault_path", "The folder %s/ is for the resources of that environment.", folder).
		WithHint("Begin the path with the name of this resource's environment, or with none.")
}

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
		if err := a.service.secretFree(ctx, tx, a.Wanted); err != nil {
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

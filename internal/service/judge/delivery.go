package judge

import (
	"context"
	"strings"

	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/store"
)

// SecretFree refuses a path that another resource delivers to. Only a worker can ask Vault who else has written there.
func (s *Judge) SecretFree(ctx context.Context, tx *store.Tx, wanted *resource.Resource) error {
	if wanted.VaultPath() == "" {
		return nil
	}
	if err := s.keepToEnvironment(wanted); err != nil {
		return err
	}
	holder, err := tx.SecretHolder(ctx, s.Config.Vault.DeliveryMount, wanted)
	if holder == "" {
		return err
	}
	return resource.Errorf(resource.CodeSecretTaken, "%s already delivers to %s.", holder, wanted.SecretPath()).
		WithHint("Choose another path.").At("deliver.vault_path")
}

// keepToEnvironment refuses a new path in another environment's folder, which that environment's applications read.
func (s *Judge) keepToEnvironment(wanted *resource.Resource) error {
	folder, _, _ := strings.Cut(wanted.VaultPath(), "/")
	_, reserved := s.Policy.Config().Environments[folder]
	standing := wanted.Delivered != nil && wanted.Delivered.Path == wanted.SecretPath()
	if !reserved || standing || folder == wanted.Environment {
		return nil
	}
	return resource.Invalid("deliver.vault_path", "The folder %s/ is for the resources of that environment.", folder).
		WithHint("Begin the path with the name of this resource's environment, or with none.")
}

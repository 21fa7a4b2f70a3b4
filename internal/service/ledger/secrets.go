package ledger

import (
	"context"

	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/store"
)

// EverSecret names the inputs that are or have been secret in a resource. It names them as a version does and as each
// that the resource has been on does, by digest, so that no rename uncovers one.
func (s *Ledger) EverSecret(
	ctx context.Context, q store.Queries, res *resource.Resource, digest string,
) (map[string][]string, error) {
	versions, err := q.SecretInputs(ctx, res)
	if err != nil {
		return nil, err
	}
	secret := map[string][]string{}
	for _, to := range append(versions, store.VersionSecrets{Digest: digest}) {
		for _, from := range versions {
			if len(from.Inputs) == 0 {
				continue
			}
			renames, err := s.Catalog.Renames(ctx, q, from.Digest, to.Digest)
			if err != nil {
				return nil, err
			}
			secret[to.Digest] = append(secret[to.Digest], renames.Names(from.Inputs)...)
		}
	}
	return secret, nil
}

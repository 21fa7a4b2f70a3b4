package catalog

import (
	"context"

	"github.com/rigger/rigger/internal/blueprint"
	"github.com/rigger/rigger/internal/resource"
)

// Finder finds the versions that a new stack may pin: any that is not retired.
func (s *Catalog) Finder(ctx context.Context) blueprint.Finder {
	return func(name, which string) (*blueprint.Blueprint, string, error) {
		if _, err := s.Offered(ctx, s.Store.Queries, name); err != nil {
			return nil, "", err
		}
		version, err := s.namedVersion(ctx, name, which)
		if err != nil {
			return nil, "", err
		}
		if version.RetiredAt != nil {
			return nil, "", resource.Invalid("version", "The version %s of %s is retired.", version.Label, name).
				WithHint("Name another, or leave the version out to get the current one.")
		}
		found, err := s.Blueprint(ctx, version.Digest)
		return found, version.Label, err
	}
}

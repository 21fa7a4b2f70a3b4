package service

import (
	"context"

	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/store"
)

// RepositoryMoved gives a resource that has no repository yet another place for it, and asks for it to be made there.
func (s *Service) RepositoryMoved(ctx context.Context, resourceID string, repo resource.Repo) error {
	_, err := s.WithResource(ctx, resourceID, func(tx *store.Tx, res *resource.Resource) error {
		res.Repo = repo
		if err := tx.SaveResource(ctx, res); err != nil {
			return err
		}
		return tx.RecordLags(ctx, res.ID)
	})
	return err
}

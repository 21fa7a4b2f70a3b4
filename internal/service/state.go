package service

import (
	"context"

	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/store"
)

// KeepRejected stores a state from a worker that holds no lease. It never becomes current by itself.
func (s *Service) KeepRejected(ctx context.Context, resourceID string, state *store.State) error {
	_, err := s.Ledger.WithResource(ctx, resourceID, func(tx *store.Tx, res *resource.Resource) error {
		state.Source = store.StateRejected
		return tx.AddState(ctx, res.ID, state)
	})
	return err
}

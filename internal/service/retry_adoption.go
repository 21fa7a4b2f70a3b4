package service

import (
	"context"
	"errors"

	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/store"
)

// regenerate has the retry of an adoption write its code anew, from the object as it is now and without the parts that
// were left out. An import that has begun keeps its code, since the state may already hold objects under its addresses.
func (s *Service) regenerate(ctx context.Context, order *Order, resourceID string) error {
	if order.Export == "" {
		return nil
	}
	furthest, err := s.Store.Adoption(ctx, resourceID)
	if err != nil || furthest.AppliedAt != nil {
		return err
	}
	export, err := s.Store.Export(ctx, order.Export)
	if errors.Is(err, store.ErrNotFound) {
		return resource.Errorf(resource.CodeConflict, "Rigger no longer knows what this adoption was to leave out.").
			WithHint("Destroy %s, which frees the name and leaves the object alone. Then adopt afresh.", order.Name)
	} else if err != nil {
		return err
	}
	order.Export, order.LeaveOut = "", export.Selection.LeaveOut
	return nil
}

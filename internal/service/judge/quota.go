package judge

import (
	"context"

	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/store"
)

// CheckQuota refuses a change that would take its owner past a limit, overall or in the environment. current is nil for
// a new resource.
func (s *Judge) CheckQuota(ctx context.Context, tx *store.Tx, current, wanted *resource.Resource) error {
	for _, layer := range s.Policy.Layers(wanted.Scope()) {
		if layer.MaxResources == 0 && layer.MaxMonthlyUSD == 0 {
			continue
		}
		others, err := tx.Usage(ctx, layer.Scope, wanted.ID)
		if err != nil {
			return err
		}
		if err := layer.Quota(others, current, wanted); err != nil {
			return err
		}
	}
	return nil
}

// claimQuota counts the greater of what is asked for and what the plan will have running.
func (s *Judge) claimQuota(
	ctx context.Context, tx *store.Tx, c Change, found, planned *resource.Resource, unpriced []string,
) error {
	if len(unpriced) > 0 && s.Policy.Limits(c.Wanted.Scope()).MaxMonthlyUSD > 0 {
		return resource.Errorf(resource.CodeQuota, "There is no known price for %s, and %s has a limit on cost.",
			resource.Few(unpriced), c.Wanted.Owner).
			WithHint("Choose another size, or ask an administrator to refresh the prices.")
	}
	if err := s.CheckQuota(ctx, tx, c.Held, c.Wanted); err != nil {
		return err
	}
	err := s.CheckQuota(ctx, tx, c.Held, planned)
	if resource.CodeOf(err) == resource.CodeQuota {
		err = s.CheckQuota(ctx, tx, found, planned)
	}
	if err != nil {
		return err
	}
	return tx.ClaimCost(ctx, c.Run.ID, max(c.Wanted.AskedMonthly(), planned.AskedMonthly()))
}

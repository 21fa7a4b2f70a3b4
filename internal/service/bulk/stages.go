package bulk

import (
	"cmp"
	"context"
	"slices"

	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/store"
)

// stage gives each upgrade its stage, and sorts them into the order in which they start.
func (s *Desk) stage(ctx context.Context, q store.Queries, due []*upgrade) ([]resource.Stage, error) {
	promotions, err := q.Promotions(ctx)
	if err != nil {
		return nil, err
	}
	var grounds []resource.Ground
	for _, u := range due {
		if slices.ContainsFunc(grounds, func(ground resource.Ground) bool { return ground.Name == u.Environment }) {
			continue
		}
		_, guarded := s.Policy.Guardian(u.res.Scope())
		grounds = append(grounds, resource.Ground{
			Name: u.Environment, Guarded: guarded, PromotedFrom: promotions[u.Environment],
		})
	}
	var stages []resource.Stage
	for _, environments := range resource.Stages(grounds, s.Policy.Config().RolloutOrder) {
		stages = append(stages, resource.Stage{Environments: environments})
	}
	for _, u := range due {
		u.Stage = slices.IndexFunc(stages, func(stage resource.Stage) bool {
			return slices.Contains(stage.Environments, u.Environment)
		})
		stages[u.Stage].Resources++
	}
	slices.SortStableFunc(due, func(a, b *upgrade) int {
		return cmp.Or(cmp.Compare(a.Stage, b.Stage), cmp.Compare(a.place(), b.place()))
	})
	return stages, nil
}

// place puts what has failed before first in its stage, so that a version that is still bad stops the rollout at once.
func (u *upgrade) place() int {
	if u.Unfinished {
		return 0
	}
	return 1
}

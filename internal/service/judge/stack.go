package judge

import (
	"context"

	"github.com/rigger/rigger/internal/gate"
	"github.com/rigger/rigger/internal/policy"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/store"
)

// Whole takes a stack's run to the gate with the plans of its members as one, so that a rule on cost sees their sum. It
// gives the plan its inputs, and returns the reviews that the whole calls for.
func (s *Judge) Whole(
	ctx context.Context, q store.Queries, stack *resource.Resource, run *resource.Run, plan *resource.Plan,
) ([]resource.Signoff, error) {
	run = run.AsJudged()
	wanted, err := s.Ledger.At(ctx, q, stack, run.Revision)
	if err != nil {
		return nil, err
	}
	if run.Action.CarriesSpec() {
		if err := KeepOffRetired(ctx, q, run, stack, wanted.BlueprintDigest); err != nil {
			return nil, err
		}
		wanted.Cost = plan.CostAfter
	}
	c, err := s.changeOf(ctx, q, stack, run, wanted)
	if err != nil {
		return nil, err
	}
	plan.Inputs, err = s.inputChanges(ctx, q, c)
	if err != nil {
		return nil, err
	}
	question, err := s.questionOfRun(ctx, q, c, plan)
	if err != nil {
		return nil, err
	}
	verdict, err := gate.Judge(s.Policy, question)
	return verdict.Reviews, err
}

// CheckGrowth refuses the members of a stack if together they would take their owner past a limit.
func (s *Judge) CheckGrowth(ctx context.Context, tx *store.Tx, stack *resource.Resource, growth policy.Growth) error {
	for _, layer := range s.Policy.Layers(stack.Scope()) {
		if layer.MaxResources == 0 && layer.MaxMonthlyUSD == 0 {
			continue
		}
		usage, err := tx.Usage(ctx, layer.Scope, stack.ID)
		if err != nil {
			return err
		}
		if err := layer.Room(usage, growth); err != nil {
			return err
		}
	}
	return nil
}

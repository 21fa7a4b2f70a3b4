package judge

import (
	"context"
	"slices"

	"github.com/rigger/rigger/internal/blueprint"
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
	if err := s.describeWhole(ctx, q, c, plan); err != nil {
		return nil, err
	}
	question, err := s.questionOfRun(ctx, q, c, plan)
	if err != nil {
		return nil, err
	}
	verdict, err := s.Gate(question)
	return verdict.Reviews, err
}

// describeWhole adds to a stack's plan what no member's has: its own inputs, and who uses the outputs that it loses.
func (s *Judge) describeWhole(ctx context.Context, q store.Queries, c Change, plan *resource.Plan) (err error) {
	if !c.Run.Action.CarriesSpec() {
		return nil
	}
	plan.Inputs, err = s.estimatedInputs(ctx, q, c.Held, c.Wanted, nil)
	if err != nil {
		return err
	}
	withdrawn, err := s.Withdrawn(ctx, q, c.Held, c.Wanted)
	if err != nil {
		return err
	}
	var names []string
	for _, output := range withdrawn {
		names = append(names, output.Name)
	}
	warnings, err := WarnOfUsers(ctx, q, c.Held, names)
	plan.Warnings = slices.Concat(plan.Warnings, warnings)
	return err
}

// Withdrawn returns the outputs that a stack shows now, and that it would not as it is wanted.
func (s *Judge) Withdrawn(
	ctx context.Context, q store.Queries, stack, wanted *resource.Resource,
) (withdrawn []blueprint.Output, _ error) {
	if len(stack.Outputs) == 0 {
		return nil, nil
	}
	before, err := s.Catalog.BlueprintAt(ctx, q, stack.BlueprintDigest)
	if err != nil {
		return nil, err
	}
	after, err := s.Catalog.BlueprintAt(ctx, q, wanted.BlueprintDigest)
	if err != nil {
		return nil, err
	}
	members, err := after.ExpandPlain(blueprint.ReservedOf(wanted, wanted.Spec), wanted.Inputs)
	if err != nil {
		return nil, err
	}
	present := map[string]bool{}
	for _, member := range members {
		present[member.Key] = true
	}
	for _, output := range before.Outputs {
		next := after.Output(output.Name)
		stays := next != nil && !next.Sensitive && present[next.Source.Member]
		if stack.Outputs[output.Name] != nil && !stays {
			withdrawn = append(withdrawn, output)
		}
	}
	return withdrawn, nil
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

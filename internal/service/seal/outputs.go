package seal

import (
	"context"

	"github.com/rigger/rigger/internal/blueprint"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/statefile"
	"github.com/rigger/rigger/internal/store"
)

// Outputs are those that a state holds, the sensitive ones in the clear.
type Outputs map[string]statefile.Output

// Values returns them all, without the null ones.
func (o Outputs) Values() map[string]any {
	values := map[string]any{}
	for name, output := range o {
		if output.Value != nil {
			values[name] = output.Value
		}
	}
	return values
}

// Sensitive returns those that no record shows.
func (o Outputs) Sensitive() map[string]any {
	values := map[string]any{}
	for name, output := range o {
		if output.Sensitive {
			values[name] = output.Value
		}
	}
	return values
}

// Outputs reads those of a resource from its state. They are nil if it has none.
func (s *Keeper) Outputs(ctx context.Context, q store.Queries, res *resource.Resource) (Outputs, error) {
	data, err := s.StateIn(ctx, q, res.ID, 0)
	if err != nil || data == nil {
		return nil, err
	}
	state, err := statefile.Read(data)
	if err != nil {
		return nil, err
	}
	outputs := Outputs{}
	for name, output := range state.Outputs {
		// The worker also withholds an output that holds a sensitive input.
		_, shown := res.Outputs[name]
		output.Sensitive = output.Sensitive || !shown && len(res.SensitiveInputs) > 0
		outputs[name] = output
	}
	return outputs, nil
}

// StackOutputs gathers the outputs that a version of a live stack declares from its members' states. It leaves out those
// of members that do not exist.
func (s *Keeper) StackOutputs(
	ctx context.Context, q store.Queries, stack *resource.Resource, bp *blueprint.Blueprint,
) (Outputs, error) {
	members, err := q.MembersByKey(ctx, stack.Name)
	if err != nil {
		return nil, err
	}
	outputs, opened := Outputs{}, map[string]Outputs{}
	for _, declared := range bp.Outputs {
		key := declared.Source.Member
		if _, isOpen := opened[key]; !isOpen && members[key] != nil {
			opened[key], err = s.Outputs(ctx, q, members[key])
			if err != nil {
				return nil, err
			}
		}
		output, has := opened[key][declared.Source.Output]
		if has {
			outputs[declared.Name] = output
		}
	}
	return outputs, nil
}

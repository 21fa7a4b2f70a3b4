package ledger

import (
	"context"

	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/store"
)

// Survey brings what a stack shows of its members up to date, its outputs too. It stores nothing, and leaves any other
// resource as it is.
func (s *Ledger) Survey(ctx context.Context, q store.Queries, stack *resource.Resource) error {
	if !stack.IsStack() {
		return nil
	}
	// Its name, and so its members', may be another's by now.
	if stack.Retired() {
		stack.Survey(nil)
		return nil
	}
	live, err := q.MembersByKey(ctx, stack.Name)
	if err != nil {
		return err
	}
	bp, err := s.Catalog.BlueprintAt(ctx, q, stack.BlueprintDigest)
	if err != nil {
		return err
	}
	stack.Survey(live)
	stack.Outputs = map[string]any{}
	for _, output := range bp.Outputs {
		member := live[output.Source.Member]
		if member != nil && member.Outputs[output.Source.Output] != nil && !output.Sensitive {
			stack.Outputs[output.Name] = member.Outputs[output.Source.Output]
		}
	}
	if stack.ActiveRunID == "" {
		stack.Prune()
		stack.Settle()
	}
	return nil
}

// FollowMembers stores what has become of the members of a locked stack that has no run.
func (s *Ledger) FollowMembers(ctx context.Context, tx *store.Tx, stack *resource.Resource) error {
	status, drift := stack.Status, stack.Drift.Status
	if err := s.Survey(ctx, tx.Queries, stack); err != nil {
		return err
	}
	if err := tx.SaveResource(ctx, stack); err != nil || status == stack.Status && drift == stack.Drift.Status {
		return err
	}
	return s.Notices.Tell(ctx, tx, stack, nil)
}

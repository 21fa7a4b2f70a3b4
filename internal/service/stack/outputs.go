package stack

import (
	"context"

	"github.com/rigger/rigger/internal/blueprint"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/service/batch"
	"github.com/rigger/rigger/internal/service/judge"
	"github.com/rigger/rigger/internal/store"
)

// Admit refuses to destroy a member while others refer to it through an output of its stack. It may go if another
// member takes that output over.
func (s *Leader) Admit(ctx context.Context, tx *store.Tx, lead batch.Lead) error {
	stack := lead.Stack
	if !actionOf(lead.Run).CarriesSpec() {
		return nil
	}
	wanted, err := s.Ledger.At(ctx, tx.Queries, stack, lead.Run.Revision)
	if err != nil {
		return err
	}
	withdrawn, err := s.Judge.Withdrawn(ctx, tx.Queries, stack, wanted)
	if err != nil {
		return err
	}
	for _, output := range withdrawn {
		item := lead.Batch.Item(blueprint.MemberName(stack.Name, output.Source.Member))
		if item == nil || item.Action != resource.Destroy {
			continue
		}
		users, err := tx.OutputUsers(ctx, stack.Name, output.Name)
		if err != nil {
			return err
		}
		if len(users) > 0 {
			return judge.OutputInUse(stack, output, users)
		}
	}
	return nil
}

package delivery

import (
	"context"
	"errors"
	"slices"

	"github.com/rigger/rigger/internal/blueprint"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/store"
)

// CheckStack refuses a member's run if its stack's outputs could not be written afterwards. The plans of a stack's run
// all come before its first change, so a path that is taken changes nothing.
func (s *Courier) CheckStack(ctx context.Context, member *resource.Resource, run *resource.Run) error {
	if run.Action.Retires() {
		return nil
	}
	stack, err := s.Ledger.Resource(ctx, member.Stack)
	if err != nil {
		return err
	}
	leader, err := s.Store.UnfinishedRun(ctx, stack.ID)
	switch {
	case err != nil && !errors.Is(err, store.ErrNotFound):
		return err
	case err == nil && run.BatchID != "":
		wanted, err := s.Ledger.At(ctx, s.Store.Queries, stack, leader.Revision)
		if err != nil || s.Place(leader, wanted).Path == "" {
			return err
		}
		return s.Kept(stack, s.Place(leader, wanted)).Check(ctx)
	case stack.Delivered != nil:
		return s.Kept(stack, Standing(stack)).Check(ctx)
	}
	return nil
}

// Amend puts some outputs of one member into the secret that its stack has, and returns that place, or "". The keys of
// other members stay as they are, since a state may hold a password that its object has yet to take.
func (s *Courier) Amend(
	ctx context.Context, fence Fence, member *resource.Resource, outputs map[string]any,
) (written string, err error) {
	// Most runs have nothing to write, and so wait for no lock.
	stack, own, err := s.shareOf(ctx, member)
	if err != nil || own == nil {
		return "", err
	}
	err = s.exclusively(ctx, stack.Name, func(ctx context.Context) error {
		stack, own, err := s.shareOf(ctx, member)
		if err != nil || own == nil {
			return err
		}
		secret := s.Kept(stack, Standing(stack))
		data, err := secret.Read(ctx)
		if err == nil && data == nil {
			data, err = s.outputsOf(ctx, stack)
		}
		if err != nil {
			return err
		}
		for _, output := range own {
			value := outputs[output.Source.Output]
			if value != nil {
				data[output.Name] = value
			}
		}
		if err := fence(holds); err != nil {
			return err
		}
		if err := secret.Write(ctx, data); err != nil {
			return err
		}
		written = Standing(stack).String()
		return nil
	})
	return written, err
}

// shareOf returns a member's stack, and the outputs in its secret that come from the member. Those are nil if none do.
func (s *Courier) shareOf(
	ctx context.Context, member *resource.Resource,
) (*resource.Resource, []blueprint.Output, error) {
	stack, err := s.Ledger.Resource(ctx, member.Stack)
	if err != nil || stack.Delivered == nil {
		return stack, nil, err
	}
	bp, err := s.Catalog.Blueprint(ctx, stack.BlueprintDigest)
	if err != nil {
		return nil, nil, err
	}
	own := slices.DeleteFunc(slices.Clone(bp.Outputs), func(output blueprint.Output) bool {
		return output.Source.Member != member.Member
	})
	if len(own) == 0 {
		return stack, nil, nil
	}
	return stack, own, nil
}

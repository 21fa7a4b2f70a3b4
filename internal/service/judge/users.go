package judge

import (
	"context"
	"errors"
	"slices"

	"github.com/rigger/rigger/internal/blueprint"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/store"
)

// WarnOfUsers says who refers to each of the outputs that a change takes from a resource.
func WarnOfUsers(
	ctx context.Context, q store.Queries, res *resource.Resource, outputs []string,
) (warnings []*resource.Error, _ error) {
	for _, output := range outputs {
		if res.Outputs[output] == nil {
			continue
		}
		users, err := q.OutputUsers(ctx, res.Name, output)
		if err != nil {
			return nil, err
		}
		if len(users) == 0 {
			continue
		}
		warning := resource.Errorf(resource.CodeBrokenReference,
			"This takes away the output %s, which is in use by %s.", output, UserNames(res, users))
		warnings = append(warnings,
			warning.WithHint("Each keeps the last value, and cannot be applied until its reference is changed or ended."))
	}
	return warnings, nil
}

// WarnOfAllUsers is WarnOfUsers that also finds those who refer to a member's outputs through its stack's.
func (s *Judge) WarnOfAllUsers(
	ctx context.Context, q store.Queries, res *resource.Resource, outputs []string,
) ([]*resource.Error, error) {
	direct, err := WarnOfUsers(ctx, q, res, outputs)
	if err != nil || !res.IsMember() || len(outputs) == 0 {
		return direct, err
	}
	stack, err := q.Resource(ctx, res.Stack)
	if err != nil {
		return nil, err
	}
	bp, err := s.comingVersion(ctx, q, stack)
	if err != nil {
		return nil, err
	}
	var shown []string
	for _, output := range bp.Outputs {
		if output.Source.Member == res.Member && slices.Contains(outputs, output.Source.Output) && !output.Sensitive {
			shown = append(shown, output.Name)
		}
	}
	indirect, err := WarnOfUsers(ctx, q, stack, shown)
	return append(direct, indirect...), err
}

// comingVersion is the version that a stack's run brings, which may take its outputs from elsewhere, or else its own.
func (s *Judge) comingVersion(
	ctx context.Context, q store.Queries, stack *resource.Resource,
) (*blueprint.Blueprint, error) {
	run, err := q.UnfinishedRun(ctx, stack.ID)
	if errors.Is(err, store.ErrNotFound) {
		return s.Catalog.BlueprintAt(ctx, q, stack.BlueprintDigest)
	} else if err != nil {
		return nil, err
	}
	wanted, err := s.Ledger.At(ctx, q, stack, run.Revision)
	if err != nil {
		return nil, err
	}
	return s.Catalog.BlueprintAt(ctx, q, wanted.BlueprintDigest)
}

// UserNames lists those who use a resource, each with its owner if that is another.
func UserNames(res *resource.Resource, users []resource.Dependent) string {
	names := make([]string, len(users))
	for i, user := range users {
		names[i] = user.Name
		if user.Owner != res.Owner {
			names[i] += " (" + resource.ShortRef(user.Owner) + ")"
		}
	}
	return resource.Few(names)
}

// InUse refuses to end a resource that others refer to.
func InUse(res *resource.Resource, users []resource.Dependent) error {
	return resource.Errorf(resource.CodeInUse, "%s is in use by %s.", res.Name, UserNames(res, users)).
		WithHint(inUseHint)
}

// OutputInUse refuses to end the member that gives its stack an output which others refer to.
func OutputInUse(stack *resource.Resource, output blueprint.Output, users []resource.Dependent) error {
	return resource.Errorf(resource.CodeInUse, "This would destroy the member %s, which is in use by %s through %s.%s.",
		output.Source.Member, UserNames(stack, users), stack.Name, output.Name).WithHint(inUseHint)
}

const inUseHint = "Destroy those first, or end their references. An administrator can cut them."

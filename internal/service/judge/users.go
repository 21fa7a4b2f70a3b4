package judge

import (
	"context"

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

package judge

import (
	"context"

	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/store"
)

// codeRetired means that the run would put a resource on a version of its blueprint that has been retired. For a
// rollback it is only a warning.
// Next step: ask again with an upgrade, which takes the current version.
const codeRetired = "version_retired"

// KeepOffRetired refuses a run whose version was retired while it waited. One that has begun to apply is left to
// finish, and a rollback gets a warning, since its way back may be the only one.
func KeepOffRetired(
	ctx context.Context, q store.Queries, run *resource.Run, res *resource.Resource, digest string,
) (warnings []*resource.Error, _ error) {
	if run.AppliedAt != nil || res.Exists() && res.BlueprintDigest == digest {
		return nil, nil
	}
	label, err := q.RetiredLabel(ctx, digest)
	switch {
	case err != nil || label == "":
		return nil, err
	case run.Options.Rollback:
		return append(warnings, resource.Errorf(codeRetired, "It returns to %s %s, which has been retired.",
			res.Blueprint, label)), nil
	}
	return nil, resource.Errorf(codeRetired, "%s %s has been retired. Nothing was changed.", res.Blueprint, label).
		WithHint("Ask again with an upgrade, which takes the current version.")
}

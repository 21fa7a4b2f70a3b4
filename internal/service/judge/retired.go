package judge

import (
	"context"

	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/store"
)

// codeRetired means that the version of the blueprint was retired while the run waited.
// Next step: ask again with an upgrade, which takes the current version.
const codeRetired = "version_retired"

// KeepOffRetired refuses a run that would put a resource on a retired version. One that has begun is left to finish.
func KeepOffRetired(
	ctx context.Context, q store.Queries, run *resource.Run, res *resource.Resource, digest string,
) error {
	if run.AppliedAt != nil || res.Exists() && res.BlueprintDigest == digest {
		return nil
	}
	label, err := q.RetiredLabel(ctx, digest)
	if err != nil || label == "" {
		return err
	}
	return resource.Errorf(codeRetired, "%s %s has been retired. Nothing was changed.", res.Blueprint, label).
		WithHint("Ask again with an upgrade, which takes the current version.")
}

package batch

import (
	"context"

	"github.com/rigger/rigger/internal/resource"
)

// heedVersions ends a rollout once a version that it has yet to bring is no longer the current one. It could never go
// on, and would be in the way of the rollout that brings the mended version or takes the bad one back.
func (p *pass) heedVersions(ctx context.Context) error {
	if p.batch.Kind != resource.BatchRollout || p.batch.Ending != "" {
		return nil
	}
	checked := map[string]bool{"": true}
	for _, item := range p.batch.Items {
		if checked[item.Seen.Blueprint] || !item.Status.Ahead() && !item.Status.Broken() {
			continue
		}
		checked[item.Seen.Blueprint] = true
		current, err := p.Ledger.Catalog.Latest(ctx, p.tx.Queries, item.Blueprint)
		if err != nil {
			return err
		}
		if current == nil || current.Digest == item.Seen.Blueprint {
			continue
		}
		// A rollout of the required tags brings no version.
		order, err := p.orderOf(ctx, p.tx.Queries, p.batch, item)
		if err != nil || order.Retag {
			return err
		}
		p.end(resource.BatchFailed, resource.Errorf(resource.CodeConflict,
			"The version of %s that was planned is no longer the current one.", item.Blueprint).
			WithHint("Start the rollout again."))
	}
	return nil
}

package record

import (
	"context"

	"github.com/rigger/rigger/internal/resource"
)

// providersAt returns the versions that a commit of a revision shows. A resource that is yet to be made has none, so
// its first commit has those that a worker should choose, which nearly always spares a second.
func (l *ledger) providersAt(ctx context.Context, revision int) (resource.Providers, error) {
	if l.res.Providers != nil || l.res.Exists() || l.res.IsStack() {
		return l.res.Providers, nil
	}
	catalog := l.service.Catalog
	res, err := l.service.Ledger.At(ctx, l.store.Queries, l.res, revision)
	if err != nil {
		return nil, err
	}
	bp, err := catalog.Blueprint(ctx, res.BlueprintDigest)
	if err != nil {
		return nil, err
	}
	mirror, err := catalog.RecentMirror(ctx)
	return catalog.Needs(bp, res.Vendor()).Best(mirror), err
}

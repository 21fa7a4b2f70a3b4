package attempt

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/rigger/rigger/internal/adoption"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/service/discovery"
	"github.com/rigger/rigger/internal/store"
	"github.com/rigger/rigger/internal/work"
)

// Blueprint returns the version with a digest. One that was written for adopted objects describes their account, so it
// stays with that account's workers unless it is published.
func (c *Control) Blueprint(ctx context.Context, digest string) (work.Blueprint, error) {
	stored, err := c.svc.Store.StoredBlueprint(ctx, digest)
	allowed := !errors.Is(err, store.ErrNotFound)
	if err == nil && c.pooled() && strings.HasPrefix(stored.Name, resource.GeneratedPrefix) {
		allowed, err = c.svc.Store.OpenTo(ctx, digest, c.accounts())
	}
	switch {
	case c.pooled() && !allowed && (err == nil || errors.Is(err, store.ErrNotFound)):
		return work.Blueprint{}, c.notOurs("blueprint")
	case err != nil:
		return work.Blueprint{}, coded(err)
	}
	return work.Blueprint{Archive: stored.Archive, Origins: stored.Origins}, nil
}

// Holders says which resources stand behind some tags and keys. A pool is not told the names of other accounts'.
func (c *Control) Holders(ctx context.Context, tagIDs, keys []string) (adoption.Holders, error) {
	holders, err := discovery.Holders(ctx, c.svc, tagIDs, keys)
	if err != nil || !c.pooled() {
		return holders, coded(err)
	}
	names := slices.AppendSeq(slices.Collect(maps.Values(holders.ByTag)), maps.Values(holders.ByKey))
	elsewhere, err := c.svc.Store.NamesElsewhere(ctx, names, c.accounts())
	if err != nil {
		return adoption.Holders{}, coded(err)
	}
	for _, by := range []map[string]string{holders.ByTag, holders.ByKey} {
		for key, name := range by {
			if slices.Contains(elsewhere, name) {
				by[key] = "of another account"
			}
		}
	}
	return holders, nil
}

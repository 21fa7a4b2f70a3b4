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
	if err == nil {
		err = c.hideOthers(ctx, c.svc.Store.Queries, holders.ByTag, holders.ByKey)
	}
	if err != nil {
		return adoption.Holders{}, coded(err)
	}
	return holders, nil
}

// hideOthers replaces the names of resources that a pool has no account for.
func (c *Control) hideOthers(ctx context.Context, q store.Queries, tables ...map[string]string) error {
	if !c.pooled() {
		return nil
	}
	for _, names := range tables {
		elsewhere, err := q.NamesElsewhere(ctx, slices.Collect(maps.Values(names)), c.accounts())
		if err != nil {
			return err
		}
		for key, name := range names {
			if slices.Contains(elsewhere, name) {
				names[key] = "of another account"
			}
		}
	}
	return nil
}

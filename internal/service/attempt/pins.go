package attempt

import (
	"context"

	"github.com/rigger/rigger/internal/pins"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/work"
)

// Unpinned groups the pool's resources that exist and are held to no versions.
func (c *Control) Unpinned(ctx context.Context) ([]work.Unpinned, error) {
	groups, err := c.svc.Store.Unpinned(ctx, c.accounts())
	return groups, coded(err)
}

// Pin holds such a group to some versions.
func (c *Control) Pin(ctx context.Context, group work.Unpinned, providers resource.Providers) error {
	return coded(c.svc.Store.Pin(ctx, c.accounts(), group, providers))
}

// ReportMirror notes what a worker's mirror holds.
func (c *Control) ReportMirror(ctx context.Context, name string, mirror pins.Mirror) error {
	return coded(c.svc.Store.ReportMirror(ctx, c.bearer.Pool.ID, name, mirror))
}

// Mirrors returns what the pool's mirrors hold between them, apart from one.
func (c *Control) Mirrors(ctx context.Context, except string) (pins.Mirror, error) {
	mirror, err := c.svc.Store.PoolMirrors(ctx, c.bearer.Pool.ID, except)
	return mirror, coded(err)
}

// FormerState returns the last state from before an upgrade that a provider which goes back can read, or nil.
func (c *Control) FormerState(ctx context.Context, lease work.Lease, move resource.ProviderChange) ([]byte, error) {
	h, err := c.recall(ctx, lease)
	if err != nil {
		return nil, err
	}
	version := h.Resource.StateFor(move)
	if version == 0 {
		return nil, nil
	}
	data, err := c.svc.Secrets.OpenState(ctx, h.Resource.ID, version)
	return data, coded(err)
}

// holdToProviders gives a resource the versions of a run that begins to apply, before any of them can write its state,
// and notes what it leaves. Versions that go back wait for the state that they can read: see SaveState.
func holdToProviders(ctx context.Context, t turn, wanted *resource.Resource) error {
	res, run := t.res, t.run
	if run.Action == resource.Apply && res.Leaves(wanted.BlueprintDigest, run.Providers) {
		version, err := t.StateVersion(ctx, res.ID)
		if err != nil {
			return err
		}
		res.Remember(version)
	}
	if run.Providers != nil && !res.Providers.LoweredBy(run.Providers) {
		res.Providers = run.Providers
	}
	return nil
}

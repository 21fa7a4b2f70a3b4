package catalog

import (
	"context"
	"slices"
	"time"

	"github.com/rigger/rigger/internal/blueprint"
	"github.com/rigger/rigger/internal/pins"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/store"
)

// stockLife is how long the reads of single resources go by what the mirrors held.
const stockLife = 2 * time.Second

// stock is what the workers' mirrors held at some time.
type stock struct {
	mirror pins.Mirror
	readAt time.Time
}

// Mirror returns what the workers' mirrors hold between them.
func (s *Catalog) Mirror(ctx context.Context, q store.Queries) (pins.Mirror, error) {
	mirror, err := q.Mirrors(ctx)
	// The first worker may report at any moment.
	if err == nil && mirror != nil {
		s.stock.Store(&stock{mirror, time.Now()})
	}
	return mirror, err
}

// RecentMirror is Mirror for a caller who can do with that of a moment ago.
func (s *Catalog) RecentMirror(ctx context.Context) (pins.Mirror, error) {
	last := s.stock.Load()
	if last != nil && time.Since(last.readAt) < stockLife {
		return last.mirror, nil
	}
	return s.Mirror(ctx, s.Store.Queries)
}

// Needs returns what a blueprint asks of the providers of a resource in a cloud.
func (s *Catalog) Needs(bp *blueprint.Blueprint, vendor *resource.Vendor) pins.Needs {
	return bp.Needs(vendor, s.Config.Engine.Registry())
}

// NoteNewer fills in the NewerProviders of some resources.
func (s *Catalog) NoteNewer(ctx context.Context, mirror pins.Mirror, resources ...*resource.Resource) error {
	for _, res := range resources {
		// Most have the newest of all, and their blueprints need not be read.
		if res.Retired() || !mirror.Surpasses(res.Providers) {
			continue
		}
		if res.IsStack() {
			if err := s.noteNewerOfMembers(ctx, mirror, res); err != nil {
				return err
			}
			continue
		}
		bp, err := s.Blueprint(ctx, res.BlueprintDigest)
		if err != nil {
			return err
		}
		res.NewerProviders = s.Needs(bp, res.Vendor()).Newer(res.Providers, mirror)
	}
	return nil
}

func (s *Catalog) noteNewerOfMembers(ctx context.Context, mirror pins.Mirror, stack *resource.Resource) error {
	live, err := s.Store.MembersByKey(ctx, stack.Name)
	if err != nil {
		return err
	}
	stack.NewerProviders = resource.Providers{}
	for _, member := range live {
		if err := s.NoteNewer(ctx, mirror, member); err != nil {
			return err
		}
		raise(stack.NewerProviders, member.NewerProviders)
	}
	return nil
}

// NoteProviders fills in the Providers of some versions of one blueprint, or of all for "".
func (s *Catalog) NoteProviders(ctx context.Context, name string, versions []resource.BlueprintVersion) error {
	uses, err := s.Store.ProviderUses(ctx, store.UseFilter{Blueprint: name, Stacks: true})
	if err != nil {
		return err
	}
	mirror, err := s.Mirror(ctx, s.Store.Queries)
	if err != nil {
		return err
	}
	for i, version := range versions {
		versions[i].Providers = slices.Clone(uses[version.Digest])
		for j, use := range versions[i].Providers {
			held := resource.Providers{use.Source: use.Version}
			if !mirror.Surpasses(held) {
				continue
			}
			bp, err := s.Blueprint(ctx, version.Digest)
			if err != nil {
				return err
			}
			versions[i].Providers[j].Newer = s.newest(bp, held, mirror)[use.Source]
		}
	}
	return nil
}

// newest returns the versions beyond those held that a blueprint allows or, for a stack, any of its members.
func (s *Catalog) newest(bp *blueprint.Blueprint, held resource.Providers, mirror pins.Mirror) resource.Providers {
	newest := resource.Providers{}
	for _, module := range blueprint.Modules(bp) {
		raise(newest, s.Needs(module, module.Vendor()).Newer(held, mirror))
	}
	return newest
}

// raise gives each provider the later of its two versions.
func raise(versions, others resource.Providers) {
	for name, version := range others {
		if !resource.OlderVersion(version, versions[name]) {
			versions[name] = version
		}
	}
}

// Package catalog holds the blueprints: those on offer, the versions that resources are on, and the publishing of more.
package catalog

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/rigger/rigger/internal/blueprint"
	"github.com/rigger/rigger/internal/config"
	"github.com/rigger/rigger/internal/policy"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/store"
)

// Catalog finds blueprints by name or digest, and publishes them.
type Catalog struct {
	Config *config.Config
	Store  *store.Store
	Policy *policy.Policy
	// Own are the embedded blueprints and those in blueprint_dir. Current has the published ones too.
	Own *blueprint.Catalog

	Cache blueprint.Cache
	stock atomic.Pointer[stock]
	// families holds a family by the name of its blueprint.
	families sync.Map
}

// Blueprint returns the version of a blueprint that a digest names.
func (s *Catalog) Blueprint(ctx context.Context, digest string) (*blueprint.Blueprint, error) {
	return s.BlueprintAt(ctx, s.Store.Queries, digest)
}

// BlueprintAt is Blueprint within a transaction.
func (s *Catalog) BlueprintAt(ctx context.Context, q store.Queries, digest string) (*blueprint.Blueprint, error) {
	return s.Cache.Load(digest, func() ([]byte, blueprint.Origins, error) {
		stored, err := q.StoredBlueprint(ctx, digest)
		return stored.Archive, stored.Origins, err
	})
}

// KeepBlueprints stores those that the process started with, so that every process can run them from then on.
func (s *Catalog) KeepBlueprints(ctx context.Context) error {
	for _, bp := range s.Own.All() {
		stored, err := s.place(ctx, s.Store.Queries, bp, nil)
		if err == nil {
			err = s.Store.KeepVersion(ctx, stored)
		}
		if err != nil {
			return fmt.Errorf("storing blueprint %s: %w", bp.Name, err)
		}
		s.Cache.Keep(bp)
	}
	return nil
}

// currentVersion stands for whichever version new resources get.
const currentVersion = "current"

// NamedVersion returns one version of a blueprint, retired or not, by its label or digest.
func (s *Catalog) NamedVersion(ctx context.Context, name, which string) (*blueprint.Blueprint, error) {
	version, err := s.namedVersion(ctx, name, which)
	if err != nil {
		return nil, err
	}
	return s.Blueprint(ctx, version.Digest)
}

func (s *Catalog) namedVersion(ctx context.Context, name, which string) (*resource.BlueprintVersion, error) {
	name, which = resource.Fold(name), cmp.Or(resource.Fold(which), currentVersion)
	versions, err := s.Versions(ctx, name)
	if err != nil {
		return nil, err
	}
	for _, version := range versions {
		if version.Blueprint == name && (isCalled(version, which) || version.Current && which == currentVersion) {
			return &version, nil
		}
	}
	return nil, resource.Errorf(resource.CodeNotFound, "The blueprint %.80q has no version %.80q.", name, which).
		WithHint("rigger blueprint versions lists them.")
}

func isCalled(version resource.BlueprintVersion, which string) bool {
	return slices.Contains([]string{version.Label, version.Digest, resource.ShortDigest(version.Digest)}, which)
}

// NeedOf returns what a resource of a blueprint asks of its place.
func NeedOf(bp *blueprint.Blueprint) policy.Need {
	need := policy.Need{Blueprint: bp.Name}
	if bp.NeedsCloud() {
		need.Vendor = bp.Vendor()
	}
	return need
}

// Current returns the current version of every blueprint.
func (s *Catalog) Current(ctx context.Context) (*blueprint.Catalog, error) {
	return s.CurrentAt(ctx, s.Store.Queries)
}

// CurrentAt is Current within a transaction.
func (s *Catalog) CurrentAt(ctx context.Context, q store.Queries) (*blueprint.Catalog, error) {
	return s.named(ctx, q, "")
}

// Reachable returns the current blueprints or, while the database is away, those that need none.
func (s *Catalog) Reachable(ctx context.Context) []*blueprint.Blueprint {
	catalog, _ := s.Current(ctx)
	return cmp.Or(catalog, s.Own).All()
}

// named has, of the published blueprints, only the one with a name, or all for "".
func (s *Catalog) named(ctx context.Context, q store.Queries, name string) (*blueprint.Catalog, error) {
	digests, err := q.CurrentDigests(ctx, name)
	published := make([]*blueprint.Blueprint, len(digests))
	for i := 0; err == nil && i < len(digests); i++ {
		published[i], err = s.BlueprintAt(ctx, q, digests[i])
	}
	if err != nil {
		return nil, err
	}
	s.Cache.Offer(name, published)
	return s.Own.With(published), nil
}

// Latest returns the current version of a blueprint, or nil if none is offered.
func (s *Catalog) Latest(ctx context.Context, q store.Queries, name string) (*blueprint.Blueprint, error) {
	catalog, err := s.named(ctx, q, name)
	if err != nil {
		return nil, err
	}
	latest := catalog.Named(name)
	if latest == nil || latest != s.Own.Named(name) {
		return latest, nil
	}
	// Only the API places its own blueprints among their versions. Any other process has their Origins from the database.
	placed, err := s.BlueprintAt(ctx, q, latest.Digest)
	if errors.Is(err, store.ErrNotFound) {
		return latest, nil
	}
	return placed, err
}

// Offered returns the current version of the blueprint that someone has named, or the reason why there is none.
func (s *Catalog) Offered(ctx context.Context, q store.Queries, name string) (*blueprint.Blueprint, error) {
	name = resource.Fold(name)
	bp, err := s.Latest(ctx, q, name)
	if bp != nil {
		err = s.admitMembers(ctx, q, bp)
	}
	if err != nil {
		return nil, err
	}
	if bp != nil {
		return bp, nil
	}
	versions, err := q.BlueprintVersions(ctx, name, nil)
	if err == nil && name != "" &&
		slices.ContainsFunc(versions, func(v resource.BlueprintVersion) bool { return v.RetiredAt != nil }) {
		return nil, resource.Invalid("blueprint", "Every version of %s is retired.", name).
			WithHint("What is on one can still be changed and destroyed.")
	}
	catalog, err := s.named(ctx, q, "")
	if err != nil {
		return nil, err
	}
	return catalog.Get(name)
}

// Versions lists those of one blueprint, or of all for "", that are current, published or in use.
func (s *Catalog) Versions(ctx context.Context, name string) ([]resource.BlueprintVersion, error) {
	catalog, err := s.named(ctx, s.Store.Queries, name)
	if err != nil {
		return nil, err
	}
	var current []string
	for _, bp := range catalog.All() {
		current = append(current, bp.Digest)
	}
	versions, err := s.Store.BlueprintVersions(ctx, name, current)
	for i, v := range versions {
		versions[i].Current, versions[i].Label = slices.Contains(current, v.Digest),
			cmp.Or(v.Label, resource.ShortDigest(v.Digest))
	}
	return versions, cmp.Or(err, s.noteRetiredMembers(ctx, catalog, versions))
}

// Templates returns the Backstage template of each published blueprint. The others' are registered as files.
func (s *Catalog) Templates(ctx context.Context) (entities []json.RawMessage, err error) {
	catalog, err := s.Current(ctx)
	if err != nil {
		return nil, err
	}
	for _, bp := range catalog.All() {
		if bp == s.Own.Named(bp.Name) || bp.Manifest.Unlisted {
			continue
		}
		entity, err := bp.Entity()
		if err != nil {
			return nil, err
		}
		entities = append(entities, entity)
	}
	return entities, nil
}

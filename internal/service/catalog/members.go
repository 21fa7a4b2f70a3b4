package catalog

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/rigger/rigger/internal/blueprint"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/store"
)

// Finder finds the versions that a new stack may pin: any that is not retired.
func (s *Catalog) Finder(ctx context.Context) blueprint.Finder {
	return func(name, which string) (*blueprint.Blueprint, string, error) {
		if _, err := s.Offered(ctx, s.Store.Queries, name); err != nil {
			return nil, "", err
		}
		version, err := s.namedVersion(ctx, name, which)
		if err != nil {
			return nil, "", err
		}
		if version.RetiredAt != nil {
			return nil, "", resource.Invalid("version", "The version %s of %s is retired.", version.Label, name).
				WithHint("Name another, or leave the version out to get the current one.")
		}
		found, err := s.Blueprint(ctx, version.Digest)
		return found, version.Label, err
	}
}

// admitMembers refuses a stack that pins a retired version, since it would put new resources on that.
func (s *Catalog) admitMembers(ctx context.Context, q store.Queries, bp *blueprint.Blueprint) error {
	// The stacks that a process starts with pin no published version.
	own := s.Own.Named(bp.Name)
	if !bp.IsStack() || own != nil && own.Digest == bp.Digest {
		return nil
	}
	var digests []string
	for _, member := range bp.Members() {
		digests = append(digests, member.Digest)
	}
	retired, err := q.RetiredAmong(ctx, digests)
	for _, member := range bp.Members() {
		if slices.Contains(retired, member.Digest) {
			return resource.Invalid("blueprint",
				"The stack %s pins its member %s to %s %s, which is retired, so it takes no new resources or upgrades.",
				bp.Name, member.Name, member.Blueprint, member.Version).
				WithHint("A publisher must publish %s again.", bp.Name)
		}
	}
	return err
}

// noteRetiredMembers warns of each current version of a stack that pins a retired one.
func (s *Catalog) noteRetiredMembers(
	ctx context.Context, catalog *blueprint.Catalog, versions []resource.BlueprintVersion,
) error {
	for i, version := range versions {
		if !version.Current {
			continue
		}
		err := s.admitMembers(ctx, s.Store.Queries, catalog.Named(version.Blueprint))
		refusal, refused := errors.AsType[*resource.Error](err)
		switch {
		case refused:
			versions[i].Warnings = append(version.Warnings, refusal.Error())
		case err != nil:
			return err
		}
	}
	return nil
}

// stacksPinning returns a warning for each current stack that pins a version which has been retired.
func (s *Catalog) stacksPinning(ctx context.Context, digest string) (warnings []string, _ error) {
	catalog, err := s.Current(ctx)
	if err != nil {
		return nil, err
	}
	for _, bp := range catalog.All() {
		if slices.ContainsFunc(bp.Members(), func(member resource.MemberInfo) bool { return member.Digest == digest }) {
			warnings = append(warnings, fmt.Sprintf(
				"The stack %s pins it, and takes no new resources or upgrades until it is published again.", bp.Name))
		}
	}
	return warnings, nil
}

// keepKind refuses a stack as the next version of a module, and the reverse. No resource could move between the two.
func (s *Catalog) keepKind(
	ctx context.Context, q store.Queries, bp *blueprint.Blueprint, versions []resource.BlueprintVersion,
) error {
	at := slices.IndexFunc(versions, func(v resource.BlueprintVersion) bool { return IsPublished(v) || v.Resources > 0 })
	if at < 0 {
		return nil
	}
	earlier, err := s.BlueprintAt(ctx, q, versions[at].Digest)
	if err != nil || earlier.IsStack() == bp.IsStack() {
		return err
	}
	return resource.Errorf(resource.CodeConflict,
		"Of this version of %s and the earlier ones, only some are stacks, so no resource could move between them.",
		bp.Name).WithHint("Give yours another name.")
}

// warnOfMembers adds what an upgrade does within each member that moves to another version.
func (s *Catalog) warnOfMembers(
	ctx context.Context, q store.Queries, from, to *blueprint.Blueprint, comparison *resource.Comparison,
) error {
	for _, after := range to.Members() {
		before := from.Member(after.Name)
		if before == nil || before.Blueprint != after.Blueprint || before.Digest == after.Digest {
			continue
		}
		route, err := s.Route(ctx, q, before.Digest, after.Digest)
		if err != nil {
			return err
		}
		for _, warning := range route.Compare().Warnings {
			comparison.Warnings = append(comparison.Warnings, "In the member "+after.Name+": "+warning)
		}
	}
	return nil
}

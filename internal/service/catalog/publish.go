package catalog

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/rigger/rigger/internal/blueprint"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/store"
)

var labelPattern = regexp.MustCompile(`^[a-z0-9][a-z0-9._+-]{0,63}$`)

// MayPublish refuses whoever may not choose the code that workers run.
func (s *Catalog) MayPublish(caller resource.Caller) error {
	switch {
	case len(s.Config.Publishers) == 0:
		return resource.Errorf(resource.CodeForbidden, "Publishing is off.").
			WithHint("An administrator can name publishers in Rigger's configuration.")
	case !caller.Is(s.Config.Publishers...):
		return resource.Errorf(resource.CodeForbidden, "Only a publisher may do this.").
			WithHint("Rigger's configuration names them under publishers.")
	case !caller.Direct:
		return resource.Errorf(resource.CodeForbidden, "Publishing takes an API token that did not come through Backstage.").
			WithHint("Use one from rigger token bootstrap, or one that was issued with such a token.")
	}
	return nil
}

// Publish makes a bundle the current version of its blueprint. Without a label it takes ref, or else the next number.
// executable lists the files that may be run.
func (s *Catalog) Publish(
	ctx context.Context, caller resource.Caller, files map[string][]byte, label, ref string, executable ...string,
) (*resource.BlueprintVersion, error) {
	bp, err := s.publishable(ctx, caller, files, executable)
	if err != nil {
		return nil, err
	}
	var next candidate
	add := func(tx *store.Tx, versions []resource.BlueprintVersion) (_ string, err error) {
		next, err = s.consider(ctx, tx.Queries, caller, bp, versions, label, ref)
		if err != nil {
			return "", err
		}
		detail := fmt.Sprintf("%s %s %s %s", bp.Name, next.Label, bp.Digest, next.Source)
		return bp.Digest, errors.Join(tx.KeepVersion(ctx, next.stored), tx.AddVersion(ctx, next.BlueprintVersion),
			tx.Enqueue(ctx, store.ReviewJob{Digest: bp.Digest}),
			tx.Audit(ctx, caller, resource.AuditEntry{Action: "blueprint.publish", Detail: strings.TrimSpace(detail)}))
	}
	version, err := s.changeVersions(ctx, bp.Name, add)
	if err != nil {
		return nil, err
	}
	version.Comparison, version.Members = next.Comparison, next.Members
	version.Warnings = append(version.Warnings, next.Warnings...)
	return version, nil
}

// Rehearse returns the version that Publish would make, or its refusal, and stores nothing.
func (s *Catalog) Rehearse(
	ctx context.Context, caller resource.Caller, files map[string][]byte, label, ref string, executable ...string,
) (*resource.BlueprintVersion, error) {
	bp, err := s.publishable(ctx, caller, files, executable)
	if err != nil {
		return nil, err
	}
	versions, err := s.Store.BlueprintVersions(ctx, bp.Name, nil)
	if err != nil {
		return nil, err
	}
	next, err := s.consider(ctx, s.Store.Queries, caller, bp, versions, label, ref)
	if err != nil {
		return nil, err
	}
	return &next.BlueprintVersion, nil
}

// publishable reads a bundle, and makes the checks that need no other version.
func (s *Catalog) publishable(
	ctx context.Context, caller resource.Caller, files map[string][]byte, executable []string,
) (*blueprint.Blueprint, error) {
	if err := s.MayPublish(caller); err != nil {
		return nil, err
	}
	bp, err := s.Finder(ctx).FromFiles(files, executable...)
	if err != nil {
		return nil, err
	}
	if _, err := bp.Entity(); err != nil {
		return nil, err
	}
	return bp, cmp.Or(bp.Check().Err(), s.AdmitAliases(bp))
}

// candidate is a version that may be published.
type candidate struct {
	resource.BlueprintVersion
	stored store.StoredBlueprint
}

// consider labels a bundle, places it among the versions of its blueprint, and compares it with the one before.
func (s *Catalog) consider(
	ctx context.Context, q store.Queries, caller resource.Caller, bp *blueprint.Blueprint,
	versions []resource.BlueprintVersion, label, ref string,
) (next candidate, err error) {
	label = resource.Fold(label)
	if label != "" && !labelPattern.MatchString(label) {
		return next, resource.Invalid("label", "A label has up to 64 letters, digits and ._+-, which %.80q does not.", label)
	}
	if s.Own.Named(bp.Name) != nil && (s.Own.InFolder(bp.Name) || !slices.ContainsFunc(versions, IsPublished)) {
		where := "is built in"
		if s.Own.InFolder(bp.Name) {
			where = "comes from blueprint_dir"
		}
		return next, resource.Errorf(resource.CodeConflict, "The blueprint %s %s, so it cannot be published over.",
			bp.Name, where).
			WithHint("Give yours another name.")
	}
	if err := s.keepKind(ctx, q, bp, versions); err != nil {
		return next, err
	}
	next.Blueprint, next.Digest, next.Source, next.PublishedBy = bp.Name, bp.Digest, bp.Manifest.Source, caller.User
	next.Label, err = labelFor(versions, bp.Digest, label, resource.Fold(ref))
	if err != nil {
		return next, err
	}
	current, err := s.Latest(ctx, q, bp.Name)
	if err != nil {
		return next, err
	}
	next.stored, err = s.place(ctx, q, bp, current)
	if err != nil {
		return next, err
	}
	next.Comparison, err = s.compareNew(ctx, q, caller, bp, cmp.Or(current, bp).Digest, next.stored.Follows)
	if err != nil || !bp.IsStack() {
		return next, err
	}
	// Whoever publishes a stack lacks its members' blueprints, and so cannot have checked it.
	for _, finding := range bp.Check() {
		next.Warnings = append(next.Warnings, finding.Message)
	}
	next.Members = bp.Members()
	return next, nil
}

// IsPublished tells a published version from one that is built in, or comes from a folder.
func IsPublished(v resource.BlueprintVersion) bool { return v.PublishedAt != nil }

// labelFor lets a version keep the label that it has, since people may have noted it.
func labelFor(versions []resource.BlueprintVersion, digest, asked, ref string) (string, error) {
	versions = slices.DeleteFunc(slices.Clone(versions), func(v resource.BlueprintVersion) bool { return !IsPublished(v) })
	holder := func(label string) int {
		return slices.IndexFunc(versions, func(v resource.BlueprintVersion) bool { return v.Label == label })
	}
	same := slices.IndexFunc(versions, func(v resource.BlueprintVersion) bool { return v.Digest == digest })
	switch {
	case same >= 0 && (asked == "" || asked == versions[same].Label):
		return versions[same].Label, nil
	case same >= 0:
		return "", resource.Errorf(resource.CodeConflict, "This very version is published as %s.", versions[same].Label).
			WithHint("Leave the label out to make it current again.")
	case asked != "" && holder(asked) >= 0:
		return "", resource.Errorf(resource.CodeConflict, "Another version has the label %s.", asked).
			WithHint("A label never moves, so choose a new one.")
	case asked != "":
		return asked, nil
	}
	label, pattern, number := ref, ref+"-%d", 2
	if !labelPattern.MatchString(ref) {
		label, pattern, number = "", "v%d", len(versions)+1
	}
	for ; label == "" || holder(label) >= 0; number++ {
		label = fmt.Sprintf(pattern, number)
	}
	return label, nil
}

// Retire keeps new resources and upgrades off a published version. If it was current, the one before takes its place.
func (s *Catalog) Retire(
	ctx context.Context, caller resource.Caller, name, which string,
) (*resource.BlueprintVersion, error) {
	if err := s.MayPublish(caller); err != nil {
		return nil, err
	}
	name, which = resource.Fold(name), resource.Fold(which)
	retire := func(tx *store.Tx, versions []resource.BlueprintVersion) (string, error) {
		at := slices.IndexFunc(versions, func(v resource.BlueprintVersion) bool {
			return IsPublished(v) && v.Blueprint == name && isCalled(v, which)
		})
		if at < 0 {
			return "", resource.Errorf(resource.CodeNotFound, "%.80s has no published version %.80q.", name, which).
				WithHint("rigger blueprint versions lists them.")
		}
		version := versions[at]
		if version.RetiredAt != nil {
			return version.Digest, nil
		}
		return version.Digest, errors.Join(tx.RetireVersion(ctx, version.Digest),
			tx.Audit(ctx, caller, resource.AuditEntry{
				Action: "blueprint.retire", Detail: fmt.Sprintf("%s %s %s", name, version.Label, version.Digest),
			}))
	}
	version, err := s.changeVersions(ctx, name, retire)
	if err != nil {
		return nil, err
	}
	version.Warnings, err = s.stacksPinning(ctx, version.Digest)
	return version, err
}

// changeVersions locks a blueprint's versions for a change, and returns the one whose digest the change gives.
func (s *Catalog) changeVersions(
	ctx context.Context, name string, change func(*store.Tx, []resource.BlueprintVersion) (string, error),
) (*resource.BlueprintVersion, error) {
	var digest string
	err := s.Store.InTx(ctx, func(tx *store.Tx) error {
		if err := tx.Lock(ctx, "blueprint:"+name); err != nil {
			return err
		}
		versions, err := tx.BlueprintVersions(ctx, name, nil)
		if err == nil {
			digest, err = change(tx, versions)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	versions, err := s.Versions(ctx, name)
	if err != nil {
		return nil, err
	}
	return &versions[slices.IndexFunc(versions, func(v resource.BlueprintVersion) bool { return v.Digest == digest })], nil
}

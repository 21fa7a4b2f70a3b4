package catalog

import (
	"context"
	"slices"
	"time"

	"github.com/rigger/rigger/internal/blueprint"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/store"
)

// familyLife is how long a process that serves no request for a blueprint may go without hearing of a new version.
const familyLife = time.Minute

// family is what a process last read of the versions of one blueprint.
type family struct {
	kin  []store.Kin
	read time.Time
}

func (f family) has(digest string) bool {
	return slices.ContainsFunc(f.kin, func(kin store.Kin) bool { return kin.Digest == digest })
}

func (f family) otherNames(bp *blueprint.Blueprint) map[string][]string {
	var origins []blueprint.Origins
	for _, kin := range f.kin {
		origins = append(origins, kin.Origins)
	}
	return bp.OtherNames(origins)
}

// OtherNames returns, by variable of a version, the names that it has in earlier and later versions.
func (s *Catalog) OtherNames(
	ctx context.Context, q store.Queries, bp *blueprint.Blueprint,
) (map[string][]string, error) {
	kin, err := q.Family(ctx, bp.Name)
	if err != nil {
		return nil, err
	}
	found := family{kin, time.Now()}
	s.families.Store(bp.Name, found)
	return found.otherNames(bp), nil
}

// KnownNames is OtherNames for the path of every request and run, where it asks the database only if there is news. It
// never lacks the names of an earlier version, nor those of one that this process has seen on offer.
func (s *Catalog) KnownNames(
	ctx context.Context, q store.Queries, bp *blueprint.Blueprint,
) (map[string][]string, error) {
	kept, _ := s.families.Load(bp.Name)
	known, _ := kept.(family)
	offered := s.Cache.OnOffer(bp.Name)
	if known.has(bp.Digest) && (offered == nil || known.has(offered.Digest)) && time.Since(known.read) < familyLife {
		return known.otherNames(bp), nil
	}
	return s.OtherNames(ctx, q, bp)
}

// versionsOf loads every stored version of a blueprint.
func (s *Catalog) versionsOf(ctx context.Context, q store.Queries, name string) ([]*blueprint.Blueprint, error) {
	family, err := q.Family(ctx, name)
	versions := make([]*blueprint.Blueprint, len(family))
	for i := 0; err == nil && i < len(family); i++ {
		versions[i], err = s.BlueprintAt(ctx, q, family[i].Digest)
	}
	if err != nil {
		return nil, err
	}
	return versions, nil
}

// NamesSecret reports whether any version of a blueprint has a sensitive input with a name.
func (s *Catalog) NamesSecret(ctx context.Context, q store.Queries, blueprintName, input string) (bool, error) {
	versions, err := s.versionsOf(ctx, q, blueprintName)
	return slices.ContainsFunc(versions, func(version *blueprint.Blueprint) bool {
		variable := version.Variable(input)
		return variable != nil && variable.Sensitive
	}), err
}

// keepSecrets refuses a version in which a name stands for a plain input, if in another it stands for some other input
// that is sensitive, or the reverse. A file written for the one would put a secret into the other's repository.
func (s *Catalog) keepSecrets(ctx context.Context, q store.Queries, bp *blueprint.Blueprint) error {
	if len(bp.Origins) == 0 {
		return nil
	}
	versions, err := s.versionsOf(ctx, q, bp.Name)
	for _, other := range versions {
		renames := bp.RenamesTo(other)
		for _, ours := range bp.Variables {
			theirs := other.Variable(ours.Name)
			if theirs != nil && theirs.Sensitive != ours.Sensitive && renames.Of(ours.Name) != ours.Name {
				return resource.Errorf(blueprint.CodeInvalid,
					"In an earlier version %s names another input, and only one of the two is sensitive.", ours.Name).
					WithHint("Choose another name, so that no secret is given to a plain input by mistake.")
			}
		}
	}
	return err
}

package catalog

import (
	"context"
	"slices"

	"github.com/rigger/rigger/internal/blueprint"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/store"
)

// place gives a version that is not shared yet its Origins, and returns it as it is to be stored. A new one follows
// current or, if that is nil, the one that was stored last. One that is stored already keeps its place.
func (s *Catalog) place(
	ctx context.Context, q store.Queries, bp, current *blueprint.Blueprint,
) (store.StoredBlueprint, error) {
	stored := store.StoredBlueprint{Digest: bp.Digest, Name: bp.Name, Archive: bp.Archive()}
	family, err := q.Family(ctx, bp.Name)
	if err != nil {
		return stored, err
	}
	at := slices.IndexFunc(family, func(kin store.Kin) bool { return kin.Digest == bp.Digest })
	if at >= 0 {
		if family[at].Origins != nil {
			bp.Origins = family[at].Origins
		}
		stored.Follows, stored.Origins = family[at].Follows, bp.Origins
		return stored, nil
	}
	if current == nil && len(family) > 0 {
		current, err = s.BlueprintAt(ctx, q, family[len(family)-1].Digest)
		if err != nil {
			return stored, err
		}
	}
	bp.Follow(current)
	stored.Origins = bp.Origins
	if current != nil {
		stored.Follows = current.Digest
	}
	return stored, nil
}

// Renames returns what one version calls the inputs of another.
func (s *Catalog) Renames(ctx context.Context, q store.Queries, from, to string) (resource.Renames, error) {
	if from == to || from == "" {
		return nil, nil
	}
	before, err := s.BlueprintAt(ctx, q, from)
	if err != nil {
		return nil, err
	}
	after, err := s.BlueprintAt(ctx, q, to)
	if err != nil {
		return nil, err
	}
	return before.RenamesTo(after), nil
}

// InTermsOf returns a copy of a resource, to compare by, whose inputs are named as a version names them.
func (s *Catalog) InTermsOf(
	ctx context.Context, q store.Queries, res *resource.Resource, digest string,
) (*resource.Resource, error) {
	if res == nil {
		return nil, nil
	}
	renames, err := s.Renames(ctx, q, res.BlueprintDigest, digest)
	renamed := *res
	renamed.Spec = renames.Spec(res.Spec)
	return &renamed, err
}

// Describe returns a version with the other names of its inputs and, if from names another, the renames since that.
func (s *Catalog) Describe(ctx context.Context, name, which, from string) (info resource.BlueprintInfo, _ error) {
	bp, err := s.NamedVersion(ctx, name, which)
	if err != nil {
		return info, err
	}
	others, err := s.OtherNames(ctx, s.Store.Queries, bp)
	if err != nil {
		return info, err
	}
	info = bp.Info()
	for i, variable := range info.Variables {
		taken := func(other string) bool { return bp.Variable(other) != nil }
		info.Variables[i].OtherNames = slices.DeleteFunc(others[variable.Name], taken)
	}
	if from == "" {
		return info, nil
	}
	other, err := s.NamedVersion(ctx, name, from)
	if err != nil {
		return info, err
	}
	info.Renames = other.RenamesTo(bp)
	return info, nil
}

// Route returns the way from one version to another, which may be the same. writers are the digests of those that have
// changed the resource in question.
func (s *Catalog) Route(
	ctx context.Context, q store.Queries, from, to string, writers ...string,
) (route blueprint.Route, _ error) {
	goal, err := s.BlueprintAt(ctx, q, to)
	if err != nil {
		return route, err
	}
	return s.routeTo(ctx, q, from, goal, "", writers)
}

// routeTo is Route to a version that may not be stored yet, and would then follow another.
func (s *Catalog) routeTo(
	ctx context.Context, q store.Queries, from string, goal *blueprint.Blueprint, follows string, writers []string,
) (route blueprint.Route, _ error) {
	family, err := q.Family(ctx, goal.Name)
	if err != nil {
		return route, err
	}
	family = slices.Insert(family, 0, store.Kin{Digest: goal.Digest, Follows: follows})
	back, forth := ancestry(family, from), ancestry(family, goal.Digest)
	fork := slices.IndexFunc(back, func(digest string) bool { return slices.Contains(forth, digest) })
	if fork < 0 {
		fork, forth = 0, forth[:1]
	} else {
		forth = forth[:slices.Index(forth, back[fork])]
	}
	slices.Reverse(forth)
	var all []*blueprint.Blueprint
	for _, digest := range slices.Concat(back[:fork+1], forth, resource.Distinct(slices.Concat(back[fork+1:], writers))) {
		version := goal
		if digest != goal.Digest {
			version, err = s.BlueprintAt(ctx, q, digest)
		}
		if err != nil {
			return route, err
		}
		all = append(all, version)
	}
	end := fork + 1 + len(forth)
	return blueprint.Route{Back: all[:fork+1], Forth: all[fork+1 : end], Writers: all[end:]}, nil
}

// ancestry returns a digest, and then those of the versions before it.
func ancestry(family []store.Kin, digest string) (digests []string) {
	follows := map[string]string{}
	for _, kin := range family {
		follows[kin.Digest] = kin.Follows
	}
	for ; digest != "" && !slices.Contains(digests, digest); digest = follows[digest] {
		digests = append(digests, digest)
	}
	return digests
}

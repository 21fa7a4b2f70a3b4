package catalog

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/rigger/rigger/internal/blueprint"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/store"
)

// Compare says how a version differs from another or, given "", from the one that it follows.
func (s *Catalog) Compare(
	ctx context.Context, caller resource.Caller, name, which, from string,
) (*resource.Comparison, error) {
	q := s.Store.Queries
	to, err := s.NamedVersion(ctx, name, which)
	if err != nil {
		return nil, err
	}
	before, err := s.comparedWith(ctx, to, from)
	if before == "" || err != nil {
		return &resource.Comparison{}, err
	}
	route, err := s.Route(ctx, q, before, to.Digest)
	if err != nil {
		return nil, err
	}
	current, err := s.Latest(ctx, q, to.Name)
	if err != nil {
		return nil, err
	}
	// Every resource moves to the current version sooner or later, whichever it is on.
	everyone := from == "" && current != nil && current.Digest == to.Digest
	return s.compare(ctx, q, caller, route, to, func(digest string) bool {
		return digest == before || everyone && digest != to.Digest
	})
}

func (s *Catalog) comparedWith(ctx context.Context, to *blueprint.Blueprint, from string) (digest string, _ error) {
	if from != "" {
		other, err := s.NamedVersion(ctx, to.Name, from)
		if err != nil {
			return "", err
		}
		return other.Digest, nil
	}
	family, err := s.Store.Family(ctx, to.Name)
	line := append(ancestry(family, to.Digest), "")
	return line[1], err
}

// compareNew compares a version that is about to be published with the one that is current or else that it follows.
func (s *Catalog) compareNew(
	ctx context.Context, q store.Queries, caller resource.Caller, to *blueprint.Blueprint, current, follows string,
) (*resource.Comparison, error) {
	before := current
	if before == to.Digest {
		before = follows
	}
	if before == "" {
		return &resource.Comparison{}, nil
	}
	route, err := s.routeTo(ctx, q, before, to, follows, nil)
	if err != nil {
		return nil, err
	}
	if err := cmp.Or(s.keepRules(route.Back[0], to), s.keepSecrets(ctx, q, to)); err != nil {
		return nil, err
	}
	return s.compare(ctx, q, caller, route, to, func(digest string) bool { return digest != to.Digest })
}

// keepRules refuses a version that gives a renamed input's name to another while a rule reads that name. The rule would
// no longer see the input that it was written for.
func (s *Catalog) keepRules(from, to *blueprint.Blueprint) error {
	for _, name := range to.NamesPassedOn(from) {
		word := regexp.MustCompile(`\b` + regexp.QuoteMeta(name) + `\b`)
		for _, rule := range s.Policy.Config().Rules {
			if strings.Contains(rule.When, "inputs") && word.MatchString(rule.When) {
				return resource.Errorf(blueprint.CodeInvalid,
					"The rule %s reads the input %s, and this version gives that name to another.", rule.Name, name).
					WithHint("Choose another name, or first have an administrator put the renamed input's new name in the rule.")
			}
		}
	}
	return nil
}

// compare counts what each change along a route touches, among the resources on the versions that move.
func (s *Catalog) compare(
	ctx context.Context, q store.Queries, caller resource.Caller, route blueprint.Route, to *blueprint.Blueprint,
	moves func(digest string) bool,
) (*resource.Comparison, error) {
	comparison, from := route.Compare(), route.Back[0]
	if err := s.warnOfMembers(ctx, q, from, to, &comparison); err != nil {
		return nil, err
	}
	versions, err := q.BlueprintVersions(ctx, to.Name, []string{from.Digest})
	if err != nil {
		return nil, err
	}
	for _, version := range versions {
		if version.Digest == from.Digest {
			comparison.FromLabel = cmp.Or(version.Label, resource.ShortDigest(version.Digest))
		}
	}
	members, err := q.Members(ctx, to.Name)
	if err != nil {
		return nil, err
	}
	for _, member := range members {
		if !moves(member.Digest) {
			continue
		}
		comparison.Resources += member.Count
		// Even whether an input is set is for those who may read the resource.
		if !s.Policy.MayRead(caller, member.Scope()) {
			comparison.Private += member.Count
			continue
		}
		own, err := s.BlueprintAt(ctx, q, member.Digest)
		if err != nil {
			return nil, err
		}
		holder := standing{own, from, own.RenamesTo(from).Names(member.Inputs), own.RenamesTo(to).Names(member.Inputs)}
		for i, change := range comparison.Changes {
			if holder.touchedBy(change) {
				comparison.Changes[i].Resources += member.Count
			}
		}
	}
	return &comparison, s.countReferrers(ctx, q, caller, to.Name, &comparison, moves)
}

// standing is a resource's version, and the inputs that it sets, as each end of a comparison names them.
type standing struct {
	own, from     *blueprint.Blueprint
	before, after []string
}

func (s standing) touchedBy(change resource.VersionChange) bool {
	was := cmp.Or(change.Was, change.Name)
	switch change.Subject {
	case resource.SubjectOutput:
		return (s.own.Output(was) == nil) == (change.Difference == resource.DiffAdded)
	case resource.SubjectAddress:
		has := slices.ContainsFunc(s.own.Addresses(), func(block string) bool {
			return block == was || s.from.BlockFor(block) == was
		})
		return has != (change.Difference == resource.DiffAdded)
	case resource.SubjectMember:
		return (s.own.Member(was) == nil) == (change.Difference == resource.DiffAdded)
	case resource.SubjectInput:
	}
	lacks := []resource.Difference{resource.DiffAdded, resource.DiffDefault, resource.DiffRequired}
	if slices.Contains(lacks, change.Difference) {
		return !slices.Contains(s.after, change.Name)
	}
	return slices.Contains(s.before, was)
}

func (s *Catalog) countReferrers(
	ctx context.Context, q store.Queries, caller resource.Caller, name string, comparison *resource.Comparison,
	moves func(digest string) bool,
) error {
	ofOutput := func(change resource.VersionChange) bool { return change.Subject == resource.SubjectOutput }
	if !slices.ContainsFunc(comparison.Changes, ofOutput) {
		return nil
	}
	referrers, err := q.Referrers(ctx, name)
	for i, change := range comparison.Changes {
		var names []string
		for _, user := range referrers {
			readable := s.Policy.MayRead(caller, resource.Scope{Owner: user.Owner, Environment: user.Environment})
			if ofOutput(change) && user.Output == change.Name && moves(user.Digest) && readable {
				names = append(names, user.Name)
			}
		}
		comparison.Changes[i].Referrers = len(resource.Distinct(names))
	}
	return err
}

package worker

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/rigger/rigger/internal/cloud"
	"github.com/rigger/rigger/internal/identity"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/statefile"
	"github.com/rigger/rigger/internal/work"
	"github.com/rigger/rigger/worker/internal/provider"
	"github.com/rigger/rigger/worker/internal/terraform"
)

// noteUnfinished remembers the creates in the journal that may have gone through without a reply.
func (s *sentry) noteUnfinished(creates []terraform.Create) {
	s.locked(func() {
		for _, create := range creates {
			if create.Attributes == nil && (create.Errors == nil || anyMatches(unanswered, create.Errors)) {
				s.unfinished = append(s.unfinished, create)
			}
		}
	})
}

// isOurs reports whether an object is one that the resource has, or the work of an earlier attempt.
func (s *sentry) isOurs(ctx context.Context, c *creation, found map[string]any) (bool, error) {
	if others, err := s.othersObject(ctx, found); others || err != nil {
		return false, err
	}
	id, arn := cloud.Text(found, "id"), cloud.Text(found, "arn")
	if held := s.predecessor(c); held != nil {
		return true, s.awaitDeletion(ctx, c, held)
	}
	if s.attempt.Resource.UnsettledAt == nil {
		return false, nil
	}
	if s.dialect.Labels.Holder(found) == s.run.ResourceID {
		kept, err := s.remembered(ctx, []cloud.Object{{Type: c.Type, ID: id, ARN: arn, Spellings: []string{id, arn}}})
		return len(kept) > 0, err
	}
	var begun bool
	s.locked(func() {
		begun = slices.ContainsFunc(s.unfinished, func(create terraform.Create) bool {
			return create.Type == c.Type && c.isMadeLike(create.Planned)
		})
	})
	return begun && !c.catalog.Labelled(c.Type), nil
}

// isMadeLike reports whether some attributes agree with the create's in all that tells which object it is.
func (c *creation) isMadeLike(attributes map[string]any) bool {
	if c.lookup == nil {
		return identity.Object{Type: c.Type, Values: attributes}.Precludes(c.Object)
	}
	for argument, value := range c.lookup.Parts {
		if fmt.Sprint(attributes[argument]) != fmt.Sprint(value) {
			return false
		}
	}
	return cmp.Or(cloud.Text(attributes, "region"), c.lookup.Region) == c.lookup.Region
}

// isBlank reports whether a setting is only as the cloud has it for every object, so that nobody loses anything.
func (s *sentry) isBlank(c *creation, found map[string]any) bool {
	conventions := s.dialect.Conventions
	if c.lookup == nil || c.Name() != "" || c.catalog.Labelled(c.Type) || len(c.lookup.Parts) != 1 || conventions == nil {
		return false
	}
	if !slices.ContainsFunc(c.catalog.Parents(c.Type), func(parent string) bool { return c.lookup.Parts[parent] != nil }) {
		return false
	}
	if verdict := conventions.Judge(c.Type, found, nil); verdict != nil && verdict.Hidden {
		return true
	}
	for name, value := range found {
		said := name == "id" || name == "region" || name == "owner" || c.lookup.Parts[name] != nil
		if !said && !cloud.IsZero(value) && !conventions.IsDefault(c.Type, name, value) {
			return false
		}
	}
	return true
}

func (s *sentry) mayExist(c *creation) bool {
	return slices.ContainsFunc(c.addresses, func(address string) bool {
		return slices.Contains(s.blueprint.Manifest.MayExist, statefile.BlockOf(address))
	})
}

// judgeListed refuses to take an object over, unless the manifest lists its address and it is nobody else's.
func (s *sentry) judgeListed(ctx context.Context, c *creation, found map[string]any) error {
	others, err := s.isOthers(ctx, c, found)
	switch {
	case err != nil:
		return err
	case others:
		return resource.Errorf(resource.CodeExists, "%s exists already, and belongs to another resource or owner. Rigger has left it alone.", c.describe()).
			WithHint("Choose another name.")
	case !s.mayExist(c):
		return resource.Errorf(resource.CodeExists, "%s exists already, and is not this resource's. Rigger has left it alone.", c.describe()).
			WithHint("Choose another name. To manage the one that exists, have an administrator adopt it "+
				"in the portal, or with rigger adopt %s --type %s.",
				cmp.Or(cloud.Text(found, "id"), c.name(), "ID"), c.Type)
	}
	if c.call.Deed != provider.Create {
		s.runLog.warnf("%s exists already. The blueprint allows that, so it becomes this resource's.", c.describe())
	}
	return nil
}

func (s *sentry) isOthers(ctx context.Context, c *creation, found map[string]any) (bool, error) {
	if others, err := s.othersObject(ctx, found); others || err != nil {
		return others, err
	}
	owner, invalid := resource.ParseOwner(s.labelsOf(found)[resource.TagOwner])
	if invalid == nil && owner != s.attempt.Wanted.Owner {
		return true, nil
	}
	answer, err := s.control.Whose(ctx, s.lease, work.Question{Found: &identity.Object{Type: c.Type, Values: found}})
	return answer.Held, err
}

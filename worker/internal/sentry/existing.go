package sentry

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

// NoteEarlier remembers those of an earlier attempt's creates that may have gone through without a reply.
func (m *Memory) NoteEarlier(creates []terraform.Create) {
	m.locked(func() {
		for _, create := range creates {
			if create.Unanswered() {
				m.unfinished = append(m.unfinished, create)
			}
		}
	})
}

// isOurs reports whether an object is one that the resource has, or the work of an earlier attempt.
func (s *Sentry) isOurs(ctx context.Context, c *creation, found map[string]any) (bool, error) {
	others, err := s.TaggedForAnother(ctx, found)
	if others || err != nil {
		return false, err
	}
	held := s.predecessor(c)
	if held != nil {
		return true, s.awaitDeletion(ctx, c, held)
	}
	if s.Resource.UnsettledAt == nil {
		return false, nil
	}
	if s.Dialect.Labels.Holder(found) == s.Run.ResourceID {
		id, arn := cloud.Text(found, "id"), cloud.Text(found, "arn")
		past, err := s.Registry.Past(ctx, s.Lease)
		there := s.State.Parsed().In(s.Wanted, c.call.Account)
		return !past.Forgot(there.Holds(cloud.Object{Type: c.Type, ID: id, ARN: arn}), id, arn), err
	}
	var begun bool
	s.locked(func() {
		begun = slices.ContainsFunc(s.unfinished, func(create terraform.Create) bool {
			return create.Type == c.Type && create.Account == c.call.Account && c.isMadeLike(create.Planned)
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
		if fmt.Sprint(identity.Argument(attributes, argument)) != fmt.Sprint(value) {
			return false
		}
	}
	return cmp.Or(cloud.Text(attributes, "region"), c.lookup.Region) == c.lookup.Region
}

// isBlank reports whether a setting is only as the cloud has it for every object, so that nobody loses anything.
func (s *Sentry) isBlank(c *creation, found map[string]any) bool {
	conventions := s.Dialect.Conventions
	if c.lookup == nil || len(c.lookup.Parts) != 1 || conventions == nil {
		return false
	}
	identifies := func(parent string) bool { return c.lookup.Parts[parent] != nil }
	if c.Name() != "" || c.catalog.Labelled(c.Type) || !slices.ContainsFunc(c.catalog.Parents(c.Type), identifies) {
		return false
	}
	verdict := conventions.Judge(c.Type, found, nil)
	if verdict != nil && verdict.Hidden {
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

func (s *Sentry) mayExist(c *creation) bool {
	return slices.ContainsFunc(c.addresses, func(address string) bool {
		return slices.Contains(s.Blueprint.Manifest.MayExist, statefile.BlockOf(address))
	})
}

// judgeListed refuses to take an object over, unless the manifest lists its address and it is nobody else's.
func (s *Sentry) judgeListed(ctx context.Context, c *creation, found map[string]any) error {
	others, err := s.isOthers(ctx, c, found)
	switch {
	case err != nil:
		return err
	case others:
		return c.refusal("%s exists already, and belongs to another resource or owner. Rigger has left it alone.").
			WithHint("Choose another name.")
	case !s.mayExist(c):
		return c.refusal("%s exists already, and is not this resource's. Rigger has left it alone.").
			WithHint("Choose another name. To manage the one that exists, have an administrator adopt it "+
				"in the portal, or with rigger adopt %s --type %s.",
				cmp.Or(cloud.Text(found, "id"), c.name(), "ID"), c.Type)
	}
	if c.call.Deed != provider.Create {
		s.Log.Warnf("%s exists already. The blueprint allows that, so it becomes this resource's.", c.describe())
	}
	return nil
}

func (s *Sentry) isOthers(ctx context.Context, c *creation, found map[string]any) (bool, error) {
	others, err := s.TaggedForAnother(ctx, found)
	if others || err != nil {
		return others, err
	}
	owner, invalid := resource.ParseOwner(s.labelsOf(found)[resource.TagOwner])
	if invalid == nil && owner != s.Wanted.Owner {
		return true, nil
	}
	question := work.Question{Found: &identity.Object{Type: c.Type, Values: found}, Place: c.place}
	answer, err := s.Registry.Whose(ctx, s.Lease, question)
	return answer.Held, err
}

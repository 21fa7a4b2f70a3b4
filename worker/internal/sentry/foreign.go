package sentry

import (
	"context"
	"slices"

	"github.com/google/uuid"

	"github.com/rigger/rigger/internal/cloud"
)

// TaggedForAnother reports whether an object carries the id of another resource, of this installation or any. A tag
// that is no id, or that of a resource which has ended, is only drift.
func (s *Sentry) TaggedForAnother(ctx context.Context, attributes map[string]any) (bool, error) {
	id := s.Dialect.Labels.Holder(attributes)
	if id == s.Run.ResourceID || uuid.Validate(id) != nil {
		return false, nil
	}
	holders, err := s.Registry.Holders(ctx, []string{id}, nil)
	holder, known := holders.ByTag[id]
	return holder != "" || !known, err
}

// Passed returns those of some objects that have passed to another resource, as a bucket's name does when the bucket is
// deleted and someone else makes one. It also returns the addresses of all that goes with them: what has no tags of its
// own, such as a bucket's settings, goes with what it names.
func (s *Sentry) Passed(ctx context.Context, objects []cloud.Existing) (
	passed []cloud.Existing, addresses []string, _ error,
) {
	for _, object := range objects {
		others, err := s.TaggedForAnother(ctx, object.Attributes)
		if err != nil {
			return nil, nil, err
		}
		if others {
			passed = append(passed, object)
		}
	}
	for _, object := range objects {
		goesWith := func(other cloud.Existing) bool {
			return other.Address == object.Address ||
				object.Mentions(other.Text("id")) || object.Mentions(other.Text("arn"))
		}
		if s.Dialect.Labels.Holder(object.Attributes) != s.Run.ResourceID && slices.ContainsFunc(passed, goesWith) {
			addresses = append(addresses, object.Address)
		}
	}
	return passed, addresses, nil
}

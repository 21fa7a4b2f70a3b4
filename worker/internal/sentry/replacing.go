package sentry

import (
	"context"
	"slices"
	"time"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/rigger/rigger/internal/identity"
	"github.com/rigger/rigger/internal/periodic"
	"github.com/rigger/rigger/worker/internal/provider"
	"github.com/rigger/rigger/worker/internal/terraform"
)

// A create that meets the object which the plan is yet to delete takes it over, and the deletion then leaves nothing.
// Terraform calls that a success.

const (
	deletionPatience = 2 * time.Minute
	deletionPoll     = time.Second
)

// predecessor returns the place in the plan of the resource's object that a create would meet, or nil.
func (s *Sentry) predecessor(c *creation) *tfjson.ResourceChange {
	for _, change := range s.planned.Raw.ResourceChanges {
		before, exists := change.Change.Before.(map[string]any)
		alike := change.Type == c.Type && s.accountOf(change) == c.call.Account
		if exists && change.Mode == tfjson.ManagedResourceMode && alike && c.isMadeLike(before) {
			return change
		}
	}
	return nil
}

// awaitDeletion holds a create back until its predecessor is gone. Terraform sees to that only at one address, and not
// for a block that was renamed or a list that has a new order.
func (s *Sentry) awaitDeletion(ctx context.Context, c *creation, predecessor *tfjson.ResourceChange) error {
	actions := predecessor.Change.Actions
	switch {
	case actions.CreateBeforeDestroy():
		return deletedAfterwards(c)
	case c.call.Deed != provider.Create, !slices.Contains(actions, tfjson.ActionDelete):
		return nil
	case actions.DestroyBeforeCreate() && slices.Equal(c.addresses, []string{predecessor.Address}):
		return nil
	}
	for deadline := time.Now().Add(deletionPatience); time.Now().Before(deadline); {
		if err := periodic.Sleep(ctx, deletionPoll); err != nil {
			return err
		}
		found, err := s.find(ctx, c)
		if found == nil || err != nil {
			return err
		}
	}
	return c.refusal("%s is still there as %s, which the plan deletes.", predecessor.Address).
		WithHint("Apply again. To keep an object whose address changes, give the module a moved block.")
}

// refuseOwnSuccessor refuses a replacement that creates first, if the old and the new object are one by their
// arguments.
func (s *Sentry) refuseOwnSuccessor(ctx context.Context, change *tfjson.ResourceChange) error {
	if !change.Change.Actions.CreateBeforeDestroy() {
		return nil
	}
	_, catalog, err := s.catalogOf(ctx, change.ProviderName, s.accountOf(change))
	if err != nil {
		return err
	}
	before, _ := change.Change.Before.(map[string]any)
	after, _ := change.Change.After.(map[string]any)
	unknown, _ := change.Change.AfterUnknown.(map[string]any)
	var open []string
	for argument, mask := range unknown {
		if terraform.Marked(mask) {
			open = append(open, argument)
		}
	}
	successor := identity.Object{Type: change.Type, Values: after}
	lookup, ok := catalog.LookupFor(successor, open, s.siteIn(s.accountOf(change)))
	c := &creation{Object: successor, lookup: &lookup, addresses: []string{change.Address}}
	if ok && !lookup.Guessed && c.isMadeLike(before) {
		return deletedAfterwards(c)
	}
	return nil
}

func deletedAfterwards(c *creation) error {
	return c.refusal("%s would be created before the object of the same name is deleted, which leaves neither.").
		WithHint("Give the new object another name, or take create_before_destroy off it and off what depends on it.")
}

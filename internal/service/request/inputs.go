package request

import (
	"cmp"
	"context"

	"github.com/rigger/rigger/internal/blueprint"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/store"
)

// describe presents a resource to the rules of its blueprint. current is nil if the name is free.
func (s *Desk) describe(ctx context.Context, q store.Queries, current, wanted *resource.Resource) (c blueprint.Change, err error) {
	c.Name = wanted.Name
	// A blueprint that was taken out of the catalog leaves each resource to the rules of its own version.
	if c.Latest, err = s.Catalog.Latest(ctx, q, wanted.Blueprint); err != nil || current == nil {
		return c, err
	}
	if c.Held, err = s.version(ctx, q, current); err != nil {
		return c, err
	}
	c.Applied, c.Missing, c.Seen = current.Applied, current.Drift.Status == resource.DriftMissing, c.Held.Inputs
	for attribute, found := range current.Drift.Attributes() {
		if seen, err := c.Held.Blueprint.Accept(c.Seen, attribute, found.After); err == nil && !found.Sensitive {
			c.Seen = seen
		}
	}
	return c, nil
}

// Effects names the inputs whose change, from current to wanted, restarts or replaces what exists.
func (s *Desk) Effects(ctx context.Context, q store.Queries, current, wanted *resource.Resource) (none blueprint.Effects, err error) {
	if current == nil || !current.Applied {
		return none, nil
	}
	before, err := s.version(ctx, q, current)
	if err != nil {
		return none, err
	}
	after, err := s.version(ctx, q, wanted)
	if err != nil {
		return none, err
	}
	latest, err := s.Catalog.Latest(ctx, q, wanted.Blueprint)
	if err != nil {
		return none, err
	}
	return cmp.Or(latest, after.Blueprint).Effects(wanted.Name, before, after), nil
}

func (s *Desk) version(ctx context.Context, q store.Queries, res *resource.Resource) (v blueprint.Version, err error) {
	if v.Blueprint, err = s.Catalog.BlueprintAt(ctx, q, res.BlueprintDigest); err == nil {
		v.Inputs, err = s.Secrets.Inputs(ctx, res.ID, res.Spec)
	}
	return v, err
}

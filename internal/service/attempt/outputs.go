package attempt

import (
	"context"
	"maps"
	"slices"

	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/store"
	"github.com/rigger/rigger/internal/vault"
	"github.com/rigger/rigger/internal/work"
)

// place returns a hold, and where its run is to write the outputs. That has no path if nowhere.
func (c *Control) place(ctx context.Context, lease work.Lease) (*hold, store.Secret, error) {
	h, err := c.recall(ctx, lease)
	if err != nil || h.run.Action.Retires() {
		return h, store.Secret{}, err
	}
	wanted, err := c.wanted(ctx, c.svc.Store.Queries, h)
	if err != nil {
		return h, store.Secret{}, err
	}
	return h, store.Secret{Mount: c.svc.Config.Vault.DeliveryMount, Path: wanted.SecretPath()}, nil
}

func (c *Control) kept(h *hold, place store.Secret) vault.Kept {
	return c.svc.Secrets.Vault.Keep(place.Mount, place.Path, h.resource.ID)
}

// CheckDelivery refuses a run that could not write its outputs. It claims the place before it is written to, so that a
// later run knows to clear it.
func (c *Control) CheckDelivery(ctx context.Context, lease work.Lease, imminent bool) error {
	h, place, err := c.place(ctx, lease)
	if err != nil || place.Path == "" {
		return err
	}
	if err := c.kept(h, place).Check(ctx); err != nil || !imminent {
		return err
	}
	return c.fenced(ctx, lease, func(t turn) error {
		if err := c.svc.Judge.SecretFree(ctx, t.Tx, h.wanted); err != nil {
			return err
		}
		return t.ClaimSecret(ctx, t.res.ID, place)
	})
}

// Deliver leaves Vault as the run wants it. Vault knows no lease, so each write follows a statement that renews it.
func (c *Control) Deliver(ctx context.Context, lease work.Lease, outputs map[string]any) (done work.Delivery, _ error) {
	h, wanted, err := c.place(ctx, lease)
	if err != nil {
		return done, err
	}
	places, err := c.svc.Store.Secrets(ctx, h.resource.ID)
	if err != nil {
		return done, coded(err)
	}
	if wanted.Path != "" {
		if _, err := c.Renew(ctx, lease); err != nil {
			return done, err
		}
		if err := c.kept(h, wanted).Write(ctx, outputs); err != nil {
			return done, err
		}
		done.Written = wanted.Mount + "/" + wanted.Path
		keys := append([]string{}, slices.Sorted(maps.Keys(outputs))...)
		h.delivered = &resource.Delivered{
			Mount: wanted.Mount, Path: wanted.Path, Keys: keys, Resource: h.run.ResourceName,
		}
	}
	for _, place := range places {
		if place == wanted {
			continue
		}
		if _, err := c.Renew(ctx, lease); err != nil {
			return done, err
		}
		removed, err := c.kept(h, place).Remove(ctx)
		if err != nil {
			return done, err
		}
		if removed {
			done.Removed = append(done.Removed, place.Mount+"/"+place.Path)
		}
		if err := c.fenced(ctx, lease, func(t turn) error { return t.DropSecret(ctx, t.res.ID, place) }); err != nil {
			return done, err
		}
	}
	return done, nil
}

// Redeliver writes the outputs where the last run that succeeded did.
func (c *Control) Redeliver(ctx context.Context, lease work.Lease, outputs map[string]any) error {
	h, err := c.recall(ctx, lease)
	if err != nil || h.resource.Delivered == nil {
		return err
	}
	if _, err := c.Renew(ctx, lease); err != nil {
		return err
	}
	place := store.Secret{Mount: h.resource.Delivered.Mount, Path: h.resource.Delivered.Path}
	return c.kept(h, place).Write(ctx, outputs)
}

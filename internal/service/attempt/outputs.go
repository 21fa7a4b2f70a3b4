package attempt

import (
	"context"

	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/service/delivery"
	"github.com/rigger/rigger/internal/store"
	"github.com/rigger/rigger/internal/work"
)

// place returns a hold, and where its run is to write the outputs. That has no path if nowhere.
func (c *Control) place(ctx context.Context, lease work.Lease) (*hold, store.Secret, error) {
	h, err := c.recall(ctx, lease)
	if err != nil {
		return h, store.Secret{}, err
	}
	wanted, err := c.wanted(ctx, c.svc.Store.Queries, h)
	if err != nil {
		return h, store.Secret{}, err
	}
	return h, c.svc.Deliveries.Place(h.run, wanted), nil
}

// delivers reports whether CheckDelivery or Deliver can have anything to do for a revision.
func (c *Control) delivers(ctx context.Context, res *resource.Resource) (bool, error) {
	if res.IsMember() || res.SecretPath() != "" || res.Delivered != nil {
		return true, nil
	}
	claimed, err := c.svc.Store.Secrets(ctx, res.ID)
	return len(claimed) > 0, err
}

// fence renews a lease in each transaction, so that it lasts for the write to Vault that follows.
func (c *Control) fence(ctx context.Context, lease work.Lease) delivery.Fence {
	return func(fn func(*store.Tx) error) error {
		return c.fenced(ctx, lease, func(t turn) error {
			claimant, err := t.Claimant(ctx, lease)
			if err != nil {
				return err
			}
			if _, err := t.Renew(ctx, lease, claimant.Term); err != nil {
				return err
			}
			return fn(t.Tx)
		})
	}
}

// CheckDelivery refuses a run that could not write its outputs, and claims the place if the plan is applied next.
func (c *Control) CheckDelivery(ctx context.Context, lease work.Lease, imminent bool) error {
	h, place, err := c.place(ctx, lease)
	switch {
	case err != nil:
		return err
	case h.Resource.IsMember():
		return coded(c.svc.Deliveries.CheckStack(ctx, h.Resource, h.run))
	case place.Path == "":
		return nil
	}
	if err := c.svc.Deliveries.Kept(h.Resource, place).Check(ctx); err != nil || !imminent {
		return err
	}
	wanted, err := c.wanted(ctx, c.svc.Store.Queries, h)
	if err != nil {
		return err
	}
	return c.svc.Deliveries.Claim(ctx, c.fence(ctx, lease), wanted, place)
}

// Deliver leaves Vault as the run wants it. A member's outputs go into its stack's secret.
func (c *Control) Deliver(ctx context.Context, lease work.Lease, outputs map[string]any) (done work.Delivery, _ error) {
	h, place, err := c.place(ctx, lease)
	switch {
	case err != nil:
	case !h.Pass.Given():
		err = store.ErrNoPass
	case !h.Resource.IsMember():
		done, h.Delivered, err = c.svc.Deliveries.Deliver(ctx, c.fence(ctx, lease), h.Resource, place, outputs)
		if err == nil && h.Delivered != nil {
			err = c.fenced(ctx, lease, func(t turn) error {
				t.held.Delivered = h.Delivered
				return t.remember(ctx)
			})
		}
	case !h.run.Action.Retires():
		done.Written, err = c.svc.Deliveries.Amend(ctx, c.fence(ctx, lease), h.Resource, outputs)
	}
	return done, coded(err)
}

// Redeliver writes the outputs where the last run that succeeded did.
func (c *Control) Redeliver(ctx context.Context, lease work.Lease, outputs map[string]any) error {
	h, err := c.recall(ctx, lease)
	if err != nil {
		return err
	}
	if h.run.AppliedAt == nil {
		return coded(store.ErrNoPass)
	}
	if h.Resource.IsMember() {
		return coded(c.redeliverMember(ctx, lease, h.Resource))
	}
	if h.Resource.Delivered == nil {
		return nil
	}
	if _, err := c.Renew(ctx, lease); err != nil {
		return err
	}
	return c.svc.Deliveries.Kept(h.Resource, delivery.Standing(h.Resource)).Write(ctx, outputs)
}

// redeliverMember writes only the sensitive outputs, since a plain one may echo an input that was not applied.
func (c *Control) redeliverMember(ctx context.Context, lease work.Lease, member *resource.Resource) error {
	outputs, err := c.svc.Secrets.Outputs(ctx, c.svc.Store.Queries, member)
	if err != nil {
		return err
	}
	_, err = c.svc.Deliveries.Amend(ctx, c.fence(ctx, lease), member, outputs.Sensitive())
	return err
}

// showStacksSecret tells a member's worker that the outputs are delivered, so that it has them written again if the run
// ends early. It names no keys: which of them the stack takes is not the worker's concern.
func showStacksSecret(ctx context.Context, q store.Queries, member *resource.Resource) error {
	if !member.IsMember() {
		return nil
	}
	stack, err := q.Resource(ctx, member.Stack)
	if err == nil && stack.Delivered != nil {
		member.Delivered = &resource.Delivered{Mount: stack.Delivered.Mount, Path: stack.Delivered.Path}
	}
	return err
}

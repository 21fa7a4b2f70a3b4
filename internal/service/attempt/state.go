package attempt

import (
	"context"

	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/service/seal"
	"github.com/rigger/rigger/internal/store"
	"github.com/rigger/rigger/internal/vault"
	"github.com/rigger/rigger/internal/work"
)

// State returns the current state. It fetches the attempt's data key now, so that a sealed Vault cannot cost a state.
func (c *Control) State(ctx context.Context, lease work.Lease) (state work.State, _ error) {
	h, err := c.recall(ctx, lease)
	if err != nil {
		return state, err
	}
	if _, err := c.sealer(ctx, lease); err != nil {
		return state, err
	}
	state.Data, state.Blueprint, err = c.svc.Secrets.Written(ctx, c.svc.Store.Queries, h.Resource.ID, 0)
	return state, coded(err)
}

// sealer returns that of an attempt, which each process fetches once.
func (c *Control) sealer(ctx context.Context, lease work.Lease) (*vault.Sealer, error) {
	sealer, known := c.sealers.Get(lease)
	if known {
		return sealer, nil
	}
	client, err := c.svc.Secrets.Client()
	if err != nil {
		return nil, err
	}
	sealer, err = client.NewSealer(ctx)
	if err == nil && lease != (work.Lease{}) {
		c.sealers.Add(lease, sealer)
	}
	return sealer, err
}

func (c *Control) sealState(
	ctx context.Context, lease work.Lease, resourceID string, state work.State,
) (*store.State, error) {
	sealer, err := c.sealer(ctx, lease)
	if err != nil {
		return nil, err
	}
	row := &store.State{CloudIDs: state.CloudIDs, Blueprint: state.Blueprint}
	row.Serial, row.Size = state.Serial, len(state.Data)
	row.Sealed, err = sealer.Seal(state.Data, seal.StateContext(resourceID))
	return row, err
}

// SaveState stores the next version of the resource's state.
func (c *Control) SaveState(ctx context.Context, lease work.Lease, state work.State) error {
	h, err := c.recall(ctx, lease)
	if err != nil {
		return err
	}
	row, err := c.sealState(ctx, lease, h.Resource.ID, state)
	if err != nil {
		return err
	}
	row.RunID, row.Source = lease.RunID, store.StateUploaded
	if state.Rescued {
		row.Source = store.StateRescued
	}
	return c.fenced(ctx, lease, func(t turn) error {
		// Providers can go back before anything has written a state.
		if state.Data != nil {
			if err := t.AddState(ctx, t.res.ID, row); err != nil {
				return err
			}
		}
		if state.Providers == nil {
			return nil
		}
		if t.run.Status != resource.RunApplying {
			return store.ErrNoPass
		}
		t.res.Providers = t.run.Providers
		return t.SaveResource(ctx, t.res)
	})
}

// KeepAside stores a state for an administrator.
func (c *Control) KeepAside(ctx context.Context, lease work.Lease, resourceID string, state work.State) error {
	if err := c.admitAside(ctx, lease, resourceID); err != nil {
		return err
	}
	row, err := c.sealState(ctx, lease, resourceID, state)
	if err != nil {
		return err
	}
	row.RunID, row.Source = lease.RunID, store.StateRejected
	_, err = c.svc.Ledger.WithResource(ctx, resourceID, func(tx *store.Tx, res *resource.Resource) error {
		return tx.AddState(ctx, res.ID, row)
	})
	return coded(err)
}

// admitAside lets a pool keep a state for its own accounts' resources alone, and under no lease but its own.
func (c *Control) admitAside(ctx context.Context, lease work.Lease, resourceID string) error {
	if !c.pooled() {
		return nil
	}
	if lease != (work.Lease{}) {
		if _, err := c.admit(ctx, lease); err != nil {
			return err
		}
	}
	ours, err := c.svc.Store.InAccounts(ctx, resourceID, c.accounts())
	if err == nil && !ours {
		return c.notOurs("resource")
	}
	return coded(err)
}

// Past returns what the resource's earlier runs and states tell.
func (c *Control) Past(ctx context.Context, lease work.Lease) (work.Past, error) {
	h, err := c.recall(ctx, lease)
	if err != nil {
		return work.Past{}, err
	}
	past, err := c.svc.Store.Past(ctx, h.Resource.ID)
	return past, coded(err)
}

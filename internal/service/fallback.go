package service

import (
	"context"

	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/store"
)

// Owed returns how the run must leave the instances that it stops, should it end early.
func (a *Attempt) Owed() []resource.Stance { return a.Resource.Watch.Owed(a.Run) }

// Owe must succeed before an instance is stopped. Until FellBack, only a worker can end the run.
func (a *Attempt) Owe(ctx context.Context, instances []resource.Stance) error {
	// Remembered first, as the write may succeed although its reply is lost.
	a.Resource.Watch.Fallback = resource.Fallback{RunID: a.RunID, Instances: instances}
	return a.fenced(ctx, func(tx *store.Tx, res *resource.Resource, _ *resource.Run) error {
		res.Watch.Fallback = a.Resource.Watch.Fallback
		return tx.SaveResource(ctx, res)
	})
}

// Aftermath is what exists after a run that ended early.
type Aftermath struct {
	// InstanceType is empty if it is not known.
	InstanceType string
	// Outputs are laid over the resource's.
	Outputs map[string]any
	// Note tells whoever cancelled the run how it left things.
	Note *resource.Error
}

// FellBack settles what the run owed, and makes the resource show what exists.
func (a *Attempt) FellBack(ctx context.Context, found Aftermath) error {
	a.cancelNote = found.Note
	return a.fenced(ctx, func(tx *store.Tx, res *resource.Resource, _ *resource.Run) error {
		res.Watch.Fallback = resource.Fallback{}
		for name, value := range found.Outputs {
			// They were read under the run's inputs, which may add an output or leave one empty.
			if res.Outputs[name] != nil && value != nil {
				res.Outputs[name] = value
			}
		}
		if res.Applied && res.InstanceType != "" && found.InstanceType != "" && found.InstanceType != res.InstanceType {
			prices, err := a.service.priceTable(ctx, tx.Queries)
			if err != nil {
				return err
			}
			res.InstanceType, res.Cost = found.InstanceType, prices.Monthly(res.Region, found.InstanceType)
		}
		return tx.SaveResource(ctx, res)
	})
}

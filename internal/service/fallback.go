package service

import (
	"context"

	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/store"
)

// Owed returns how the run must leave the instances that it stops, should it end early.
func (a *Attempt) Owed() []resource.Stance { return a.Resource.Watch.Owed(a.Run) }

// Owe must succeed before an instance is stopped.
func (a *Attempt) Owe(ctx context.Context, instances []resource.Stance) error {
	// Remembered first, as the write may succeed although its reply is lost.
	a.Resource.Watch.Fallback = resource.Fallback{RunID: a.RunID, Instances: instances}
	return a.fenced(ctx, func(tx *store.Tx, res *resource.Resource, _ *resource.Run) error {
		res.Watch.Fallback = a.Resource.Watch.Fallback
		return tx.SaveResource(ctx, res)
	})
}

// FellBack settles what the run owed. Should the run be cancelled, note says how it has left things.
func (a *Attempt) FellBack(ctx context.Context, note *resource.Error) error {
	a.cancelNote = note
	return a.fenced(ctx, func(tx *store.Tx, res *resource.Resource, _ *resource.Run) error {
		res.Watch.Fallback = resource.Fallback{}
		return tx.SaveResource(ctx, res)
	})
}

package service

import (
	"context"

	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/store"
)

// ProtectAdopted adds protection to what an adopt run asks for. Only its plan tells whether it needs that.
func (a *Attempt) ProtectAdopted(ctx context.Context) error {
	if a.Wanted.Protected {
		return nil
	}
	wanted := *a.Wanted
	wanted.Protected, wanted.ProtectedAsAdopted = true, true
	err := a.fenced(ctx, func(tx *store.Tx, res *resource.Resource, run *resource.Run) (err error) {
		if wanted.Revision, err = tx.AddRevision(ctx, res.ID, wanted.Spec, run.Requester); err != nil {
			return err
		}
		run.Revision = wanted.Revision
		return tx.SaveRun(ctx, run)
	})
	if err == nil {
		a.Wanted, a.Run.Revision = &wanted, wanted.Revision
	}
	return err
}

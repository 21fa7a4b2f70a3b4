package service

import (
	"context"

	"github.com/rigger/rigger/internal/gate"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/store"
)

// save stores a run's transition and queues whatever follows from it: a worker, the repository, the catalog and the
// people to tell. It all commits together, so no outage can lose a part.
func (s *Service) save(ctx context.Context, tx *store.Tx, res *resource.Resource, run *resource.Run) error {
	if run.AppliedAt == nil && run.Status != resource.RunSucceeded && (run.Status == resource.RunWaiting || run.Status.Finished()) {
		tx.Present(gate.Withdraw(run, res))
	}
	if err := tx.SaveRun(ctx, run); err != nil {
		return err
	}
	// A retry after a passing fault is left to Redispatch, which minds the backoff.
	if run.Status == resource.RunQueued && (run.Attempt == 0 || run.Approval != nil) {
		if err := tx.Enqueue(ctx, store.RunJob{}); err != nil {
			return err
		}
	}
	if run.Background {
		return nil
	}

	was := res.Status
	if err := s.appraise(ctx, tx.Queries, res, !run.Status.Finished()); err != nil {
		return err
	}
	if err := s.noteAsked(ctx, tx.Queries, res, run); err != nil {
		return err
	}
	res.Track(run)
	setback := s.setBack(res, run)
	if err := tx.SaveResource(ctx, res); err != nil {
		return err
	}
	if run.Attempt == 0 || run.Status == resource.RunApplying || run.Status.Finished() {
		if err := tx.RecordLags(ctx, res.ID); err != nil {
			return err
		}
	}
	if res.Status == was {
		return nil
	}
	return s.announce(ctx, tx, res, run, was == resource.Waiting, setback)
}

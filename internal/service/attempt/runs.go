package attempt

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/store"
	"github.com/rigger/rigger/internal/work"
)

// Claim leases the run that is next in line. It returns nil if there is none.
func (c *Control) Claim(ctx context.Context) (*work.Claim, error) {
	var claim *work.Claim
	err := c.svc.Store.InTx(ctx, func(tx *store.Tx) error {
		res, run, err := tx.LockNextRun(ctx)
		if err != nil {
			return err
		}
		claim = &work.Claim{Run: run, Resource: res, TakenOver: run.Held()}
		if run.Attempt > 0 {
			claim.Logged, err = tx.LogExtent(ctx, run.ID)
			if err != nil {
				return err
			}
		}
		if err := run.Claim(resource.Now()); err != nil {
			return err
		}
		claim.Lease = work.Lease{RunID: run.ID, Attempt: run.Attempt}
		// While the run is locked, so that no news of it is missed.
		c.remember(*res, *run)
		if err := tx.FreeAfter(ctx, run.ID, c.svc.Config.Worker.Lease); err != nil {
			return err
		}
		if err := tx.SaveRun(ctx, run); err != nil {
			return err
		}
		if err := showStacksSecret(ctx, tx.Queries, claim.Resource); err != nil {
			return err
		}
		claim.Run = run.AsJudged()
		// Only now has the step of a silent worker ended.
		claim.InterruptedAt, err = tx.InterruptedAt(ctx, res)
		return err
	})
	switch {
	case errors.Is(err, store.ErrNotFound):
		return nil, nil
	case err != nil:
		return nil, coded(err)
	}
	return claim, nil
}

// Renew extends a lease.
func (c *Control) Renew(ctx context.Context, lease work.Lease) (work.Standing, error) {
	standing, err := c.svc.Store.Renew(ctx, lease, c.svc.Config.Worker.Lease)
	return standing, coded(err)
}

// Await returns when the run may have changed, or else after limit.
func (c *Control) Await(ctx context.Context, lease work.Lease, limit time.Duration) error {
	var changed <-chan struct{}
	if h := c.remembered(lease); h != nil {
		changed = h.changed
	}
	select {
	case <-ctx.Done():
	case <-changed:
	case <-time.After(limit):
	}
	return ctx.Err()
}

// Revision returns one of the resource's revisions, or the run's own for 0.
func (c *Control) Revision(ctx context.Context, lease work.Lease, number int) (revision work.Revision, err error) {
	h, err := c.recall(ctx, lease)
	if err != nil {
		return revision, err
	}
	res, err := c.svc.Ledger.At(ctx, c.svc.Store.Queries, h.resource, cmp.Or(number, h.run.Revision))
	if err != nil {
		return revision, coded(err)
	}
	if number == 0 {
		h.wanted = new(*res)
	}
	revision.Resource = res
	revision.Account, err = c.svc.Policy.AccountFor(res.Scope(), res.AccountID)
	if err != nil {
		return revision, err
	}
	revision.Inputs, err = c.svc.Secrets.Inputs(ctx, res.ID, res.Spec)
	if err != nil {
		return revision, err
	}
	if !bytes.Equal(h.resource.Secrets, res.Secrets) {
		revision.Former, err = c.svc.Secrets.Inputs(ctx, res.ID, resource.Spec{Secrets: h.resource.Secrets})
	}
	return revision, err
}

// Enter begins a step of the run's timeline.
func (c *Control) Enter(ctx context.Context, lease work.Lease, step string) error {
	return c.fenced(ctx, lease, func(t turn) error {
		t.run.Enter(step, resource.Now())
		return t.SaveRun(ctx, t.run)
	})
}

// Append stores lines of the run's log.
func (c *Control) Append(ctx context.Context, lease work.Lease, lines []resource.LogLine) error {
	return coded(c.svc.Store.AppendLog(ctx, lease, lines))
}

// Blueprint returns the version with a digest.
func (c *Control) Blueprint(ctx context.Context, digest string) (work.Blueprint, error) {
	stored, err := c.svc.Store.StoredBlueprint(ctx, digest)
	return work.Blueprint{Archive: stored.Archive, Origins: stored.Origins}, coded(err)
}

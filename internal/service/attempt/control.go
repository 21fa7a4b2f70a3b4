// Package attempt is the far side of the interfaces that a worker declares, which explain its methods. It has the
// database, the gate and the keys, so that a worker needs none of them.
package attempt

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"sync"
	"time"

	"github.com/rigger/rigger/internal/gate"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/service"
	"github.com/rigger/rigger/internal/store"
	"github.com/rigger/rigger/internal/vault"
	"github.com/rigger/rigger/internal/work"
)

// holdPatience is how long a hold is remembered after its worker's last call.
const holdPatience = time.Hour

// Control serves any number of workers.
type Control struct {
	svc     *service.Service
	watcher *store.Watcher

	mu    sync.Mutex
	holds map[work.Lease]*hold
}

// New returns a Control that hears of changes to runs from a watcher.
func New(svc *service.Service, watcher *store.Watcher) *Control {
	return &Control{svc: svc, watcher: watcher, holds: map[work.Lease]*hold{}}
}

// hold is what is remembered of an attempt between its calls. A process that lacks it builds it again from the
// database, all but the gate's answer: that attempt can still store what it has, but must be judged anew to go on.
// It is written only between a run's steps, when the worker makes one call at a time.
type hold struct {
	// run and resource are as they were at the claim. wanted is the resource with the run's revision in force.
	run              *resource.Run
	resource, wanted *resource.Resource
	// judged is what Judge last asked the gate, and pass what BeginApply got from it.
	judged *gate.Change
	pass   gate.Pass
	began  bool
	sealer *vault.Sealer
	// delivered is the secret that the run has left in Vault, if any.
	delivered *resource.Delivered

	changed     <-chan struct{}
	unsubscribe func()
	// used is guarded by Control.mu.
	used time.Time
}

// remember makes the hold of a locked run, and forgets those that were abandoned.
func (c *Control) remember(res resource.Resource, run resource.Run) *hold {
	h := &hold{run: run.AsJudged(), resource: &res, began: run.AppliedAt != nil, used: time.Now()}
	h.changed, h.unsubscribe = c.watcher.Subscribe(run.ID)
	c.mu.Lock()
	defer c.mu.Unlock()
	lease := work.Lease{RunID: run.ID, Attempt: run.Attempt}
	maps.DeleteFunc(c.holds, func(other work.Lease, old *hold) bool {
		abandoned := other == lease || time.Since(old.used) > holdPatience
		if abandoned {
			old.unsubscribe()
		}
		return abandoned
	})
	c.holds[lease] = h
	return h
}

// remembered returns the hold of a lease, or nil.
func (c *Control) remembered(lease work.Lease) *hold {
	c.mu.Lock()
	defer c.mu.Unlock()
	h := c.holds[lease]
	if h != nil {
		h.used = time.Now()
	}
	return h
}

func (c *Control) forget(lease work.Lease) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if h := c.holds[lease]; h != nil {
		h.unsubscribe()
		delete(c.holds, lease)
	}
}

// recall returns the hold of a lease, for a call that needs no fence.
func (c *Control) recall(ctx context.Context, lease work.Lease) (*hold, error) {
	h := c.remembered(lease)
	if h != nil {
		return h, nil
	}
	err := c.fenced(ctx, lease, func(t turn) error {
		h = t.held
		return nil
	})
	return h, err
}

// wanted returns a hold's resource with the run's revision in force.
func (c *Control) wanted(ctx context.Context, q store.Queries, h *hold) (*resource.Resource, error) {
	if h.wanted == nil {
		wanted, err := c.svc.Ledger.At(ctx, q, h.resource, h.run.Revision)
		if err != nil {
			return nil, coded(err)
		}
		h.wanted = wanted
	}
	return h.wanted, nil
}

// turn is a transaction that has locked a run and its resource, and found the lease to hold.
type turn struct {
	*store.Tx
	res  *resource.Resource
	run  *resource.Run
	held *hold
}

func (c *Control) fenced(ctx context.Context, lease work.Lease, fn func(turn) error) error {
	return coded(c.svc.Store.InTx(ctx, func(tx *store.Tx) error {
		res, run, err := tx.LockLeased(ctx, lease)
		if err != nil {
			return err
		}
		h := c.remembered(lease)
		if h == nil {
			h = c.remember(*res, *run)
		}
		tx.Present(h.pass)
		return fn(turn{tx, res, run, h})
	}))
}

// advance makes one transition of the run, with all that follows from it.
func (c *Control) advance(ctx context.Context, lease work.Lease, fn func(turn) error) error {
	return c.fenced(ctx, lease, func(t turn) error {
		if err := fn(t); err != nil {
			return err
		}
		return c.svc.Ledger.Save(ctx, t.Tx, t.res, t.run)
	})
}

// coded marks the store's errors that a worker treats apart.
func coded(err error) error {
	switch {
	case store.Unreachable(err):
		return fmt.Errorf("%w: %w", work.ErrUnreachable, err)
	case store.Refused(err), errors.Is(err, store.ErrNoPass):
		return fmt.Errorf("%w: %w", work.ErrRefused, err)
	}
	return err
}

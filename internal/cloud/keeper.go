package cloud

import (
	"context"
	"errors"
	"maps"
	"sync"
	"time"

	"github.com/rigger/rigger/internal/periodic"
	"github.com/rigger/rigger/internal/resource"
)

const (
	// rereadEvery is how often keys with no known end are read again, since someone may have rotated them.
	rereadEvery = time.Minute
	// longestPause bounds the wait after a renewal that has failed.
	longestPause = 10 * time.Second
)

// Keys are one set of credentials, under the names of the variables that carry them. Every value is a secret.
type Keys map[string]string

// Credentials returns the keys to use at this moment. It never waits, and is safe for concurrent use.
type Credentials func() (Keys, error)

// Grant is what Vault has issued.
type Grant struct {
	Keys Keys
	// Expires is zero if no end is known.
	Expires time.Time
	// Extend, if set, makes the same keys last longer, and returns their new end.
	Extend func(context.Context) (time.Time, error)
	// Revoke, if set, gives the keys back, even if its context is cancelled.
	Revoke func(context.Context) error
}

// Watcher hears what becomes of a session's credentials, from another goroutine.
type Watcher interface {
	// Renewed hears of new keys before anything uses them.
	Renewed(Keys)
	// Delayed hears of the first of some failures in a row. The keys in use still work.
	Delayed(cause error)
	// Lapsing says that the keys are about to expire. What is left of them is for stopping in.
	Lapsing(cause error)
}

// Keeper renews one session's credentials until it is closed.
//
// It asks for new keys when a third of a lifetime has passed, and goes on asking through an outage. It changes over to
// them only at the half, because a cloud takes a while to accept new keys everywhere.
type Keeper struct {
	issue   func(context.Context) (Grant, error)
	watcher Watcher
	stop    context.CancelFunc
	stopped chan struct{}

	mu      sync.Mutex
	current Grant
	// fault is that of the latest renewal, and nil if that succeeded.
	fault error
	// owed revokes each grant. None goes before the end, since a program may still hold it.
	owed   []func(context.Context) error
	closed bool
}

var errClosed = errors.New("the credentials have been given back")

// Keep gets the first credentials within ctx. The watcher may be nil.
func Keep(ctx context.Context, watcher Watcher, issue func(context.Context) (Grant, error)) (*Keeper, error) {
	k := &Keeper{issue: issue, watcher: watcher, stopped: make(chan struct{})}
	if watcher == nil {
		k.watcher = unwatched{}
	}
	first, err := k.obtain(ctx)
	if err != nil {
		return nil, errors.Join(err, k.revoke(ctx))
	}
	k.current = first
	ctx, k.stop = context.WithCancel(context.WithoutCancel(ctx))
	go func() {
		defer close(k.stopped)
		for grant := first; ctx.Err() == nil; {
			grant = k.succeed(ctx, grant)
		}
	}()
	return k, nil
}

// Credentials returns the keys to use at this moment, or else why there are none.
func (k *Keeper) Credentials() (Keys, error) {
	k.mu.Lock()
	defer k.mu.Unlock()
	end := k.current.Expires
	switch {
	case k.closed:
		return nil, errClosed
	case !end.IsZero() && time.Now().After(end):
		return nil, lapse(k.fault)
	}
	return k.current.Keys, nil
}

// Close stops the renewals and revokes all that was issued, even if ctx is cancelled. It can be called again.
func (k *Keeper) Close(ctx context.Context) error {
	k.mu.Lock()
	k.closed = true
	k.mu.Unlock()
	k.stop()
	<-k.stopped
	return k.revoke(ctx)
}

func (k *Keeper) revoke(ctx context.Context) error {
	k.mu.Lock()
	owed := k.owed
	k.owed = nil
	k.mu.Unlock()
	// All go at once, so that a Vault which hangs costs one timeout.
	failures := make([]error, len(owed))
	var revoking sync.WaitGroup
	for i, revoke := range owed {
		revoking.Go(func() { failures[i] = revoke(ctx) })
	}
	revoking.Wait()
	return errors.Join(failures...)
}

func (k *Keeper) obtain(ctx context.Context) (Grant, error) {
	grant, err := k.issue(ctx)
	if err != nil {
		return grant, err
	}
	if grant.Revoke != nil {
		k.mu.Lock()
		k.owed = append(k.owed, grant.Revoke)
		k.mu.Unlock()
	}
	if !grant.Expires.IsZero() && time.Until(grant.Expires) < time.Second {
		return grant, resource.Errorf(CodeUnusable, "Vault issued credentials that have expired already.").
			WithHint("An administrator should check the role's TTL, and the worker's clock.")
	}
	return grant, nil
}

// succeed sees a grant through to its successor, which it puts in use and returns. It ends early only with ctx.
func (k *Keeper) succeed(ctx context.Context, old Grant) Grant {
	if old.Expires.IsZero() {
		return k.putInUse(k.await(ctx, old, rereadEvery, rereadEvery))
	}
	life := time.Until(old.Expires)
	alarm := time.AfterFunc(life*9/10, func() {
		k.mu.Lock()
		fault := k.fault
		k.mu.Unlock()
		k.watcher.Lapsing(lapse(fault))
	})
	next := k.await(ctx, old, life/3, min(life/30, longestPause))
	alarm.Stop()
	_ = periodic.Sleep(ctx, min(time.Until(old.Expires)-life/2, time.Until(next.Expires)/6))
	return k.putInUse(next)
}

func (k *Keeper) putInUse(grant Grant) Grant {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.current = grant
	return grant
}

// await renews a grant after a delay, and again after each pause until that succeeds. If ctx ends, it returns old.
func (k *Keeper) await(ctx context.Context, old Grant, delay, pause time.Duration) Grant {
	for ; periodic.Sleep(ctx, delay) == nil; delay = pause {
		next, err := k.renew(ctx, old)
		if ctx.Err() != nil {
			break
		}
		k.mu.Lock()
		first := k.fault == nil
		k.fault = err
		k.mu.Unlock()
		if err == nil {
			if !maps.Equal(next.Keys, old.Keys) {
				k.watcher.Renewed(next.Keys)
			}
			return next
		}
		if first {
			k.watcher.Delayed(err)
		}
	}
	return old
}

// renew prefers to extend, which keeps the identity that a cloud may have noted as an object's creator.
func (k *Keeper) renew(ctx context.Context, old Grant) (Grant, error) {
	if old.Extend != nil {
		end, err := old.Extend(ctx)
		// Vault cuts an extension down to a maximum that it does not tell, so that shows as a gain of next to nothing.
		if err == nil && end.Sub(old.Expires) > max(time.Until(old.Expires)/4, time.Second) {
			old.Expires = end
			return old, nil
		}
	}
	return k.obtain(ctx)
}

// lapse words the end of credentials. It may pass if its cause may, or if Vault has not answered at all.
func lapse(cause error) error {
	const message = "The cloud's credentials ran out, because Rigger could not renew them."
	lapsed := resource.Errorf(CodeLapsed, message+" Vault did not answer in time.").
		WithHint("Check that Vault is unsealed and can be reached, then retry.")
	lapsed.Temporary = !resource.IsFinal(cause)
	known, explained := errors.AsType[*resource.Error](cause)
	if explained {
		lapsed.Message, lapsed.Hint = message+" "+known.Message, known.Hint
	}
	return lapsed
}

type unwatched struct{}

func (unwatched) Renewed(Keys)  {}
func (unwatched) Delayed(error) {}
func (unwatched) Lapsing(error) {}

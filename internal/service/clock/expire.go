package clock

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/service/access"
	"github.com/rigger/rigger/internal/service/notice"
	"github.com/rigger/rigger/internal/store"
)

// sameMoment is how much later than its source a user may expire, and still be taken to go with it.
const sameMoment = time.Hour

// notDestroyedError is why an expiry started no destroy. It takes back all that its transaction has stored.
type notDestroyedError struct{ cause error }

func (e notDestroyedError) Error() string { return e.cause.Error() }

func expired(res *resource.Resource, at time.Time) bool {
	idle := res.ActiveRunID == "" || res.Previewing
	return idle && !res.Retired() && res.Expiry < resource.ExpiryFired && res.ExpiresAt != nil && !at.Before(*res.ExpiresAt)
}

func (s *Clock) expire(ctx context.Context, tx *store.Tx, res *resource.Resource) error {
	// Nobody could put it off while Rigger was down, and a restored database has lost what was done since its backup.
	missed, err := tx.InOutage(ctx, *res.ExpiresAt)
	if err != nil {
		return err
	}
	if missed {
		return notDestroyedError{resource.Errorf(resource.CodeUnavailable, "Rigger was not running at the time.")}
	}
	res.Expiry = resource.ExpiryFired
	err = s.startOwn(ctx, tx, access.System(notice.ViaExpiry), res, resource.Destroy)
	if resource.IsFinal(err) {
		return notDestroyedError{err}
	}
	return err
}

// keep puts off an expiry that was refused, unless the obstacle is about to go. Then the next tick tries again.
func (s *Clock) keep(ctx context.Context, tx *store.Tx, res *resource.Resource, cause error) error {
	if !expired(res, resource.Now()) {
		return nil
	}
	passing, err := s.passes(ctx, tx, res, cause)
	if err != nil || passing {
		return err
	}
	news := s.Ledger.Reprieve(res, "has expired but was kept", cause)
	return errors.Join(s.Notices.Tell(ctx, tx, res, news), tx.SaveResource(ctx, res))
}

// passes reports whether an obstacle to an expiry is worth waiting for: the run of a member, or users that all end too.
// No wait outlasts a reprieve, so that the owner hears of one that leads nowhere.
func (s *Clock) passes(ctx context.Context, tx *store.Tx, res *resource.Resource, cause error) (bool, error) {
	last := res.ExpiresAt.Add(s.Ledger.ReprieveLength())
	if resource.Now().After(last) {
		return false, nil
	}
	if resource.CodeOf(cause) != resource.CodeInUse {
		return resource.CodeOf(cause) == resource.CodeRunActive, nil
	}
	users, err := tx.Users(ctx, res.Name)
	stays := func(user *resource.Resource) bool {
		switch {
		case user.Status == resource.Destroying:
			return false
		case user.ExpiresAt == nil || user.Protected:
			return true
		case user.TTL != "" && user.TTL == res.TTL:
			// The two differ by the time that the creates and their reviews took, which may be hours.
			return user.ExpiresAt.After(last)
		}
		return user.ExpiresAt.After(res.ExpiresAt.Add(sameMoment))
	}
	return !slices.ContainsFunc(users, stays), err
}

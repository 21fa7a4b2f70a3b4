package service

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/rigger/rigger/internal/blueprint"
	"github.com/rigger/rigger/internal/identity"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/statefile"
	"github.com/rigger/rigger/internal/store"
	"github.com/rigger/rigger/internal/vault"
)

const (
	statesAtOnce = 8
	// unreadablePause is how long a state that cannot be read is left alone. It must not hold up every run.
	unreadablePause = 5 * time.Minute
)

// IndexStates brings up to date the index of who holds which object.
func (s *Service) IndexStates(ctx context.Context) error {
	for {
		due, err := s.Store.Unindexed(ctx)
		if err != nil || len(due) == 0 {
			return err
		}
		group, ctx := errgroup.WithContext(ctx)
		group.SetLimit(statesAtOnce)
		for _, state := range due {
			group.Go(func() error { return s.index(ctx, state) })
		}
		if err := group.Wait(); err != nil {
			return err
		}
	}
}

func (s *Service) index(ctx context.Context, state store.Unindexed) error {
	objects, err := s.objectsOf(ctx, state.ResourceID, state.Version)
	if resource.CodeOf(err) == vault.CodeUnreadable {
		slog.WarnContext(ctx, "the objects in a state are not indexed", "resource_id", state.ResourceID, "error", err)
		return s.Store.PutOffIndexing(ctx, state.ResourceID, unreadablePause)
	} else if err != nil {
		return err
	}
	var holdings []store.Holding
	for _, object := range objects {
		for _, key := range object.Held(identity.Place{Account: state.AccountID}) {
			holdings = append(holdings, store.Holding{
				Key: key.Text, Object: whole(object), Type: object.Type, AccountID: key.Account, Region: key.Region,
			})
		}
	}
	return s.Store.InTx(ctx, func(tx *store.Tx) error { return tx.Index(ctx, state, holdings) })
}

// whole tells an object from every other.
func whole(object identity.Object) string {
	return resource.JSONText([]any{object.Type, object.Values["id"], object.Values["arn"], object.Name()})
}

// objectsOf returns those in a version of a state that exist outside it too.
func (s *Service) objectsOf(ctx context.Context, resourceID string, version int) (objects []identity.Object, _ error) {
	data, err := s.Secrets.OpenState(ctx, resourceID, version)
	if err != nil {
		return nil, err
	}
	state, err := statefile.Read(data)
	if err != nil {
		return nil, resource.Errorf(vault.CodeUnreadable, "A stored state cannot be read.")
	}
	for _, object := range state.Objects {
		if !blueprint.StateOnly(object.Type) {
			objects = append(objects, identity.Object{Type: object.Type, Values: object.Attributes})
		}
	}
	return objects, nil
}

// held returns, by their text, what other resources hold under some keys. Every state that was stored before the call counts.
func (a *Attempt) held(ctx context.Context, keys []identity.Key) (map[string][]store.Held, error) {
	if len(keys) == 0 {
		return nil, nil
	}
	if err := a.service.IndexStates(ctx); err != nil {
		return nil, err
	}
	var texts []string
	for _, key := range keys {
		texts = append(texts, key.Text)
	}
	rows, err := a.service.Store.Holders(ctx, slices.Compact(slices.Sorted(slices.Values(texts))), a.Run.ResourceID)
	byKey := map[string][]store.Held{}
	for _, row := range rows {
		byKey[row.Key] = append(byKey[row.Key], row)
	}
	return byKey, err
}

func keyOf(row store.Held) identity.Key {
	return identity.Key{Text: row.Key, Place: identity.Place{Account: row.AccountID, Region: row.Region}}
}

// Holders returns, for each mention, every other resource whose state has an object that it names.
func (a *Attempt) Holders(ctx context.Context, mentions []identity.Mention) ([][]resource.Holder, error) {
	var keys []identity.Key
	for _, mention := range mentions {
		keys = append(keys, mention.Keys...)
	}
	held, err := a.held(ctx, keys)
	holders := make([][]resource.Holder, len(mentions))
	for i, mention := range mentions {
		for _, key := range mention.Keys {
			for _, row := range held[key.Text] {
				holder := resource.Holder{ResourceID: row.ResourceID, Object: row.Object, Adopted: row.Adopted}
				if mention.Names(row.Type, keyOf(row)) && !slices.Contains(holders[i], holder) {
					holders[i] = append(holders[i], holder)
				}
			}
		}
	}
	return holders, err
}

// IsHeld reports whether another resource's state has an object.
func (a *Attempt) IsHeld(ctx context.Context, object identity.Object) (bool, error) {
	keys := object.Held(identity.Place{Account: a.Resource.AccountID})
	held, err := a.held(ctx, keys)
	return slices.ContainsFunc(keys, func(key identity.Key) bool {
		return slices.ContainsFunc(held[key.Text], func(row store.Held) bool {
			return row.Object == store.DeletionOf("", whole(object)).Key && key.Meets(keyOf(row).Place)
		})
	}), err
}

// Namesake returns the id of another resource's object that a planned create would take over, or "" if there is none.
func (a *Attempt) Namesake(ctx context.Context, planned identity.Object, place identity.Place) (string, error) {
	if planned.Name() == "" {
		return "", nil
	}
	keys := planned.NamesakeKeys(place)
	held, err := a.held(ctx, keys)
	if err != nil {
		return "", err
	}
	for _, key := range keys {
		for _, row := range held[key.Text] {
			if row.Type != planned.Type || !key.Meets(keyOf(row).Place) {
				continue
			}
			objects, err := a.service.objectsOf(ctx, row.ResourceID, 0)
			if err != nil {
				return "", err
			}
			for _, object := range objects {
				if object.Precludes(planned) && object.Place(keyOf(row).Place).Meets(place) {
					return object.ImportID(), nil
				}
			}
		}
	}
	return "", nil
}

var errReserved = errors.New("another resource has reserved the object")

// Reserve must succeed before objects with these keys are created. It returns those that another resource is creating,
// and then reserves none.
func (a *Attempt) Reserve(ctx context.Context, keys []string) (taken []string, err error) {
	if len(keys) == 0 {
		return nil, nil
	}
	err = a.fenced(ctx, func(tx *store.Tx, res *resource.Resource, run *resource.Run) (err error) {
		if taken, err = tx.Reserve(ctx, res.ID, run.ID, keys); len(taken) > 0 {
			return errReserved
		}
		return err
	})
	if errors.Is(err, errReserved) {
		return taken, nil
	}
	return nil, err
}

// Unreserve gives up an object that the run will not create after all.
func (a *Attempt) Unreserve(ctx context.Context, key string) error {
	return a.fenced(ctx, func(tx *store.Tx, res *resource.Resource, _ *resource.Run) error {
		return tx.Unreserve(ctx, res.ID, key)
	})
}

package sentry

import (
	"context"

	"github.com/rigger/rigger/internal/identity"
	"github.com/rigger/rigger/worker/internal/provider"
	"github.com/rigger/rigger/worker/internal/terraform"
)

// look asks a provider for one object. It returns nil if there is none.
func (s *Sentry) look(ctx context.Context, by provider.Probe, lookup identity.Lookup) (map[string]any, error) {
	found, err := s.lookOnce(ctx, by, lookup)
	if err != nil || found == nil || lookup.Guessed && !lookup.Confirms(found) {
		return nil, err
	}
	if lookup.ID == "" || lookup.Query != nil {
		return found, nil
	}
	madeUp := identity.MadeUp(lookup.ID, found, lookup.Confirms(found), func(id string) map[string]any {
		anything, _ := s.lookOnce(ctx, by, lookup.WithID(id))
		return anything
	})
	if madeUp {
		return nil, nil
	}
	return found, nil
}

func (s *Sentry) lookOnce(ctx context.Context, by provider.Probe, lookup identity.Lookup) (map[string]any, error) {
	lookup.ID = s.Dialect.ImportID(lookup.Type, lookup.ID, lookup.Region)
	found, err := by.Look(ctx, lookup)
	if terraform.IsAbsent(err) {
		return nil, nil
	}
	return found, err
}

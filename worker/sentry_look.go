package worker

import (
	"context"

	"github.com/rigger/rigger/internal/identity"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/worker/internal/provider"
)

// look asks a provider for one object. It returns nil if there is none.
func (s *sentry) look(ctx context.Context, by provider.Probe, lookup identity.Lookup) (map[string]any, error) {
	found, err := s.lookOnce(ctx, by, lookup)
	if err != nil || found == nil || lookup.Guessed && !lookup.Confirms(found) {
		return nil, err
	}
	if lookup.ID == "" || lookup.Query != nil {
		return found, nil
	}
	madeUp := identity.MadeUp(lookup.ID, found, lookup.Confirms(found), func(id string) map[string]any {
		control := lookup
		control.ID = id
		anything, _ := s.lookOnce(ctx, by, control)
		return anything
	})
	if madeUp {
		return nil, nil
	}
	return found, nil
}

func (s *sentry) lookOnce(ctx context.Context, by provider.Probe, lookup identity.Lookup) (map[string]any, error) {
	if lookup.ID != "" && lookup.Region != "" && s.dialect.InRegion != nil && s.dialect.Holds(lookup.Type) {
		lookup.ID = s.dialect.InRegion(lookup.ID, lookup.Region)
	}
	found, err := by.Look(ctx, lookup)
	if resource.IsFinal(err) && absent.MatchString(err.Error()) {
		return nil, nil
	}
	return found, err
}

package worker

import (
	"context"
	"encoding/json"
	"strings"

	"github.com/rigger/rigger/internal/cloud"
	"github.com/rigger/rigger/internal/identity"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/worker/internal/provider"
)

// look asks a provider for one object. It returns nil if there is none.
//
// Some imports succeed whatever they are given: that of a Vault policy makes one up, and that of a database returns the
// region's only one. So an answer is compared with that for an id which nothing has.
func (s *sentry) look(ctx context.Context, by provider.Probe, lookup identity.Lookup) (map[string]any, error) {
	found, err := s.lookOnce(ctx, by, lookup)
	if err != nil || found == nil || lookup.Guessed && !lookup.Confirms(found) {
		return nil, err
	}
	if lookup.ID == "" || lookup.Query != nil {
		return found, nil
	}
	control := lookup
	control.ID += "-" + s.run.ID[:8]
	anything, _ := s.lookOnce(ctx, by, control) // Any failure shows that the id matters.
	if anything != nil && isMadeUp(lookup, found, control.ID, anything) {
		return nil, nil
	}
	return found, nil
}

func isMadeUp(lookup identity.Lookup, found map[string]any, controlID string, anything map[string]any) bool {
	// Both were decoded from JSON or its like.
	answer, _ := json.Marshal(found)
	control, _ := json.Marshal(anything)
	// One object can read differently twice, as a database's latest restorable time does.
	id := cloud.Text(found, "id")
	if string(answer) == string(control) || id != "" && id == cloud.Text(anything, "id") {
		return !lookup.Confirms(found)
	}
	return string(answer) == strings.ReplaceAll(string(control), controlID, lookup.ID)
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

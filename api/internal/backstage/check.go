package backstage

import (
	"context"

	"github.com/go-jose/go-jose/v4"

	"github.com/rigger/rigger/internal/resource"
)

// Check confirms that the portal serves the keys that sign its users' identities.
func (v *Verifier) Check(ctx context.Context) error {
	if _, err := getJSON(ctx, v.auth.url, "", new(jose.JSONWebKeySet)); err != nil {
		return resource.Errorf(resource.CodeUnavailable, "Backstage's keys cannot be read: %v.", err).
			WithHint("Set backstage.url to the backend's base address, without /api, and let Rigger past any sign-in proxy.")
	}
	return nil
}

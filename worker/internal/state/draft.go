package state

import (
	"context"
	"fmt"

	"github.com/rigger/rigger/internal/resource"
)

// StoreDraft stores the state that is being served, and with it the providers that it was drafted for. So the resource
// is never held to a provider that cannot read its state.
func (k *Keeper) StoreDraft(ctx context.Context, providers resource.Providers) error {
	k.mu.Lock()
	defer k.mu.Unlock()
	version, _, err := versionOf(k.current)
	if err != nil {
		return err
	}
	version.Rescued, version.Providers, version.Blueprint = true, providers, k.blueprint
	if err := k.Store.SaveState(ctx, k.Tenure.Lease, version); err != nil {
		return fmt.Errorf("storing the state: %w", err)
	}
	k.readdressed = false
	return nil
}

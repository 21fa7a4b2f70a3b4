package servicetest

import (
	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/internal/pins"
	"github.com/rigger/rigger/internal/work"
)

// Stock gives the world's worker a mirror, and so has it choose providers.
func (w *World) Stock(mirror pins.Mirror) {
	require.NoError(w.T, w.Store.ReportMirror(w.T.Context(), "", "world", mirror))
}

// chooseProviders does as a worker would, if the world has a mirror.
func (w *World) chooseProviders(a *Attempt) {
	mirror, err := w.Store.Mirrors(w.T.Context())
	if err != nil || mirror == nil {
		return
	}
	bp, err := w.Catalog.Blueprint(w.T.Context(), a.Wanted.BlueprintDigest)
	require.NoError(w.T, err)
	a.Providers = pins.ByName(pins.Choice{
		Needs: w.Catalog.Needs(bp, a.Wanted.Vendor()), Held: a.Resource.Providers, Run: a.Run,
		MovesBlueprint: bp.Digest != a.Resource.BlueprintDigest,
	}.From(mirror))
}

// storeLowered stores the state that comes with providers which go back.
func (w *World) storeLowered(a *Attempt) {
	if a.Resource.Providers.LoweredBy(a.Providers) {
		state := work.State{Data: []byte(`{"version": 4}`), Rescued: true, Providers: a.Providers}
		require.NoError(w.T, a.Control.SaveState(w.T.Context(), a.Lease, state))
	}
}

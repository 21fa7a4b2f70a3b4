package worker

import (
	"context"
	"runtime/debug"

	"github.com/rigger/rigger/internal/blueprint"
	"github.com/rigger/rigger/internal/cloud"
)

// warm fills the provider cache for each blueprint. A run that comes meanwhile waits for the same entry.
func (w *worker) warm(ctx context.Context, blueprints ...*blueprint.Blueprint) {
	// The whole schema passes through memory on its way to disk.
	defer debug.FreeOSMemory()
	for _, b := range blueprints {
		if err := w.program.Warm(ctx, b.Files, w.clouds.Of(b.Vendor()).Provider(cloud.Target{}, cloud.Labels{})); err != nil && ctx.Err() == nil {
			w.log.Warn("the fast path is not ready for a blueprint", "blueprint", b.Name, "error", err)
		}
	}
}

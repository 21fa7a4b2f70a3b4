package servicetest

import (
	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/internal/resource"
)

// Advance does the API's part once: it moves every batch on, and gives each create its repository.
func (w *World) Advance() {
	w.T.Helper()
	ctx := w.T.Context()
	ids, err := w.Store.UnfinishedBatches(ctx)
	require.NoError(w.T, err)
	for _, id := range ids {
		require.NoError(w.T, w.Batches.Advance(ctx, id))
		b := w.Batch(id)
		if b.RunID != "" {
			w.giveRepository(b.RunID)
		}
		for _, item := range b.Items {
			if item.Status.Live() && item.RunID != "" && item.Member == "" {
				w.giveRepository(item.RunID)
			}
		}
	}
}

func (w *World) giveRepository(runID string) {
	run, err := w.Store.Run(w.T.Context(), runID)
	require.NoError(w.T, err)
	res := w.Get(run.ResourceID)
	if run.AwaitsRepository(res) && !run.Status.Finished() {
		require.NoError(w.T,
			w.Repositories.RepositoryReady(w.T.Context(), res.ID, res.Repo, "http://127.0.0.1/infra/"+res.Name, ""))
	}
}

// Drain plays the API and a worker until nothing moves. fates has, by name, those of the turns that do not complete.
// It returns the runs in the order of their attempts.
func (w *World) Drain(fates map[string]Fate) (runs []*resource.Run) {
	w.T.Helper()
	ctx := w.T.Context()
	// A batch within a batch takes a pass of each to be heard of.
	for idle := 0; idle < 3; idle++ {
		w.Advance()
		a, err := Claim(ctx, w.Service)
		require.NoError(w.T, err)
		if a == nil {
			continue
		}
		fate := fates[a.Resource.Name]
		if a.Run.Background && fate != FailsPlanning {
			fate = Completes
		}
		require.NoError(w.T, a.Load(ctx))
		require.NoError(w.T, w.Play(a, fate))
		run, err := w.Ledger.Run(ctx, a.Run.ID)
		require.NoError(w.T, err)
		runs, idle = append(runs, run), -1
	}
	return runs
}

// Batch reads a batch as it is stored.
func (w *World) Batch(id string) *resource.Batch {
	w.T.Helper()
	b, err := w.Store.Batch(w.T.Context(), id)
	require.NoError(w.T, err)
	return b
}

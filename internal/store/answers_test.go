package store_test

import (
	"context"
	"fmt"
	"log/slog"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/riverqueue/river"
	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/internal/store"
)

func TestOneOwnersListingsWaitBehindAnothers(t *testing.T) {
	b := newBench(t)
	conn := must(pgx.Connect(t.Context(), b.svc.Config.Database.URL))
	defer func() { _ = conn.Close(t.Context()) }()
	owners := []string{"busy", "busy", "busy", "quiet"}
	answers := make(chan error, len(owners))
	for i, owner := range owners {
		job := store.SnapshotsJob{ResourceID: fmt.Sprint(i), Owner: owner}
		go func() { answers <- b.Ask(t.Context(), job, new(string)) }()
		require.Eventually(t, func() bool {
			var queued int
			err := conn.QueryRow(t.Context(), `SELECT count(*) FROM river_job WHERE kind = 'snapshots'`).Scan(&queued)
			return err == nil && queued > i
		}, time.Minute, 5*time.Millisecond)
	}

	served := make(chan string, len(owners))
	workers := river.NewWorkers()
	river.AddWorker(workers, river.WorkFunc(func(ctx context.Context, job *river.Job[store.SnapshotsJob]) error {
		served <- job.Args.Owner
		return river.RecordOutput(ctx, "listed")
	}))
	queue := must(b.Consumer(workers, map[string]int{store.ListingQueue: 1}, false, slog.New(slog.DiscardHandler)))
	require.NoError(t, queue.Start(t.Context()))
	var order []string
	for range owners {
		require.NoError(t, <-answers)
		order = append(order, <-served)
	}
	require.NoError(t, queue.Stop(t.Context()))
	require.Equal(t, []string{"busy", "quiet", "busy", "busy"}, order)
}

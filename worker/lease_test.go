package worker

import (
	"context"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/internal/config"
	"github.com/rigger/rigger/internal/service"
	"github.com/rigger/rigger/internal/service/servicetest"
	"github.com/rigger/rigger/internal/store"
)

// leasing returns a claimed run, and a worker that can keep its lease.
func leasing(t *testing.T) (*worker, *service.Attempt) {
	t.Parallel()
	svc := servicetest.New(t, func(c *config.Config) { c.Worker.Lease = time.Minute })
	servicetest.Queue(t, svc, "web-1", "group:default/team-a")
	attempt, err := svc.Claim(t.Context())
	require.NoError(t, err)
	return &worker{service: svc, config: svc.Config, watcher: svc.Store.Watch(t.Context()), working: t.Context()}, attempt
}

func TestACancelStopsTheWorkAndKeepsTheLease(t *testing.T) {
	w, attempt := leasing(t)
	tenure := w.keepLease(attempt, time.Now())
	defer tenure.release()
	_, err := w.service.Approvals.Cancel(t.Context(), servicetest.Admin, attempt.RunID)
	require.NoError(t, err)
	<-tenure.wanted.Done()
	require.ErrorIs(t, context.Cause(tenure.wanted), service.ErrCancelled)
	require.NoError(t, tenure.working.Err())
	require.True(t, tenure.safe())
}

func TestATakeoverEndsEverything(t *testing.T) {
	w, attempt := leasing(t)
	require.NoError(t, w.service.Store.InTx(t.Context(), func(tx *store.Tx) error { return tx.FreeAfter(t.Context(), attempt.RunID, -time.Second) }))
	successor, err := w.service.Claim(t.Context())
	require.NoError(t, err)
	tenure := w.keepLease(attempt, time.Now())
	defer tenure.release()
	require.NoError(t, successor.Enter(t.Context(), "prepare"))
	<-tenure.held.Done()
	require.ErrorIs(t, context.Cause(tenure.wanted), store.ErrLeaseLost)
	require.False(t, tenure.safe())
}

func TestAWorkerThatThawsKnowsAtOnceThatItIsLate(t *testing.T) {
	w, attempt := leasing(t)
	tenure := w.keepLease(attempt, time.Now().Add(-50*time.Second))
	defer tenure.release()
	require.False(t, tenure.safe(), "it stops short of the lease's end")
}

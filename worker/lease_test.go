package worker

import (
	"context"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/internal/config"
	"github.com/rigger/rigger/internal/service"
	farside "github.com/rigger/rigger/internal/service/attempt"
	"github.com/rigger/rigger/internal/service/servicetest"
	"github.com/rigger/rigger/internal/store"
	"github.com/rigger/rigger/internal/work"
)

// leasing returns a claimed run, and a worker that can keep its lease.
func leasing(t *testing.T) (*service.Service, *Worker, *attempt) {
	t.Parallel()
	svc := servicetest.New(t, func(c *config.Config) { c.Worker.Lease = time.Minute })
	servicetest.Queue(t, svc, "web-1", "group:default/team-a")
	control := farside.New(svc, svc.Store.Watch(t.Context()))
	claim, err := control.Claim(t.Context())
	require.NoError(t, err)
	return svc, New(t.Context(), Options{Config: svc.Config, Control: control}, nil), newAttempt(control, *claim)
}

func TestACancelStopsTheWorkAndKeepsTheLease(t *testing.T) {
	svc, w, attempt := leasing(t)
	tenure := w.keepLease(attempt, time.Now())
	defer tenure.release()
	_, err := svc.Approvals.Cancel(t.Context(), servicetest.Admin, attempt.Run.ID)
	require.NoError(t, err)
	<-tenure.wanted.Done()
	require.ErrorIs(t, context.Cause(tenure.wanted), work.ErrCancelled)
	require.NoError(t, tenure.working.Err())
	require.True(t, tenure.safe())
}

func TestATakeoverEndsEverything(t *testing.T) {
	svc, w, attempt := leasing(t)
	require.NoError(t, svc.Store.InTx(t.Context(), func(tx *store.Tx) error { return tx.FreeAfter(t.Context(), attempt.Run.ID, -time.Second) }))
	successor, err := w.control.Claim(t.Context())
	require.NoError(t, err)
	tenure := w.keepLease(attempt, time.Now())
	defer tenure.release()
	require.NoError(t, w.control.Enter(t.Context(), successor.Lease, "prepare"))
	<-tenure.held.Done()
	require.ErrorIs(t, context.Cause(tenure.wanted), work.ErrLeaseLost)
	require.False(t, tenure.safe())
}

func TestAWorkerThatThawsKnowsAtOnceThatItIsLate(t *testing.T) {
	_, w, attempt := leasing(t)
	tenure := w.keepLease(attempt, time.Now().Add(-50*time.Second))
	defer tenure.release()
	require.False(t, tenure.safe(), "it stops short of the lease's end")
}

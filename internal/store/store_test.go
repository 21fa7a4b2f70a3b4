package store_test

import (
	"errors"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/service"
	"github.com/rigger/rigger/internal/service/servicetest"
	"github.com/rigger/rigger/internal/store"
)

const teamA, teamB = "group:default/team-a", "group:default/team-b"

// bench is an empty database. Rows come from the service, so that they are as production writes them.
type bench struct {
	*store.Store
	t   *testing.T
	svc *service.Service
}

func newBench(t *testing.T) bench {
	t.Parallel()
	svc := servicetest.New(t)
	return bench{svc.Store, t, svc}
}

func (b bench) queue(name, owner string) *resource.Run {
	return servicetest.Queue(b.t, b.svc, name, owner)
}

func (b bench) inTx(fn func(*store.Tx) error) { require.NoError(b.t, b.InTx(b.t.Context(), fn)) }

// claim returns nil if no run is free.
func (b bench) claim() *servicetest.Attempt {
	attempt, err := servicetest.Claim(b.t.Context(), b.svc)
	require.NoError(b.t, err)
	return attempt
}

func (b bench) lapse(runID string) {
	b.inTx(func(tx *store.Tx) error { return tx.FreeAfter(b.t.Context(), runID, -time.Second) })
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestOneProcessGetsEachTurn(t *testing.T) {
	b := newBench(t)
	var turns atomic.Int32
	var processes errgroup.Group
	for range 10 {
		processes.Go(func() error {
			due, err := b.TakeTurn(t.Context(), "sweep", time.Hour)
			if due {
				turns.Add(1)
			}
			return err
		})
	}
	require.NoError(t, processes.Wait())
	require.EqualValues(t, 1, turns.Load())
	require.True(t, must(b.TakeTurn(t.Context(), "retention", time.Hour)), "each task has turns of its own")
	require.True(t, must(b.TakeTurn(t.Context(), "sweep", time.Minute)), "a shortened interval holds at once")
}

func TestAFailedTransactionLeavesNothing(t *testing.T) {
	b, refusal := newBench(t), errors.New("no")
	require.ErrorIs(t, b.InTx(t.Context(), func(tx *store.Tx) error {
		require.NoError(t, tx.Audit(t.Context(), servicetest.Admin, resource.AuditEntry{Action: "state.pull"}))
		return refusal
	}), refusal)
	require.Empty(t, must(b.AuditEntries(t.Context(), store.AuditFilter{}, store.Paging{Limit: 10})).Items)
}

func TestTheForgesBudgetIsSpentAndPaused(t *testing.T) {
	b := newBench(t)
	spend := func(depth time.Duration, pauses ...string) time.Duration {
		return must(b.SpendWrite(t.Context(), time.Hour, depth, pauses))
	}
	require.Zero(t, spend(2*time.Hour))
	require.Zero(t, spend(2*time.Hour))
	require.InDelta(t, time.Hour, spend(2*time.Hour), float64(10*time.Minute))

	require.NoError(t, b.PauseWrites(t.Context(), "secondary", 5*time.Hour))
	require.NoError(t, b.PauseWrites(t.Context(), "secondary", time.Second))
	require.Greater(t, spend(99*time.Hour, "secondary"), 4*time.Hour, "a shorter pause does not end a longer one")
	require.Zero(t, spend(99*time.Hour, "another"))
}

func TestOnlyALiveTokenIsValid(t *testing.T) {
	b, ctx := newBench(t), t.Context()
	insert := func(hash string, life time.Duration) string {
		token := &resource.Token{ID: uuid.NewString(), User: "user:default/a", Groups: []string{}, CreatedAt: time.Now(), ExpiresAt: time.Now().Add(life)}
		require.NoError(t, b.InsertToken(ctx, token, []byte(hash)))
		return token.ID
	}
	live := insert("live", time.Hour)
	insert("expired", -time.Second)
	require.ErrorIs(t, b.RevokeToken(ctx, live, "user:default/b"), store.ErrNotFound)
	require.ErrorIs(t, b.RevokeToken(ctx, "no id", ""), store.ErrNotFound)
	require.Equal(t, live, must(b.ValidToken(ctx, []byte("live"))).ID)
	require.NoError(t, b.RevokeToken(ctx, live, "user:default/a"))
	for _, hash := range []string{"live", "expired", "unknown"} {
		_, err := b.ValidToken(ctx, []byte(hash))
		require.ErrorIs(t, err, store.ErrNotFound, hash)
	}
}

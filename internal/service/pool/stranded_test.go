package pool_test

import (
	"testing"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/service/attempt"
	st "github.com/rigger/rigger/internal/service/servicetest"
	"github.com/rigger/rigger/internal/store"
	"github.com/rigger/rigger/internal/work"
)

type worker struct {
	work.Worker
	*attempt.Control
}

// join has a worker report, with one slot and roles for some accounts. Without a token it has a database.
func (w world) join(token *resource.IssuedPoolToken, accounts ...string) worker {
	joined := worker{
		work.Worker{ID: uuid.NewString(), Slots: 1, Accounts: map[string]string{}}, attempt.New(w.Service, new(store.Watcher)),
	}
	for _, name := range accounts {
		joined.Accounts[name] = w.Config.Accounts[name].ID
	}
	if token != nil {
		bearer, err := w.Pools.Authenticate(w.T.Context(), token.Secret)
		require.NoError(w.T, err)
		joined.Control = joined.For(bearer)
	}
	require.NoError(w.T, joined.Report(w.T.Context(), joined.Worker))
	return joined
}

// pass makes every worker's report, and every run's wait or lease, older.
func (w world) pass(interval string) {
	conn, err := pgx.Connect(w.T.Context(), w.Config.Database.URL)
	require.NoError(w.T, err)
	defer conn.Close(w.T.Context())
	_, err = conn.Exec(w.T.Context(), `
		WITH older AS (UPDATE workers SET seen_at = seen_at - $1::interval) UPDATE runs SET free_at = free_at - $1::interval`,
		interval)
	require.NoError(w.T, err)
}

func (w world) placed(run *resource.Run) *resource.Run {
	run, err := w.Store.Run(w.T.Context(), run.ID)
	require.NoError(w.T, err)
	require.NoError(w.T, w.Pools.Place(w.T.Context(), run))
	return run
}

// why is empty unless the run is stranded.
func (w world) why(run *resource.Run) string {
	if cause := w.placed(run).Stranded; cause != nil {
		return cause.Message
	}
	return ""
}

func (w world) workforce() *resource.Workforce {
	force, err := w.Pools.Workforce(w.T.Context(), st.Admin)
	require.NoError(w.T, err)
	return force
}

func TestARunThatNoWorkerCanTakeSaysWhatIsMissing(t *testing.T) {
	w := newWorld(t)
	run := st.Queue(t, w.Service, "web", st.TeamA)
	require.Empty(t, w.why(run), "a worker may be restarting")
	w.pass("5s")
	w.join(nil, "prod")
	require.Equal(t, "No worker is present for the account main.", w.why(run))
	force := w.workforce()
	require.Equal(t, []any{1, 1, []string{"main"}}, []any{force.Stranded.Waiting, force.Queue.Waiting, force.Unserved})

	token := w.create("both", "main", "prod")
	require.Equal(t, "The pool both, which does the work of the account main, has no worker.", w.why(run))
	force = w.workforce()
	require.Equal(t, []int{0, 1}, []int{force.Queue.Waiting, force.Pools[0].Queue.Waiting})
	w.join(token)
	require.Equal(t, "The workers of the pool both are shutting down, or have no role for the account main.", w.why(run))
	w.join(token, "prod")
	require.Equal(t, "No worker of the pool both has a role for the account main.", w.why(run))
	require.Equal(t, w.placed(run).Stranded, w.workforce().Cause)
	w.join(token, "main")
	require.Empty(t, w.why(run))

	w.rotate("both", "1h")
	require.Empty(t, w.why(run))
	require.True(t, w.status("both").Workers[0].OldToken)
	require.NoError(t, w.Pools.Revoke(t.Context(), st.Admin, "both", token.ID))
	require.Contains(t, w.why(run), "has no worker", "a worker whose token has ended takes nothing")

	w.pass("1m")
	require.Len(t, w.status("both").Workers, 2, "only the one that was shutting down is forgotten")
}

func TestAWaitForASlotIsNoFaultUntilTheWorkerFallsSilent(t *testing.T) {
	w, ctx := newWorld(t), t.Context()
	only := w.join(w.create("dev", "main"), "main")
	first, second := st.Queue(t, w.Service, "first", st.TeamA), st.Queue(t, w.Service, "second", st.TeamA)
	claim, err := only.Claim(ctx, only.Worker)
	require.NoError(t, err)
	require.Equal(t, first.ID, claim.Run.ID)
	w.pass("10s")
	require.Empty(t, w.why(first)+w.why(second))
	status := w.status("dev")
	require.Equal(t, []int{1, 1}, []int{status.Workers[0].Busy, status.Queue.Waiting})
	require.Zero(t, w.workforce().Stranded.Waiting)

	w.pass("2m")
	require.Contains(t, w.why(first), "has no worker", "its lease has run out")
	require.Contains(t, w.why(second), "has no worker")
	require.False(t, w.status("dev").Workers[0].Present)

	require.ErrorContains(t, w.Pools.Delete(ctx, st.Admin, "dev", false), "The pool dev is running first.")
	require.NoError(t, w.Pools.Delete(ctx, st.Admin, "dev", true))
	require.Equal(t, []string{"dev", ""}, []string{w.placed(first).Pool, w.placed(second).Pool})
	w.Ends(st.Completes, resource.RunSucceeded)
	require.Empty(t, w.placed(first).Pool, "a worker with a database took it over")
}

func TestAStackAndItsBatchAreStrandedWithAMember(t *testing.T) {
	w := newWorld(t)
	st.PublishStack(t, w.Service, "name: queues\nmembers: {jobs: {blueprint: aws-sqs-queue}}")
	run, err := w.Try(st.DevB, st.Made("queues", nil))
	require.NoError(t, err)
	w.Advance()
	w.pass("5s")
	require.Equal(t, "No worker is present for the account main.", w.why(run))
	batch := w.Batch(w.placed(run).LeadsBatchID)
	require.NoError(t, w.Pools.PlaceBatch(t.Context(), batch))
	require.Equal(t, w.placed(run).Stranded, batch.Stranded)

	w.join(nil, "main")
	require.Empty(t, w.why(run))
}

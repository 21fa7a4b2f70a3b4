package batch_test

import (
	"errors"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/internal/config"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/service/batch"
	"github.com/rigger/rigger/internal/service/request"
	st "github.com/rigger/rigger/internal/service/servicetest"
	"github.com/rigger/rigger/internal/store"
)

const pair = `name: pair
inputs:
  size: {default: t3.nano}
members:
  a:
    blueprint: aws-ec2
    inputs: {instance_type: "${inputs.size}"}
  b:
    blueprint: aws-ec2
    inputs: {instance_type: t3.nano}
    references: {security_group_ids: a.security_group_id}
`

func withQuota(c *config.Config) { c.Defaults.MaxResources = 100 }

// collide does some work while a single request holds a name. Once the work waits, the request takes the locks that
// come after a resource's. If the work has one of those by then, PostgreSQL finds a deadlock and fails one of the two.
func (w world) collide(name string, work func() error) {
	w.T.Helper()
	ctx, ended := w.T.Context(), make(chan error, 1)
	watcher, err := pgx.Connect(ctx, w.Config.Database.URL)
	require.NoError(w.T, err)
	defer watcher.Close(ctx)
	err = w.Store.InTx(ctx, func(tx *store.Tx) error {
		if _, err := tx.LockName(ctx, name); err != nil {
			return err
		}
		go func() { ended <- work() }()
		require.Eventually(w.T, func() (waits bool) {
			err := watcher.QueryRow(ctx, `
				SELECT count(*) > 0 FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'`).Scan(&waits)
			return err == nil && waits
		}, time.Minute, 5*time.Millisecond)
		if err := tx.LockReferences(ctx); err != nil {
			return err
		}
		_, err := tx.Usage(ctx, resource.Scope{Owner: st.TeamA}, w.Get(name).ID)
		return err
	})
	require.NoError(w.T, errors.Join(err, <-ended))
}

func (w world) advancing(id string) func() error {
	return func() error { return w.Batches.Advance(w.T.Context(), id) }
}

func TestAPassDoesNotDeadlockWithARequestForALaterItem(t *testing.T) {
	w := staged(t, withQuota)
	w.made(chain("dev"))
	// Once a is resized, b and then c turn out to have nothing to change.
	resized := chain("dev")
	resized.Entries[2] = machine("a", "dev", "t3.small")
	id := w.open(resized)
	w.Ends(st.Completes, resource.RunSucceeded)
	w.Advance()
	w.Ends(st.Completes, resource.RunSucceeded)

	w.collide("c", w.advancing(id))
	require.Equal(t, resource.BatchSucceeded, w.Batch(id).Status)
}

func TestAStackDoesNotDeadlockWithARequestForItsMember(t *testing.T) {
	w := staged(t, withQuota, st.WithPublishers)
	st.PublishStack(t, w.Service, pair)
	asked := st.VM("shop", "dev", nil)
	asked.Blueprint = "pair"
	_, err := w.Try(st.DevA, asked)
	require.NoError(t, err)
	w.Drain(nil)

	for _, asked := range []resource.Request{
		{Action: resource.Apply, Name: "shop", Inputs: map[string]any{"size": "t3.small"}},
		{Action: resource.Destroy, Name: "shop"},
	} {
		var accepted *resource.Submission
		w.collide("shop-b", func() (err error) {
			accepted, err = w.Requests.Submit(t.Context(), st.DevA, request.Order{Request: asked})
			return err
		})
		for planned := true; planned; {
			planned = w.Work(st.Completes) != nil
		}
		w.collide("shop-a", w.advancing(accepted.Run.LeadsBatchID))
		w.reaches(accepted.Run.LeadsBatchID, resource.BatchSucceeded, nil)
	}
}

func TestBusyItemsArePassedOverWithoutAJobForEach(t *testing.T) {
	w := staged(t)
	sized := func(size string) (entries []batch.Entry) {
		for _, name := range []string{"a", "b", "c", "d"} {
			entries = append(entries, machine(name, "prod", size))
		}
		return entries
	}
	w.made(file(sized("t3.nano")...))
	narrow := file(sized("t3.small")...)
	narrow.Width = 1
	id := w.open(narrow)
	w.reaches(id, resource.BatchWaiting, nil)
	for _, name := range []string{"a", "b", "c"} {
		w.Hold(st.DevA, st.Typed(name, "t3.micro"))
	}
	require.NoError(t, w.approve(st.LeadA, id))
	require.Equal(t, []string{"d"}, w.reaches(id, resource.BatchRunning, nil))

	conn, err := pgx.Connect(t.Context(), w.Config.Database.URL)
	require.NoError(t, err)
	defer conn.Close(t.Context())
	jobsEver := func() (count int) {
		require.NoError(t, conn.QueryRow(t.Context(), `SELECT last_value FROM river_job_id_seq`).Scan(&count))
		return count
	}
	before := jobsEver()
	w.Advance()
	require.Equal(t, before, jobsEver(), "a job would do the same again at once, for ever")
}

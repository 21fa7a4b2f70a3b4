package ledger_test

import (
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/internal/drift"
	"github.com/rigger/rigger/internal/resource"
	st "github.com/rigger/rigger/internal/service/servicetest"
	"github.com/rigger/rigger/internal/store"
)

// titlesIn returns those of all runs, oldest first.
func titlesIn(w *st.World) (titles []string) {
	page, err := w.Store.Runs(w.T.Context(), store.RunFilter{}, store.Paging{Limit: 100})
	require.NoError(w.T, err)
	for _, run := range page.Items {
		titles = append([]string{run.Title}, titles...)
	}
	return titles
}

func TestEachRunSaysWhatItDoes(t *testing.T) {
	w := st.NewWorld(t)
	resizeByHand := func(decision string) {
		id := w.Get("web").ID
		w.Cloud[id] = st.Machine{Type: "t3.nano", Owner: st.TeamB, Power: resource.PowerRunning}
		w.Do(st.DevB, resource.Request{Action: resource.Check, Name: "web"})
		_, err := drift.Decide(t.Context(), w.Service, st.DevB, "web", "", resource.DriftDecision{Decision: decision})
		require.NoError(t, err)
		w.Ends(st.Completes, resource.RunSucceeded)
	}
	w.Run(st.DevB, st.Creation("web", st.TeamB, "t3.nano"), st.FailsPlanning, resource.RunFailed)
	w.Do(st.DevB, resource.Request{Name: "web"})
	w.Run(st.DevB, st.Typed("web", "t3.small"), st.FailsPlanning, resource.RunFailed)
	w.Do(st.DevB, st.Typed("web", "t3.micro"))
	w.Do(st.DevB, resource.Request{Name: "web", Protected: new(true)})
	w.Do(st.DevB, resource.Request{Name: "web", Protected: new(false), Inputs: map[string]any{"disk_size_gb": 30}})
	w.Do(st.DevB, resource.Request{Name: "web"})
	w.Do(st.DevB, resource.Request{Name: "web", TTL: "2h"})
	w.Do(st.DevB, resource.Request{
		Name: "web", Description: new("A shop."), Tags: []string{"shop"}, SharedWith: []string{st.TeamA},
	})
	resizeByHand("revert")
	resizeByHand("ignore")
	w.Do(st.DevB, resource.Request{Action: resource.Stop, Name: "web"})
	w.Do(st.DevB, resource.Request{Action: resource.Destroy, Name: "web"})

	want := []string{
		"Create", "Create", "Resize to t3.small", "Resize to t3.micro", "Protect",
		"Lift protection and change disk_size_gb", "Apply again", "Change the expiry",
		"Share, change the description and more",
		"Check for drift", "Revert drift", "Check for drift", "Ignore drift", "Stop", "Destroy",
	}
	require.Equal(t, want, titlesIn(w))

	conn, err := pgx.Connect(t.Context(), w.Config.Database.URL)
	require.NoError(t, err)
	defer conn.Close(t.Context())
	_, err = conn.Exec(t.Context(), `UPDATE runs SET title = ''`)
	require.NoError(t, err)
	require.Equal(t, want, titlesIn(w), "runs that were stored without a title")
}

func TestAWaitingForgetIsNotCalledAnApply(t *testing.T) {
	w := st.Reviewed(t)
	_, run, err := w.Edits.Forget(t.Context(), st.DevA, "web", st.InstanceAddress)
	require.NoError(t, err)
	require.Equal(t, "Forget aws_instance.this", run.Title)
	run.Conceal()
	require.NotContains(t, run.Title, st.InstanceAddress)
}

func TestACancelKeepsItsCommentAndItsTime(t *testing.T) {
	w := st.NewWorld(t)
	w.Do(st.DevA, st.Creation("web", st.TeamA, "t3.nano"))
	run, err := w.Approvals.Cancel(t.Context(), st.DevA, w.Hold(st.DevA, st.Typed("web", "t3.medium")).ID, " Wrong size.\r\n")
	require.NoError(t, err)
	require.Equal(t, "Wrong size.", run.CancelComment)
	require.Equal(t, run.FinishedAt, run.CancelledAt)
	require.Equal(t, "Wrong size.", w.Told()[2].Description)

	attempt := w.Claimed(st.DevA, resource.Request{Name: "web"})
	_, err = w.Approvals.Cancel(t.Context(), st.DevA, attempt.Run.ID, "First.")
	require.NoError(t, err)
	run, err = w.Approvals.Cancel(t.Context(), st.Admin, attempt.Run.ID, "")
	require.NoError(t, err)
	require.Equal(t, []string{st.DevA.User, "First."}, []string{run.CancelledBy, run.CancelComment})
}

func TestWhatNeverExistedIsToldFromWhatWasDestroyed(t *testing.T) {
	w := st.NewWorld(t)
	destroy := func(name string) { w.Do(st.DevB, resource.Request{Action: resource.Destroy, Name: name}) }
	queued, err := w.Try(st.DevB, st.Creation("cancelled", st.TeamB, "t3.nano"))
	require.NoError(t, err)
	_, err = w.Approvals.Cancel(t.Context(), st.DevB, queued.ID, "")
	require.NoError(t, err)
	w.Run(st.DevB, st.Creation("unplanned", st.TeamB, "t3.nano"), st.FailsPlanning, resource.RunFailed)
	destroy("unplanned")
	w.Run(st.DevB, st.Creation("half-made", st.TeamB, "t3.nano"), st.FailsHalfWay, resource.RunFailed)
	destroy("half-made")
	w.Do(st.DevB, st.Creation("made", st.TeamB, "t3.nano"))
	destroy("made")

	for name, never := range map[string]bool{"cancelled": true, "unplanned": true, "half-made": false, "made": false} {
		res := w.Get(name)
		require.Equal(t, []any{resource.Destroyed, never}, []any{res.Status, res.NeverCreated}, name)
	}
}

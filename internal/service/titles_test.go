package service_test

import (
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/internal/drift"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/service/servicetest"
	"github.com/rigger/rigger/internal/store"
)

// titles returns those of all runs, oldest first.
func (w *world) titles() (titles []string) {
	page, err := w.Store.Runs(w.t.Context(), store.RunFilter{}, store.Paging{Limit: 100})
	require.NoError(w.t, err)
	for _, run := range page.Items {
		titles = append([]string{run.Title}, titles...)
	}
	return titles
}

func TestEachRunSaysWhatItDoes(t *testing.T) {
	w := newWorld(t)
	resizeByHand := func(decision string) {
		id := w.get("web").ID
		w.cloud[id] = machine{Type: "t3.nano", Owner: teamB, Power: resource.PowerRunning}
		w.do(devB, resource.Request{Action: resource.Check, Name: "web"})
		_, err := drift.Decide(t.Context(), w.Service, devB, "web", "", resource.DriftDecision{Decision: decision})
		require.NoError(t, err)
		w.ends(completes, resource.RunSucceeded)
	}
	w.run(devB, creation("web", teamB, "t3.nano"), failsPlanning, resource.RunFailed)
	w.do(devB, resource.Request{Name: "web"})
	w.run(devB, typed("web", "t3.small"), failsPlanning, resource.RunFailed)
	w.do(devB, typed("web", "t3.micro"))
	w.do(devB, resource.Request{Name: "web", Protected: new(true)})
	w.do(devB, resource.Request{Name: "web", Protected: new(false), Inputs: map[string]any{"disk_size_gb": 30}})
	w.do(devB, resource.Request{Name: "web"})
	w.do(devB, resource.Request{Name: "web", TTL: "2h"})
	w.do(devB, resource.Request{
		Name: "web", Description: new("A shop."), Tags: []string{"shop"}, SharedWith: []string{teamA},
	})
	resizeByHand("revert")
	resizeByHand("ignore")
	w.do(devB, resource.Request{Action: resource.Stop, Name: "web"})
	w.do(devB, resource.Request{Action: resource.Destroy, Name: "web"})

	want := []string{
		"Create", "Create", "Resize to t3.small", "Resize to t3.micro", "Protect",
		"Lift protection and change disk_size_gb", "Apply again", "Change the expiry",
		"Share, change the description and more",
		"Check for drift", "Revert drift", "Check for drift", "Ignore drift", "Stop", "Destroy",
	}
	require.Equal(t, want, w.titles())

	conn, err := pgx.Connect(t.Context(), w.Config.Database.URL)
	require.NoError(t, err)
	defer conn.Close(t.Context())
	_, err = conn.Exec(t.Context(), `UPDATE runs SET title = ''`)
	require.NoError(t, err)
	require.Equal(t, want, w.titles(), "runs that were stored without a title")
}

func TestAWaitingForgetIsNotCalledAnApply(t *testing.T) {
	w := reviewed(t)
	_, run, err := w.Edits.Forget(t.Context(), devA, "web", instanceAddress)
	require.NoError(t, err)
	require.Equal(t, "Forget aws_instance.this", run.Title)
	run.Conceal()
	require.NotContains(t, run.Title, instanceAddress)
}

func TestACancelKeepsItsCommentAndItsTime(t *testing.T) {
	w := newWorld(t)
	w.do(devA, creation("web", teamA, "t3.nano"))
	run, err := w.Approvals.Cancel(t.Context(), devA, w.hold(devA, typed("web", "t3.medium")).ID, " Wrong size.\r\n")
	require.NoError(t, err)
	require.Equal(t, "Wrong size.", run.CancelComment)
	require.Equal(t, run.FinishedAt, run.CancelledAt)
	require.Equal(t, "Wrong size.", w.notices()[2].Description)

	attempt := w.claim(devA, resource.Request{Name: "web"})
	_, err = w.Approvals.Cancel(t.Context(), devA, attempt.Run.ID, "First.")
	require.NoError(t, err)
	run, err = w.Approvals.Cancel(t.Context(), servicetest.Admin, attempt.Run.ID, "")
	require.NoError(t, err)
	require.Equal(t, []string{devA.User, "First."}, []string{run.CancelledBy, run.CancelComment})
}

func TestWhatNeverExistedIsToldFromWhatWasDestroyed(t *testing.T) {
	w := newWorld(t)
	destroy := func(name string) { w.do(devB, resource.Request{Action: resource.Destroy, Name: name}) }
	queued, err := w.try(devB, creation("cancelled", teamB, "t3.nano"))
	require.NoError(t, err)
	_, err = w.Approvals.Cancel(t.Context(), devB, queued.ID, "")
	require.NoError(t, err)
	w.run(devB, creation("unplanned", teamB, "t3.nano"), failsPlanning, resource.RunFailed)
	destroy("unplanned")
	w.run(devB, creation("half-made", teamB, "t3.nano"), failsHalfWay, resource.RunFailed)
	destroy("half-made")
	w.do(devB, creation("made", teamB, "t3.nano"))
	destroy("made")

	for name, never := range map[string]bool{"cancelled": true, "unplanned": true, "half-made": false, "made": false} {
		res := w.get(name)
		require.Equal(t, []any{resource.Destroyed, never}, []any{res.Status, res.NeverCreated}, name)
	}
}

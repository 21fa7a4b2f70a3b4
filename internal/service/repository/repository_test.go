package repository_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/service/request"
	st "github.com/rigger/rigger/internal/service/servicetest"
	"github.com/rigger/rigger/internal/work"
)

func TestARefusedFirstCommitEndsACreateThatIsPlanning(t *testing.T) {
	w := st.NewWorld(t)
	queued, err := w.Requests.Submit(t.Context(), st.DevA, request.Order{Request: st.OnWeb(st.Creation("", st.TeamA, "t3.nano"))})
	require.NoError(t, err)
	attempt, err := st.Claim(t.Context(), w.Service)
	require.NoError(t, err)
	require.Nil(t, attempt, "the forge has not made the repository")

	require.NoError(t, w.Store.GiveHeadStart(t.Context(), queued.Run.ID))
	attempt, err = st.Claim(t.Context(), w.Service)
	require.NoError(t, err)
	require.NoError(t, w.Repositories.RepositoryRefused(t.Context(), queued.Run.ID, resource.Errorf(resource.CodeForbidden, "A ruleset forbids the push.")))
	require.ErrorIs(t, attempt.BeginApply(t.Context(), true), work.ErrLeaseLost)
	require.Equal(t, resource.Destroyed, w.Get(queued.Resource.Name).Status, "the name is free again")
}

func TestAFirstCommitWakesTheWorkerThatWaitsForIt(t *testing.T) {
	w := st.NewWorld(t)
	queued, err := w.Requests.Submit(t.Context(), st.DevA, request.Order{Request: st.OnWeb(st.Creation("", st.TeamA, "t3.nano"))})
	require.NoError(t, err)
	watcher := w.Store.Watch(t.Context())
	probe, stop := watcher.Subscribe("probe")
	defer stop()
	require.Eventually(t, func() bool { return w.Store.Announce(t.Context(), "probe") == nil && len(probe) > 0 }, time.Minute, 10*time.Millisecond)

	changed, stop := watcher.Subscribe(queued.Run.ID)
	defer stop()
	require.NoError(t, w.Repositories.RepositoryReady(t.Context(), queued.Resource.ID, queued.Resource.Repo, "http://127.0.0.1/infra/web", ""))
	require.Eventually(t, func() bool { return len(changed) > 0 }, time.Minute, 10*time.Millisecond)
}

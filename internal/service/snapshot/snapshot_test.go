package snapshot

import (
	"context"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/internal/resource"
	st "github.com/rigger/rigger/internal/service/servicetest"
	"github.com/rigger/rigger/internal/store"
	"github.com/rigger/rigger/internal/work"
)

type site struct {
	has   []resource.Backup
	asked int
}

func (s *site) Snapshots(context.Context, work.Site, string, []string) ([]resource.Backup, error) {
	s.asked++
	return s.has, nil
}

func TestAWholeSiteIsSearchedOnlyForAResourceThatHasEnded(t *testing.T) {
	w := st.NewWorld(t)
	id := w.Do(st.DevA, st.Creation("orders", st.TeamA, "t3.micro")).ResourceID
	own := resource.Backup{Name: "own", Labelled: resource.Holder{ResourceID: id}}
	cloud := &site{has: []resource.Backup{{Name: "another's"}, own}}
	list := func() []resource.Backup {
		listing, err := Gather(t.Context(), w.Service, cloud, store.SnapshotsJob{ResourceID: id})
		require.NoError(t, err)
		return listing.Items
	}
	require.Empty(t, list())
	require.Zero(t, cloud.asked)
	w.Do(st.DevA, resource.Request{Action: resource.Destroy, Name: "orders"})
	require.Equal(t, []resource.Backup{own}, list())
}

func TestAnEarlierBearerOfTheNameAddsItsSnapshotsForTheSameOwner(t *testing.T) {
	w := st.NewWorld(t)
	final := resource.Backup{Name: "final", FullName: "full:final"}
	cloud := &site{has: []resource.Backup{final}}
	list := func(id string) []resource.Backup {
		listing, err := Gather(t.Context(), w.Service, cloud, store.SnapshotsJob{ResourceID: id})
		require.NoError(t, err)
		return listing.Items
	}
	destroy := resource.Request{Action: resource.Destroy, Name: "orders"}
	first := w.Do(st.DevA, st.Creation("orders", st.TeamA, "t3.micro")).ResourceID
	require.NoError(t, w.Store.NoteOrigins(t.Context(), first, []string{"db-1"}))
	w.Do(st.DevA, destroy)
	second := w.Do(st.DevA, st.Creation("orders", st.TeamA, "t3.micro")).ResourceID
	require.Equal(t, []resource.Backup{final}, list(second))

	w.Do(st.DevA, destroy)
	require.Empty(t, list(w.Do(st.DevB, st.Creation("orders", st.TeamB, "t3.micro")).ResourceID))
}

func TestARestoreDoesNotFollowANameThatAnotherHasTaken(t *testing.T) {
	w := st.NewWorld(t)
	w.Do(st.DevA, st.Creation("app", st.TeamA, "t3.micro"))
	request := st.Creation("orders", st.TeamA, "t3.micro")
	request.References = st.Following("orders", "app").References
	id := w.Do(st.DevA, request).ResourceID
	references := func() map[string]string {
		res, err := w.Store.Resource(t.Context(), id)
		require.NoError(t, err)
		bp, err := w.Catalog.Latest(t.Context(), w.Store.Queries, res.Blueprint)
		require.NoError(t, err)
		like, err := likeness(t.Context(), w.Service, res, bp)
		require.NoError(t, err)
		return like.References
	}
	w.Do(st.DevA, resource.Request{Action: resource.Destroy, Name: "orders"})
	require.Len(t, references(), 1)
	w.Do(st.DevA, resource.Request{Action: resource.Destroy, Name: "app"})
	w.Do(st.DevB, st.Creation("app", st.TeamB, "t3.micro"))
	require.Empty(t, references())
}

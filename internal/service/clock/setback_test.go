package clock_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/internal/config"
	"github.com/rigger/rigger/internal/resource"
	st "github.com/rigger/rigger/internal/service/servicetest"
	"github.com/rigger/rigger/internal/store"
)

func TestAnExpiryThatIsCalledOffComesAgain(t *testing.T) {
	w := st.NewWorld(t)
	w.Do(st.DevB, st.Creation("web", st.TeamB, "t3.nano"))
	w.Edit("web", func(res *resource.Resource) { res.ExpireAt(new(time.Now().Add(-time.Minute))) })
	require.NoError(t, w.Clock.Tick(t.Context()))
	_, err := w.Approvals.Cancel(t.Context(), st.DevB, w.Get("web").ActiveRunID, "")
	require.NoError(t, err)
	res := w.Get("web")
	require.True(t, res.ExpiresAt.After(time.Now()) && res.Expiry < resource.ExpiryFired)
	require.Contains(t, w.Told()[0].Description, "called off. It expires again")
}

func TestAnExpiryThatWasPutOffFiresLater(t *testing.T) {
	d := st.NewDesk(t, config.Guardrails{})
	d.Edit(func(res *resource.Resource) { res.Protected, res.ExpiresAt = true, new(time.Now().Add(-time.Minute)) })
	require.NoError(t, d.Clock.Tick(t.Context()))
	require.Equal(t, resource.Ready, d.Get().Status)
	require.True(t, d.Get().ExpiresAt.After(time.Now()))

	d.Edit(func(res *resource.Resource) { res.Protected, res.ExpiresAt = false, new(time.Now().Add(-time.Minute)) })
	require.NoError(t, d.Clock.Tick(t.Context()))
	require.Equal(t, resource.Destroying, d.Get().Status)
}

func TestAnExpiryWhoseDestroyFailsComesAgain(t *testing.T) {
	d := st.NewDesk(t, config.Guardrails{})
	for _, begun := range []bool{false, true} {
		d.Edit(func(res *resource.Resource) { res.ExpiresAt = new(time.Now().Add(-time.Minute)) })
		require.NoError(t, d.Clock.Tick(t.Context()))
		require.Equal(t, resource.Destroying, d.Get().Status)
		attempt, status, drift := st.Claimed(t, d.Service), resource.Ready, resource.DriftNone
		if begun {
			st.Begin(t, attempt, true)
			status, drift = resource.Failed, resource.DriftUnknown
		}
		require.NoError(t, attempt.Abort(t.Context(), resource.Errorf("deletion_blocked", "It is full.")))
		require.NoError(t, d.Clock.Tick(t.Context()))
		res := d.Get()
		require.Equal(t, []any{status, drift}, []any{res.Status, res.Drift.Status})
		require.True(t, res.ExpiresAt.After(time.Now()))
	}
}

func TestOnlyTerraformsOwnUploadsReportADeletion(t *testing.T) {
	d := st.NewDesk(t, config.Guardrails{})
	res := d.Get()
	after := func(source string, ids ...string) (gone []string) {
		state := &store.State{StateVersion: resource.StateVersion{Source: source}, Sealed: []byte{0}, CloudIDs: ids}
		st.AddState(t, d.Service, res.ID, state)
		past, err := d.Store.Past(t.Context(), res.ID)
		require.NoError(t, err)
		atSite, err := d.Store.DeletedAt(t.Context(), store.Site{AccountID: res.AccountID, Region: res.Region}, time.Now().Add(-time.Hour))
		require.NoError(t, err)
		require.ElementsMatch(t, past.Deleted, atSite[res.ID])
		for _, id := range []string{"a", "b", "c"} {
			if past.Deleted.Has(id) {
				gone = append(gone, id)
			}
		}
		require.Len(t, past.Deleted, len(gone))
		return gone
	}
	require.Empty(t, after(store.StateUploaded, "a", "b", "c", ""))
	require.Empty(t, after(store.StateRejected))
	require.Equal(t, []string{"a"}, after(store.StateUploaded, "b", "c"))
	require.Empty(t, after(store.StateUploaded, "a", "b", "c"), "it was made again")
	require.Empty(t, after(store.StateRestored, "a", "b"), "what a restored state lacks is still alive")
	require.ElementsMatch(t, []string{"a", "b"}, after(store.StateUploaded))
}

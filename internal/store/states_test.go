package store_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/service/servicetest"
	"github.com/rigger/rigger/internal/store"
	"github.com/rigger/rigger/internal/work"
)

func (b bench) addState(resourceID, source string, cloudIDs ...string) {
	state := &store.State{StateVersion: resource.StateVersion{Source: source}, Sealed: []byte("sealed"), CloudIDs: cloudIDs}
	servicetest.AddState(b.t, b.svc, resourceID, state)
}

func TestARejectedStateIsKeptAndNeverCurrent(t *testing.T) {
	b, ctx := newBench(t), t.Context()
	id := b.queue("web-1", teamA).ResourceID
	for _, source := range []string{store.StateUploaded, store.StateRejected, store.StateRescued, store.StateRejected} {
		b.addState(id, source)
	}
	require.Equal(t, 3, must(b.State(ctx, id, 0)).Version)

	kept := func(before time.Time) (versions []int) {
		require.NoError(t, b.Prune(ctx, before))
		for _, state := range must(b.StateVersions(ctx, id, store.Paging{Limit: 10})).Items {
			versions = append(versions, state.Version)
		}
		return versions
	}
	require.Equal(t, []int{4, 3, 2, 1}, kept(time.Now().Add(-time.Hour)))
	require.Equal(t, []int{4, 3, 2}, kept(time.Now().Add(time.Hour)))
}

func TestOnlyTheProviderCanReportAnObjectGone(t *testing.T) {
	b := newBench(t)
	id := b.queue("web-1", teamA).ResourceID
	b.addState(id, store.StateUploaded, "deleted", "back", "rolled-back", "kept")
	b.addState(id, store.StateRejected)
	b.addState(id, store.StateUploaded, "rolled-back", "kept")
	b.addState(id, store.StateRestored, "kept")
	b.addState(id, store.StateUploaded, "back", "kept")
	require.Equal(t, work.Keys{work.Key("deleted")}, must(b.Past(t.Context(), id)).Deleted)
	require.NotContains(t, must(b.State(t.Context(), id, 0)).CloudIDs, "kept", "only digests are stored")
}

func TestWhatIsForgottenStaysSoPastTheRetention(t *testing.T) {
	b, ctx := newBench(t), t.Context()
	id := b.queue("web-1", teamA).ResourceID
	b.addState(id, store.StateUploaded, "forgotten", "kept")
	b.addState(id, store.StateRejected, "other")
	b.addState(id, store.StateForgotten, "kept")
	b.addState(id, store.StateUploaded, "kept", "successor")
	require.NoError(t, b.Prune(ctx, time.Now().Add(time.Hour)))
	require.Equal(t, work.Keys{work.Key("forgotten")}, must(b.Past(ctx, id)).Forgotten)

	b.addState(id, store.StateRestored, "forgotten", "kept")
	require.Empty(t, must(b.Past(ctx, id)).Forgotten)
}

func TestAStrayIsWhatNoStateHolds(t *testing.T) {
	b, ctx := newBench(t), t.Context()
	run := b.queue("web-1", teamA)
	b.addState(run.ResourceID, store.StateUploaded, "i-held")
	strays := func(seen ...store.Sighting) (ids []string) {
		require.NoError(t, b.ReplaceStrays(ctx, store.Site{AccountID: "123456789012", Region: "us-east-1"}, seen, time.Now().Add(time.Minute)))
		for _, stray := range must(b.Strays(ctx)) {
			ids = append(ids, stray.CloudID)
		}
		return ids
	}
	held, twin := store.Sighting{CloudID: "i-held", ResourceID: run.ResourceID}, store.Sighting{CloudID: "i-twin", ResourceID: run.ResourceID}
	foreign := store.Sighting{CloudID: "i-foreign", ResourceID: "unknown"}
	require.Equal(t, []string{"i-foreign"}, strays(held, twin, foreign), "the run may be making the twin")
	must(b.svc.Approvals.Cancel(ctx, servicetest.Admin, run.ID, ""))
	require.Equal(t, []string{"i-twin"}, strays(held, twin))
}

package store_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/internal/service/servicetest"
	"github.com/rigger/rigger/internal/store"
)

func TestTheUpgradeKeepsWhoseADeletedDatabaseWas(t *testing.T) {
	b := newBench(t)
	had := func(resourceID string, ids ...string) {
		state := &store.State{Sealed: []byte("sealed"), CloudIDs: ids}
		state.Source = store.StateUploaded
		servicetest.AddState(t, b.svc, resourceID, state)
	}
	owner, other := b.queue("payroll", servicetest.TeamA).ResourceID, b.queue("other", servicetest.TeamB).ResourceID
	had(owner, "db-GONE", "")
	had(owner)
	b.migrateAgain("bygones", `DROP TABLE bygones`)
	had(other, "db-GONE", "db-CLAIMED")
	b.sql(`DELETE FROM states WHERE resource_id = $1`, owner)

	require.Equal(t, owner, must(b.Originator(t.Context(), "db-GONE")))
	require.Empty(t, must(b.Originator(t.Context(), "db-CLAIMED")))
	require.True(t, must(b.Bygones(t.Context(), owner)).Has("db-GONE"))
}

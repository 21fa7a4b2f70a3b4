package e2e

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/client"
	"github.com/rigger/rigger/internal/config"
)

func TestRetentionDropsOnlyWhatIsOldAndSuperseded(t *testing.T) {
	s := newStack(t, func(c *config.Config) { c.Upkeep.Retention = 30 * 24 * time.Hour })
	const name = "retained"
	created := s.do(bucket(name))
	changed := s.do(change(name, "versioning", true))
	require.NotEmpty(t, created.Plan.Changes)
	stateRuns := func(t require.TestingT) (runs []string) {
		versions, err := client.Collect(s.admin.StateVersions(s.t.Context(), name))
		require.NoError(t, err)
		for _, version := range versions {
			runs = append(runs, version.RunID)
		}
		return runs
	}
	// age moves a run two months back, and starts a worker whose turn it is to prune.
	age := func(run *client.Run) {
		s.worker.Kill()
		for _, statement := range []string{
			`UPDATE runs SET finished_at = finished_at - interval '60 days' WHERE id = $1`,
			`UPDATE states SET created_at = created_at - interval '60 days' WHERE run_id = $1`,
		} {
			_, err := s.db.Exec(t.Context(), statement, run.ID)
			require.NoError(t, err)
		}
		_, err := s.db.Exec(t.Context(), `DELETE FROM turns WHERE task = 'retention'`)
		require.NoError(t, err)
		s.worker = s.startWorker()
		eventually(t, func(c *assert.CollectT) { require.Empty(c, s.log(run)) })
	}

	age(created)
	summary := s.await(created, client.RunSucceeded).Plan
	require.Empty(t, summary.Changes)
	require.Equal(t, created.Plan.Add, summary.Add)
	require.NotEmpty(t, s.log(changed))
	require.NotEmpty(t, s.await(changed, client.RunSucceeded).Plan.Changes)
	require.Contains(t, stateRuns(t), created.ID, "it was superseded only today")

	age(changed)
	eventually(t, func(c *assert.CollectT) { require.Equal(c, []string{changed.ID}, stateRuns(c)) })
	_, err := s.admin.State(t.Context(), name, 0)
	require.NoError(t, err)
}

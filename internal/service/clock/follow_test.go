package clock_test

import (
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/internal/config"
	"github.com/rigger/rigger/internal/resource"
	st "github.com/rigger/rigger/internal/service/servicetest"
	"github.com/rigger/rigger/internal/store"
)

func TestAReferenceFollowsItsOutput(t *testing.T) {
	w := st.Staged(t, config.Environment{})
	ctx := t.Context()
	w.Once(st.VM("lb", "", st.Sized("t3.micro")), resource.RunSucceeded)
	user := st.VM("web", "", st.Sized("t3.micro"))
	user.References = map[string]string{"security_group_ids": "lb.security_group_id"}
	w.Once(user, resource.RunSucceeded)
	db, err := pgx.Connect(ctx, w.Config.Database.URL)
	require.NoError(t, err)
	defer db.Close(ctx)

	// next gives the source another output, lets time pass, and returns the run that this started and the notices so far.
	next := func(group string) (run *resource.Run, notices int) {
		_, err := w.Ledger.WithResource(ctx, "lb", func(tx *store.Tx, res *resource.Resource) error {
			res.Outputs["security_group_id"] = group
			return tx.SaveResource(ctx, res)
		})
		require.NoError(t, err)
		require.NoError(t, w.Clock.Tick(ctx))
		if a, err := st.Claim(ctx, w.Service); err == nil && a != nil {
			require.NoError(t, a.Load(ctx))
			if run = a.Run; run.Background {
				require.NoError(t, a.Abort(ctx, nil))
			} else {
				require.NoError(t, w.Play(a, st.Completes))
			}
		}
		require.NoError(t, w.Clock.Tick(ctx))
		require.NoError(t, db.QueryRow(ctx, `SELECT count(*) FROM river_job WHERE args #>> '{notification,topic}' = 'reference'`).Scan(&notices))
		return run, notices
	}
	first := st.GroupOf(w.Get("lb").ID)
	run, notices := next(first)
	require.Nil(t, run)
	require.Zero(t, notices)

	run, notices = next("sg-0000000000000000a")
	require.Equal(t, []any{resource.PlanOnly, "reference", 1}, []any{run.Action, run.Via, notices})
	require.Equal(t, []any{[]string{"security_group_ids"}, []any{first}}, []any{w.Get("web").StaleReferences, w.Get("web").Inputs["security_group_ids"]})
	run, _ = next(first)
	require.Nil(t, run)
	require.Empty(t, w.Get("web").StaleReferences)

	_, err = w.Requests.Arrange(ctx, st.DevA, "web", resource.Settings{AutoFollow: new(true)})
	require.NoError(t, err)
	run, notices = next("sg-0000000000000000b")
	require.Equal(t, []any{resource.Apply, false, 2}, []any{run.Action, run.Options.AllowReplace, notices})
	require.Equal(t, []any{"sg-0000000000000000b"}, w.Get("web").Inputs["security_group_ids"])
	require.Empty(t, w.Get("web").StaleReferences)

	run, notices = next("no group at all")
	require.Nil(t, run, "a value that the blueprint refuses starts nothing")
	require.Equal(t, 3, notices)
}

package service_test

import (
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/internal/config"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/service/servicetest"
	"github.com/rigger/rigger/internal/store"
)

func TestAReferenceFollowsItsOutput(t *testing.T) {
	w := staged(t, config.Environment{})
	ctx := t.Context()
	w.once(vm("lb", "", sized("t3.micro")), resource.RunSucceeded)
	user := vm("web", "", sized("t3.micro"))
	user.References = map[string]string{"security_group_ids": "lb.security_group_id"}
	w.once(user, resource.RunSucceeded)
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
		if a, err := servicetest.Claim(ctx, w.Service); err == nil && a != nil {
			require.NoError(t, a.Load(ctx))
			if run = a.Run; run.Background {
				require.NoError(t, a.Abort(ctx, nil))
			} else {
				require.NoError(t, w.attempt(a, completes))
			}
		}
		require.NoError(t, w.Clock.Tick(ctx))
		require.NoError(t, db.QueryRow(ctx, `SELECT count(*) FROM river_job WHERE args #>> '{notification,topic}' = 'reference'`).Scan(&notices))
		return run, notices
	}
	first := groupOf(w.named("lb").ID)
	run, notices := next(first)
	require.Nil(t, run)
	require.Zero(t, notices)

	run, notices = next("sg-0000000000000000a")
	require.Equal(t, []any{resource.PlanOnly, "reference", 1}, []any{run.Action, run.Via, notices})
	require.Equal(t, []any{[]string{"security_group_ids"}, []any{first}}, []any{w.named("web").StaleReferences, w.named("web").Inputs["security_group_ids"]})
	run, _ = next(first)
	require.Nil(t, run)
	require.Empty(t, w.named("web").StaleReferences)

	_, err = w.Requests.Arrange(ctx, devA, "web", resource.Settings{AutoFollow: new(true)})
	require.NoError(t, err)
	run, notices = next("sg-0000000000000000b")
	require.Equal(t, []any{resource.Apply, false, 2}, []any{run.Action, run.Options.AllowReplace, notices})
	require.Equal(t, []any{"sg-0000000000000000b"}, w.named("web").Inputs["security_group_ids"])
	require.Empty(t, w.named("web").StaleReferences)

	run, notices = next("no group at all")
	require.Nil(t, run, "a value that the blueprint refuses starts nothing")
	require.Equal(t, 3, notices)
}

package store_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/service/request"
	"github.com/rigger/rigger/internal/service/servicetest"
)

func TestTheUpgradeTellsStoredRevertsAndAbandonedCreates(t *testing.T) {
	b, ctx := newBench(t), t.Context()
	abandoned := must(b.svc.Approvals.Cancel(ctx, servicetest.Admin, b.queue("abandoned", teamA).ID, ""))
	created := b.queue("web", teamA)
	b.sql(`UPDATE runs SET status = 'succeeded', finished_at = now() WHERE id = $1`, created.ID)
	b.sql(`UPDATE resources SET active_run_id = '', applied = true WHERE name = 'web'`)
	again := request.Order{Request: resource.Request{Action: resource.Apply, Name: "web"}}
	revert := must(b.svc.Requests.Submit(ctx, servicetest.Admin, again)).Run
	require.NoError(t, b.Audit(ctx, servicetest.Admin, resource.AuditEntry{Action: "drift.revert", RunID: revert.ID}))

	b.migrateAgain("run_titles", `
		ALTER TABLE runs DROP title, DROP cancelled_at, DROP cancel_comment; ALTER TABLE resources DROP never_created`)
	require.Equal(t, "Create", must(b.Run(ctx, created.ID)).Title)
	require.Equal(t, "Revert drift", must(b.Run(ctx, revert.ID)).Title)
	require.NotNil(t, must(b.Run(ctx, abandoned.ID)).CancelledAt)
	require.True(t, must(b.Resource(ctx, "abandoned")).NeverCreated)
	require.False(t, must(b.Resource(ctx, "web")).NeverCreated)
}

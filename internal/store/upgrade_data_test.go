package store_test

import (
	"io/fs"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/service/request"
	"github.com/rigger/rigger/internal/service/servicetest"
	"github.com/rigger/rigger/internal/store"
	"github.com/rigger/rigger/internal/work"
	"github.com/rigger/rigger/migrations"
)

func (b bench) sql(statements string, args ...any) {
	conn := must(pgx.Connect(b.t.Context(), b.svc.Config.Database.URL))
	defer func() { _ = conn.Close(b.t.Context()) }()
	must(conn.Exec(b.t.Context(), statements, args...))
}

// migrateAgain takes back what a migration adds to the schema, and runs it on the rows that the test has stored.
func (b bench) migrateAgain(name, undo string) {
	files := must(fs.Glob(migrations.FS, "???_"+name+".sql"))
	require.Len(b.t, files, 1)
	b.sql(undo + ";" + string(must(fs.ReadFile(migrations.FS, files[0]))))
}

const undoData = `DROP TABLE forgotten; DROP FUNCTION note_forgotten CASCADE`

func TestTheUpgradeProtectsWhatWasAdoptedWithData(t *testing.T) {
	b := newBench(t)
	const network = `{"changes": [{"type": "aws_vpc"}, {"type": "aws_subnet"}]}`
	cases := map[string]struct {
		action, status, plan, options string
		protected                     bool
	}{
		"table":      {"adopt", "succeeded", `{"changes": [{"type": "aws_vpc"}, {"type": "aws_dynamodb_table"}]}`, `{}`, true},
		"unheard-of": {"adopt", "succeeded", `{"changes": [{"type": "aws_novelty"}]}`, `{}`, true},
		"pruned":     {"adopt", "succeeded", `{}`, `{}`, true},
		"from-state": {"adopt", "succeeded", network, `{"adoption": {"from_state": true}}`, true},
		"network":    {"adopt", "succeeded", network, `{}`, false},
		"refused":    {"adopt", "failed", `{}`, `{}`, false},
		"created":    {"apply", "succeeded", `{}`, `{}`, false},
	}
	for name, c := range cases {
		b.sql(`UPDATE runs SET action = $2, status = $3, plan = $4, options = $5, finished_at = now() WHERE id = $1`,
			b.queue(name, teamA).ID, c.action, c.status, c.plan, c.options)
	}
	b.sql(`UPDATE resources SET active_run_id = '', applied = true`)
	update := must(b.svc.Requests.Submit(t.Context(), servicetest.Admin, request.Order{Request: resource.Request{
		Action: resource.Apply, Name: "table", Description: new("Orders."),
	}})).Run

	b.migrateAgain("data", undoData)
	waiting := must(b.Revision(t.Context(), update.ResourceID, must(b.Run(t.Context(), update.ID)).Revision))
	require.Equal(t, []any{true, "Orders."}, []any{waiting.Protected, waiting.Description}, "a run that waits does not lift it")
	for name, c := range cases {
		res := must(b.Resource(t.Context(), name))
		require.Equal(t, c.protected, res.Protected, name)
		require.False(t, res.ModuleProtected(), "the module must plan as it did")
		require.True(t, must(b.Revision(t.Context(), res.ID, res.Revision)).Equal(res.Spec), name)
	}
}

func TestTheUpgradeKeepsWhatWasForgotten(t *testing.T) {
	b, ctx := newBench(t), t.Context()
	forget := func(name string) (id string) {
		id = b.queue(name, teamA).ResourceID
		b.addState(id, store.StateUploaded, "forgotten", "kept")
		b.addState(id, store.StateForgotten, "kept")
		require.NoError(t, b.Audit(ctx, servicetest.Admin, resource.AuditEntry{Action: "state.forget", Resource: name}))
		return id
	}
	pruned := forget("pruned")
	require.NoError(t, b.Prune(ctx, time.Now().Add(time.Hour)))
	whole := forget("whole")

	b.migrateAgain("data", undoData)
	require.Equal(t, work.Keys{work.Key("forgotten")}, must(b.Past(ctx, whole)).Forgotten)
	require.Equal(t, work.Keys{""}, must(b.Past(ctx, pruned)).Forgotten)
}

func TestTheUpgradeClosesTheLogsOfRunsWithSecrets(t *testing.T) {
	b, ctx := newBench(t), t.Context()
	secret, plain := b.queue("secret", teamA), b.queue("plain", teamA)
	b.inTx(func(tx *store.Tx) error {
		_, err := tx.AddRevision(ctx, secret.ResourceID, resource.Spec{Secrets: []byte("sealed")}, "kim")
		return err
	})
	b.migrateAgain("secrets", `ALTER TABLE runs DROP has_secrets; ALTER TABLE resources DROP has_secrets`)

	stranger := resource.Caller{User: "user:default/kim", Groups: []string{teamB}}
	require.Error(t, b.svc.Privacy.MayReadLog(stranger, must(b.Run(ctx, secret.ID))))
	require.True(t, must(b.Resource(ctx, "secret")).HasSecrets)
	require.NoError(t, b.svc.Privacy.MayReadLog(stranger, must(b.Run(ctx, plain.ID))))
}

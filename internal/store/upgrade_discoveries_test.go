package store_test

import (
	"context"
	"io/fs"
	"log/slog"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/riverqueue/river"
	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/store"
	"github.com/rigger/rigger/migrations"
)

// The statements of the release before, which had a table for each kind of scan.
const (
	oldInsertDiscovery = `
		INSERT INTO discoveries (cloud_id, account_id, region, blueprint, name, tags, inputs, stopped, skipped, seen_at)
		VALUES ($1, '1', 'us-east-1', 'aws-ec2', 'web', '{"Name": "Web"}', '{"instance_type": "t3.micro"}', true, '', now())`
	oldInsertInventory = `
		INSERT INTO inventory (account_id, site, type, cloud_id, region, key, name, tags, part_of, parts, managed, skipped, seen_at)
		VALUES ('1', 'us-east-1', 'aws_instance', $1, 'us-east-1', 'arn', 'web', '{}', '', 2, false, '', now())`
)

func TestTheUpgradeKeepsBothKindsOfScanForBothReleases(t *testing.T) {
	b, ctx := newBench(t), t.Context()
	b.sql(`DROP TABLE discovered_objects, scans, exports, claims CASCADE; DROP INDEX runs_cloud_id, states_cloud_ids`)
	for _, file := range []string{"004_adoption.sql", "008_inventory.sql"} {
		b.sql(string(must(fs.ReadFile(migrations.FS, file))))
	}
	// The old release keeps its connection, with the statements that it has prepared, through the upgrade.
	old := must(pgx.Connect(ctx, b.svc.Config.Database.URL))
	defer func() { _ = old.Close(ctx) }()
	oldScan := func(id string) {
		must(old.Exec(ctx, oldInsertDiscovery, id))
		must(old.Exec(ctx, oldInsertInventory, id))
	}
	oldList := func(table string) []string {
		return must(pgx.CollectRows(must(old.Query(ctx, `SELECT cloud_id FROM `+table+` ORDER BY 1`)), pgx.RowTo[string]))
	}
	list := func(objectType string) []*resource.Discovery {
		return must(b.Discoveries(ctx, store.DiscoveryFilter{Type: objectType}, store.Paging{Limit: 10})).Items
	}
	oldScan("i-1")
	require.Equal(t, oldList("discoveries"), oldList("inventory"))

	b.migrateAgain("discovered_objects", "")
	oldScan("i-2")
	for _, table := range []string{"discoveries", "inventory"} {
		require.Equal(t, []string{"i-1", "i-2"}, oldList(table))
	}
	for i, id := range []string{"i-1", "i-2"} {
		found := list("")[i]
		require.Equal(t, &resource.Discovery{
			AccountID: "1", Region: "us-east-1", Site: "us-east-1", CloudID: id, Key: id, Name: "web", SeenAt: found.SeenAt,
			Tags: map[string]string{"Name": "Web"}, Blueprint: "aws-ec2", Inputs: map[string]any{"instance_type": "t3.micro"}, Stopped: true,
		}, found)
		require.Equal(t, 2, list(resource.AllTypes)[i].Parts)
	}

	must(old.Exec(ctx, `DELETE FROM discoveries WHERE cloud_id = 'i-1'`))
	require.Len(t, list(resource.AllTypes), 2)
	must(old.Exec(ctx, `DELETE FROM inventory WHERE account_id = '1'`))
	require.Empty(t, list(resource.AllTypes))
	require.Len(t, list(""), 1)
}

func TestAScanThatTheReleaseBeforeQueuedIsWorked(t *testing.T) {
	b, ctx := newBench(t), t.Context()
	b.sql(`INSERT INTO river_job (kind, args, queue, max_attempts) VALUES ('scan', '{"scan_id": "old"}', $1, 1)`, store.ErrandQueue)
	worked, workers := make(chan store.SurveyJob, 1), river.NewWorkers()
	river.AddWorker(workers, river.WorkFunc(func(_ context.Context, job *river.Job[store.SurveyJob]) error {
		worked <- job.Args
		return nil
	}))
	queue := must(b.Consumer(workers, map[string]int{store.ErrandQueue: 1}, false, slog.New(slog.DiscardHandler)))
	ended, unsubscribe := queue.Subscribe(river.EventKindJobCompleted, river.EventKindJobFailed)
	defer unsubscribe()
	require.NoError(t, queue.Start(ctx))
	defer func() { require.NoError(t, queue.Stop(ctx)) }()
	require.Equal(t, river.EventKindJobCompleted, (<-ended).Kind)
	require.Equal(t, store.SurveyJob{ScanID: "old"}, <-worked)
}

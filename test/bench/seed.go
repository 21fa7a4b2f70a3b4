package main

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"

	"github.com/rigger/rigger/client"
)

const (
	runsEach     = 10
	seededOwners = 20
)

func seededName(n int) string { return fmt.Sprint("seeded-", n) }

// seed copies a finished run's resource count times, each with a revision, a record and runsEach runs.
func seed(ctx context.Context, databaseURL string, original *client.Run, count int) error {
	db, err := pgx.Connect(ctx, databaseURL)
	if err != nil {
		return err
	}
	defer db.Close(ctx)
	_, err = db.Exec(ctx, fmt.Sprintf(`
		CREATE TEMPORARY TABLE seeds AS
		SELECT gen_random_uuid() AS id, 'seeded-' || n AS name, 'group:default/team-' || n %% %d AS owner FROM generate_series(1, %d) n`,
		seededOwners, count))
	if err != nil {
		return err
	}
	const spec = `'spec', o.spec || jsonb_build_object('owner', s.owner)`
	for _, copies := range []struct {
		table, key, changes string
		each                int
	}{
		{"resources", "id", `'id', s.id, 'name', s.name, 'repo', o.repo || jsonb_build_object('name', s.name), 'repo_url', o.repo_url || s.name, ` + spec, 1},
		{"revisions", "resource_id", `'resource_id', s.id, ` + spec, 1},
		{"records", "resource_id", `'resource_id', s.id, 'due_at', null`, 1},
		{"runs", "resource_id", `'id', md5(s.name || '.' || n)::uuid, 'resource_id', s.id, 'resource_name', s.name, 'owner', s.owner, 'reported', 'success'`, runsEach},
	} {
		var columns string
		err := db.QueryRow(ctx, `
			SELECT string_agg(quote_ident(column_name), ', ') FROM information_schema.columns
			WHERE table_schema = current_schema AND table_name = $1 AND is_generated = 'NEVER' AND is_identity = 'NO'`,
			copies.table).Scan(&columns)
		if err == nil {
			_, err = db.Exec(ctx, fmt.Sprintf(`
				INSERT INTO %[1]s (%[2]s) SELECT %[2]s FROM (
					SELECT copy.* FROM %[1]s o, generate_series(1, $2::int) n, seeds s, jsonb_populate_record(o, jsonb_build_object(%[3]s)) copy
					WHERE o.%[4]s = $1
				) copies`, copies.table, columns, copies.changes, copies.key), original.ResourceID, copies.each)
		}
		if err != nil {
			return fmt.Errorf("seeding %s: %w", copies.table, err)
		}
	}
	// Autovacuum would have done this long before a real fleet grew so large.
	_, err = db.Exec(ctx, "VACUUM ANALYZE")
	return err
}

package store_test

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestTheUpgradeGivesEachResourceItsCloud(t *testing.T) {
	b := newBench(t)
	cloudOf := func(name string) string { return must(b.svc.Store.Resource(t.Context(), name)).CloudKey }
	b.queue("old-aws", teamA)
	b.queue("old-gcp", teamA)
	require.Equal(t, "aws", cloudOf("old-gcp"), "a request stores its blueprint's cloud")
	b.sql(`UPDATE resources SET account_id = 'shop-prod', region = 'europe-west1' WHERE name = 'old-gcp'`)

	b.migrateAgain("clouds", `DROP FUNCTION fill_in_cloud CASCADE; ALTER TABLE resources DROP COLUMN cloud`)
	require.Equal(t, "aws", cloudOf("old-aws"))
	require.Equal(t, "gcp", cloudOf("old-gcp"))

	// The previous version names every column but the new one.
	b.sql(`DO $$ BEGIN EXECUTE (
		SELECT format('INSERT INTO resources (id, name, %1$s) SELECT gen_random_uuid(), name || ''-2'', %1$s FROM resources',
		              string_agg(quote_ident(column_name), ', '))
		FROM information_schema.columns
		WHERE table_name = 'resources' AND is_generated = 'NEVER' AND column_name NOT IN ('id', 'name', 'cloud')
	); END $$`)
	require.Equal(t, "aws", cloudOf("old-aws-2"))
	require.Equal(t, "gcp", cloudOf("old-gcp-2"))
}

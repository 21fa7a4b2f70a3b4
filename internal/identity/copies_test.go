package identity

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestABareNameIsSeenAsASnapshotWhereTheProviderHasNoTypeForOne(t *testing.T) {
	for _, c := range [][2]string{
		{"awscc_rds_db_instance", "db_snapshot_identifier"},
		{"awscc_rds_db_instance", "db_cluster_snapshot_identifier"},
		{"awscc_rds_db_cluster", "snapshot_identifier"},
		{"awscc_neptune_db_cluster", "snapshot_identifier"},
	} {
		// The second name looks like a generated id.
		for _, name := range []string{"payroll-final", "nightly-20300131"} {
			mentions := new(Catalog).Mentions(Object{c[0], values{c[1]: name}}, Place{Account: "1", Region: "us-east-1"})
			require.True(t, slices.ContainsFunc(mentions, func(m Mention) bool { return m.Copy && !m.Incidental }), c, name)
		}
	}
}

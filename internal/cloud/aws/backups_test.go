package aws

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/internal/config"
)

// answering returns a client whose RDS knows one object of each kind, and the last question that it was asked.
func answering(t *testing.T) (*Client, *url.Values) {
	objects := map[string][2]string{
		"DBSnapshot":                {"DBSnapshots", "<DbiResourceId>db-1</DbiResourceId>"},
		"DBClusterSnapshot":         {"DBClusterSnapshots", "<DbClusterResourceId>cluster-1</DbClusterResourceId>"},
		"DBInstanceAutomatedBackup": {"DBInstanceAutomatedBackups", "<DbiResourceId>db-2</DbiResourceId>"},
		"DBClusterAutomatedBackup": {"DBClusterAutomatedBackups", "<DbClusterResourceId>cluster-2</DbClusterResourceId>" +
			"<DBClusterAutomatedBackupsArn>arn:aws:rds:us-east-1:1:cluster-auto-backup:cab-A</DBClusterAutomatedBackupsArn>"},
	}
	asked := new(url.Values)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_ = r.ParseForm()
		*asked = r.Form
		for kind, object := range objects {
			if r.Form.Get("Action") == "Describe"+object[0] {
				_, _ = fmt.Fprintf(w, "<R><Describe%[1]sResult><%[1]s><%[2]s>%[3]s</%[2]s></%[1]s></Describe%[1]sResult></R>",
					object[0], kind, object[1])
			}
		}
	}))
	t.Cleanup(server.Close)
	client := NewClient(config.AWS{Endpoint: server.URL}, region, aws.Credentials{AccessKeyID: "a", SecretAccessKey: "b"})
	client.account = "1"
	return client, asked
}

func TestEachSpellingOfABackupLeadsToItsDatabase(t *testing.T) {
	client, asked := answering(t)
	const ours, theirs = "arn:aws:rds:us-east-1:1:", "arn:aws:rds:us-east-1:2:"
	for _, c := range []struct{ within, value, origin, field, sent string }{
		{databaseType, ours + "snapshot:rds:orders-1", "db-1", "SnapshotType", "automated"},
		{databaseType, theirs + "snapshot:gift", "db-1", "DBSnapshotIdentifier", theirs + "snapshot:gift"},
		{databaseType, theirs + "cluster-snapshot:gift", "cluster-1", "IncludeShared", "true"},
		{"aws_rds_cluster", "Wages", "cluster-1", "DBClusterSnapshotIdentifier", "wages"},
		{"aws_rds_cluster", ours + "snapshot:orders", "db-1", "DBSnapshotIdentifier", "orders"},
		{databaseType, ours + "auto-backup:ab-a", "db-2", "DBInstanceAutomatedBackupsArn", ours + "auto-backup:ab-a"},
		{"aws_rds_cluster", ours + "cluster-auto-backup:cab-A", "cluster-2", "Action", "DescribeDBClusterAutomatedBackups"},
	} {
		found, err := client.backupNamed(t.Context(), c.within, c.value)
		require.NoError(t, err, c.value)
		require.Equal(t, []string{c.origin, c.sent}, []string{found.Origin, asked.Get(c.field)}, c.value)
	}

	listed, err := client.Snapshots(t.Context(), "aws_rds_cluster", []string{"cluster-9", "cluster-1"})
	require.NoError(t, err)
	require.Len(t, listed, 1)
	require.Equal(t, "cluster-1", asked.Get("DbClusterResourceId"))
}

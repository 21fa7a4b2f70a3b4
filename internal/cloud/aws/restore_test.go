package aws

import (
	"testing"

	tfjson "github.com/hashicorp/terraform-json"
	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/internal/resource"
)

func TestARestoreThatRDSCouldNotFinishIsRefused(t *testing.T) {
	type values = map[string]any
	snapshot := backup{engine: "postgres", Backup: resource.Backup{
		FullName: "arn:aws:rds:us-east-1:1:snapshot:s", Ready: true, Automated: true, SizeGB: 105, Version: "16.4", Origin: "db-1",
	}}
	for _, c := range []struct {
		before, after values
		refusal       string
	}{
		{nil, nil, ""},
		{nil, values{"allocated_storage": 105, "engine": "postgres", "engine_version": "16"}, ""},
		{nil, values{"allocated_storage": 116, "engine_version": "17"}, ""},
		{nil, values{"allocated_storage": 115}, "has 105 GiB"},
		{nil, values{"allocated_storage": 20}, "has 105 GiB"},
		{nil, values{"engine_version": "15"}, "cannot go back"},
		{nil, values{"storage_encrypted": true}, "not encrypted"},
		{values{"resource_id": "db-1"}, nil, "is automated"},
		{values{"resource_id": "db-1", "delete_automated_backups": false}, nil, ""},
		{values{"resource_id": "db-2"}, nil, ""},
	} {
		change := &tfjson.ResourceChange{Type: databaseType, Change: &tfjson.Change{Before: c.before, After: c.after}}
		err := snapshot.refuse(change, "us-east-1")
		if c.refusal == "" {
			require.NoError(t, err)
			require.ErrorContains(t, snapshot.refuse(change, "eu-west-1"), "is not in eu-west-1")
		} else {
			require.ErrorContains(t, err, c.refusal)
		}
	}
}

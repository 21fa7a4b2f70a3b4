package catalog_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/internal/blueprint"
	"github.com/rigger/rigger/internal/service/servicetest"
)

func TestAStackIsPublishedAndOpensInAnotherProcess(t *testing.T) {
	t.Parallel()
	svc := servicetest.New(t, servicetest.WithPublishers)
	version := servicetest.PublishStack(t, svc, servicetest.ServiceStack)

	stored, err := svc.Store.StoredBlueprint(t.Context(), version.Digest)
	require.NoError(t, err)
	bp, err := blueprint.FromArchive(stored.Archive)
	require.NoError(t, err)
	require.Equal(t, version.Digest, bp.Digest)
	members, err := bp.Expand(blueprint.Reserved{Name: "shop"}, nil)
	require.NoError(t, err)
	require.Len(t, members, 2)
	require.Equal(t, blueprint.Member{
		Key: "db", Name: "shop-db", Blueprint: "aws-rds-postgres", Line: 6, After: []string{"network"},
		Digest:     svc.Catalog.Own.Named("aws-rds-postgres").Digest,
		Inputs:     map[string]any{"instance_class": "db.t4g.micro"},
		References: map[string]blueprint.Source{"subnet_ids": {Member: "network", Output: "private_subnet_ids"}},
	}, members[1])
}

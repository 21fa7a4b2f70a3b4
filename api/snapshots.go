package api

import (
	"context"

	"github.com/danielgtaylor/huma/v2"

	"github.com/rigger/rigger/client"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/service/snapshot"
)

func (s *server) snapshotRoutes(api huma.API) {
	route[client.Snapshots](s, api, operation("listSnapshots", "GET /v1/resources/{name}/snapshots",
		"List a resource's snapshots as its cloud has them now, also after a destroy"), s.listSnapshots)
}

func (s *server) listSnapshots(ctx context.Context, caller resource.Caller, in *Named) (*resource.Backups, error) {
	res, err := s.readable(ctx, caller, in.Name)
	if err != nil {
		return nil, err
	}
	return snapshot.List(ctx, s.service, res)
}

package api

import (
	"context"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"github.com/rigger/rigger/client"
	"github.com/rigger/rigger/internal/drift"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/wire"
)

func (s *server) driftRoutes(api huma.API) {
	decideDrift := operation("decideDrift", "POST /v1/resources/{name}/drift", "Revert, accept or ignore drift")
	route[client.Submission](s, api, answering(http.StatusAccepted, decideDrift), s.decideDrift)
}

type decideDriftInput struct {
	Named
	Keyed
	Body client.DriftDecision
}

func (s *server) decideDrift(
	ctx context.Context, caller resource.Caller, in *decideDriftInput,
) (*resource.Submission, error) {
	return drift.Decide(ctx, s.service, caller, in.Name, in.Key, wire.As[resource.DriftDecision](in.Body))
}

package api

import (
	"context"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"github.com/rigger/rigger/internal/resource"
)

func (s *server) driftRoutes(api huma.API) {
	route(s, api, answering(http.StatusAccepted, operation("decideDrift", "POST /v1/resources/{name}/drift", "Revert, accept or ignore drift")), s.decideDrift)
}

type decideDriftInput struct {
	Named
	Keyed
	Body resource.DriftDecision
}

func (s *server) decideDrift(ctx context.Context, caller resource.Caller, in *decideDriftInput) (*resource.Submission, error) {
	return s.service.DecideDrift(ctx, caller, in.Name, in.Key, in.Body)
}

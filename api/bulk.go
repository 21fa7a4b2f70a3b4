package api

import (
	"context"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"github.com/rigger/rigger/client"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/service/bulk"
	"github.com/rigger/rigger/internal/wire"
)

func (s *server) bulkRoutes(api huma.API) {
	submit := operation("submitBatch", "POST /v1/batches", "Apply, destroy, adopt or upgrade many resources")
	route[client.Batch](s, api, answering(http.StatusAccepted, submit), s.submitBatch)
	route[client.BatchForecast](s, api, operation("forecastBatch", "POST /v1/batches/forecast",
		"See what a batch would hold, or why it would be refused"), s.forecastBatch)
}

// BatchInput is a request for a batch as it was sent.
type BatchInput struct{ Body client.BatchRequest }

type submitBatchInput struct {
	Keyed
	BatchInput
}

func (s *server) submitBatch(
	ctx context.Context, caller resource.Caller, in *submitBatchInput,
) (*resource.Batch, error) {
	asked, err := s.batchRequest(in.Body)
	if err != nil {
		return nil, err
	}
	batch, err := s.service.Bulk.Submit(ctx, caller, in.Key, asked, s.obstacle(ctx))
	if err != nil {
		return nil, err
	}
	return s.service.Batches.Get(ctx, caller, batch.ID)
}

func (s *server) forecastBatch(
	ctx context.Context, caller resource.Caller, in *BatchInput,
) (*resource.BatchForecast, error) {
	asked, err := s.batchRequest(in.Body)
	if err != nil {
		return nil, err
	}
	forecast, err := s.service.Bulk.Forecast(ctx, caller, asked, s.obstacle(ctx))
	if err != nil {
		return nil, err
	}
	for _, one := range forecast.Resources {
		s.service.Privacy.Conceal(caller, one)
	}
	return forecast, nil
}

func (s *server) batchRequest(body client.BatchRequest) (bulk.Request, error) {
	asked := wire.As[bulk.Request](body)
	for _, one := range body.Resources {
		declared := DesiredInput{Name: one.Name, Body: one.Desired}
		order := declared.order()
		if err := s.checkRepo(order.Repo); err != nil {
			return asked, err
		}
		asked.Declared = append(asked.Declared, order)
	}
	for _, adoption := range asked.Adopt {
		if err := s.checkRepo(adoption.Repo); err != nil {
			return asked, err
		}
	}
	return asked, nil
}

func (s *server) obstacle(ctx context.Context) bulk.Obstacle {
	return func(wanted *resource.Resource) *resource.Error { return s.records.Obstacle(ctx, wanted) }
}

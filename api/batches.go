package api

import (
	"context"

	"github.com/danielgtaylor/huma/v2"

	"github.com/rigger/rigger/client"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/store"
	"github.com/rigger/rigger/internal/wire"
)

func (s *server) batchRoutes(api huma.API) {
	route[client.Page[client.Batch]](s, api, operation("listBatches", "GET /v1/batches",
		"List the batches that no stack leads, newest first"), s.listBatches)
	route[client.Batch](s, api, operation("getBatch", "GET /v1/batches/{id}",
		"Read a batch, or wait for its next change"), s.getBatch)
	route[client.Batch](s, api, operation("approveBatch", "POST /v1/batches/{id}/approve",
		"Approve all that the caller may of what a batch asks"), s.approveBatch)
	route[client.Batch](s, api, operation("rejectBatch", "POST /v1/batches/{id}/reject",
		"Refuse what a batch asks"), s.rejectBatch)
	route[client.Batch](s, api, operation("pauseBatch", "POST /v1/batches/{id}/pause",
		"Have a batch start nothing new"), s.pauseBatch)
	route[client.Batch](s, api, operation("resumeBatch", "POST /v1/batches/{id}/resume",
		"Let a paused or stopped batch go on"), s.resumeBatch)
	route[client.Batch](s, api, operation("cancelBatch", "POST /v1/batches/{id}/cancel",
		"Stop a batch and its runs"), s.cancelBatch)
}

type listBatchesInput struct {
	Status    []string `query:"status" maxItems:"20" doc:"Separated by commas."`
	Kind      string   `query:"kind" maxLength:"200"`
	Blueprint string   `query:"blueprint" maxLength:"200" doc:"Only the rollouts of this blueprint."`
	Waiting   bool     `query:"waiting" doc:"Only those about which someone is being asked."`
	PageByID
}

func (s *server) listBatches(
	ctx context.Context, caller resource.Caller, in *listBatchesInput,
) (page resource.Page[*resource.Batch], err error) {
	filter := store.BatchFilter{Blueprint: resource.Fold(in.Blueprint), Waiting: in.Waiting}
	filter.Statuses, err = parseChoices("status", in.Status, resource.BatchStatuses)
	if err != nil {
		return page, err
	}
	filter.Kind, err = parseOptionalChoice("kind", in.Kind, resource.BatchKinds)
	if err != nil {
		return page, err
	}
	return s.service.Batches.List(ctx, caller, filter, in.paging())
}

type getBatchInput struct {
	Identified
	After int `query:"after" minimum:"0" doc:"Wait up to 25 seconds for a version later than this one."`
}

func (s *server) getBatch(ctx context.Context, caller resource.Caller, in *getBatchInput) (*resource.Batch, error) {
	batch, err := s.awaitBatch(ctx, caller, in)
	if err != nil {
		return nil, err
	}
	return batch, s.service.Pools.PlaceBatch(ctx, batch)
}

func (s *server) awaitBatch(ctx context.Context, caller resource.Caller, in *getBatchInput) (*resource.Batch, error) {
	if in.After == 0 {
		return s.service.Batches.Get(ctx, caller, in.ID)
	}
	release, err := s.limits.openStream(caller)
	if err != nil {
		return nil, err
	}
	defer release()
	return s.service.Batches.Await(ctx, s.watcher, s.stopping, caller, in.ID, in.After)
}

func (s *server) approveBatch(ctx context.Context, caller resource.Caller, in *decisionInput) (*resource.Batch, error) {
	return s.service.Batches.Approve(ctx, caller, in.ID, wire.As[resource.Decision](in.Body))
}

func (s *server) rejectBatch(ctx context.Context, caller resource.Caller, in *decisionInput) (*resource.Batch, error) {
	return s.service.Batches.Reject(ctx, caller, in.ID, wire.As[resource.Decision](in.Body))
}

func (s *server) pauseBatch(ctx context.Context, caller resource.Caller, in *Identified) (*resource.Batch, error) {
	return s.service.Batches.Pause(ctx, caller, in.ID)
}

type resumeInput struct {
	Identified
	Body *client.Resumption
}

func (s *server) resumeBatch(ctx context.Context, caller resource.Caller, in *resumeInput) (*resource.Batch, error) {
	return s.service.Batches.Resume(ctx, caller, in.ID, wire.As[client.Resumption](in.Body).Skip)
}

func (s *server) cancelBatch(ctx context.Context, caller resource.Caller, in *cancelInput) (*resource.Batch, error) {
	return s.service.Batches.Cancel(ctx, caller, in.ID, wire.As[client.Cancellation](in.Body).Comment)
}

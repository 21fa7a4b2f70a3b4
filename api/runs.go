package api

import (
	"context"

	"github.com/danielgtaylor/huma/v2"

	"github.com/rigger/rigger/client"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/store"
	"github.com/rigger/rigger/internal/wire"
)

func (s *server) runRoutes(api huma.API) {
	route[client.Page[client.Run]](s, api, operation("listRuns", "GET /v1/runs", "List runs, newest first"), s.listRuns)
	route[client.Page[client.Run]](s, api, operation("listResourceRuns", "GET /v1/resources/{name}/runs",
		"List a resource's runs, newest first"), s.listResourceRuns)
	route[client.Run](s, api, operation("getRun", "GET /v1/runs/{id}", "Read a run"), s.getRun)
	route[client.Run](s, api, operation("approveRun", "POST /v1/runs/{id}/approve", "Let a waiting run go on"), s.approve)
	route[client.Run](s, api, operation("rejectRun", "POST /v1/runs/{id}/reject", "End a waiting run"), s.reject)
	route[client.Run](s, api, operation("cancelRun", "POST /v1/runs/{id}/cancel", "Stop a run"), s.cancel)
}

// RunQuery narrows a list of runs.
type RunQuery struct {
	Status   []string `query:"status" maxItems:"20" doc:"Separated by commas."`
	Owner    string   `query:"owner"`
	Previews bool     `query:"previews" default:"true" doc:"Include the previews that wait for their requesters."`
	Items    bool     `query:"items" default:"true" doc:"Include the runs of batches' items."`
	PageByID
}

func (s *server) listRuns(ctx context.Context, _ resource.Caller, in *RunQuery) (resource.Page[*resource.Run], error) {
	return s.runs(ctx, "", in)
}

type listResourceRunsInput struct {
	Named
	RunQuery
}

func (s *server) listResourceRuns(
	ctx context.Context, _ resource.Caller, in *listResourceRunsInput,
) (page resource.Page[*resource.Run], err error) {
	res, err := s.service.Ledger.Resource(ctx, in.Name)
	if err != nil {
		return page, err
	}
	return s.runs(ctx, res.ID, &in.RunQuery)
}

func (s *server) runs(
	ctx context.Context, resourceID string, in *RunQuery,
) (page resource.Page[*resource.Run], err error) {
	filter := store.RunFilter{ResourceID: resourceID, NoPreviews: !in.Previews, NoItems: !in.Items}
	filter.Owner, err = parseOptionalOwner(in.Owner)
	if err != nil {
		return page, err
	}
	filter.Statuses, err = parseChoices("status", in.Status, resource.RunStatuses)
	if err != nil {
		return page, err
	}
	page, err = s.store.Runs(ctx, filter, in.paging())
	if err != nil {
		return page, err
	}
	for _, run := range page.Items {
		if run.Plan != nil {
			run.Plan.Changes, run.Plan.Inputs, run.Plan.Outputs, run.Plan.Charges = nil, nil, nil, nil
			run.Plan.Findings = nil
		}
	}
	return page, s.service.Pools.Place(ctx, page.Items...)
}

func (s *server) getRun(ctx context.Context, caller resource.Caller, in *Identified) (*resource.Run, error) {
	run, err := s.service.Ledger.Run(ctx, in.ID)
	if err != nil {
		return nil, err
	}
	s.service.Notices.Direct(run)
	run.Denied, err = s.service.Approvals.RunDenials(ctx, caller, run)
	if err != nil {
		return nil, err
	}
	return run, s.service.Pools.Place(ctx, run)
}

type decisionInput struct {
	Identified
	Body *client.Decision
}

func (s *server) approve(ctx context.Context, caller resource.Caller, in *decisionInput) (*resource.Run, error) {
	return s.service.Approvals.Approve(ctx, caller, in.ID, wire.As[resource.Decision](in.Body))
}

func (s *server) reject(ctx context.Context, caller resource.Caller, in *decisionInput) (*resource.Run, error) {
	return s.service.Approvals.Reject(ctx, caller, in.ID, wire.As[resource.Decision](in.Body))
}

type cancelInput struct {
	Identified
	Body *client.Cancellation
}

func (s *server) cancel(ctx context.Context, caller resource.Caller, in *cancelInput) (*resource.Run, error) {
	return s.service.Approvals.Cancel(ctx, caller, in.ID, wire.As[client.Cancellation](in.Body).Comment)
}

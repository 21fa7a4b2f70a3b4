package api

import (
	"context"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"github.com/rigger/rigger/client"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/service/request"
	"github.com/rigger/rigger/internal/wire"
)

func (s *server) requestRoutes(api huma.API) {
	submit := operation("submitRequest", "POST /v1/requests", "Ask something of a resource")
	route[client.Submission](s, api, answering(http.StatusAccepted, submit), s.submit)
	route[client.Resource](s, api,
		operation("validateRequest", "POST /v1/requests/validate", "See what a request would make of a resource"), s.validate)
	route[client.Forecast](s, api, operation("forecastRequest", "POST /v1/requests/forecast",
		"See what a request would do and cost, or all that is wrong with it"),
		func(ctx context.Context, caller resource.Caller, in *RequestInput) (*resource.Forecast, error) {
			return s.forecast(ctx, caller, in.order())
		})
	retry := operation("retryRun", "POST /v1/runs/{id}/retry", "Ask again for what a run was to do")
	route[client.Submission](s, api, answering(http.StatusAccepted, retry), s.retry)

	put := operation("declareResource", "PUT /v1/resources/{name}", "Say what the whole of a resource should be")
	register(s, api, answering(http.StatusAccepted, put), s.declare)
	answers := api.OpenAPI().Paths[put.Path].Put.Responses
	unchanged := *answers["202"]
	unchanged.Description = "Nothing differs, so there is no run."
	answers["200"] = &unchanged
	route[client.Forecast](s, api, operation("forecastDeclaration", "POST /v1/resources/{name}/forecast",
		"See what a PUT would change, or all that is wrong with it"),
		func(ctx context.Context, caller resource.Caller, in *DesiredInput) (*resource.Forecast, error) {
			return s.forecast(ctx, caller, in.order())
		})
}

// RequestInput is a request as it was sent.
type RequestInput struct{ Body client.Request }

func (in *RequestInput) order() request.Order {
	return request.Order{Request: wire.As[resource.Request](in.Body)}
}

type submitInput struct {
	Keyed
	RequestInput
}

func (s *server) submit(ctx context.Context, caller resource.Caller, in *submitInput) (*resource.Submission, error) {
	order := in.order()
	order.Key = in.Key
	if err := s.checkRepo(order.Repo); err != nil {
		return nil, err
	}
	return s.records.Submit(ctx, caller, order)
}

func (s *server) validate(ctx context.Context, caller resource.Caller, in *RequestInput) (*resource.Resource, error) {
	order := in.order()
	if err := s.checkRepo(order.Repo); err != nil {
		return nil, err
	}
	draft, err := s.service.Requests.Try(ctx, caller, order)
	return draft.Wanted, err
}

func (s *server) forecast(
	ctx context.Context, caller resource.Caller, order request.Order,
) (*resource.Forecast, error) {
	return s.service.Forecasts.Of(ctx, caller, order, func(wanted *resource.Resource) *resource.Error {
		action := resource.Action(resource.Fold(string(order.Action)))
		if action != resource.Promote && !action.CarriesSpec() {
			return nil
		}
		return s.records.Obstacle(ctx, wanted)
	})
}

type retryInput struct {
	Identified
	Keyed
}

func (s *server) retry(ctx context.Context, caller resource.Caller, in *retryInput) (*resource.Submission, error) {
	order, err := s.service.Requests.RetryOrder(ctx, in.ID, in.Key)
	if err != nil {
		return nil, err
	}
	return s.records.Submit(ctx, caller, order)
}

// DesiredInput is a resource's name with the whole of what is wanted.
type DesiredInput struct {
	Name string `path:"name" maxLength:"200"`
	Body client.Desired
}

func (in *DesiredInput) order() request.Order {
	order := request.Order{
		Request: wire.As[resource.Request](in.Body), Declared: &resource.Declaration{ManagedBy: in.Body.ManagedBy},
	}
	order.Action, order.Name = resource.Apply, in.Name
	return order
}

type declareInput struct {
	DesiredInput
	IfMatch     string `header:"If-Match" maxLength:"1000" doc:"The ETag that was read. A stale one gets 412."`
	IfNoneMatch string `header:"If-None-Match" maxLength:"1000" doc:"* to create only."`
}

func (s *server) declare(
	ctx context.Context, caller resource.Caller, in *declareInput,
) (*taggedReply[client.Declared], error) {
	order := in.order()
	order.Declared.IfMatch, order.Declared.IfNoneMatch = in.IfMatch, in.IfNoneMatch
	if err := s.checkRepo(order.Repo); err != nil {
		return nil, err
	}
	accepted, err := s.records.Submit(ctx, caller, order)
	if err != nil {
		return nil, err
	}
	s.service.Privacy.Conceal(caller, accepted)
	status := http.StatusAccepted
	if accepted.Run == nil {
		status = http.StatusOK
	}
	return &taggedReply[client.Declared]{status, accepted.Resource.ETag(), wire.As[client.Declared](accepted)}, nil
}

// checkRepo refuses a location that the forge could never give. A resource's own name is always a valid default.
func (s *server) checkRepo(repo resource.Repo) error {
	if resource.Fold(repo.Name) == "" {
		repo.Name = "default"
	}
	_, err := s.forge.Locate(repo)
	return err
}

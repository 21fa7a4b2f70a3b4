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

func (s *server) declarativeRoutes(api huma.API) {
	register(s, api, operation("getResource", "GET /v1/resources/{name}", "Read a resource"), s.getTagged)
	put := answering(http.StatusAccepted, operation("declareResource", "PUT /v1/resources/{name}", "Say what the whole of a resource should be"))
	register(s, api, put, s.declare)
	answers := api.OpenAPI().Paths[put.Path].Put.Responses
	unchanged := *answers["202"]
	unchanged.Description = "Nothing differs, so there is no run."
	answers["200"] = &unchanged
	route[client.Forecast](s, api, operation("forecastDeclaration", "POST /v1/resources/{name}/forecast", "See what a PUT would change, or all that is wrong with it"),
		func(ctx context.Context, caller resource.Caller, in *DesiredInput) (*resource.Forecast, error) {
			return s.foresee(ctx, caller, in.order())
		})
}

type taggedReply[T any] struct {
	Status int
	ETag   string `header:"ETag"`
	Body   T
}

func (s *server) getTagged(ctx context.Context, caller resource.Caller, in *Named) (*taggedReply[client.Resource], error) {
	res, err := s.getResource(ctx, caller, in)
	if err != nil {
		return nil, err
	}
	s.service.Privacy.Conceal(caller, res)
	return &taggedReply[client.Resource]{http.StatusOK, res.ETag(), wire.As[client.Resource](res)}, nil
}

// DesiredInput is a resource's name with the whole of what is wanted.
type DesiredInput struct {
	Name string `path:"name" maxLength:"200"`
	Body client.Desired
}

func (in *DesiredInput) order() request.Order {
	order := request.Order{Request: wire.As[resource.Request](in.Body), Declared: &resource.Declaration{ManagedBy: in.Body.ManagedBy}}
	order.Action, order.Name = resource.Apply, in.Name
	return order
}

type declareInput struct {
	DesiredInput
	IfMatch     string `header:"If-Match" maxLength:"1000" doc:"The ETag that was read. A stale one gets 412."`
	IfNoneMatch string `header:"If-None-Match" maxLength:"1000" doc:"* to create only."`
}

func (s *server) declare(ctx context.Context, caller resource.Caller, in *declareInput) (*taggedReply[client.Declared], error) {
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
	status := map[bool]int{true: http.StatusOK, false: http.StatusAccepted}[accepted.Run == nil]
	return &taggedReply[client.Declared]{status, accepted.Resource.ETag(), wire.As[client.Declared](accepted)}, nil
}

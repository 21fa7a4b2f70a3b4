package api

import (
	"cmp"
	"context"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"github.com/rigger/rigger/client"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/wire"
)

func (s *server) handEditRoutes(api huma.API) {
	handEdit(s, api, operation("restoreState", "POST /v1/resources/{name}/state/{version}/restore",
		"Make a state current; audited"), s.restoreState)
	handEdit(s, api, operation("forgetObject", "POST /v1/resources/{name}/state/forget",
		"Take an object out of the state, and leave it in the cloud; audited"), s.forget)
	handEdit(s, api, operation("cutReferences", "DELETE /v1/resources/{name}/used-by/{user}",
		"End another resource's references to this one; audited"), s.cut)
}

type editReply[T any] struct {
	Status int
	Body   T
}

// handEdit registers a change that is made at once, unless it has to wait for a review. Whoever may ask for one may
// read all of its answer.
func handEdit[In, Body any](
	s *server, api huma.API, op huma.Operation,
	handle func(context.Context, resource.Caller, *In) (body Body, waits bool, _ error),
) {
	register(s, api, op, func(ctx context.Context, caller resource.Caller, in *In) (*editReply[Body], error) {
		body, waits, err := handle(ctx, caller, in)
		if waits {
			return &editReply[Body]{http.StatusAccepted, body}, err
		}
		return &editReply[Body]{http.StatusOK, body}, err
	})
	item := api.OpenAPI().Paths[op.Path]
	answers := cmp.Or(item.Post, item.Delete).Responses
	waiting := *answers["200"]
	waiting.Description = "Nothing has changed yet: a run waits for a review."
	answers["202"] = &waiting
}

func (s *server) restoreState(
	ctx context.Context, caller resource.Caller, in *stateInput,
) (client.StateVersion, bool, error) {
	restored, err := s.service.Edits.RestoreState(ctx, caller, in.Name, in.number())
	body := wire.As[client.StateVersion](restored)
	return body, body.Run != nil, err
}

type forgetInput struct {
	Named
	Body client.Forgetting
}

func (s *server) forget(ctx context.Context, caller resource.Caller, in *forgetInput) (client.Forgotten, bool, error) {
	addresses, run, err := s.service.Edits.Forget(ctx, caller, in.Name, in.Body.Address)
	return client.Forgotten{Addresses: addresses, Run: wire.As[*client.Run](run)}, run != nil, err
}

type cutInput struct {
	Named
	User string `path:"user" maxLength:"200" doc:"The resource that refers to it."`
}

func (s *server) cut(ctx context.Context, caller resource.Caller, in *cutInput) (client.Resource, bool, error) {
	user, err := s.service.Edits.Cut(ctx, caller, in.Name, in.User)
	if err != nil {
		return client.Resource{}, false, err
	}
	waits := user.ActiveRunID != ""
	if !waits {
		// The cut stands without its commit, which the next change makes up for.
		if err := s.records.Commit(ctx, user, "End references of "+user.Name, caller.User); err != nil {
			s.log.WarnContext(ctx, "a cut reference stays in its repository", "resource", user.Name, "error", err)
		}
	}
	source, err := s.getResource(ctx, caller, &in.Named)
	return wire.As[client.Resource](source), waits, err
}

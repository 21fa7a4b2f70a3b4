package api

import (
	"context"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"github.com/rigger/rigger/client"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/wire"
)

func (s *server) tokenRoutes(api huma.API) {
	route[client.Caller](s, api, operation("getMe", "GET /v1/me", "See whom the token stands for"), getMe)
	route[client.Page[client.Token]](s, api, operation("listTokens", "GET /v1/tokens", "List your API tokens, or all as an administrator"), s.listTokens)
	route[client.IssuedToken](s, api, answering(http.StatusCreated, operation("createToken", "POST /v1/tokens", "Issue an API token")), s.createToken)
	register(s, api, answering(http.StatusNoContent, operation("revokeToken", "DELETE /v1/tokens/{id}", "Revoke an API token")), s.revokeToken)
}

func getMe(_ context.Context, caller resource.Caller, _ *struct{}) (resource.Caller, error) {
	caller.Groups = append([]string{}, caller.Groups...)
	return caller, nil
}

func (s *server) listTokens(ctx context.Context, caller resource.Caller, in *PageByID) (resource.Page[*resource.Token], error) {
	return s.service.Tokens(ctx, caller, in.paging())
}

func (s *server) createToken(ctx context.Context, caller resource.Caller, in *struct{ Body client.TokenRequest }) (*resource.IssuedToken, error) {
	return s.service.IssueToken(ctx, caller, wire.As[resource.TokenRequest](in.Body))
}

func (s *server) revokeToken(ctx context.Context, caller resource.Caller, in *Identified) (*struct{}, error) {
	return nil, s.service.RevokeToken(ctx, caller, in.ID)
}

package api

import (
	"context"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"github.com/rigger/rigger/client"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/wire"
)

func (s *server) poolRoutes(api huma.API) {
	route[client.Workforce](s, api,
		operation("getWorkforce", "GET /v1/workforce", "See every pool, worker and queue"), s.getWorkforce)
	route[client.Page[client.Pool]](s, api, operation("listPools", "GET /v1/pools", "List pools of workers"), s.listPools)
	route[client.Pool](s, api, operation("getPool", "GET /v1/pools/{name}", "Read a pool"), s.getPool)
	create := operation("createPool", "POST /v1/pools", "Create a pool, and issue its token; audited")
	route[client.IssuedPoolToken](s, api, answering(http.StatusCreated, create), s.createPool)
	route[client.Pool](s, api,
		operation("updatePool", "PUT /v1/pools/{name}", "Replace a pool's accounts; audited"), s.updatePool)
	remove := operation("deletePool", "DELETE /v1/pools/{name}", "Delete a pool; audited")
	register(s, api, answering(http.StatusNoContent, remove), s.deletePool)
	rotate := operation("rotatePool", "POST /v1/pools/{name}/tokens", "Issue a token in place of a pool's others; audited")
	route[client.IssuedPoolToken](s, api, answering(http.StatusCreated, rotate), s.rotatePool)
	revokeAll := operation("revokePoolTokens", "DELETE /v1/pools/{name}/tokens", "Revoke a pool's tokens; audited")
	register(s, api, answering(http.StatusNoContent, revokeAll), s.revokePoolTokens)
	revoke := operation("revokePoolToken", "DELETE /v1/pools/{name}/tokens/{id}", "Revoke one of them; audited")
	register(s, api, answering(http.StatusNoContent, revoke), s.revokePoolToken)
}

// NamedPool selects a pool.
type NamedPool struct {
	Name string `path:"name" maxLength:"200" doc:"The pool's name."`
}

func (s *server) getWorkforce(ctx context.Context, caller resource.Caller, _ *struct{}) (*resource.Workforce, error) {
	return s.service.Pools.Workforce(ctx, caller)
}

func (s *server) listPools(
	ctx context.Context, caller resource.Caller, _ *struct{},
) (page resource.Page[resource.PoolStatus], err error) {
	force, err := s.service.Pools.Workforce(ctx, caller)
	if err == nil {
		page.Items = force.Pools
	}
	return page, err
}

func (s *server) getPool(ctx context.Context, caller resource.Caller, in *NamedPool) (*resource.PoolStatus, error) {
	return s.service.Pools.Status(ctx, caller, in.Name)
}

func (s *server) createPool(
	ctx context.Context, caller resource.Caller, in *struct{ Body client.PoolRequest },
) (*resource.IssuedPoolToken, error) {
	return s.service.Pools.Create(ctx, caller, in.Body.Name, in.Body.Accounts)
}

type updatePoolInput struct {
	NamedPool
	Body client.PoolAccounts
}

func (s *server) updatePool(
	ctx context.Context, caller resource.Caller, in *updatePoolInput,
) (*resource.PoolStatus, error) {
	if err := s.service.Pools.Update(ctx, caller, in.Name, in.Body.Accounts); err != nil {
		return nil, err
	}
	return s.service.Pools.Status(ctx, caller, in.Name)
}

type deletePoolInput struct {
	NamedPool
	Force bool `query:"force" doc:"Even if it has runs, which are cut off."`
}

func (s *server) deletePool(ctx context.Context, caller resource.Caller, in *deletePoolInput) (*struct{}, error) {
	return nil, s.service.Pools.Delete(ctx, caller, in.Name, in.Force)
}

type rotatePoolInput struct {
	NamedPool
	Body *client.Rotation
}

func (s *server) rotatePool(
	ctx context.Context, caller resource.Caller, in *rotatePoolInput,
) (*resource.IssuedPoolToken, error) {
	return s.service.Pools.Rotate(ctx, caller, in.Name, wire.As[client.Rotation](in.Body).Grace)
}

func (s *server) revokePoolTokens(ctx context.Context, caller resource.Caller, in *NamedPool) (*struct{}, error) {
	return nil, s.service.Pools.RevokeAll(ctx, caller, in.Name)
}

type poolTokenInput struct {
	NamedPool
	Identified
}

func (s *server) revokePoolToken(ctx context.Context, caller resource.Caller, in *poolTokenInput) (*struct{}, error) {
	return nil, s.service.Pools.Revoke(ctx, caller, in.Name, in.ID)
}

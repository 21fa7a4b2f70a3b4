package api

import (
	"context"
	"net/http"
	"strconv"

	"github.com/danielgtaylor/huma/v2"

	"github.com/rigger/rigger/client"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/service/access"
)

func (s *server) adminRoutes(api huma.API) {
	route[client.Page[client.StateVersion]](s, api,
		operation("listStateVersions", "GET /v1/resources/{name}/state", "List stored states"), s.listStates)
	register(s, api, operation("pullState", "GET /v1/resources/{name}/state/{version}", "Read a state; audited"),
		s.pullState)
	s.handEditRoutes(api)
	route[client.Page[client.Stray]](s, api,
		operation("listStrays", "GET /v1/strays", "List tagged objects that no state holds"), s.listStrays)
	refreshPrices := operation("refreshPrices", "POST /v1/prices/refresh", "Fetch prices from the clouds")
	register(s, api, answering(http.StatusAccepted, refreshPrices), s.refreshPrices)
}

func (s *server) listStates(
	ctx context.Context, caller resource.Caller, in *numberedListInput,
) (resource.Page[*resource.StateVersion], error) {
	return s.service.Edits.StateVersions(ctx, caller, in.Name, in.paging())
}

type stateInput struct {
	Named
	Version string `path:"version" pattern:"^([1-9][0-9]{0,8}|latest)$" patternDescription:"a version number or latest"`
}

// number is 0 for the latest.
func (in *stateInput) number() int {
	n, _ := strconv.Atoi(in.Version)
	return n
}

type rawJSON struct {
	ContentType string `header:"Content-Type"`
	Body        []byte
}

func (s *server) pullState(ctx context.Context, caller resource.Caller, in *stateInput) (*rawJSON, error) {
	state, err := s.service.Edits.PullState(ctx, caller, in.Name, in.number())
	return &rawJSON{ContentType: "application/json", Body: state}, err
}

func (s *server) listStrays(
	ctx context.Context, caller resource.Caller, _ *struct{},
) (page resource.Page[resource.Stray], err error) {
	if err = access.RequireAdmin(caller); err == nil {
		page.Items, err = s.store.Strays(ctx)
	}
	return page, err
}

func (s *server) refreshPrices(ctx context.Context, caller resource.Caller, _ *struct{}) (*struct{}, error) {
	return nil, s.service.Ledger.RefreshPrices(ctx, caller)
}

package api

import (
	"context"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"github.com/rigger/rigger/client"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/service/access"
	"github.com/rigger/rigger/internal/service/discovery"
	"github.com/rigger/rigger/internal/store"
	"github.com/rigger/rigger/internal/wire"
)

func (s *server) discoveryRoutes(api huma.API) {
	startScan := operation("startScan", "POST /v1/discoveries", "Start a scan for unmanaged objects")
	route[client.Scan](s, api, answering(http.StatusAccepted, startScan), s.startScan)
	route[client.Page[client.Discovery]](s, api,
		operation("listDiscoveries", "GET /v1/discoveries", "List the unmanaged objects that scans found"), s.listDiscoveries)
	route[client.Scan](s, api, operation("getScan", "GET /v1/scans/{id}", "Read a scan by its id, or the latest"),
		s.getScan)
	route[client.Page[client.Coverage]](s, api,
		operation("listCoverage", "GET /v1/coverage", "See how much of each account is managed"), s.listCoverage)
	startExport := operation("startExport", "POST /v1/exports", "Have a module written for existing objects; audited")
	route[client.Export](s, api, answering(http.StatusAccepted, startExport), s.startExport)
	route[client.Export](s, api, operation("getExport", "GET /v1/exports/{id}", "Read an export"), s.getExport)
}

func (s *server) listCoverage(
	ctx context.Context, caller resource.Caller, _ *struct{},
) (page resource.Page[resource.Coverage], err error) {
	if err = access.RequireAdmin(caller); err == nil {
		page.Items, err = s.store.Coverage(ctx)
	}
	return page, err
}

func (s *server) startExport(
	ctx context.Context, caller resource.Caller, in *struct{ Body client.Selection },
) (*resource.Export, error) {
	return discovery.StartExport(ctx, s.service, caller, wire.As[resource.Selection](in.Body))
}

func (s *server) getExport(ctx context.Context, caller resource.Caller, in *Identified) (*resource.Export, error) {
	return discovery.Export(ctx, s.service, caller, in.ID)
}

type scanInput struct {
	Regions []string `query:"region" maxItems:"100" doc:"By default, every region that some owner may use."`
	Types   []string `query:"type" maxItems:"200" doc:"Terraform types, or all. By default, instances and buckets for their own blueprints."`
}

func (s *server) startScan(ctx context.Context, caller resource.Caller, in *scanInput) (*resource.Scan, error) {
	return discovery.StartScan(ctx, s.service, caller, in.Regions, in.Types)
}

func (s *server) getScan(ctx context.Context, caller resource.Caller, in *Identified) (*resource.Scan, error) {
	return discovery.Scan(ctx, s.service, caller, in.ID)
}

type discoveriesInput struct {
	Region string `query:"region" maxLength:"200"`
	Type   string `query:"type" maxLength:"200" doc:"instance, bucket, a blueprint, or an instance type such as t3.micro. A Terraform type, or all, lists from the scans by type."`
	Tag    string `query:"tag" maxLength:"400" doc:"KEY or KEY=VALUE. Case matters."`
	ID     string `query:"id" maxLength:"2048" doc:"An instance id, a bucket's name or an import id."`
	Cursor string `query:"cursor" maxLength:"2400" doc:"The next_cursor of the page before."`
	Limit  int    `query:"limit" minimum:"1" maximum:"500" default:"100"`
}

func (s *server) listDiscoveries(
	ctx context.Context, caller resource.Caller, in *discoveriesInput,
) (resource.Page[*resource.Discovery], error) {
	filter := discovery.Filter{Region: in.Region, Type: in.Type, Tag: in.Tag, ID: in.ID}
	return discovery.List(ctx, s.service, caller, filter, store.Paging{Cursor: in.Cursor, Limit: in.Limit})
}

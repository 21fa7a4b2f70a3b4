package api

import (
	"context"
	"net/http"
	"slices"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"github.com/rigger/rigger/client"
	"github.com/rigger/rigger/internal/adoption"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/service"
	"github.com/rigger/rigger/internal/store"
)

func (s *server) discoveryRoutes(api huma.API) {
	route[client.Scan](s, api, answering(http.StatusAccepted, operation("startScan", "POST /v1/discoveries", "Start a scan for unmanaged objects")), s.startScan)
	route[client.Page[client.Discovery]](s, api, operation("listDiscoveries", "GET /v1/discoveries", "List the unmanaged objects that scans found"), s.listDiscoveries)
	route[client.Scan](s, api, operation("getScan", "GET /v1/scans/{id}", "Read a scan by its id, or the latest"), s.getScan)
}

type scanInput struct {
	Regions []string `query:"region" maxItems:"100" doc:"By default, every region that some owner may use."`
}

func (s *server) startScan(ctx context.Context, caller resource.Caller, in *scanInput) (*resource.Scan, error) {
	return adoption.StartScan(ctx, s.service, caller, in.Regions)
}

func (s *server) getScan(ctx context.Context, caller resource.Caller, in *Identified) (*resource.Scan, error) {
	return adoption.Scan(ctx, s.service, caller, in.ID)
}

type discoveriesInput struct {
	Region string `query:"region" maxLength:"200"`
	Type   string `query:"type" maxLength:"200" doc:"instance, bucket, a blueprint, or an instance type such as t3.micro."`
	Tag    string `query:"tag" maxLength:"400" doc:"KEY or KEY=VALUE. As in AWS, case matters."`
	ID     string `query:"id" maxLength:"255" doc:"An instance id or a bucket's name."`
	Cursor string `query:"cursor" maxLength:"255" doc:"The next_cursor of the page before."`
	Limit  int    `query:"limit" minimum:"1" maximum:"500" default:"100"`
}

var blueprintByType = map[string]string{
	"instance": resource.InstanceBlueprint, "aws_instance": resource.InstanceBlueprint, resource.InstanceBlueprint: resource.InstanceBlueprint,
	"bucket": resource.BucketBlueprint, "aws_s3_bucket": resource.BucketBlueprint, resource.BucketBlueprint: resource.BucketBlueprint,
}

func (s *server) listDiscoveries(ctx context.Context, caller resource.Caller, in *discoveriesInput) (page resource.Page[*resource.Discovery], err error) {
	if err := service.RequireAdmin(caller); err != nil {
		return page, err
	}
	filter := store.DiscoveryFilter{CloudID: resource.Fold(in.ID)}
	if resource.Fold(in.Region) != "" {
		if filter.Region, err = resource.ParseChoice("region", in.Region, slices.Concat(resource.Regions, s.service.Regions())); err != nil {
			return page, err
		}
	}
	kind := resource.Fold(in.Type)
	if filter.Blueprint = blueprintByType[kind]; strings.Contains(kind, ".") {
		filter.InstanceType = kind
	} else if kind != "" && filter.Blueprint == "" {
		return page, resource.Invalid("type", "The type %.80q is not known.", in.Type).WithHint("Write instance, bucket, or an instance type such as t3.micro.")
	}
	key, value, valued := strings.Cut(in.Tag, "=")
	if filter.TagKey = strings.TrimSpace(key); valued && filter.TagKey == "" {
		return page, resource.Invalid("tag", "The tag %.80q has no key.", in.Tag).WithHint("Write KEY or KEY=VALUE.")
	} else if valued {
		filter.TagValue = new(strings.TrimSpace(value))
	}
	return s.store.Discoveries(ctx, filter, store.Paging{Cursor: in.Cursor, Limit: in.Limit})
}

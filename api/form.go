package api

import (
	"context"

	"github.com/danielgtaylor/huma/v2"

	"github.com/rigger/rigger/client"
	"github.com/rigger/rigger/internal/resource"
)

func (s *server) formRoutes(api huma.API) {
	route[client.Choices](s, api, operation("getOptions", "GET /v1/options", "List what an owner may ask for, with prices"), s.getOptions)
	route[client.NameCheck](s, api, operation("checkName", "GET /v1/names/{name}", "See whether a name is valid and free"), s.checkName)
}

type optionsInput struct {
	Owner       string `query:"owner" doc:"Left out, the defaults are given."`
	Environment string `query:"environment" maxLength:"200" doc:"Narrows the choices to what its guardrails allow too."`
	Region      string `query:"region" maxLength:"200" doc:"The region to price instance types in."`
	Blueprint   string `query:"blueprint" maxLength:"200" doc:"Narrows regions and instance types to its cloud. One that is not an instance has no types."`
}

func (s *server) getOptions(ctx context.Context, _ resource.Caller, in *optionsInput) (choices resource.Choices, err error) {
	owner, err := parseOptionalOwner(in.Owner)
	if err != nil {
		return choices, err
	}
	scope, region := resource.Scope{Owner: owner, Environment: resource.Fold(in.Environment)}, resource.Fold(in.Region)
	if in.Blueprint == "" {
		return s.service.Choices(ctx, scope, region)
	}
	bp, err := s.service.Offered(ctx, s.store.Queries, in.Blueprint)
	if err != nil {
		return choices, err
	}
	if resource.VendorOf(region) != bp.Vendor() {
		region = bp.Vendor().HomeRegion
	}
	if choices, err = s.service.Choices(ctx, scope, region); bp.NeedsCloud() {
		choices.Regions = bp.Vendor().Among(choices.Regions)
	}
	if bp.Manifest.InstanceTypeInput == "" {
		choices.InstanceTypes = []resource.InstanceType{}
	}
	return choices, err
}

func (s *server) checkName(ctx context.Context, _ resource.Caller, in *Named) (resource.NameCheck, error) {
	return s.service.CheckName(ctx, in.Name)
}

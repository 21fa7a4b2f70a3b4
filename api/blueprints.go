package api

import (
	"context"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"github.com/rigger/rigger/client"
	"github.com/rigger/rigger/internal/blueprint"
	"github.com/rigger/rigger/internal/resource"
)

const (
	publishPath = "/v1/blueprints"
	// maxBundleBytes leaves room for base64 and the files' names.
	maxBundleBytes = blueprint.MaxBytes / 2 * 3
)

func (s *server) blueprintRoutes(api huma.API) {
	route[client.Page[client.BlueprintInfo]](s, api,
		operation("listBlueprints", "GET /v1/blueprints", "List the current blueprints"), s.listBlueprints)
	publish := answering(http.StatusCreated,
		operation("publishBlueprint", "POST "+publishPath, "Make a bundle the current version of its blueprint; audited"))
	route[client.BlueprintVersion](s, api, publish, s.publish)
	route[client.Page[client.BlueprintVersion]](s, api,
		operation("listBlueprintVersions", "GET /v1/blueprint-versions", "List versions, and who is on each"), s.listVersions)
	version := operation("getBlueprint", "GET /v1/blueprints/{name}/versions/{version}",
		"Read the inputs of one version, retired or not, or of the one called current")
	route[client.BlueprintInfo](s, api, version, s.getBlueprint)
	route[client.Comparison](s, api, operation("compareBlueprintVersions",
		"GET /v1/blueprints/{name}/versions/{version}/changes",
		"Say which inputs, outputs and addresses differ from another version's"), s.compareVersions)
	route[client.BlueprintVersion](s, api, operation("retireBlueprintVersion",
		"POST /v1/blueprints/{name}/versions/{version}/retire", "Keep new resources and upgrades off a version; audited"),
		s.retire)
	route[client.Page[client.Template]](s, api, operation("listTemplates", "GET /v1/templates",
		"List the Backstage templates of the published blueprints"), s.listTemplates)
	route[client.Folder](s, api, operation("getModule", "GET /v1/resources/{name}/module",
		"Read the version of its blueprint that a resource is on"), s.getModule)
}

func (s *server) getModule(ctx context.Context, caller resource.Caller, in *Named) (*client.Folder, error) {
	res, err := s.readable(ctx, caller, in.Name)
	if err != nil {
		return nil, err
	}
	bp, err := s.service.Catalog.Blueprint(ctx, res.BlueprintDigest)
	if err != nil {
		return nil, err
	}
	return &client.Folder{Blueprint: res.Blueprint, Files: bp.Folder(), Executable: bp.ExecutableInFolder()}, nil
}

func (s *server) listBlueprints(
	ctx context.Context, _ resource.Caller, _ *struct{},
) (page resource.Page[resource.BlueprintInfo], _ error) {
	catalog, err := s.service.Catalog.Current(ctx)
	if err != nil {
		return page, err
	}
	for _, bp := range catalog.All() {
		page.Items = append(page.Items, bp.Info())
	}
	return page, nil
}

func (s *server) publish(
	ctx context.Context, caller resource.Caller, in *struct{ Body client.Publication },
) (*resource.BlueprintVersion, error) {
	publish := s.service.Catalog.Publish
	if in.Body.DryRun {
		publish = s.service.Catalog.Rehearse
	}
	return publish(ctx, caller, in.Body.Files, in.Body.Label, in.Body.Ref, in.Body.Executable...)
}

type versionsInput struct {
	Blueprint string `query:"blueprint" maxLength:"200"`
}

func (s *server) listVersions(
	ctx context.Context, _ resource.Caller, in *versionsInput,
) (page resource.Page[resource.BlueprintVersion], err error) {
	versions, err := s.service.Catalog.Versions(ctx, resource.Fold(in.Blueprint))
	if err != nil {
		return page, err
	}
	page.Items = append([]resource.BlueprintVersion{}, versions...)
	return page, s.service.Catalog.NoteProviders(ctx, resource.Fold(in.Blueprint), page.Items)
}

type versionInput struct {
	Name    string `path:"name" maxLength:"200"`
	Version string `path:"version" maxLength:"200" doc:"Its label or digest."`
}

type describedInput struct {
	Name    string `path:"name" maxLength:"200"`
	Version string `path:"version" maxLength:"200" doc:"Its label or digest."`
	From    string `query:"from" maxLength:"200" doc:"Another version, whose inputs' names are to be given in renames."`
}

func (s *server) getBlueprint(
	ctx context.Context, _ resource.Caller, in *describedInput,
) (resource.BlueprintInfo, error) {
	return s.service.Catalog.Describe(ctx, in.Name, in.Version, in.From)
}

type comparisonInput struct {
	Name    string `path:"name" maxLength:"200"`
	Version string `path:"version" maxLength:"200" doc:"Its label or digest, or current."`
	From    string `query:"from" maxLength:"200" doc:"The version to compare it with, by default the one before it."`
}

func (s *server) compareVersions(
	ctx context.Context, caller resource.Caller, in *comparisonInput,
) (*resource.Comparison, error) {
	return s.service.Catalog.Compare(ctx, caller, in.Name, in.Version, in.From)
}

func (s *server) retire(
	ctx context.Context, caller resource.Caller, in *versionInput,
) (*resource.BlueprintVersion, error) {
	return s.service.Catalog.Retire(ctx, caller, in.Name, in.Version)
}

func (s *server) listTemplates(
	ctx context.Context, _ resource.Caller, _ *struct{},
) (page resource.Page[client.Template], _ error) {
	entities, err := s.service.Catalog.Templates(ctx)
	page.Items = []client.Template{}
	for _, entity := range entities {
		page.Items = append(page.Items, client.Template{Entity: entity})
	}
	return page, err
}

package api

import (
	"context"
	"fmt"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"github.com/rigger/rigger/client"
	"github.com/rigger/rigger/internal/probe"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/service"
)

func (s *server) guardrailsRoutes(api huma.API) {
	list := operation("listGuardrails", "GET /v1/guardrails/versions", "List the versions of the guardrails")
	route[client.Page[client.GuardrailsVersion]](s, api, list, s.listGuardrails)
	read := operation("getGuardrails", "GET /v1/guardrails/versions/{version}", "Read a version of the guardrails")
	route[client.GuardrailsVersion](s, api, read, s.getGuardrails)
}

func (s *server) listGuardrails(
	ctx context.Context, caller resource.Caller, in *PageByNumber,
) (resource.Page[*resource.GuardrailsVersion], error) {
	return s.service.Rulebook.History(ctx, caller, in.paging())
}

// NumberedGuardrails selects a version of the guardrails.
type NumberedGuardrails struct {
	Version string `path:"version" maxLength:"200" doc:"Its number, or current."`
}

func (s *server) getGuardrails(
	ctx context.Context, caller resource.Caller, in *NumberedGuardrails,
) (*resource.GuardrailsVersion, error) {
	return s.service.Rulebook.Version(ctx, caller, in.Version)
}

// checkGuardrailsVersion holds the file against the version in force.
func checkGuardrailsVersion(ctx context.Context, svc *service.Service) (string, error) {
	current, err := svc.Rulebook.Current(ctx)
	switch slips := svc.Config.Slips(); {
	case len(slips) > 0 && (err != nil || len(current.Problems) == 0):
		return "", &probe.Warning{Message: strings.Join(slips, "\n"), Hint: "Correct the name, or the rule may never hold."}
	case resource.CodeOf(err) == resource.CodeNotFound:
		return "none is stored until the API has started", nil
	case err != nil:
		return "", &probe.Warning{Message: "It cannot be read without the database."}
	case len(current.Problems) > 0:
		return "", resource.Errorf(resource.CodeInvalid, "The API has refused its file, so version %d stays in force.\n%s",
			current.Version, strings.Join(current.Problems, "\n")).WithHint("Correct the file. The API then takes it up.")
	case current.Digest != svc.Config.Rulebook().Digest():
		return "", &probe.Warning{
			Message: fmt.Sprintf("This file's guardrails are not those of version %d, which is in force.", current.Version),
			Hint:    "Give every API process the same file. rigger guardrails show prints the version in force.",
		}
	}
	return fmt.Sprintf("version %d is in force, and this file agrees with it", current.Version), nil
}

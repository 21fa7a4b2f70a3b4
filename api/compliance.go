package api

import (
	"context"

	"github.com/danielgtaylor/huma/v2"

	"github.com/rigger/rigger/client"
	"github.com/rigger/rigger/internal/config"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/service/survey"
	"github.com/rigger/rigger/internal/store"
)

func (s *server) complianceRoutes(api huma.API) {
	report := operation("getCompliance", "GET /v1/compliance", "List the resources that break the guardrails in force")
	route[client.Compliance](s, api, report, s.getCompliance)
	try := operation("tryGuardrails", "POST /v1/guardrails/trials", "Hold what exists against proposed guardrails")
	route[client.Trial](s, api, try, s.tryGuardrails)
}

type complianceInput struct {
	Owner       string `query:"owner" maxLength:"300"`
	Environment string `query:"environment" maxLength:"200"`
	By          string `query:"by" maxLength:"300" doc:"A rule or a guardrail."`
	Effect      string `query:"effect" maxLength:"200" doc:"deny, review or unknown."`
	Cursor      string `query:"cursor" maxLength:"500" doc:"The next_cursor of the page before."`
	Limit       int    `query:"limit" minimum:"1" maximum:"500" default:"100"`
}

func (s *server) getCompliance(
	ctx context.Context, caller resource.Caller, in *complianceInput,
) (*resource.Compliance, error) {
	owner, err := parseOptionalOwner(in.Owner)
	if err != nil {
		return nil, err
	}
	effects := []string{config.EffectDeny, config.EffectReview, resource.EffectUnknown}
	effect, err := parseOptionalChoice("effect", in.Effect, effects)
	if err != nil {
		return nil, err
	}
	filter := survey.Filter{
		Owner: owner, Environment: resource.Fold(in.Environment), By: resource.Fold(in.By), Effect: effect,
	}
	return s.service.Surveys.Compliance(ctx, caller, filter, store.Paging{Cursor: in.Cursor, Limit: in.Limit})
}

func (s *server) tryGuardrails(
	ctx context.Context, caller resource.Caller, in *struct{ Body client.TrialRequest },
) (*resource.Trial, error) {
	return s.service.Surveys.Try(ctx, caller, in.Body.Guardrails)
}

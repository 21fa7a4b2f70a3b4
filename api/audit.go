package api

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/go-chi/chi/v5"
	"github.com/google/uuid"

	"github.com/rigger/rigger/client"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/service/access"
	"github.com/rigger/rigger/internal/service/audit"
	"github.com/rigger/rigger/internal/service/batch"
	"github.com/rigger/rigger/internal/store"
)

func (s *server) auditRoutes(api huma.API) {
	route[client.Page[client.AuditEntry]](s, api,
		operation("listAudit", "GET /v1/audit", "List who did what, newest first"), s.listAudit)
	route[client.Page[client.Webhook]](s, api,
		operation("listWebhooks", "GET /v1/webhooks", "Say how each receiver of events is doing"), s.listWebhooks)
	route[client.WebhookTest](s, api,
		operation("testWebhook", "POST /v1/webhooks/{webhook}/test", "Post a test event; audited"), s.testWebhook)
}

type auditInput struct {
	Actor      string    `query:"actor" maxLength:"200"`
	Resource   string    `query:"resource" maxLength:"200"`
	Action     string    `query:"action" maxLength:"200" doc:"run matches run.approve and the like."`
	Outcome    string    `query:"outcome" maxLength:"200" doc:"succeeded, failed, cancelled or denied."`
	Owner      string    `query:"owner" maxLength:"200"`
	RunID      string    `query:"run_id" maxLength:"200"`
	PlanDigest string    `query:"plan_digest" maxLength:"200"`
	Version    int32     `query:"guardrails_version" minimum:"0"`
	Since      time.Time `query:"since"`
	Until      time.Time `query:"until"`
	PageByNumber
}

func (s *server) listAudit(
	ctx context.Context, caller resource.Caller, in *auditInput,
) (page resource.Page[*resource.AuditEntry], err error) {
	if err := access.RequireAdmin(caller); err != nil {
		return page, err
	}
	filter := store.AuditFilter{
		Actor: resource.Fold(in.Actor), Resource: resource.Fold(in.Resource), Action: resource.Fold(in.Action),
		RunID: resource.Fold(in.RunID), PlanDigest: resource.Fold(in.PlanDigest), GuardrailsVersion: int(in.Version),
		Since: in.Since, Until: in.Until,
	}
	if user, err := resource.ParseRef("actor", in.Actor, "user"); err == nil && filter.Actor != resource.System {
		filter.Actor = user
	}
	filter.Owner, err = parseOptionalOwner(in.Owner)
	if err != nil {
		return page, err
	}
	filter.Outcome, err = parseOptionalChoice("outcome", in.Outcome, resource.Outcomes)
	if err != nil {
		return page, err
	}
	return s.store.AuditEntries(ctx, filter, in.paging())
}

func (s *server) listWebhooks(
	ctx context.Context, caller resource.Caller, _ *struct{},
) (page resource.Page[resource.Webhook], err error) {
	page.Items, err = s.service.Webhooks.List(ctx, caller)
	return page, err
}

type webhookInput struct {
	Name string `path:"webhook" maxLength:"200" doc:"The receiver's name."`
}

func (s *server) testWebhook(ctx context.Context, caller resource.Caller, in *webhookInput) (*resource.WebhookTest, error) {
	return s.service.Webhooks.Test(ctx, caller, in.Name)
}

var capital = regexp.MustCompile(`[A-Z]`)

// isForecast reports whether an operation only says what another would do.
func isForecast(op huma.Operation) bool {
	return op.Method == http.MethodPost && (strings.HasSuffix(op.Path, "/forecast") || strings.HasSuffix(op.Path, "/validate"))
}

// witness records a denial that no service has, under the name of its operation: approveRun is denied.approve_run.
func (s *server) witness(ctx context.Context, op huma.Operation, in any, err error) {
	if audit.Unheard(ctx, err) == nil {
		return
	}
	ctx = context.WithoutCancel(ctx)
	attempt := audit.Attempt{Caller: callerOf(ctx), Action: strings.ToLower(capital.ReplaceAllString(op.OperationID, "_$0"))}
	param := func(name string) string { return resource.Fold(chi.URLParamFromCtx(ctx, name)) }
	var name string
	switch submitted, isRequest := in.(*submitInput); {
	case isRequest:
		name = resource.Fold(submitted.Body.Name)
	case strings.HasPrefix(op.Path, "/v1/resources/"):
		name = param("name")
	case strings.HasPrefix(op.Path, "/v1/runs/"):
		attempt.Run, _ = s.store.Run(ctx, param("id")) // The denial is recorded without it too.
	case strings.HasPrefix(op.Path, "/v1/batches/") && uuid.Validate(param("id")) == nil:
		attempt.BatchID = param("id")
	}
	if refusal, ok := errors.AsType[*batch.Refusal](err); ok && name == "" {
		name = refusal.Name
	}
	if name != "" {
		res, _ := s.store.Resource(ctx, name) // Likewise.
		attempt.Resource = fmt.Sprintf("%.100s", name)
		// What the request would have made of it is not known here, and may be private or secret.
		attempt.Concerns(res)
		attempt.HasSecrets = attempt.HasSecrets || resource.CodeOf(err) == resource.CodeDenied
	}
	s.service.Audit.Denied(ctx, attempt, err)
}

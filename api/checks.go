package api

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/rigger/rigger/api/internal/backstage"
	"github.com/rigger/rigger/api/internal/certificate"
	"github.com/rigger/rigger/api/internal/record"
	"github.com/rigger/rigger/api/internal/repo"
	"github.com/rigger/rigger/api/internal/workload"
	"github.com/rigger/rigger/internal/blueprint"
	"github.com/rigger/rigger/internal/config"
	"github.com/rigger/rigger/internal/probe"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/service"
)

// Checks returns the checks of what only the API depends on.
func Checks(svc *service.Service) []probe.Check {
	return []probe.Check{
		{Name: "api.tls", Run: func(context.Context) (string, error) {
			return certificate.Check(svc.Config.API.TLS, time.Now())
		}},
		{Name: "forge", Run: func(ctx context.Context) (string, error) { return checkForge(ctx, svc.Config.Forge) }},
		{Name: "forge teams", Run: func(ctx context.Context) (string, error) { return record.CheckTeams(ctx, svc) }},
		{Name: "guardrails", Run: func(ctx context.Context) (string, error) { return checkLimitedInputs(ctx, svc) }},
		{Name: "guardrails' version", Run: func(ctx context.Context) (string, error) {
			return checkGuardrailsVersion(ctx, svc)
		}},
		{Name: "workers", Run: func(ctx context.Context) (string, error) { return checkWorkers(ctx, svc) }},
		{Name: "webhooks", Run: svc.Webhooks.Check},
		{Name: "OIDC issuers", Run: func(ctx context.Context) (string, error) {
			verifier, err := workload.NewVerifier(svc.Config.OIDC)
			if err != nil || len(svc.Config.OIDC) == 0 {
				return "none is configured, so CI needs API tokens", err
			}
			return "each publishes its keys", verifier.Check(ctx)
		}},
		{Name: "Backstage keys", Run: func(ctx context.Context) (string, error) {
			if svc.Config.Backstage.URL == "" {
				return "backstage.url is not set, so only API tokens are accepted", nil
			}
			return "the portal publishes its keys", backstage.NewVerifier(svc.Config.Backstage).Check(ctx)
		}},
	}
}

func checkForge(ctx context.Context, settings config.Forge) (string, error) {
	forge, err := repo.New(settings, nil)
	if err != nil {
		return "", err
	}
	var login string
	login, err = forge.Login(ctx)
	if err == nil {
		err = forge.Check(ctx)
	}
	if err != nil && resource.CodeOf(err) == "" {
		return "", resource.Errorf(resource.CodeUnavailable, "The forge does not answer: %v.", err).
			WithHint("Check forge.url and forge.kind.")
	}
	refusal, ok := errors.AsType[*resource.Error](err)
	if ok && refusal.Field == "repo.owner" {
		return "", refusal.WithHint("Correct forge.organization, or give %s access to it.", login)
	}
	found := login + " can see " + settings.Organization
	if settings.WebhookSecret == "" {
		found += "; forge.webhook_secret is not set, so pull requests wait for the next poll"
	}
	return found, err
}

// checkLimitedInputs warns of a misspelt input, whose limit would hold nothing.
func checkLimitedInputs(ctx context.Context, svc *service.Service) (string, error) {
	var known []string
	current := svc.Catalog.Reachable(ctx)
	for _, bp := range slices.Concat(current, blueprint.Modules(current...)) {
		known = append(known, bp.InputNames()...)
		for _, former := range bp.OtherNames(nil) {
			known = append(known, former...)
		}
	}
	for _, guardrails := range svc.Config.AllGuardrails() {
		for path := range guardrails.Inputs {
			name, _, _ := strings.Cut(path, ".")
			if !slices.Contains(known, name) {
				return "", &probe.Warning{
					Message: fmt.Sprintf("A guardrail limits the input %s, which no blueprint has.", name),
					Hint:    fmt.Sprintf("Did you mean %s?", resource.Nearest(name, known)),
				}
			}
		}
	}
	return "every input that is limited is some blueprint's", nil
}

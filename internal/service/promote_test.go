package service_test

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/internal/config"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/service/request"
	"github.com/rigger/rigger/internal/service/servicetest"
)

const releaseManagers = "group:default/release"

var releaser = member("releaser", releaseManagers)

// staged is a world with the environments dev and prod, each adjusted as a test likes.
func staged(t *testing.T, prod config.Environment, adjust ...func(*config.Config)) *world {
	t.Parallel()
	return &world{t: t, cloud: map[string]machine{}, Service: servicetest.New(t, append([]func(*config.Config){func(c *config.Config) {
		c.Accounts["live"], c.Defaults.Account, prod.Account = config.Account{ID: "210987654321", Role: "live"}, "main", "live"
		c.Environments = map[string]config.Environment{"dev": {}, "prod": prod}
		c.Owners = map[string]config.Guardrails{teamA: {Approvers: []string{leadsA}}}
		c.Backstage.URL = "http://127.0.0.1:1"
	}}, adjust...)...)}
}

func vm(name, environment string, inputs map[string]any) resource.Request {
	return resource.Request{Action: resource.Apply, Name: name, Owner: teamA, Region: "us-east-1", Environment: environment, Inputs: inputs}
}

func sized(instanceType string) map[string]any { return map[string]any{"instance_type": instanceType} }

func promotion(name, from string, inputs map[string]any) resource.Request {
	return resource.Request{Action: resource.Promote, Name: name, From: from, Environment: "prod", Inputs: inputs}
}

// once makes a request as a member of team-a, and works on it once.
func (w *world) once(req resource.Request, status resource.RunStatus) *resource.Run {
	w.t.Helper()
	_, err := w.ask(devA, request.Order{Request: req})
	require.NoError(w.t, err)
	run := w.work(completes)
	require.Equal(w.t, status, run.Status, "%v", run.Error)
	return run
}

func (w *world) named(name string) *resource.Resource {
	w.t.Helper()
	res, err := w.Ledger.Resource(w.t.Context(), name)
	require.NoError(w.t, err)
	return res
}

func (w *world) refuses(caller resource.Caller, req resource.Request, code, text string) {
	w.t.Helper()
	_, err := w.ask(caller, request.Order{Request: req})
	require.ErrorContains(w.t, err, text)
	require.Equal(w.t, code, resource.CodeOf(err))
}

func TestAnOwnersAndAnEnvironmentsGuardrailsBothHold(t *testing.T) {
	w := staged(t, config.Environment{Owners: []string{teamA}, Guardrails: config.Guardrails{InstanceTypes: []string{"t3.*", "m5.*"}, MaxResources: 1}},
		func(c *config.Config) { c.Defaults.InstanceTypes = []string{"t3.*", "c5.*"} })
	w.refuses(devA, vm("web", "prod", sized("m5.large")), resource.CodeDenied, "team-a may not use")
	w.refuses(devA, vm("web", "prod", sized("c5.large")), resource.CodeDenied, "team-a in prod may not use")
	w.refuses(devA, vm("web", "prd", sized("t3.micro")), resource.CodeInvalid, "dev, prod")
	foreign := vm("web", "prod", sized("t3.micro"))
	foreign.Owner = teamB
	w.refuses(devB, foreign, resource.CodeDenied, "may not use the environment")

	w.once(vm("trial", "dev", sized("c5.large")), resource.RunSucceeded)
	w.once(vm("plain", "", sized("t3.micro")), resource.RunSucceeded)
	w.once(vm("web", " PROD ", sized("t3.micro")), resource.RunSucceeded)
	require.Equal(t, []string{"123456789012", "123456789012", "210987654321"}, []string{w.named("trial").AccountID, w.named("plain").AccountID, w.named("web").AccountID})
	w.refuses(devA, vm("second", "prod", sized("t3.micro")), resource.CodeQuota, "in prod has reached")
	w.refuses(devA, vm("web", "dev", nil), resource.CodeInvalid, "never changes")
	w.refuses(devA, vm("plain", "prod", nil), resource.CodeInvalid, "never changes")
	w.refuses(devA, resource.Request{Action: resource.Apply, Name: "web", Owner: teamB}, resource.CodeDenied, "may not use the environment")

	job := resource.Caller{User: "user:oidc/ci", Groups: []string{teamA}, Subject: "repo:acme/orders", Environments: []string{"dev"}}
	for _, request := range []resource.Request{vm("web", "", nil), vm("plain", "", nil), vm("new", "", sized("t3.micro")), promotion("new", "trial", nil)} {
		w.refuses(job, request, resource.CodeForbidden, "covers only")
	}
}

func TestEveryChangeInAReviewedEnvironmentWaitsForItsOwnApprovers(t *testing.T) {
	w := staged(t, config.Environment{Guardrails: config.Guardrails{ReviewEveryChange: new(true), Approvers: []string{releaseManagers}}})
	workload := resource.Caller{User: "user:oidc/ci", Groups: []string{releaseManagers}, Subject: "repo:acme/orders"}
	for _, request := range []resource.Request{
		vm("web", "prod", sized("t3.micro")), vm("web", "", sized("t3.small")), {Action: resource.Stop, Name: "web"},
		{Action: resource.Apply, Name: "web", TTL: "3d"}, {Action: resource.Apply, Name: "web", Deliver: &resource.Deliver{VaultPath: "web"}},
	} {
		run := w.once(request, resource.RunWaiting)
		for _, other := range []resource.Caller{devA, leadA, workload} {
			_, err := w.Approvals.Approve(t.Context(), other, run.ID, resource.Decision{})
			require.Equal(t, resource.CodeForbidden, resource.CodeOf(err))
		}
		_, err := w.Approvals.Approve(t.Context(), releaser, run.ID, resource.Decision{})
		require.NoError(t, err)
		require.Equal(t, resource.RunSucceeded, w.work(completes).Status)
	}
	w.once(vm("web", "", nil), resource.RunSucceeded)
	_, err := w.Requests.Arrange(t.Context(), devA, "web", resource.Settings{TTL: "1h"})
	require.Equal(t, resource.CodeReviewRequired, resource.CodeOf(err))

	delete(w.Config.Environments, "prod")
	w.once(resource.Request{Action: resource.Destroy, Name: "web"}, resource.RunWaiting)
}

func TestAPromotionKeepsTheSiblingsOwnValues(t *testing.T) {
	w := staged(t, config.Environment{})
	source := vm("web-dev", "dev", map[string]any{"instance_type": "t3.micro", "disk_size_gb": 20, "key_name": "first"})
	source.Component, source.Deliver = new("Orders"), &resource.Deliver{VaultPath: "web"}
	w.once(source, resource.RunSucceeded)
	run := w.once(promotion("web-prod", "web-dev", sized("m5.large")), resource.RunSucceeded)
	require.Equal(t, []any{resource.Apply, "web-dev", "prod"}, []any{run.Action, run.Options.PromotedFrom, run.Environment})
	made := w.named("web-prod")
	require.Equal(t, []any{teamA, "us-east-1", "component:default/orders", []string{"instance_type"}}, []any{made.Owner, made.Region, made.Component, made.Overrides})
	require.Nil(t, made.Deliver)

	// What dev has only asked for stays there, and what is changed in prod by hand becomes prod's own.
	w.once(vm("web-dev", "", map[string]any{"instance_type": "t3.small", "disk_size_gb": 30, "key_name": nil, "user_data": "one"}), resource.RunSucceeded)
	_, err := w.ask(devA, request.Order{Request: vm("web-dev", "", map[string]any{"user_data": "two"})})
	require.NoError(t, err)
	w.work(failsPlanning)
	w.once(vm("web-prod", "", map[string]any{"disk_size_gb": 100}), resource.RunSucceeded)
	w.once(promotion("web-prod", "web-dev", nil), resource.RunSucceeded)
	require.Equal(t, map[string]any{"instance_type": "m5.large", "disk_size_gb": json.Number("100"), "user_data": "one"}, w.named("web-prod").Inputs)

	w.once(promotion("web-prod", "web-dev", map[string]any{"instance_type": nil}), resource.RunSucceeded)
	made = w.named("web-prod")
	require.Equal(t, []any{"t3.small", []string{"disk_size_gb"}}, []any{made.Inputs["instance_type"], made.Overrides})
	siblings, err := w.Store.Siblings(t.Context(), made.FamilyID())
	require.NoError(t, err)
	require.Equal(t, []string{"web-dev", "web-prod"}, []string{siblings[0].Name, siblings[1].Name})

	stolen := promotion("copy", "web-dev", nil)
	w.refuses(devB, stolen, resource.CodeForbidden, "may promote it")
	stolen.Owner = teamB
	w.refuses(devB, stolen, resource.CodeForbidden, "may promote it")
	w.refuses(devA, promotion("again", "web-prod", nil), resource.CodeInvalid, "in prod itself")
	w.refuses(devA, promotion("again", "nothing", nil), resource.CodeInvalid, "no resource")
	w.refuses(devA, promotion("web-dev", "web-dev", nil), resource.CodeInvalid, "never changes")
}

func TestARejectedPromotionIsRetriedWithItsOverrides(t *testing.T) {
	w := staged(t, config.Environment{Guardrails: config.Guardrails{ReviewEveryChange: new(true)}})
	w.once(vm("web-dev", "dev", map[string]any{"instance_type": "t3.micro", "disk_size_gb": 25}), resource.RunSucceeded)
	run := w.once(promotion("web-prod", "web-dev", sized("m5.large")), resource.RunWaiting)
	_, err := w.Approvals.Reject(t.Context(), leadA, run.ID, resource.Decision{})
	require.NoError(t, err)
	order, err := w.Requests.RetryOrder(t.Context(), run.ID, "")
	require.NoError(t, err)
	_, err = w.ask(devA, order)
	require.NoError(t, err)
	again := w.named("web-prod")
	require.Equal(t, []any{"prod", []string{"instance_type"}, json.Number("25")}, []any{again.Environment, again.Overrides, again.Inputs["disk_size_gb"]})
}

func TestAPromotionCopiesNoIDOfAnotherEnvironment(t *testing.T) {
	w := staged(t, config.Environment{})
	w.once(vm("lb-dev", "dev", sized("t3.micro")), resource.RunSucceeded)
	user := vm("web-dev", "dev", sized("t3.micro"))
	user.References = map[string]string{"security_group_ids": "lb-dev.security_group_id"}
	w.once(user, resource.RunSucceeded)

	forecast, err := w.Forecasts.Of(t.Context(), devA, request.Order{Request: promotion("web-prod", "web-dev", nil)}, func(*resource.Resource) *resource.Error { return nil })
	require.NoError(t, err)
	require.Contains(t, forecast.Warnings[0].Message, "no sibling in prod")
	w.once(promotion("web-prod", "web-dev", nil), resource.RunSucceeded)
	require.NotContains(t, w.named("web-prod").Inputs, "security_group_ids")

	w.once(promotion("lb-prod", "lb-dev", nil), resource.RunSucceeded)
	w.once(promotion("web-prod", "web-dev", nil), resource.RunSucceeded)
	require.Equal(t, []any{groupOf(w.named("lb-prod").ID)}, w.named("web-prod").Inputs["security_group_ids"])
}

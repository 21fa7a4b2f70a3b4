package request_test

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/internal/config"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/service/request"
	st "github.com/rigger/rigger/internal/service/servicetest"
)

func TestAnOwnersAndAnEnvironmentsGuardrailsBothHold(t *testing.T) {
	w := st.Staged(t, config.Environment{Owners: []string{st.TeamA}, Guardrails: config.Guardrails{InstanceTypes: []string{"t3.*", "m5.*"}, MaxResources: 1}},
		func(c *config.Config) { c.Defaults.InstanceTypes = []string{"t3.*", "c5.*"} })
	w.Refuses(st.DevA, st.VM("web", "prod", st.Sized("m5.large")), resource.CodeDenied, "team-a may not use")
	w.Refuses(st.DevA, st.VM("web", "prod", st.Sized("c5.large")), resource.CodeDenied, "team-a in prod may not use")
	w.Refuses(st.DevA, st.VM("web", "prd", st.Sized("t3.micro")), resource.CodeInvalid, "dev, prod")
	foreign := st.VM("web", "prod", st.Sized("t3.micro"))
	foreign.Owner = st.TeamB
	w.Refuses(st.DevB, foreign, resource.CodeDenied, "may not use the environment")

	w.Once(st.VM("trial", "dev", st.Sized("c5.large")), resource.RunSucceeded)
	w.Once(st.VM("plain", "", st.Sized("t3.micro")), resource.RunSucceeded)
	w.Once(st.VM("web", " PROD ", st.Sized("t3.micro")), resource.RunSucceeded)
	require.Equal(t, []string{"123456789012", "123456789012", "210987654321"}, []string{w.Get("trial").AccountID, w.Get("plain").AccountID, w.Get("web").AccountID})
	w.Refuses(st.DevA, st.VM("second", "prod", st.Sized("t3.micro")), resource.CodeQuota, "in prod has reached")
	w.Refuses(st.DevA, st.VM("web", "dev", nil), resource.CodeInvalid, "never changes")
	w.Refuses(st.DevA, st.VM("plain", "prod", nil), resource.CodeInvalid, "never changes")
	w.Refuses(st.DevA, resource.Request{Action: resource.Apply, Name: "web", Owner: st.TeamB}, resource.CodeDenied, "may not use the environment")

	job := resource.Caller{User: "user:oidc/ci", Groups: []string{st.TeamA}, Subject: "repo:acme/orders", Environments: []string{"dev"}}
	for _, request := range []resource.Request{st.VM("web", "", nil), st.VM("plain", "", nil), st.VM("new", "", st.Sized("t3.micro")), st.Promotion("new", "trial", nil)} {
		w.Refuses(job, request, resource.CodeForbidden, "covers only")
	}
}

func TestEveryChangeInAReviewedEnvironmentWaitsForItsOwnApprovers(t *testing.T) {
	w := st.Staged(t, config.Environment{Guardrails: config.Guardrails{ReviewEveryChange: new(true), Approvers: []string{st.ReleaseManagers}}})
	workload := resource.Caller{User: "user:oidc/ci", Groups: []string{st.ReleaseManagers}, Subject: "repo:acme/orders"}
	for _, request := range []resource.Request{
		st.VM("web", "prod", st.Sized("t3.micro")), st.VM("web", "", st.Sized("t3.small")), {Action: resource.Stop, Name: "web"},
		{Action: resource.Apply, Name: "web", TTL: "3d"}, {Action: resource.Apply, Name: "web", Deliver: &resource.Deliver{VaultPath: "web"}},
	} {
		run := w.Once(request, resource.RunWaiting)
		for _, other := range []resource.Caller{st.DevA, st.LeadA, workload} {
			_, err := w.Approvals.Approve(t.Context(), other, run.ID, resource.Decision{})
			require.Equal(t, resource.CodeForbidden, resource.CodeOf(err))
		}
		_, err := w.Approvals.Approve(t.Context(), st.Releaser, run.ID, resource.Decision{})
		require.NoError(t, err)
		require.Equal(t, resource.RunSucceeded, w.Work(st.Completes).Status)
	}
	w.Once(st.VM("web", "", nil), resource.RunSucceeded)
	_, err := w.Requests.Arrange(t.Context(), st.DevA, "web", resource.Settings{TTL: "1h"})
	require.Equal(t, resource.CodeReviewRequired, resource.CodeOf(err))

	delete(w.Config.Environments, "prod")
	w.Once(resource.Request{Action: resource.Destroy, Name: "web"}, resource.RunWaiting)
}

func TestAPromotionKeepsTheSiblingsOwnValues(t *testing.T) {
	w := st.Staged(t, config.Environment{})
	source := st.VM("web-dev", "dev", map[string]any{"instance_type": "t3.micro", "disk_size_gb": 20, "key_name": "first"})
	source.Component, source.Deliver = new("Orders"), &resource.Deliver{VaultPath: "web"}
	w.Once(source, resource.RunSucceeded)
	run := w.Once(st.Promotion("web-prod", "web-dev", st.Sized("m5.large")), resource.RunSucceeded)
	require.Equal(t, []any{resource.Apply, "web-dev", "prod"}, []any{run.Action, run.Options.PromotedFrom, run.Environment})
	made := w.Get("web-prod")
	require.Equal(t, []any{st.TeamA, "us-east-1", "component:default/orders", []string{"instance_type"}}, []any{made.Owner, made.Region, made.Component, made.Overrides})
	require.Nil(t, made.Deliver)

	// What dev has only asked for stays there, and what is changed in prod by hand becomes prod's own.
	w.Once(st.VM("web-dev", "", map[string]any{"instance_type": "t3.small", "disk_size_gb": 30, "key_name": nil, "user_data": "one"}), resource.RunSucceeded)
	_, err := w.Ask(st.DevA, request.Order{Request: st.VM("web-dev", "", map[string]any{"user_data": "two"})})
	require.NoError(t, err)
	w.Work(st.FailsPlanning)
	w.Once(st.VM("web-prod", "", map[string]any{"disk_size_gb": 100}), resource.RunSucceeded)
	w.Once(st.Promotion("web-prod", "web-dev", nil), resource.RunSucceeded)
	require.Equal(t, map[string]any{"instance_type": "m5.large", "disk_size_gb": json.Number("100"), "user_data": "one"}, w.Get("web-prod").Inputs)

	w.Once(st.Promotion("web-prod", "web-dev", map[string]any{"instance_type": nil}), resource.RunSucceeded)
	made = w.Get("web-prod")
	require.Equal(t, []any{"t3.small", []string{"disk_size_gb"}}, []any{made.Inputs["instance_type"], made.Overrides})
	siblings, err := w.Store.Siblings(t.Context(), made.FamilyID())
	require.NoError(t, err)
	require.Equal(t, []string{"web-dev", "web-prod"}, []string{siblings[0].Name, siblings[1].Name})

	stolen := st.Promotion("copy", "web-dev", nil)
	w.Refuses(st.DevB, stolen, resource.CodeForbidden, "may promote it")
	stolen.Owner = st.TeamB
	w.Refuses(st.DevB, stolen, resource.CodeForbidden, "may promote it")
	w.Refuses(st.DevA, st.Promotion("again", "web-prod", nil), resource.CodeInvalid, "in prod itself")
	w.Refuses(st.DevA, st.Promotion("again", "nothing", nil), resource.CodeInvalid, "no resource")
	w.Refuses(st.DevA, st.Promotion("web-dev", "web-dev", nil), resource.CodeInvalid, "never changes")
}

func TestARejectedPromotionIsRetriedWithItsOverrides(t *testing.T) {
	w := st.Staged(t, config.Environment{Guardrails: config.Guardrails{ReviewEveryChange: new(true)}})
	w.Once(st.VM("web-dev", "dev", map[string]any{"instance_type": "t3.micro", "disk_size_gb": 25}), resource.RunSucceeded)
	run := w.Once(st.Promotion("web-prod", "web-dev", st.Sized("m5.large")), resource.RunWaiting)
	_, err := w.Approvals.Reject(t.Context(), st.LeadA, run.ID, resource.Decision{})
	require.NoError(t, err)
	order, err := w.Requests.RetryOrder(t.Context(), run.ID, "")
	require.NoError(t, err)
	_, err = w.Ask(st.DevA, order)
	require.NoError(t, err)
	again := w.Get("web-prod")
	require.Equal(t, []any{"prod", []string{"instance_type"}, json.Number("25")}, []any{again.Environment, again.Overrides, again.Inputs["disk_size_gb"]})
}

func TestAPromotionCopiesNoIDOfAnotherEnvironment(t *testing.T) {
	w := st.Staged(t, config.Environment{})
	w.Once(st.VM("lb-dev", "dev", st.Sized("t3.micro")), resource.RunSucceeded)
	user := st.VM("web-dev", "dev", st.Sized("t3.micro"))
	user.References = map[string]string{"security_group_ids": "lb-dev.security_group_id"}
	w.Once(user, resource.RunSucceeded)

	forecast, err := w.Forecasts.Of(t.Context(), st.DevA, request.Order{Request: st.Promotion("web-prod", "web-dev", nil)}, func(*resource.Resource) *resource.Error { return nil })
	require.NoError(t, err)
	require.Contains(t, forecast.Warnings[0].Message, "no sibling in prod")
	w.Once(st.Promotion("web-prod", "web-dev", nil), resource.RunSucceeded)
	require.NotContains(t, w.Get("web-prod").Inputs, "security_group_ids")

	w.Once(st.Promotion("lb-prod", "lb-dev", nil), resource.RunSucceeded)
	w.Once(st.Promotion("web-prod", "web-dev", nil), resource.RunSucceeded)
	require.Equal(t, []any{st.GroupOf(w.Get("lb-prod").ID)}, w.Get("web-prod").Inputs["security_group_ids"])
}

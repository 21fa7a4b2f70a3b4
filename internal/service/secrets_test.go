package service_test

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/internal/config"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/service/request"
	"github.com/rigger/rigger/internal/store"
)

const (
	plainToken = `
		variable "note" { default = "" }
		variable "token" { default = "" }`
	secretToken = `
		variable "note" { default = "" }
		variable "token" {
		  default   = ""
		  sensitive = true
		}`
)

// withSecrets is a staged world with a Vault, in which the blueprint hook has a version for each module.
func withSecrets(t *testing.T, modules ...string) *world {
	w := staged(t, config.Environment{}, withPublishers)
	w.keepStates()
	for _, module := range modules {
		w.publishHook(module)
	}
	return w
}

func (w *world) publishHook(module string) {
	_, err := w.Catalog.Publish(w.t.Context(), publisher, bundle("hook", module), "", "")
	require.NoError(w.t, err)
}

func hook(name string, inputs map[string]any) resource.Request {
	request := vm(name, "dev", inputs)
	request.Blueprint = "hook"
	return request
}

func token(value any) map[string]any { return map[string]any{"token": value} }

// requireSecret requires that a resource has a token, and that neither it nor any of its revisions shows one.
func (w *world) requireSecret(name, value string) {
	w.t.Helper()
	res := w.named(name)
	inputs, err := w.Secrets.Inputs(w.t.Context(), res.ID, res.Spec)
	require.NoError(w.t, err)
	require.Equal(w.t, value, inputs["token"])
	revisions, err := w.Ledger.Revisions(w.t.Context(), res, store.Paging{Limit: 100})
	require.NoError(w.t, err)
	shown, err := json.Marshal([]any{res.Spec, revisions})
	require.NoError(w.t, err)
	require.NotContains(w.t, string(shown), "hunter")
}

func TestASecretStaysSecretOnAVersionThatDoesNotMarkIt(t *testing.T) {
	w := withSecrets(t, plainToken)
	apply := func(request resource.Request) {
		t.Helper()
		request.Action, request.Name = resource.Apply, "hook"
		w.once(request, resource.RunSucceeded)
	}
	w.once(hook("hook", token("hunter1")), resource.RunSucceeded)
	w.publishHook(secretToken)
	apply(resource.Request{Upgrade: true, Inputs: token("hunter2")})
	w.requireSecret("hook", "hunter2")

	_, err := w.Catalog.Retire(t.Context(), publisher, "hook", "v2")
	require.NoError(t, err)
	apply(resource.Request{Upgrade: true})
	w.requireSecret("hook", "hunter2")
	apply(resource.Request{Inputs: token("hunter3")})
	w.requireSecret("hook", "hunter3")
	apply(resource.Request{Revision: 1})
	w.requireSecret("hook", "hunter3")
	apply(resource.Request{Inputs: token(nil)})
	apply(resource.Request{Revision: 1})
	require.Empty(t, w.named("hook").Inputs)
	apply(resource.Request{Revision: 1, Inputs: token("hunter1")})
	w.requireSecret("hook", "hunter1")

	w.once(promotion("live", "hook", nil), resource.RunSucceeded)
	require.Empty(t, w.named("live").Inputs)
	w.once(promotion("live", "hook", token("hunter4")), resource.RunSucceeded)
	w.once(promotion("live", "hook", nil), resource.RunSucceeded)
	w.requireSecret("live", "hunter4")
}

func TestAForecastHidesTheValueThatASecretReplaces(t *testing.T) {
	w := withSecrets(t, plainToken)
	w.once(hook("hook", token("hunter1")), resource.RunSucceeded)
	w.publishHook(secretToken)
	forecast := w.forecast(devA, resource.Request{Action: resource.Apply, Name: "hook", Upgrade: true, Inputs: token("hunter2")})
	require.Contains(t, forecast.Changes, resource.FieldChange{Field: "inputs.token", Sensitive: true})
}

func TestACreateThatStartsOverKeepsItsSecrets(t *testing.T) {
	w := withSecrets(t, plainToken, secretToken)
	run, err := w.ask(devA, request.Order{Request: hook("hook", token("hunter2"))})
	require.NoError(t, err)
	_, err = w.Approvals.Cancel(t.Context(), devA, run.ID, "")
	require.NoError(t, err)
	_, err = w.Catalog.Retire(t.Context(), publisher, "hook", "v2")
	require.NoError(t, err)

	again, err := w.Requests.RetryOrder(t.Context(), run.ID, "")
	require.NoError(t, err)
	_, err = w.ask(devA, again)
	require.NoError(t, err)
	w.requireSecret("hook", "hunter2")
}

func TestWhatIsSentAsASecretMustBeOne(t *testing.T) {
	w := withSecrets(t, secretToken)
	request := hook("hook", map[string]any{"token": "hunter2", "note": "hunter3"})
	request.SensitiveInputs = []string{"token", "note"}
	w.refuses(devA, request, resource.CodeInvalid, "note was given as a secret")

	request.Inputs, request.SensitiveInputs = token(" \n"), []string{"token"}
	w.refuses(devA, request, resource.CodeInvalid, "The secret for token is empty")

	request.Inputs = token("hunter2")
	w.once(request, resource.RunSucceeded)
	w.requireSecret("hook", "hunter2")
}

func TestTheLogAndErrorsOfARunWithSecretsAreForItsOwnPeople(t *testing.T) {
	w := withSecrets(t, secretToken)
	open := w.once(hook("hook", nil), resource.RunSucceeded)
	require.NoError(t, w.Privacy.MayReadLog(devB, open))

	// The update fails, so the resource's own inputs never hold the secret.
	_, err := w.ask(devA, request.Order{Request: hook("hook", token("hunter2"))})
	require.NoError(t, err)
	failed := w.work(failsPlanning)
	require.NotContains(t, failed.PublicError().Error(), "AWS said no")

	for caller, reads := range map[*resource.Caller]bool{&devA: true, &leadA: true, &devB: false, &leadB: false} {
		require.Equal(t, reads, w.Privacy.MayReadLog(*caller, failed) == nil, caller.User)
		run, res := *failed, w.named("hook")
		w.Privacy.Conceal(*caller, &resource.Submission{Resource: res, Run: &run})
		require.Equal(t, []any{!reads, "aws_error"}, []any{run.Concealed, run.Error.Code}, caller.User)
		require.Equal(t, reads, run.Error.Message == "AWS said no.", caller.User)
		require.Equal(t, reads, res.Error.Message == "AWS said no.", caller.User)
	}

	failed.Approval = &resource.Approval{Kind: resource.Review, Reviews: []resource.Signoff{{Owner: teamB, Consent: true}}}
	require.Error(t, w.Privacy.MayReadLog(devB, failed), "another owner's consent opens the plan alone")
}

func TestNoResourceDeliversIntoAnotherEnvironmentsFolder(t *testing.T) {
	w := staged(t, config.Environment{})
	delivering := func(environment, path string) resource.Request {
		request := vm("web", environment, sized("t3.micro"))
		request.Deliver = &resource.Deliver{VaultPath: path}
		return request
	}
	w.refuses(devA, delivering("prod", " /Dev/web"), resource.CodeInvalid, "The folder dev/ is for")
	w.refuses(devA, delivering("", "prod/web"), resource.CodeInvalid, "The folder prod/ is for")
	w.once(delivering("prod", "prod/web"), resource.RunSucceeded)
	w.once(delivering("prod", "devices/web"), resource.RunSucceeded)
}

func TestSharingAPrivateResourceDoesNotOpenItsInputs(t *testing.T) {
	w := staged(t, config.Environment{}, func(c *config.Config) {
		c.Owners[teamA] = config.Guardrails{Private: new(true)}
	})
	source := vm("web", "dev", map[string]any{"instance_type": "t3.micro", "name_tag": "project-falcon"})
	source.SharedWith = []string{teamB}
	w.once(source, resource.RunSucceeded)

	request := promotion("copy", "web", nil)
	request.Owner = teamB
	shown, err := json.Marshal(w.forecast(devB, request))
	require.NoError(t, err)
	require.NotContains(t, string(shown), "falcon")
	w.refuses(devB, request, resource.CodeForbidden, "inputs and outputs of web are for")
}

func (w *world) forecast(caller resource.Caller, req resource.Request) *resource.Forecast {
	noObjection := func(*resource.Resource) *resource.Error { return nil }
	forecast, err := w.Forecasts.Of(w.t.Context(), caller, request.Order{Request: req}, noObjection)
	require.NoError(w.t, err)
	return forecast
}

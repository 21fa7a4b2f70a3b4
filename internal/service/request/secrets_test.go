package request_test

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/internal/config"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/service/request"
	st "github.com/rigger/rigger/internal/service/servicetest"
	"github.com/rigger/rigger/internal/store"
)

// requireSecret requires that a resource has a token, and that neither it nor any of its revisions shows one.
func requireSecret(w *st.World, name, value string) {
	w.T.Helper()
	res := w.Get(name)
	inputs, err := w.Secrets.Inputs(w.T.Context(), res.ID, res.Spec)
	require.NoError(w.T, err)
	require.Equal(w.T, value, inputs["token"])
	revisions, err := w.Ledger.Revisions(w.T.Context(), res, store.Paging{Limit: 100})
	require.NoError(w.T, err)
	shown, err := json.Marshal([]any{res.Spec, revisions})
	require.NoError(w.T, err)
	require.NotContains(w.T, string(shown), "hunter")
}

func TestASecretStaysSecretOnAVersionThatDoesNotMarkIt(t *testing.T) {
	w := st.WithSecrets(t, st.PlainToken)
	apply := func(request resource.Request) {
		t.Helper()
		request.Action, request.Name = resource.Apply, "hook"
		w.Once(request, resource.RunSucceeded)
	}
	w.Once(st.Hook("hook", st.Token("hunter1")), resource.RunSucceeded)
	w.PublishHook(st.SecretToken)
	apply(resource.Request{Upgrade: true, Inputs: st.Token("hunter2")})
	requireSecret(w, "hook", "hunter2")

	_, err := w.Catalog.Retire(t.Context(), st.Publisher, "hook", "v2")
	require.NoError(t, err)
	apply(resource.Request{Upgrade: true})
	requireSecret(w, "hook", "hunter2")
	apply(resource.Request{Inputs: st.Token("hunter3")})
	requireSecret(w, "hook", "hunter3")
	apply(resource.Request{Revision: 1})
	requireSecret(w, "hook", "hunter3")
	apply(resource.Request{Inputs: st.Token(nil)})
	apply(resource.Request{Revision: 1})
	require.Empty(t, w.Get("hook").Inputs)
	apply(resource.Request{Revision: 1, Inputs: st.Token("hunter1")})
	requireSecret(w, "hook", "hunter1")

	w.Once(st.Promotion("live", "hook", nil), resource.RunSucceeded)
	require.Empty(t, w.Get("live").Inputs)
	w.Once(st.Promotion("live", "hook", st.Token("hunter4")), resource.RunSucceeded)
	w.Once(st.Promotion("live", "hook", nil), resource.RunSucceeded)
	requireSecret(w, "live", "hunter4")
}

func TestAForecastHidesTheValueThatASecretReplaces(t *testing.T) {
	w := st.WithSecrets(t, st.PlainToken)
	w.Once(st.Hook("hook", st.Token("hunter1")), resource.RunSucceeded)
	w.PublishHook(st.SecretToken)
	forecast := w.Forecast(st.DevA, resource.Request{Action: resource.Apply, Name: "hook", Upgrade: true, Inputs: st.Token("hunter2")})
	require.Contains(t, forecast.Changes, resource.FieldChange{Field: "inputs.token", Sensitive: true})
}

func TestACreateThatStartsOverKeepsItsSecrets(t *testing.T) {
	w := st.WithSecrets(t, st.PlainToken, st.SecretToken)
	run, err := w.Ask(st.DevA, request.Order{Request: st.Hook("hook", st.Token("hunter2"))})
	require.NoError(t, err)
	_, err = w.Approvals.Cancel(t.Context(), st.DevA, run.ID, "")
	require.NoError(t, err)
	_, err = w.Catalog.Retire(t.Context(), st.Publisher, "hook", "v2")
	require.NoError(t, err)

	again, err := w.Requests.RetryOrder(t.Context(), run.ID, "")
	require.NoError(t, err)
	_, err = w.Ask(st.DevA, again)
	require.NoError(t, err)
	requireSecret(w, "hook", "hunter2")
}

func TestWhatIsSentAsASecretMustBeOne(t *testing.T) {
	w := st.WithSecrets(t, st.SecretToken)
	request := st.Hook("hook", map[string]any{"token": "hunter2", "note": "hunter3"})
	request.SensitiveInputs = []string{"token", "note"}
	w.Refuses(st.DevA, request, resource.CodeInvalid, "note was given as a secret")

	request.Inputs, request.SensitiveInputs = st.Token(" \n"), []string{"token"}
	w.Refuses(st.DevA, request, resource.CodeInvalid, "The secret for token is empty")

	request.Inputs = st.Token("hunter2")
	w.Once(request, resource.RunSucceeded)
	requireSecret(w, "hook", "hunter2")
}

func TestNoResourceDeliversIntoAnotherEnvironmentsFolder(t *testing.T) {
	w := st.Staged(t, config.Environment{})
	delivering := func(environment, path string) resource.Request {
		request := st.VM("web", environment, st.Sized("t3.micro"))
		request.Deliver = &resource.Deliver{VaultPath: path}
		return request
	}
	w.Refuses(st.DevA, delivering("prod", " /Dev/web"), resource.CodeInvalid, "The folder dev/ is for")
	w.Refuses(st.DevA, delivering("", "prod/web"), resource.CodeInvalid, "The folder prod/ is for")
	w.Once(delivering("prod", "prod/web"), resource.RunSucceeded)
	w.Once(delivering("prod", "devices/web"), resource.RunSucceeded)
}

package request_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/service/request"
	st "github.com/rigger/rigger/internal/service/servicetest"
)

func TestGoingBackKeepsThePresentSecretsAndSaysSo(t *testing.T) {
	w := st.WithSecrets(t, st.SecretToken)
	w.Once(st.Hook("hook", map[string]any{"note": "first", "token": "hunter1"}), resource.RunSucceeded)
	w.Once(st.Hook("hook", map[string]any{"note": "second"}), resource.RunSucceeded)
	back := resource.Request{Action: resource.Apply, Name: "hook", Revision: 1}
	require.Empty(t, w.Forecast(st.DevA, back).Warnings, "the secret is the same")

	w.Once(st.Hook("hook", st.Token("hunter2")), resource.RunSucceeded)
	require.Equal(t, []string{"inputs.token"}, blamed(w.Forecast(st.DevA, back).Warnings))
	accepted, err := w.Requests.Submit(t.Context(), st.DevA, request.Order{Request: back})
	require.NoError(t, err)
	require.Equal(t, "The secret token stays as it is now, and does not go back to revision 1.",
		accepted.Warnings[0].Message)
	require.Equal(t, resource.RunSucceeded, w.Work(st.Completes).Status)
	requireSecret(w, "hook", "hunter2")
	require.Equal(t, "first", w.Get("hook").Inputs["note"])

	w.Once(st.Hook("hook", st.Token(nil)), resource.RunSucceeded)
	require.Equal(t, []string{"inputs.token"}, blamed(w.Forecast(st.DevA, back).Warnings))
	back.Inputs = st.Token("hunter3")
	require.Empty(t, w.Forecast(st.DevA, back).Warnings)
}

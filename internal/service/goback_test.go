package service_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/service/request"
)

func TestGoingBackKeepsThePresentSecretsAndSaysSo(t *testing.T) {
	w := withSecrets(t, secretToken)
	w.once(hook("hook", map[string]any{"note": "first", "token": "hunter1"}), resource.RunSucceeded)
	w.once(hook("hook", map[string]any{"note": "second"}), resource.RunSucceeded)
	back := resource.Request{Action: resource.Apply, Name: "hook", Revision: 1}
	require.Empty(t, w.forecast(devA, back).Warnings, "the secret is the same")

	w.once(hook("hook", token("hunter2")), resource.RunSucceeded)
	require.Equal(t, []string{"inputs.token"}, blamed(w.forecast(devA, back).Warnings))
	accepted, err := w.Requests.Submit(t.Context(), devA, request.Order{Request: back})
	require.NoError(t, err)
	require.Equal(t, "The secret token stays as it is now, and does not go back to revision 1.",
		accepted.Warnings[0].Message)
	require.Equal(t, resource.RunSucceeded, w.work(completes).Status)
	w.requireSecret("hook", "hunter2")
	require.Equal(t, "first", w.named("hook").Inputs["note"])

	w.once(hook("hook", token(nil)), resource.RunSucceeded)
	require.Equal(t, []string{"inputs.token"}, blamed(w.forecast(devA, back).Warnings))
	back.Inputs = token("hunter3")
	require.Empty(t, w.forecast(devA, back).Warnings)
}

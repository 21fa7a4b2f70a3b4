package config_test

import (
	"encoding/base64"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/internal/resource"
)

const webhookKey = "a key of thirty-two bytes, this?"

var encodedKey = base64.StdEncoding.EncodeToString([]byte(webhookKey))

func withWebhook(settings string) string { return sample + "webhooks:\n  - {" + settings + "}\n" }

func TestAWebhooksSecretGivesTheSameKeyHoweverItIsTyped(t *testing.T) {
	for _, secret := range []string{
		"whsec_" + encodedKey, encodedKey, " WHSEC_" + encodedKey + `\r\n`, "whsec_" + encodedKey[:43],
		"whsec_" + encodedKey[:20] + `\n` + encodedKey[20:],
	} {
		hook := mustLoad(t, withWebhook(`url: "https://example.com/in/?code=A", secret: "`+secret+`"`)).Webhooks[0]
		require.Equal(t, [][]byte{[]byte(webhookKey)}, hook.Keys(), secret)
		require.Equal(t, "https://example.com/in/?code=A", hook.URL)
		require.Regexp(t, `^webhook-[0-9a-f]{8}$`, hook.Name)
		require.Equal(t, resource.EventTypes, hook.Events)
	}
}

func TestAWebhooksEventsAreSpeltOut(t *testing.T) {
	text := withWebhook(`url: "https://example.com", name: Chat, format: Slack, events: ["Drift.*, run.awaiting-approval", request]`)
	hook := mustLoad(t, text).Webhooks[0]
	require.Equal(t, []string{"run.awaiting_approval", "request.denied", "drift.detected"}, hook.Events)
	require.Equal(t, []string{"chat", "slack"}, []string{hook.Name, hook.Format})
}

func TestABadWebhookIsRefusedWithoutQuotingItsSecrets(t *testing.T) {
	const address = `url: "https://example.com/hunter2", `
	for settings, want := range map[string]string{
		`url: "example.com/hunter2"`:                                 "starts with https://",
		address + `secret: hunter2`:                                  "openssl rand",
		address + `secret: hunter2-hunter2-hunter2-hunter2-hunter2!`: "openssl rand",
		address + `secret: hunter2 is my very long pass phrase to`:   "openssl rand",
		address + `events: [run.done]`:                               "run.succeeded",
		address + `events: []`:                                       "empty list",
		address + `format: teams`:                                    "standard or slack",
		address + `name: "https://example.com/hunter2"`:              "letters, digits",
		address + "}\n  - {" + address:                               "same address",
	} {
		_, err := load(t, withWebhook(settings))
		require.ErrorContains(t, err, want, settings)
		require.NotContains(t, err.Error(), "hunter2")
	}
}

func TestOnlyTheAPINeedsAWebhooksVariables(t *testing.T) {
	c := mustLoad(t, withWebhook(`url: "${NO_SUCH_URL}", secret: "${NO_SUCH_SECRET}"`))
	require.ErrorContains(t, c.CheckAPI(), "NO_SUCH_URL is not set")
	require.ErrorContains(t, c.CheckAPI(), "NO_SUCH_SECRET is not set")
	if err := c.CheckWorker(); err != nil {
		require.NotContains(t, err.Error(), "webhooks")
	}
}

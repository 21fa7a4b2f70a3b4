package e2e

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/client"
	"github.com/rigger/rigger/internal/config"
	"github.com/rigger/rigger/internal/resource"
)

const receiverSecret = "whsec_YSBrZXkgb2YgdGhpcnR5LXR3byBieXRlcywgdGhpcz8="

// eventReceiver takes each event once, if the Standard Webhooks library verifies it.
type eventReceiver struct {
	verifier *standardwebhooks.Webhook
	up       atomic.Bool

	mu     sync.Mutex
	events []resource.WebhookEvent
}

func (e *eventReceiver) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if !e.up.Load() {
		panic(http.ErrAbortHandler)
	}
	var event resource.WebhookEvent
	body, err := io.ReadAll(r.Body)
	if err != nil || e.verifier.Verify(body, r.Header) != nil || json.Unmarshal(body, &event) != nil {
		w.WriteHeader(http.StatusUnauthorized)
		return
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	if !slices.ContainsFunc(e.events, func(seen resource.WebhookEvent) bool { return seen.ID == r.Header.Get("Webhook-Id") }) {
		e.events = append(e.events, event)
	}
}

func (e *eventReceiver) about(name string) (told []string) {
	e.mu.Lock()
	defer e.mu.Unlock()
	for _, event := range e.events {
		if event.Data.Resource == name {
			told = append(told, event.Type+" "+event.Data.RunID)
		}
	}
	return told
}

func TestMainPathAReceiverGetsEveryEventAcrossItsOutageAndARestart(t *testing.T) {
	verifier, err := standardwebhooks.NewWebhook(receiverSecret)
	require.NoError(t, err)
	receiver := &eventReceiver{verifier: verifier}
	server := httptest.NewServer(receiver)
	t.Cleanup(server.Close)
	// The worker's file has no webhooks.
	hooked := func(c *config.Config) {
		c.Webhooks = []config.Webhook{{Name: "siem", URL: server.URL + "/hunter2", Secret: receiverSecret}}
	}
	s := proxiedStack(t)
	s.worker, s.api = s.startWorker(), s.startAPI(hooked)
	require.NoError(t, s.awaitMirror(t.Context()))

	const name = "hooked"
	run := s.do(bucket(name))
	_, err = s.b.Secrets(t.Context(), name)
	refused(t, err, http.StatusForbidden, client.CodeForbidden)
	_, stderr, code := s.cli(s.admin, "webhook", "test", "siem")
	require.NotZero(t, code)
	require.Contains(t, stderr, "The connection failed.")
	s.awaitLog(s.api, "an event will be sent again")
	log, err := os.ReadFile(s.api.Log)
	require.NoError(t, err)
	require.NotContains(t, string(log), "hunter2")

	s.api.Kill()
	receiver.up.Store(true)
	s.api = s.startAPI(hooked)
	_, stderr, code = s.cli(s.admin, "webhook", "test", "siem")
	require.Zero(t, code, stderr)
	eventually(t, func(c *assert.CollectT) {
		assert.Equal(c, []string{"run.queued " + run.ID, "run.applying " + run.ID, "run.succeeded " + run.ID, "request.denied "},
			receiver.about(name))
		assert.Equal(c, []string{"guardrails.changed ", "webhook.test "}, slices.Sorted(slices.Values(receiver.about(""))))
		listed, _, _ := s.cli(s.admin, "webhook", "list")
		assert.Regexp(c, `siem\s+standard\s+0\s+5\s+0\s+Delivered`, listed)
	})
	export, _, _ := s.cli(s.admin, "audit", "--run", run.ID, "--outcome", "succeeded", "--csv")
	require.Contains(t, export, ","+run.Plan.Digest+",1,")
}

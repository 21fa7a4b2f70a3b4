package webhook_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"
	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/internal/config"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/service"
	st "github.com/rigger/rigger/internal/service/servicetest"
	"github.com/rigger/rigger/internal/store"
)

const (
	secret    = "whsec_YSBrZXkgb2YgdGhpcnR5LXR3byBieXRlcywgdGhpcz8="
	oldSecret = "whsec_YW5vdGhlciBrZXkgb2YgdGhpcnR5LXR3byBieXRlcy4="
)

var quiet = slog.New(slog.DiscardHandler)

// receiver keeps what it is sent, and answers as its test says.
type receiver struct {
	config.Webhook
	mu      sync.Mutex
	bodies  []string
	headers []http.Header
}

func listen(t *testing.T, name string, answer func(w http.ResponseWriter, r *http.Request, body string)) *receiver {
	got := &receiver{}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		got.mu.Lock()
		got.bodies, got.headers = append(got.bodies, string(body)), append(got.headers, r.Header)
		got.mu.Unlock()
		if answer != nil {
			answer(w, r, string(body))
		}
	}))
	t.Cleanup(server.Close)
	got.Webhook = config.Webhook{Name: name, URL: server.URL + "/hunter2", Secret: secret, Events: resource.EventTypes}
	return got
}

// labels returns each event's resource and run.
func (r *receiver) labels() (labels []string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, body := range r.bodies {
		var event resource.WebhookEvent
		_ = json.Unmarshal([]byte(body), &event)
		labels = append(labels, event.Data.Resource+event.Data.RunID)
	}
	return labels
}

type bench struct {
	*service.Service
	t *testing.T
}

func newBench(t *testing.T, receivers ...*receiver) bench {
	t.Parallel()
	b := bench{st.New(t), t}
	for _, r := range receivers {
		b.Config.Webhooks = append(b.Config.Webhooks, r.Webhook)
	}
	require.NoError(t, b.Webhooks.Enrol(t.Context()))
	return b
}

func (b bench) emit(name string, run int) {
	require.NoError(b.t, b.Store.InTx(b.t.Context(), func(tx *store.Tx) error {
		return tx.Emit(b.t.Context(), "run.queued", resource.EventData{Resource: name, RunID: fmt.Sprint(run)})
	}))
}

func (b bench) deliver(r *receiver) {
	require.NoError(b.t, b.Webhooks.Deliver(b.t.Context(), r.Webhook, quiet))
}

func (b bench) status() resource.Webhook {
	list, err := b.Webhooks.List(b.t.Context(), st.Admin)
	require.NoError(b.t, err)
	return list[0]
}

// pass moves every stored time back.
func (b bench) pass(d time.Duration) {
	conn, err := pgx.Connect(b.t.Context(), b.Config.Database.URL)
	require.NoError(b.t, err)
	defer conn.Close(b.t.Context())
	_, err = conn.Exec(b.t.Context(), `
		WITH posts AS (UPDATE webhook_posts
			SET created_at = created_at - $1::interval, due_at = due_at - $1::interval, held_until = held_until - $1::interval)
		UPDATE webhooks SET seen_at = seen_at - $1::interval, paused_until = paused_until - $1::interval`, d)
	require.NoError(b.t, err)
}

func TestTheLibraryVerifiesAnEventWithEitherSecret(t *testing.T) {
	r := listen(t, "siem", nil)
	r.PreviousSecret = oldSecret
	b := newBench(t, r)
	b.emit("web", 1)
	b.deliver(r)
	for _, key := range []string{secret, oldSecret} {
		verifier, err := standardwebhooks.NewWebhook(key)
		require.NoError(t, err)
		require.NoError(t, verifier.Verify([]byte(r.bodies[0]), r.headers[0]))
	}
	require.EqualValues(t, []int64{1, 0}, []int64{b.status().Delivered, b.status().Backlog})
}

func TestAReceiverGetsOnlyWhatItWantsAndWhatWasCommitted(t *testing.T) {
	all, drift := listen(t, "all", nil), listen(t, "drift", nil)
	drift.Events = []string{resource.EventDrift}
	b := newBench(t, all, drift)
	require.Error(t, b.Store.InTx(t.Context(), func(tx *store.Tx) error {
		return errors.Join(tx.Emit(t.Context(), resource.EventDrift, resource.EventData{}), io.EOF)
	}))
	b.emit("web", 1)
	b.deliver(all)
	b.deliver(drift)
	require.Equal(t, []string{"web1"}, all.labels())
	require.Empty(t, drift.labels())
}

func TestAnEventThatFailsHoldsUpItsResourceAloneUntilItIsGivenUp(t *testing.T) {
	r := listen(t, "siem", func(w http.ResponseWriter, _ *http.Request, body string) {
		if strings.Contains(body, `"resource":"web","run_id":"1"`) {
			w.WriteHeader(http.StatusBadRequest)
		}
	})
	b := newBench(t, r)
	b.emit("web", 1)
	b.emit("web", 2)
	b.deliver(r)
	b.pass(48 * time.Hour)
	b.deliver(r)
	require.Equal(t, []string{"web1", "web1"}, r.labels())
	require.Equal(t, r.bodies[0], r.bodies[1])
	require.Equal(t, r.headers[0].Get("Webhook-Id"), r.headers[1].Get("Webhook-Id"))
	_, err := b.Webhooks.Check(t.Context())
	require.ErrorContains(t, err, "siem is failing, with a backlog of 2. It answered 400.")

	b.emit("db", 1)
	b.deliver(r)
	require.Contains(t, r.labels(), "db1")
	require.NotContains(t, r.labels(), "web2")

	b.pass(25 * time.Hour)
	b.deliver(r)
	b.deliver(r)
	require.Contains(t, r.labels(), "web2")
	require.EqualValues(t, []int64{1, 0}, []int64{b.status().Dropped, b.status().Backlog})
}

func TestManyProcessesKeepEachResourcesOrderWhileAnotherReceiverHangs(t *testing.T) {
	r := listen(t, "siem", nil)
	hung := listen(t, "hung", func(_ http.ResponseWriter, r *http.Request, _ string) { <-r.Context().Done() })
	b := newBench(t, hung, r)
	ctx, stop := context.WithCancel(t.Context())
	var processes sync.WaitGroup
	defer processes.Wait()
	defer stop()
	for range 3 {
		processes.Go(func() { b.Webhooks.Run(ctx, quiet) })
	}
	for run := range 10 {
		for _, name := range []string{"a", "b", "c"} {
			b.emit(name, run)
		}
	}
	require.Eventually(t, func() bool { return len(r.labels()) >= 30 }, 12*time.Second, 20*time.Millisecond)
	order := map[byte]string{}
	for _, label := range r.labels() {
		order[label[0]] += label[1:]
	}
	require.Equal(t, map[byte]string{'a': "0123456789", 'b': "0123456789", 'c': "0123456789"}, order)
}

func TestAnEventOfAProcessThatDiedIsSentByAnother(t *testing.T) {
	r := listen(t, "siem", nil)
	b := newBench(t, r)
	b.emit("web", 1)
	b.emit("web", 2)
	_, err := b.Store.ClaimPosts(t.Context(), r.Name, 8, time.Minute)
	require.NoError(t, err)
	b.deliver(r)
	require.Empty(t, r.labels())
	b.pass(time.Minute)
	b.deliver(r)
	require.Equal(t, []string{"web1", "web2"}, r.labels())
}

func TestRetryAfterPausesAllThatAReceiverIsSent(t *testing.T) {
	r := listen(t, "siem", func(w http.ResponseWriter, _ *http.Request, _ string) {
		w.Header().Set("Retry-After", "120")
		w.WriteHeader(http.StatusTooManyRequests)
	})
	b := newBench(t, r)
	b.emit("web", 1)
	b.deliver(r)
	b.emit("db", 1)
	b.pass(time.Minute)
	b.deliver(r)
	require.Len(t, r.labels(), 1)
	b.pass(time.Minute)
	b.deliver(r)
	require.Len(t, r.labels(), 3)
}

func TestNoRedirectIsFollowedAndNoFailureQuotesTheAddress(t *testing.T) {
	elsewhere := listen(t, "elsewhere", nil)
	moved := listen(t, "moved", func(w http.ResponseWriter, r *http.Request, _ string) {
		http.Redirect(w, r, elsewhere.URL, http.StatusTemporaryRedirect)
	})
	broken := listen(t, "broken", func(http.ResponseWriter, *http.Request, string) { panic(http.ErrAbortHandler) })
	b := newBench(t, moved, broken)
	for name, failure := range map[string]string{
		"Moved ": "It answered 307, and Rigger follows no redirect.", "broken": "The connection failed.",
	} {
		test, err := b.Webhooks.Test(t.Context(), st.Admin, name)
		require.NoError(t, err)
		require.Equal(t, []any{false, failure}, []any{test.Delivered, test.Failure})
	}
	require.Empty(t, elsewhere.labels())
	_, err := b.Webhooks.Test(t.Context(), st.DevA, "moved")
	require.Equal(t, resource.CodeForbidden, resource.CodeOf(err))
}

func TestABacklogIsBoundedAndGoesWithItsReceiver(t *testing.T) {
	r := listen(t, "siem", nil)
	b := newBench(t, r)
	for run := range 5 {
		b.emit("web", run)
	}
	dropped, err := b.Store.TrimPosts(t.Context(), r.Name, 2)
	require.NoError(t, err)
	require.EqualValues(t, []int64{3, 3}, []int64{int64(dropped), b.status().Dropped})

	b.pass(2 * time.Hour)
	require.NoError(t, b.Webhooks.Tidy(t.Context(), quiet))
	b.deliver(r)
	require.Equal(t, []string{"web3", "web4"}, r.labels(), "an outage of the API forgets no receiver")

	b.emit("web", 5)
	b.Config.Webhooks = nil
	b.pass(2 * time.Hour)
	require.NoError(t, b.Webhooks.Tidy(t.Context(), quiet))
	left, err := b.Store.Webhooks(t.Context())
	require.NoError(t, err)
	require.Empty(t, left)
	dropped, err = b.Store.TrimPosts(t.Context(), r.Name, 0)
	require.NoError(t, err)
	require.Zero(t, dropped)
}

func TestSlackGetsUsersTextAsText(t *testing.T) {
	r := listen(t, "chat", nil)
	r.Format, r.Secret = config.FormatSlack, ""
	b := newBench(t, r)
	b.Config.Backstage.AppURL = "https://portal.example"
	require.NoError(t, b.Store.InTx(t.Context(), func(tx *store.Tx) error {
		return tx.Emit(t.Context(), resource.EventDenied, resource.EventData{
			Actor: "ann", Action: "apply", Resource: "web", RunID: "1", Code: "policy_denied", Reason: "<!channel>\n*a* & <x|y>",
		})
	}))
	b.deliver(r)
	const text = `"ann was denied: apply web (policy_denied). &lt;!channel&gt; *a* &amp; &lt;x|y&gt;"`
	require.JSONEq(t, `{"text": `+text+`, "mrkdwn": false, "unfurl_links": false, "blocks": [
		{"type": "section", "text": {"type": "plain_text", "text": `+text+`}},
		{"type": "section", "text": {"type": "mrkdwn", "text": "<https://portal.example/rigger/runs/1|Open in the portal>"}}]}`,
		r.bodies[0])
}

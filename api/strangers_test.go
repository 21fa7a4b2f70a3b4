package api

import (
	"crypto/hmac"
	"crypto/sha256"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/api/internal/record"
	"github.com/rigger/rigger/api/internal/repo"
	"github.com/rigger/rigger/internal/bounded/boundedtest"
	"github.com/rigger/rigger/internal/config"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/service/servicetest"
	"github.com/rigger/rigger/internal/service/token"
)

const webhookSecret = "shared with the forge"

// door is an API whose requests all come from one address, as they do behind a proxy.
type door struct {
	*server
	t       *testing.T
	handler http.Handler
}

func newDoor(t *testing.T, adjust ...func(*config.Config)) door {
	svc := servicetest.New(t, append(adjust, func(c *config.Config) {
		c.Administrators = []string{servicetest.Admin.User}
		c.Forge.WebhookSecret, c.Forge.Token = webhookSecret, "unused"
	})...)
	forge, err := repo.New(svc.Config.Forge, svc.Store)
	require.NoError(t, err)
	s := &server{
		service: svc, store: svc.Store, forge: forge, log: slog.New(slog.DiscardHandler),
		limits: newLimiter(100), strangers: newStrangers(),
	}
	s.records = record.New(svc, forge, s.log)
	handler, _ := s.router()
	return door{s, t, handler}
}

func (d door) token() string {
	issued, err := d.service.Tokens.IssueToken(d.t.Context(), servicetest.Admin, resource.TokenRequest{Name: "test"})
	require.NoError(d.t, err)
	return issued.Secret
}

func (d door) ask(method, path, token, body string) *httptest.ResponseRecorder {
	r := httptest.NewRequestWithContext(d.t.Context(), method, path, strings.NewReader(body))
	r.Header.Set("Authorization", "Bearer "+token)
	reply := httptest.NewRecorder()
	d.handler.ServeHTTP(reply, r)
	return reply
}

func (d door) deliver(secret string, size int) int {
	body := `{"zen": "` + strings.Repeat("x", size) + `"}`
	mac := hmac.New(sha256.New, []byte(secret))
	mac.Write([]byte(body))
	r := httptest.NewRequestWithContext(d.t.Context(), http.MethodPost, "/webhooks/forge", strings.NewReader(body))
	r.Header.Set("Content-Type", "application/json")
	r.Header.Set("X-Hub-Signature-256", fmt.Sprintf("sha256=%x", mac.Sum(nil)))
	reply := httptest.NewRecorder()
	d.handler.ServeHTTP(reply, r)
	return reply.Code
}

func TestStrangersAreLimitedAndLockNobodyOut(t *testing.T) {
	d := newDoor(t)
	known := d.token()
	list := func(token string) *httptest.ResponseRecorder {
		return d.ask(http.MethodGet, "/v1/resources", token, "")
	}
	require.Equal(t, http.StatusOK, list(known).Code)
	require.Equal(t, http.StatusUnauthorized, list("").Code)
	var last *httptest.ResponseRecorder
	for i := 0; i < 1000 && (last == nil || last.Code == http.StatusUnauthorized); i++ {
		last = list("")
	}
	require.Equal(t, http.StatusTooManyRequests, last.Code)
	require.Equal(t, "1", last.Header().Get("Retry-After"))
	require.Contains(t, last.Body.String(), "The request has no token.")

	// From here on, the address stays over its limit.
	d.strangers.bucket(httptest.NewRequestWithContext(t.Context(), http.MethodGet, "/", nil)).SetBurst(0)
	require.Equal(t, http.StatusTooManyRequests, list(token.Prefix+"made-up").Code)
	require.Equal(t, http.StatusTooManyRequests, d.deliver("guessed", 10))
	require.Equal(t, http.StatusOK, list(d.token()).Code, "a token that is used for the first time")
	require.Equal(t, http.StatusAccepted, d.deliver(webhookSecret, 1<<20))

	// And strangers hold every place that they can.
	require.True(t, d.strangers.doubtful.TryAcquire(maxDoubtful))
	require.True(t, d.strangers.large.TryAcquire(maxLargeDeliveries))
	require.Equal(t, http.StatusOK, list(known).Code)
	require.Equal(t, http.StatusAccepted, d.deliver(webhookSecret, 100_000))
	require.Equal(t, http.StatusTooManyRequests, d.deliver(webhookSecret, 1<<20))
	for _, path := range []string{"/healthz", "/readyz", "/metrics"} {
		require.Equal(t, http.StatusOK, d.ask(http.MethodGet, path, "", "").Code, path)
	}
}

func TestABodyPastALimitIsRefusedCheaply(t *testing.T) {
	d := newDoor(t)
	token := d.token()
	for _, c := range []struct{ method, path, value, reason string }{
		{http.MethodPut, "/v1/resources/a", strings.Repeat("[", 9000) + strings.Repeat("]", 9000), "nested more than 200 deep"},
		{http.MethodPut, "/v1/resources/a", "[" + strings.Repeat("0,", 400_000) + "0]", "more than 150000 values"},
		{http.MethodPut, "/v1/resources/a", strings.Repeat("0", 2<<20), "limit of 1 MiB"},
		{http.MethodPost, "/v1/requests", "[" + strings.Repeat("{},", 10_000_000) + "0]", "more than 2000000 values"},
	} {
		boundedtest.Cheap(t, func() {
			reply := d.ask(c.method, c.path, token, `{"inputs": {"x": `+c.value+`}}`)
			require.Equal(t, http.StatusRequestEntityTooLarge, reply.Code)
			require.Contains(t, reply.Body.String(), c.reason)
		})
	}
}

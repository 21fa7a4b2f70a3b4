package api

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/internal/resource"
)

func problemIn(t *testing.T, reply *httptest.ResponseRecorder) (problem Problem) {
	t.Helper()
	require.Equal(t, problemType, reply.Header().Get("Content-Type"), reply.Body)
	require.NoError(t, json.Unmarshal(reply.Body.Bytes(), &problem))
	require.Equal(t, reply.Code, problem.Status)
	return problem
}

func TestEachErrorHasItsStatus(t *testing.T) {
	for status, err := range map[int]error{
		http.StatusUnprocessableEntity: fmt.Errorf("drafting: %w", resource.Invalid("name", "No.")),
		http.StatusForbidden:           resource.Errorf(resource.CodeQuota, "No."),
		http.StatusConflict:            resource.Errorf(resource.CodeReviewRequired, "No."),
		http.StatusPreconditionFailed:  resource.Errorf(resource.CodeStale, "No."),
		http.StatusBadGateway:          resource.Errorf("forge_error", "No."),
		http.StatusServiceUnavailable:  &resource.Error{Code: "forge_error", Message: "No.", Temporary: true},
	} {
		problem := new(server).problemFor(t.Context(), err)
		require.Equal(t, status, problem.Status)
		require.Equal(t, resource.CodeOf(err), problem.Code)
		require.Equal(t, "No.", problem.Detail)
	}
}

func TestAFaultIsForTheLogAlone(t *testing.T) {
	var log bytes.Buffer
	s := &server{log: slog.New(slog.NewTextHandler(&log, nil))}
	fault := errors.New("the password is swordfish")
	gone, cancel := context.WithCancel(t.Context())
	cancel()
	_ = s.problemFor(gone, fault)
	require.Empty(t, log.String(), "a client that hangs up is no fault")

	problem := s.problemFor(t.Context(), fault)
	require.Equal(t, http.StatusInternalServerError, problem.Status)
	require.NotContains(t, fmt.Sprint(*problem), "swordfish")
	require.Contains(t, log.String(), "swordfish")
}

func TestABadRequestIsToldWhereAndNotWhat(t *testing.T) {
	d := newDoor(t)
	token := d.token()
	for body, want := range map[string]Problem{
		`{"action": "apply", "name": "a", "regoin": "swordfish"}`:    {Field: "regoin", Hint: `Did you mean "region"?`},
		`{"action": "apply", "name": "a", "protected": "swordfish"}`: {Field: "protected"},
		`{"action": "apply", "name": "swordfish\u0000"}`:             {},
		"{\"action\": \"apply\", \"name\": \"swordfish\xff\"}":       {},
	} {
		reply := d.ask(http.MethodPost, requestsPath, token, body)
		problem := problemIn(t, reply)
		require.Equal(t, []any{resource.CodeInvalid, want.Field, want.Hint}, []any{problem.Code, problem.Field, problem.Hint})
		require.NotContains(t, reply.Body.String(), "swordfish")
	}
	require.Equal(t, resource.CodeInvalid, problemIn(t, d.ask(http.MethodGet, "/v1/resources?q=%00", token, "")).Code)
	require.Contains(t, problemIn(t, d.ask(http.MethodGet, "/v1/nothing", token, "")).Hint, "/openapi.json")
}

package api

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"reflect"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"github.com/rigger/rigger/client"
	"github.com/rigger/rigger/internal/blueprint"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/service/request"
	"github.com/rigger/rigger/internal/store"
)

const problemType = "application/problem+json"

// Problem is an error as RFC 9457 lays it out.
type Problem struct {
	Type   string `json:"type"`
	Title  string `json:"title"`
	Status int    `json:"status"`
	Code   string `json:"code" doc:"Stable reason, for programs."`
	Detail string `json:"detail" doc:"The cause."`
	Hint   string `json:"hint,omitempty" doc:"What to do next."`
	Field  string `json:"field,omitempty" doc:"The request field at fault."`
	RunID  string `json:"run_id,omitempty" doc:"The run that stands in the way."`

	BatchID string `json:"batch_id,omitempty" doc:"The batch that stands in the way."`
}

func (p *Problem) Error() string { return p.Detail }

// GetStatus tells huma the status to answer with.
func (p *Problem) GetStatus() int { return p.Status }

// ContentType tells huma the media type to answer with.
func (*Problem) ContentType(string) string { return problemType }

func newProblem(status int, err *resource.Error) *Problem {
	return &Problem{
		Type: "about:blank", Title: http.StatusText(status), Status: status,
		Code: err.Code, Detail: err.Message, Hint: err.Hint, Field: err.Field, RunID: err.RunID, BatchID: err.BatchID,
	}
}

var statusByCode = map[string]int{
	resource.CodeInvalid:         http.StatusUnprocessableEntity,
	blueprint.CodeInvalid:        http.StatusUnprocessableEntity,
	request.CodeKeyReused:        http.StatusUnprocessableEntity,
	resource.CodeUnauthenticated: http.StatusUnauthorized,
	resource.CodeForbidden:       http.StatusForbidden,
	resource.CodeDenied:          http.StatusForbidden,
	resource.CodeQuota:           http.StatusForbidden,
	resource.CodeNotFound:        http.StatusNotFound,
	resource.CodeConflict:        http.StatusConflict,
	resource.CodeRunActive:       http.StatusConflict,
	resource.CodeProtected:       http.StatusConflict,
	resource.CodeSecretTaken:     http.StatusConflict,
	resource.CodeMember:          http.StatusConflict,
	resource.CodeInUse:           http.StatusConflict,
	resource.CodeBrokenReference: http.StatusConflict,
	resource.CodeStalePlan:       http.StatusConflict,
	resource.CodeRepositoryTaken: http.StatusConflict,
	resource.CodeScanFailed:      http.StatusServiceUnavailable,
	resource.CodeReviewRequired:  http.StatusConflict,
	resource.CodeStale:           http.StatusPreconditionFailed,
	resource.CodeRateLimited:     http.StatusTooManyRequests,
	resource.CodeUnavailable:     http.StatusServiceUnavailable,
	codeTooLarge:                 http.StatusRequestEntityTooLarge,
}

// problemFor turns any error into a reply. The text of one that nobody classified is for the log alone.
func (s *server) problemFor(ctx context.Context, err error) *Problem {
	known, ok := errors.AsType[*resource.Error](err)
	switch {
	case ok && statusByCode[known.Code] != 0:
		return newProblem(statusByCode[known.Code], known)
	case ok && known.Temporary:
		return newProblem(http.StatusServiceUnavailable, known)
	case ok: // A service that Rigger depends on refused it.
		return newProblem(http.StatusBadGateway, known)
	case ctx.Err() == nil:
		s.log.ErrorContext(ctx, "a request failed", "error", err)
	}
	if store.Unreachable(err) {
		return newProblem(http.StatusServiceUnavailable,
			resource.Errorf(resource.CodeUnavailable, "Rigger's database does not answer.").WithHint("Try again shortly."))
	}
	return newProblem(http.StatusInternalServerError,
		resource.Errorf(resource.CodeInternal, "Rigger met an unexpected fault.").
			WithHint("Try again; the API's log has the details."))
}

// refuse answers with an error outside any huma operation.
func (s *server) refuse(w http.ResponseWriter, r *http.Request, err error) {
	problem := s.problemFor(r.Context(), err)
	w.Header().Set("Content-Type", problemType)
	switch problem.Status {
	case http.StatusUnauthorized:
		w.Header().Set("WWW-Authenticate", "Bearer")
	case http.StatusTooManyRequests:
		w.Header().Set("Retry-After", "1")
	}
	w.WriteHeader(problem.Status)
	_ = json.NewEncoder(w).Encode(problem)
}

func init() { //nolint:gochecknoinits // Huma takes these settings through package variables.
	huma.NewError = humaProblem
	huma.DefaultArrayNullable = false
}

// humaProblem words huma's own objections to a request. It never repeats a value, which may be sensitive.
func humaProblem(status int, message string, causes ...error) huma.StatusError {
	err := resource.Errorf(resource.CodeInvalid, "The request is not valid: %s.", message)
	if status >= http.StatusInternalServerError {
		err = resource.Errorf(resource.CodeInternal, "Rigger met an unexpected fault.")
	}
	for _, cause := range causes {
		detail, ok := errors.AsType[*huma.ErrorDetail](cause)
		if !ok {
			continue
		}
		_, field, _ := strings.Cut(detail.Location, ".")
		// A misspelt field also shows as a missing one, and the misspelling is the more useful to hear of.
		if detail.Message == "unexpected property" {
			last := field[strings.LastIndex(field, ".")+1:]
			return newProblem(status, resource.Invalid(field, "There is no field %.80q.", field).
				WithHint("Did you mean %q?", resource.Nearest(last, bodyFields)))
		}
		err = resource.Invalid(field, "The %s is not valid: %s.", cmp.Or(field, "request"), detail.Message)
	}
	return newProblem(status, err)
}

var bodyFields = fieldNames(client.Request{}, client.Repo{}, client.Schedule{}, client.Settings{},
	client.Decision{}, client.DriftDecision{}, client.TokenRequest{}, client.Publication{}, client.Forgetting{},
	client.Selection{}, client.PoolRequest{}, client.Rotation{},
	client.Deliver{}, client.Login{}, client.Desired{})

func fieldNames(bodies ...any) (names []string) {
	for _, body := range bodies {
		for field := range reflect.TypeOf(body).Fields() {
			name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
			names = append(names, name)
		}
	}
	return names
}

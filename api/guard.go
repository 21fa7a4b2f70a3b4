package api

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/go-chi/chi/v5"
	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/propagation"
	"go.opentelemetry.io/otel/trace"

	"github.com/rigger/rigger/internal/bounded"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/service/audit"
	"github.com/rigger/rigger/internal/service/token"
	"github.com/rigger/rigger/internal/statefile"
	"github.com/rigger/rigger/internal/work"
)

const (
	// codeTooLarge means that the request is past a limit. Next step: send less.
	codeTooLarge = "too_large"
	bodyTimeout  = 30 * time.Second
	// maxBodyValues is more than the largest inputs can have.
	maxBodyValues = 150_000 // Limit: values in a request's JSON.

	// An administrator's request may bring a state.
	requestsPath  = "/v1/requests"
	maxStateBytes = 64 << 20 // Limit: bytes in an administrator's request, which may bring a state.
)

type callerKey struct{}

func callerOf(ctx context.Context) resource.Caller {
	caller, _ := ctx.Value(callerKey{}).(resource.Caller)
	return caller
}

// guard admits a request under /v1 only from a verified caller who is within the limits.
func (s *server) guard(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !strings.HasPrefix(r.URL.Path, "/v1/") || isWorkerCall(r) {
			next.ServeHTTP(w, r)
			return
		}
		caller, err := s.authenticate(r)
		if err != nil {
			s.refuse(w, r, s.strangers.count(r, err))
			return
		}
		err = s.limits.admit(caller)
		limit, values := int64(maxBodyBytes), maxBodyValues
		if err == nil && r.Method == http.MethodPost && r.URL.Path == publishPath {
			limit, err = maxBundleBytes, s.service.Catalog.MayPublish(caller)
			s.service.Audit.Denied(r.Context(), audit.Attempt{Caller: caller, Action: "publish_blueprint"}, err)
		} else if caller.Admin && strings.HasPrefix(r.URL.Path, requestsPath) {
			limit, values = maxStateBytes, statefile.MaxValues
		}
		if err == nil {
			err = readBody(w, r, limit, values)
		}
		if err != nil {
			s.refuse(w, r, err)
			return
		}
		w.Header().Set("X-Content-Type-Options", "nosniff")
		w.Header().Set("Cache-Control", "no-store")
		next.ServeHTTP(w, r.WithContext(context.WithValue(r.Context(), callerKey{}, caller)))
	})
}

func bearerToken(r *http.Request) string {
	scheme, secret, _ := strings.Cut(strings.TrimSpace(r.Header.Get("Authorization")), " ")
	if !strings.EqualFold(scheme, "Bearer") {
		return ""
	}
	return strings.TrimSpace(secret)
}

func (s *server) authenticate(r *http.Request) (caller resource.Caller, err error) {
	switch secret := bearerToken(r); {
	case secret == "":
		return caller, resource.Errorf(resource.CodeUnauthenticated, "The request has no token.").
			WithHint("Send Authorization: Bearer TOKEN.")
	case strings.HasPrefix(secret, work.TokenPrefix):
		return caller, resource.Errorf(resource.CodeUnauthenticated, "That is a pool's token, which only a worker can use.").
			WithHint("Put it in a worker's worker.token. For yourself, run rigger login or use an API token.")
	case strings.HasPrefix(secret, token.Prefix):
		err = s.strangers.lookUp(r, secret, func() error {
			caller, err = s.service.Tokens.Authenticate(r.Context(), secret)
			return err
		})
	case s.workloads.Knows(secret):
		caller, err = s.workloads.Verify(r.Context(), secret)
	default:
		caller, err = s.verifier.Verify(r.Context(), secret)
	}
	caller.Admin = s.service.Policy.IsAdmin(caller)
	return caller, err
}

// escapedNUL matches \u0000 in JSON, unless its backslash is itself escaped.
var escapedNUL = regexp.MustCompile(`(^|[^\\])(\\\\)*\\u0000`)

// readBody bounds the body, refuses the text that PostgreSQL cannot store, and puts the body back as JSON, which is all
// that the API takes, whatever the header says.
func readBody(w http.ResponseWriter, r *http.Request, limit int64, values int) error {
	tooLong := resource.Errorf(codeTooLarge, "The body is over the limit of %d MiB.", limit>>20)
	if r.ContentLength > limit {
		return tooLong
	}
	var body []byte
	if r.Body != http.NoBody {
		control := http.NewResponseController(w)
		_ = control.SetReadDeadline(time.Now().Add(bodyTimeout))
		var err error
		body, err = io.ReadAll(http.MaxBytesReader(w, r.Body, limit))
		_, tooLarge := errors.AsType[*http.MaxBytesError](err)
		if tooLarge {
			return tooLong
		} else if err != nil {
			return resource.Errorf(resource.CodeInvalid, "The body did not arrive whole.")
		}
		_ = control.SetReadDeadline(time.Time{})
		if err := bounded.JSON(body, values); err != nil {
			return resource.Errorf(codeTooLarge, "The body %v.", err)
		}
		body = bytes.TrimPrefix(body, []byte("\uFEFF"))
		r.Body = io.NopCloser(bytes.NewReader(body))
		r.Header.Set("Content-Type", "application/json")
	}
	query, _ := url.QueryUnescape(r.URL.RawQuery)
	address := r.URL.Path + query
	if !utf8.ValidString(address) || strings.Contains(address, "\x00") || !utf8.Valid(body) ||
		bytes.Contains(body, []byte(`\u0000`)) && escapedNUL.Match(body) {
		return resource.Errorf(resource.CodeInvalid, "The request holds a NUL character or text that is not UTF-8.")
	}
	return nil
}

// traced starts a span for each request that changes something. Its run carries the trace on to the worker.
func traced(next http.Handler) http.Handler {
	tracer := otel.Tracer("rigger/api")
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodGet || isWorkerCall(r) {
			next.ServeHTTP(w, r)
			return
		}
		ctx := propagation.TraceContext{}.Extract(r.Context(), propagation.HeaderCarrier(r.Header))
		ctx, span := tracer.Start(ctx, r.Method, trace.WithSpanKind(trace.SpanKindServer))
		defer span.End()
		next.ServeHTTP(w, r.WithContext(ctx))
		span.SetName(r.Method + " " + chi.RouteContext(ctx).RoutePattern())
	})
}

package api

import (
	"context"
	"net/http"
	"reflect"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/service/audit"
	"github.com/rigger/rigger/internal/store"
	"github.com/rigger/rigger/internal/wire"
)

// maxBodyBytes bounds a request's body.
const maxBodyBytes = 1 << 20 // Limit: bytes in a request's body.

type reply[T any] struct{ Body T }

func operation(id, pattern, summary string) huma.Operation {
	method, path, _ := strings.Cut(pattern, " ")
	// The guard has read the body, within the caller's own limit.
	return huma.Operation{
		OperationID: id, Method: method, Path: path, Summary: summary, MaxBodyBytes: -1, DefaultStatus: http.StatusOK,
	}
}

func answering(status int, op huma.Operation) huma.Operation {
	op.DefaultStatus = status
	return op
}

// route registers an operation whose handler gets the verified caller, and returns what becomes the reply's Body. What
// a private owner keeps from the caller is taken out here, so that no handler can forget to.
func route[Body, In, Out any](
	s *server, api huma.API, op huma.Operation, handle func(context.Context, resource.Caller, *In) (Out, error),
) {
	if err := wire.Covers(reflect.TypeFor[Body](), reflect.TypeFor[Out]()); err != nil {
		panic(err)
	}
	register(s, api, op, func(ctx context.Context, caller resource.Caller, in *In) (*reply[Body], error) {
		out, err := handle(ctx, caller, in)
		if err != nil {
			return nil, err
		}
		s.service.Privacy.Conceal(caller, out)
		return &reply[Body]{Body: wire.As[Body](out)}, nil
	})
}

// register is route for a handler that shapes the whole reply.
func register[In, Out any](
	s *server, api huma.API, op huma.Operation, handle func(context.Context, resource.Caller, *In) (*Out, error),
) {
	huma.Register(api, op, func(ctx context.Context, in *In) (*Out, error) {
		if isForecast(op) {
			ctx = audit.Forecast(ctx)
		}
		out, err := handle(ctx, callerOf(ctx), in)
		if err != nil {
			s.witness(ctx, op, in, err)
			return nil, s.problemFor(ctx, err)
		}
		return out, nil
	})
}

// PageByID is the paging of a list whose cursors are ids. Huma reads embedded fields only if they are exported.
type PageByID struct {
	Cursor string `query:"cursor" pattern:"^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$" patternDescription:"the next_cursor of a page" doc:"The next_cursor of the page before."`
	Limit  int    `query:"limit" minimum:"1" maximum:"500" default:"100"`
}

func (p PageByID) paging() store.Paging { return store.Paging(p) }

// PageByNumber is the paging of a list whose cursors are numbers.
type PageByNumber struct {
	Cursor string `query:"cursor" pattern:"^[0-9]{1,18}$" patternDescription:"the next_cursor of a page" doc:"The next_cursor of the page before."`
	Limit  int    `query:"limit" minimum:"1" maximum:"500" default:"100"`
}

func (p PageByNumber) paging() store.Paging { return store.Paging(p) }

// Named selects a resource.
type Named struct {
	Name string `path:"name" maxLength:"200" doc:"The resource's name or id."`
}

// Identified selects a run, a batch or a token.
type Identified struct {
	ID string `path:"id" maxLength:"200"`
}

// Keyed makes a submission safe to repeat.
type Keyed struct {
	Key string `header:"Idempotency-Key" maxLength:"255" doc:"A repeat with the same key returns the first answer's run."`
}

// parseOptionalOwner reads an owner in a query, where none means any.
func parseOptionalOwner(typed string) (string, error) {
	if resource.Fold(typed) == "" {
		return "", nil
	}
	return resource.ParseOwner(typed)
}

// parseChoices reads a list of values in a query.
func parseChoices[T ~string](field string, typed []string, choices []T) ([]string, error) {
	var values []string
	for _, text := range typed {
		value, err := resource.ParseChoice(field, text, choices)
		if err != nil {
			return nil, err
		}
		values = append(values, string(value))
	}
	return values, nil
}

// parseOptionalChoice reads a value in a query, where none means any.
func parseOptionalChoice[T ~string](field, typed string, choices []T) (T, error) {
	if resource.Fold(typed) == "" {
		return "", nil
	}
	return resource.ParseChoice(field, typed, choices)
}

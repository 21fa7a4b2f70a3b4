// Package client calls Rigger's HTTP API, and has the types of its version 1. They gain fields and values, and lose
// none.
//
// A call that fails returns an error that holds an [*Error]. Calls that are safe to repeat are repeated while the API
// is unreachable or busy.
package client

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/cenkalti/backoff/v5"

	"github.com/rigger/rigger/client/exact"
)

// callTimeout bounds one attempt at a call, its body included.
const callTimeout = time.Minute

// Client calls one API as one user. It is safe for concurrent use once its fields are set.
type Client struct {
	// HTTP sends the requests.
	HTTP *http.Client
	// Patience is how long a call is repeated while the API is unreachable or busy, if repeating it is safe. Zero
	// means one attempt.
	Patience time.Duration
	// StreamPatience is how long Follow and Wait keep reconnecting without hearing from the API.
	StreamPatience time.Duration

	// SignIn, if set, is asked before each call, in place of the token given to New.
	SignIn TokenSource

	base, token string
}

// New returns a client of the API at baseURL.
func New(baseURL, token string) *Client {
	// Following a redirect would turn a POST into a GET.
	stay := func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return &Client{
		HTTP:           &http.Client{CheckRedirect: stay},
		Patience:       30 * time.Second,
		StreamPatience: 5 * time.Minute,
		base:           strings.TrimRight(strings.TrimSpace(baseURL), "/"),
		token:          strings.TrimSpace(token),
	}
}

// call is one request to the API.
type call struct {
	method, path string
	query        url.Values
	header       http.Header
	body         any
	// timeout takes the place of callTimeout.
	timeout time.Duration
}

// route joins the segments of a path under /v1, keeping each a single segment.
func route(segments ...string) string {
	path := "/v1"
	for _, segment := range segments {
		path += "/" + url.PathEscape(strings.TrimSpace(segment))
	}
	return path
}

// query builds parameters from names and values in turn, leaving out the empty ones.
func query(pairs ...string) url.Values {
	values := url.Values{}
	for i := 0; i+1 < len(pairs); i += 2 {
		if pairs[i+1] != "" {
			values.Set(pairs[i], pairs[i+1])
		}
	}
	return values
}

func get[T any](ctx context.Context, c *Client, path string, query url.Values) (*T, error) {
	return decode[T](ctx, c, call{method: http.MethodGet, path: path, query: query})
}

func post[T any](ctx context.Context, c *Client, path string, body any) (*T, error) {
	return decode[T](ctx, c, call{method: http.MethodPost, path: path, body: body})
}

func decode[T any](ctx context.Context, c *Client, call call) (*T, error) {
	data, err := c.do(ctx, call)
	if err != nil {
		return nil, err
	}
	value := new(T)
	if err := exact.Unmarshal(data, value); err != nil {
		return nil, c.notRigger(err.Error())
	}
	return value, nil
}

// do returns the body of a successful answer, repeating the call where that is safe.
func (c *Client) do(ctx context.Context, call call) ([]byte, error) {
	pauses, deadline := newPauses(), time.Now().Add(c.Patience)
	for {
		data, err := c.attempt(ctx, call)
		if err == nil || !call.repeatable(err) {
			return data, err
		}
		if err := pause(ctx, pauses, deadline, err); err != nil {
			return nil, err
		}
	}
}

func (c *Client) attempt(ctx context.Context, call call) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, cmp.Or(call.timeout, callTimeout))
	defer cancel()
	body, err := c.open(ctx, call)
	if err != nil {
		return nil, err
	}
	defer func() { _ = body.Close() }()
	data, err := io.ReadAll(body)
	if err != nil {
		return nil, c.unreachable(err)
	}
	return data, nil
}

func (c *Client) open(ctx context.Context, call call) (io.ReadCloser, error) {
	var body []byte
	if call.body != nil {
		var err error
		body, err = json.Marshal(call.body)
		if err != nil {
			return nil, fmt.Errorf("encoding the request: %w", err)
		}
	}
	req, err := http.NewRequestWithContext(ctx, call.method, c.base+call.path, bytes.NewReader(body))
	if err != nil {
		return nil, fmt.Errorf("building the request: %w", err)
	}
	req.URL.RawQuery = call.query.Encode()
	token := c.token
	if c.SignIn != nil {
		token, err = c.SignIn(ctx)
		if err != nil {
			return nil, err
		}
	}
	req.Header.Set("Authorization", "Bearer "+token)
	req.Header.Set("Accept", "application/json")
	if body != nil {
		req.Header.Set("Content-Type", "application/json")
	}
	maps.Copy(req.Header, call.header)

	resp, err := c.HTTP.Do(req)
	if err != nil {
		return nil, c.unreachable(err)
	}
	if resp.StatusCode >= http.StatusMultipleChoices {
		defer func() { _ = resp.Body.Close() }()
		return nil, c.refusal(resp)
	}
	return resp.Body, nil
}

// repeatable reports whether sending the call again may help and cannot do its work twice.
func (call call) repeatable(err error) bool {
	failure, ok := errors.AsType[*failure](err)
	if !ok || !failure.problem.Temporary {
		return false
	}
	network, ok := errors.AsType[*net.OpError](err)
	neverRan := ok && network.Op == "dial" || failure.status == http.StatusTooManyRequests
	return neverRan || call.method == http.MethodGet ||
		call.method == http.MethodPut || call.header.Get(idempotencyKey) != ""
}

func newPauses() *backoff.ExponentialBackOff {
	pauses := backoff.NewExponentialBackOff()
	pauses.InitialInterval, pauses.MaxInterval = 100*time.Millisecond, 3*time.Second
	return pauses
}

// pause waits before another attempt. It returns cause if that attempt would come after the deadline.
func pause(ctx context.Context, pauses backoff.BackOff, deadline time.Time, cause error) error {
	wait := pauses.NextBackOff()
	if failure, ok := errors.AsType[*failure](cause); ok {
		wait += failure.retryAfter
	}
	if time.Until(deadline) < wait {
		return cmp.Or(ctx.Err(), cause)
	}
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(wait):
		return nil
	}
}

func itoa[N int | int64](n N) string {
	if n == 0 {
		return ""
	}
	return strconv.FormatInt(int64(n), 10)
}

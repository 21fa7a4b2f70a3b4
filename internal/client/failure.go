package client

import (
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"github.com/rigger/rigger/internal/resource"
)

const maxProblem = 1 << 20

// failure is a call that went wrong. It unwraps to a *resource.Error, and to the network's error if there was one.
type failure struct {
	problem    *resource.Error
	status     int
	retryAfter time.Duration
	cause      error
}

func (f *failure) Error() string { return f.problem.Error() }

func (f *failure) Unwrap() []error {
	if f.cause == nil {
		return []error{f.problem}
	}
	return []error{f.problem, f.cause}
}

// StatusOf returns the HTTP status of the answer that caused err, or 0 if there was no such answer.
func StatusOf(err error) int {
	if failure, ok := errors.AsType[*failure](err); ok {
		return failure.status
	}
	return 0
}

func (c *Client) unreachable(cause error) error {
	if wrapped, ok := errors.AsType[*url.Error](cause); ok {
		cause = wrapped.Err
	}
	problem := resource.Errorf(resource.CodeUnavailable, "Rigger cannot be reached at %s: %v.", c.base, cause).
		WithHint("Check the address, and that the API is running.")
	problem.Temporary = true
	return &failure{problem: problem, cause: cause}
}

func (c *Client) notRigger(answer string) *resource.Error {
	return resource.Errorf(resource.CodeUnavailable, "The answer from %s is not Rigger's: %s.", c.base, answer).
		WithHint("Check that this is the address of the API, not of the portal, and that the API is running.")
}

// refusal reads problem details. A proxy in front of the API answers without them.
func (c *Client) refusal(resp *http.Response) error {
	var details struct {
		resource.Error
		Detail string `json:"detail"`
	}
	problem := &details.Error
	if err := json.NewDecoder(io.LimitReader(resp.Body, maxProblem)).Decode(&details); err == nil && details.Code != "" {
		problem.Message = details.Detail
	} else if location := resp.Header.Get("Location"); location != "" {
		problem = c.notRigger("a redirect to " + location)
	} else {
		problem = c.notRigger("HTTP " + resp.Status)
	}
	switch resp.StatusCode {
	case http.StatusTooManyRequests, http.StatusBadGateway, http.StatusServiceUnavailable, http.StatusGatewayTimeout:
		problem.Temporary = problem.Code != resource.CodeQuota
	}
	seconds, _ := strconv.Atoi(resp.Header.Get("Retry-After"))
	return &failure{problem: problem, status: resp.StatusCode, retryAfter: time.Duration(seconds) * time.Second}
}

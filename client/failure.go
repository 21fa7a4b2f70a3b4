package client

import (
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"time"
)

const maxProblem = 1 << 20

// failure is a call that went wrong. It unwraps to a *Error, and to the network's error if there was one.
type failure struct {
	problem    *Error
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
	problem := &Error{
		Code: CodeUnavailable, Message: fmt.Sprintf("Rigger cannot be reached at %s: %v.", c.base, cause),
		Hint: "Check the address, and that the API is running.", Temporary: true,
	}
	if _, untrusted := errors.AsType[*tls.CertificateVerificationError](cause); untrusted {
		problem.Temporary = false
		problem.Hint = "Check the address against the certificate. Add a private authority to those that this machine " +
			"trusts or, on Linux, name its PEM file in SSL_CERT_FILE."
	} else if errors.Is(cause, http.ErrSchemeMismatch) {
		problem.Temporary = false
		problem.Hint = "This address serves no TLS. Check the port, or write http://."
	}
	return &failure{problem: problem, cause: cause}
}

func (c *Client) notRigger(answer string) *Error {
	return &Error{
		Code: CodeUnavailable, Message: fmt.Sprintf("The answer from %s is not Rigger's: %s.", c.base, answer),
		Hint: "Check that this is the address of the API, not of the portal, with https:// if it serves TLS, " +
			"and that the API is running.",
	}
}

// refusal reads problem details. A proxy in front of the API answers without them.
func (c *Client) refusal(resp *http.Response) error {
	var details struct {
		Error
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
		problem.Temporary = problem.Code != CodeQuota
	}
	seconds, _ := strconv.Atoi(resp.Header.Get("Retry-After"))
	return &failure{problem: problem, status: resp.StatusCode, retryAfter: time.Duration(seconds) * time.Second}
}

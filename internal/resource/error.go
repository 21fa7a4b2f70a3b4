package resource

import (
	"errors"
	"fmt"
)

// Codes that more than one package raises or acts on. A code never changes its meaning.
const (
	CodeInvalid         = "invalid_request"
	CodeUnauthenticated = "unauthenticated"
	CodeForbidden       = "forbidden"
	CodeNotFound        = "not_found"
	CodeConflict        = "conflict"
	CodeRunActive       = "run_active"
	CodeProtected       = "protected"
	CodeInUse           = "in_use"
	CodeCancelled       = "cancelled"
	CodeRejected        = "rejected"
	CodeSuperseded      = "superseded"
	CodeMissing         = "missing"
	CodeNotInPlace      = "not_in_place"
	CodeStalePlan       = "stale_plan"
	CodeDenied          = "policy_denied"
	CodeQuota           = "quota_exceeded"
	CodeRepositoryTaken = "repository_taken"
	CodeRateLimited     = "rate_limited"
	CodeUnavailable     = "unavailable"
	CodeInternal        = "internal"
)

// Error is a failure that a person can act on.
type Error struct {
	Code    string `json:"code"`
	Message string `json:"message"`
	Hint    string `json:"hint,omitempty"`
	Field   string `json:"field,omitempty"`
	RunID   string `json:"run_id,omitempty"`

	// Temporary marks a passing fault: the same work may succeed later.
	Temporary bool `json:"-"`
}

// Errorf returns an Error with a formatted message.
func Errorf(code, format string, args ...any) *Error {
	return &Error{Code: code, Message: fmt.Sprintf(format, args...)}
}

// Invalid returns an Error that blames one field of a request.
func Invalid(field, format string, args ...any) *Error {
	err := Errorf(CodeInvalid, format, args...)
	err.Field = field
	return err
}

// WithHint sets the next step and returns e.
func (e *Error) WithHint(format string, args ...any) *Error {
	e.Hint = fmt.Sprintf(format, args...)
	return e
}

func (e *Error) Error() string {
	if e.Hint == "" {
		return e.Message
	}
	return e.Message + " " + e.Hint
}

// CodeOf returns the code of the Error in err's chain, or "" if there is none.
func CodeOf(err error) string {
	if known, ok := errors.AsType[*Error](err); ok {
		return known.Code
	}
	return ""
}

// IsFinal reports whether retrying cannot help. An error that nobody classified, such as a dropped connection, is
// taken to pass.
func IsFinal(err error) bool {
	known, ok := errors.AsType[*Error](err)
	return ok && !known.Temporary
}

// MessageOf returns an error's message, without its hint.
func MessageOf(err error) string {
	if known, ok := errors.AsType[*Error](err); ok {
		return known.Message
	}
	return "The provider did not answer."
}

func (e *Error) code() string {
	if e == nil {
		return ""
	}
	return e.Code
}

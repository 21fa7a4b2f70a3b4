package client

import (
	"errors"
	"strings"
)

// The commonest codes of an Error. docs/reference/errors.md has them all. A code never changes its meaning.
const (
	CodeInvalid         = "invalid_request"
	CodeUnauthenticated = "unauthenticated"
	CodeForbidden       = "forbidden"
	CodeNotFound        = "not_found"
	CodeConflict        = "conflict"
	CodeRunActive       = "run_active"
	CodeProtected       = "protected"
	CodeInUse           = "in_use"
	CodeBrokenReference = "broken_reference"
	CodeCancelled       = "cancelled"
	CodeRejected        = "rejected"
	CodeSuperseded      = "superseded"
	CodeMissing         = "missing"
	CodeNotInPlace      = "not_in_place"
	CodeStalePlan       = "stale_plan"
	CodePlanFailed      = "plan_failed"
	CodeItemFailed      = "item_failed"
	CodeDenied          = "policy_denied"
	CodeQuota           = "quota_exceeded"
	CodeRepositoryTaken = "repository_taken"
	CodeStale           = "precondition_failed"
	CodeRateLimited     = "rate_limited"
	CodeUnavailable     = "unavailable"
	CodeInternal        = "internal"
)

// Error is a failure that a person can act on.
type Error struct {
	Code    string `json:"code" doc:"Stable reason, for programs."`
	Message string `json:"message" doc:"The cause."`
	Hint    string `json:"hint,omitempty" doc:"What to do next."`
	Field   string `json:"field,omitempty" doc:"The request field at fault."`
	RunID   string `json:"run_id,omitempty" doc:"The run that stands in the way, or that the error comes from."`
	BatchID string `json:"batch_id,omitempty" doc:"The batch that stands in the way."`

	// Temporary marks a call that failed for a passing reason, and may succeed later.
	Temporary bool `json:"-"`
}

func (e *Error) Error() string { return strings.TrimSpace(e.Message + " " + e.Hint) }

// CodeOf returns the code of the Error behind a failed call, or "" if there is none.
func CodeOf(err error) string {
	if known, ok := errors.AsType[*Error](err); ok {
		return known.Code
	}
	return ""
}

// IsFinal reports whether a call failed in a way that repeating it cannot mend.
func IsFinal(err error) bool {
	known, ok := errors.AsType[*Error](err)
	return ok && !known.Temporary
}

package resource

import (
	"errors"
	"fmt"
)

// Codes that more than one package raises or acts on. A code never changes its meaning.
const (
	// CodeInvalid means that a field of the request is wrong. Next step: correct the one that the error names.
	CodeInvalid = "invalid_request"
	// CodeUnauthenticated means that the token is missing, expired or revoked. Next step: sign in again.
	CodeUnauthenticated = "unauthenticated"
	// CodeForbidden means that the resource or the decision is someone else's.
	// Next step: ask its owner or an administrator.
	CodeForbidden = "forbidden"
	// CodeNotFound means that there is no such resource, run or version. Next step: check the name, or use the id.
	CodeNotFound = "not_found"
	// CodeConflict means that the resource is not in a state for this. Next step: first do what the hint says.
	CodeConflict = "conflict"
	// CodeRunActive means that another run has the resource. Next step: wait for that run, or cancel it.
	CodeRunActive = "run_active"
	// CodeProtected means that something protected would be deleted or replaced. Next step: lift the protection first.
	CodeProtected = "protected"
	// CodeInUse means that other resources refer to this one. Next step: end those references, or have them cut.
	CodeInUse = "in_use"
	// CodeCancelled means that a person cancelled the run. Next step: retry it if it is still wanted.
	CodeCancelled = "cancelled"
	// CodeRejected means that a reviewer rejected the run. Next step: read the hint, which is the reviewer's comment.
	CodeRejected = "rejected"
	// CodeSuperseded means that a check, a plan or a preview gave way to a newer request. Next step: none.
	CodeSuperseded = "superseded"
	// CodeMissing means that an object was deleted or forgotten.
	// Next step: apply to make it again, or destroy the resource.
	CodeMissing = "missing"
	// CodeNotInPlace means that a decision on drift or a change of protection would have to do more than that.
	// Next step: revert the drift first.
	CodeNotInPlace = "not_in_place"
	// CodeStalePlan means that the plan changed or expired before its approval. Next step: read the new plan, or retry.
	CodeStalePlan = "stale_plan"
	// CodeDenied means that a guardrail or a rule forbids it. Next step: choose an allowed value, or ask for one.
	CodeDenied = "policy_denied"
	// CodeScanFailed means that a scanner has given no whole answer to the plan. Next step: retry, or have an
	// administrator run rigger doctor on the workers.
	CodeScanFailed = "scan_failed"
	// CodeQuota means that the owner is at its limit on count or cost. Next step: free something, or ask for more.
	CodeQuota = "quota_exceeded"
	// CodeRepositoryTaken means that another repository has the name. Next step: give another with repo.name.
	CodeRepositoryTaken = "repository_taken"
	// CodeRateLimited means that the caller has sent too many requests. Next step: wait, and send it again.
	CodeRateLimited = "rate_limited"
	// CodeUnavailable means that the database, Vault or the forge does not answer. Next step: try again.
	CodeUnavailable = "unavailable"
	// CodeInternal means that the fault is Rigger's own. Next step: give an operator the run's id or the time.
	CodeInternal = "internal"
)

// Error is a failure that a person can act on.
type Error struct {
	Code    string `json:"code"`
	Message string `json:"message"`
	Hint    string `json:"hint,omitempty"`
	Field   string `json:"field,omitempty"`
	RunID   string `json:"run_id,omitempty"`
	BatchID string `json:"batch_id,omitempty"`

	// Temporary marks a passing fault: the same work may succeed later.
	Temporary bool `json:"-"`
	// Rule names the rule that denies, and Recorded is set once the audit record has been told of a denial.
	Rule     string `json:"rule,omitempty"`
	Recorded bool   `json:"-"`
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

// At names the field of the request that is at fault.
func (e *Error) At(field string) *Error {
	e.Field = field
	return e
}

// By names the rule that denies.
func (e *Error) By(rule string) *Error {
	e.Rule = rule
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
	known, ok := errors.AsType[*Error](err)
	if ok {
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
	known, ok := errors.AsType[*Error](err)
	if ok {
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

package repo

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/google/go-github/v60/github"

	"github.com/rigger/rigger/internal/resource"
)

// Codes of the final failures that only the forge causes.
const (
	// CodeGone means that the repository was deleted, or its name now stands for another repository or resource.
	// Next step: run rigger repo restore.
	CodeGone = "repository_gone"
	// CodeArchived means that the repository is read-only. Next step: run rigger repo restore.
	CodeArchived = "repository_archived"
	// CodeTooLarge means that the repository, a file or a pull request is past a limit.
	// Next step: remove what is large.
	CodeTooLarge = "repository_too_large"
	// CodeStatusRefused means that the forge will never take a commit's status.
	// Next step: none, since the next commit has one again.
	CodeStatusRefused = "status_refused"
	// CodeRefused means that the forge rejects Rigger's credentials or what it asked for.
	// Next step: check the token or the App's permissions.
	CodeRefused = "forge_refused"
)

// RateLimitError says that the same call may succeed after Wait.
type RateLimitError struct {
	Wait time.Duration
}

func (e *RateLimitError) Error() string {
	return fmt.Sprintf("the forge's rate limit lifts in %s", e.Wait.Round(time.Second))
}

// statusError is a failing reply, from the REST API and the git endpoints alike.
type statusError struct {
	status int
	detail string
}

func newStatusError(status int, body []byte) *statusError {
	detail := string(body)
	var reply github.ErrorResponse
	if json.Unmarshal(body, &reply) == nil {
		detail = reply.Message
		for _, cause := range reply.Errors {
			detail += " " + cmp.Or(cause.Message, cause.Field+" "+cause.Code)
		}
	}
	return &statusError{status: status, detail: strings.TrimSuffix(shorten(oneLine(detail), 300), ".")}
}

func (e *statusError) Error() string {
	return fmt.Sprintf("%d %s", e.status, cmp.Or(e.detail, http.StatusText(e.status)))
}

// refuses reports whether the forge would answer the same again.
func (e *statusError) refuses() bool {
	return e.status < http.StatusInternalServerError &&
		e.status != http.StatusRequestTimeout && e.status != http.StatusConflict
}

func (e *statusError) mentions(text string) bool {
	return strings.Contains(strings.ToLower(e.detail), text)
}

func hasStatus(err error, statuses ...int) bool {
	reply, ok := errors.AsType[*statusError](err)
	return ok && slices.Contains(statuses, reply.status)
}

// alreadyExists recognises a duplicate repository or pull request, which is a 409 on Gitea and a 422 on GitHub.
func alreadyExists(err error) bool {
	reply, ok := errors.AsType[*statusError](err)
	return ok && reply.mentions("already exist") && hasStatus(err, http.StatusConflict, http.StatusUnprocessableEntity)
}

// explain turns what went wrong during an activity into the error that callers see.
func explain(activity string, err error) error {
	if known, ok := errors.AsType[*resource.Error](err); ok {
		return known
	}
	if limited, ok := errors.AsType[*RateLimitError](err); ok {
		return limited
	}
	reply, ok := errors.AsType[*statusError](err)
	if !ok || !reply.refuses() {
		return fmt.Errorf("trying to %s: %w", activity, err)
	}
	refusal := resource.Errorf(CodeRefused, "The forge did not let Rigger %s: %v.", activity, reply)
	switch {
	case reply.status == http.StatusUnauthorized:
		return refusal.WithHint("The credentials are wrong or have expired: replace forge.token or forge.app.")
	case reply.status == http.StatusLocked || reply.status == http.StatusForbidden && reply.mentions("archived"):
		refusal.Code = CodeArchived
		return refusal.WithHint("Unarchive the repository.")
	case reply.status == http.StatusForbidden:
		return refusal.WithHint(
			"Let Rigger's token or App administer repositories and write their contents, statuses and pull requests.",
		)
	case reply.status == http.StatusNotFound:
		return refusal.WithHint("Check forge.url and forge.kind, and that Rigger may see what it asked for.")
	default:
		return refusal.WithHint("Correct what the forge objects to, then try again.")
	}
}

func gone(repo Repository) *resource.Error {
	return resource.Errorf(CodeGone, "The resource's repository is no longer at %s.", repo.URL).
		WithHint("Have Rigger restore it, or give Rigger access to it again. Nothing in the cloud is affected.")
}

func archived(repo Repository) *resource.Error {
	return resource.Errorf(CodeArchived, "The repository %s is archived.", repo).WithHint("Unarchive it at %s.", repo.URL)
}

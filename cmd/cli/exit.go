package cli

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"strings"

	"github.com/rigger/rigger/client"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/wire"
)

// codeError means that the command line met a fault that has no code of its own. Next step: read the message.
const codeError = "error"

// The exit codes. Scripts depend on them, so each keeps its meaning.
const (
	// exitFailed means that the run or batch failed, a rollout has stopped, a blueprint is refused, or something else
	// went wrong.
	exitFailed = 1
	// exitInvalid means that the command line or the request is not valid.
	exitInvalid = 2
	// exitForbidden means that the token is not accepted, or ownership or a guardrail forbids the request.
	exitForbidden = 3
	// exitNotFound means that there is no such resource, run, batch or version.
	exitNotFound = 4
	// exitConflict means that another run or batch is active, the resource is protected or in use, or a file
	// exists.
	exitConflict = 5
	// exitUnavailable means that the API is unreachable or busy.
	exitUnavailable = 6
	// exitWaiting means that the run or batch awaits approval, or the batch is paused.
	exitWaiting = 7
	// exitCancelled means that the run or batch was cancelled or rejected, or a question was answered with no.
	exitCancelled = 8
	// exitChanges means that a plan has changes or a check found drift, and --exit-code was given.
	exitChanges = 9
	// exitInterrupted means that the command was interrupted. A run or batch that had started goes on.
	exitInterrupted = 130
)

var (
	exitByCode = map[string]int{
		client.CodeInvalid:         exitInvalid,
		client.CodeUnauthenticated: exitForbidden,
		client.CodeForbidden:       exitForbidden,
		client.CodeDenied:          exitForbidden,
		client.CodeQuota:           exitForbidden,
		client.CodeNotFound:        exitNotFound,
		client.CodeConflict:        exitConflict,
		client.CodeRunActive:       exitConflict,
		client.CodeProtected:       exitConflict,
		client.CodeInUse:           exitConflict,
		client.CodeBrokenReference: exitConflict,
		client.CodeStalePlan:       exitConflict,
		client.CodeRepositoryTaken: exitConflict,
		client.CodeRateLimited:     exitUnavailable,
		client.CodeUnavailable:     exitUnavailable,
	}
	// exitByStatus places the codes that this version does not know.
	exitByStatus = map[int]int{
		http.StatusBadRequest:            exitInvalid,
		http.StatusRequestEntityTooLarge: exitInvalid,
		http.StatusUnprocessableEntity:   exitInvalid,
		http.StatusForbidden:             exitForbidden,
		http.StatusConflict:              exitConflict,
	}
)

// exit ends the command with a code of its own. Without a problem, everything has been said already.
type exit struct {
	code    int
	problem *resource.Error
}

func (e *exit) Error() string {
	if e.problem == nil {
		return "the command did not succeed"
	}
	return e.problem.Error()
}

func usage(format string, args ...any) *resource.Error {
	return resource.Errorf(client.CodeInvalid, format, args...)
}

// problemIn returns the API's refusal or the command's own, and nil for any other error.
func problemIn(err error) *resource.Error {
	if refusal, ok := errors.AsType[*client.Error](err); ok {
		return causeOf(refusal)
	}
	own, _ := errors.AsType[*resource.Error](err)
	return own
}

// explain turns any error into an exit.
func explain(ctx context.Context, err error) *exit {
	if own, ok := errors.AsType[*exit](err); ok {
		return own
	}
	if ctx.Err() != nil && errors.Is(err, context.Canceled) {
		return &exit{exitInterrupted, resource.Errorf(codeInterrupted, "Interrupted.")}
	}
	problem := problemIn(err)
	if problem == nil {
		return &exit{exitFailed, resource.Errorf(codeError, "%v", err)}
	}
	if activity, wrapped := strings.CutSuffix(err.Error(), problem.Error()); wrapped {
		whole := *problem
		whole.Message = activity + problem.Message
		problem = &whole
	}
	return &exit{cmp.Or(exitByCode[problem.Code], exitByStatus[client.StatusOf(err)], exitFailed), problem}
}

// report says what went wrong, if anything did, and returns the exit code.
func (a *app) report(ctx context.Context, err error) int {
	if err == nil {
		return 0
	}
	end := explain(ctx, err)
	if problem := end.problem; problem != nil {
		if a.json && !a.answered {
			a.out.json(map[string]any{"error": problem}, "  ")
		}
		switch end.code {
		case exitWaiting, exitCancelled, exitInterrupted:
			a.log.say(yellow, "%s", problem.Message)
		default:
			a.log.say(red, "Error: %s", problem.Message)
		}
		if problem.Hint != "" {
			a.log.say(plain, "%s", problem.Hint)
		}
		if problem.RunID != "" {
			a.log.say(plain, "Follow it with: rigger logs -f %s", problem.RunID)
		}
	}
	return end.code
}

// causeOf returns the API's error in the form that the command line's own have. Nil stays nil.
func causeOf(err *client.Error) *resource.Error { return wire.As[*resource.Error](err) }

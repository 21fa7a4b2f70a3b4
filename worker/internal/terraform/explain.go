package terraform

import (
	"context"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/rigger/rigger/internal/cloud"
	"github.com/rigger/rigger/internal/resource"
)

// Codes of the errors that commands return. A code never changes its meaning.
const (
	// CodeInvalidInput means that the module refused an input that only a plan could judge.
	// Next step: correct the input.
	CodeInvalidInput     = "invalid_input"
	CodeInvalidBlueprint = "invalid_blueprint"
	// CodeProviderMissing means that the mirror lacks a provider that the blueprint needs.
	// Next step: add it to engine.plugin_dir.
	CodeProviderMissing = "provider_missing"
	// CodeStateUnavailable means that the state could not be read or stored, which may pass.
	// Next step: if it lasts, check PostgreSQL and Vault.
	CodeStateUnavailable = "state_unavailable"
	// CodeStateChanged means that things changed between the plan and the apply, which may pass.
	// Next step: if it lasts, find what else changes the same objects.
	CodeStateChanged = "state_changed"
	// CodeCrashed means that Terraform died, which may pass.
	// Next step: if it lasts, check the worker's memory and disk.
	CodeCrashed = "terraform_crashed"
	// CodeTimeout means that a step passed its deadline. Next step: read in the log what it waited for, and retry.
	CodeTimeout = "timeout"
	// CodeNoActions means that the blueprint has a Terraform action, and the engine knows none.
	// Next step: run Terraform 1.14 or later, or take the action out of the blueprint.
	CodeNoActions = "actions_unsupported"
	// CodeFailed means that Terraform failed in a way that has no better name. Next step: read the run's log.
	CodeFailed = "terraform_failed"
)

const (
	hintBlueprint = "Ask the platform team to correct the blueprint."
	// maxDetail bounds the part of a diagnostic that an error repeats. The log has the rest.
	maxDetail = 600
)

// earlyCauses take precedence over the cloud's own, because they can quote anything that a person typed.
var earlyCauses = []cloud.Cause{
	cloud.Final(`^(Invalid value for (input )?variable|No value for required variable|\w+ (pre|post)condition failed|Module output value precondition failed)`,
		CodeInvalidInput, "The blueprint refused the inputs.", "Correct the inputs and apply again."),
	cloud.Passing(`(?i)(error|failed to) (load|sav|persist|refresh|writ|upload|get)\w* (the )?(remote )?state|error acquiring the state|HTTP remote state|/state giving up`,
		CodeStateUnavailable, "The state could not be read or saved.", "If this lasts, check PostgreSQL and Vault."),
	cloud.Final(`Cannot import non-existent remote object`, cloud.CodeObjectNotFound,
		"The object to import does not exist.", "Check its id, region and account."),
}

// lateCauses come after the cloud's own, of which they can be a consequence.
var lateCauses = []cloud.Cause{
	cloud.Final(`Blocks of type "action(_trigger)?" are not expected|flag provided but not defined: -invoke`,
		CodeNoActions, "The blueprint has an action, which takes Terraform 1.14 or later. OpenTofu has no actions.",
		"Ask the platform team to change the engine or the blueprint."),
	cloud.Passing(`Saved plan is stale|Saved plan does not match the given state`,
		CodeStateChanged, "The state changed after the plan was made.", "Plan again."),
	cloud.Final(`Failed to (query available provider packages|install provider|resolve provider packages)`,
		CodeProviderMissing,
		"The provider mirror lacks a provider that the blueprint needs.",
		"Ask an administrator to add it to engine.plugin_dir."),
	cloud.Passing(`Plugin did not respond|Plugin error|Request cancelled|Failed to load plugin schemas|rpc error: code = |^signal: |^starting the provider|no space left on device`,
		CodeCrashed,
		"Terraform or its provider stopped unexpectedly.", "If this recurs, check the worker's memory and disk."),
	cloud.Final(`^(Unsupported (argument|attribute|block type|\w+ Core version)|Missing required argument|Reference to undeclared|Invalid (resource type|data source)|Duplicate )`,
		CodeInvalidBlueprint, "The blueprint has an error.", hintBlueprint),
}

var (
	// transportNoise is the part of an SDK error between the operation and the cloud's own words.
	transportNoise = regexp.MustCompile(
		`https response error StatusCode: \d+, RequestID: [^,]*, (HostID: [^,]*, )?(api error )?`,
	)
	// epilogue is text that helps nobody who reads a run's result.
	epilogue = regexp.MustCompile(` (Encoded authorization failure message:|This was checked by the validation rule).*`)
)

// explain turns a command's error diagnostics into one error. A final cause wins over a passing one, because retrying
// would meet it again, and a known cause over an unknown one, which is often only its consequence.
func explain(dialect *cloud.Dialect, diagnostics []string) *resource.Error {
	var best *resource.Error
	for _, diagnostic := range diagnostics {
		known := classify(dialect, diagnostic)
		if known != nil && (best == nil || best.Temporary && !known.Temporary) {
			best = known
		}
	}
	if best != nil {
		return best
	}
	return resource.Errorf(CodeFailed, "Terraform failed: %s", detail(diagnostics[0])).
		WithHint("The run's log has the whole error.")
}

func classify(dialect *cloud.Dialect, diagnostic string) *resource.Error {
	flat := strings.Join(strings.Fields(diagnostic), " ")
	for _, c := range slices.Concat(earlyCauses, dialect.Causes, lateCauses) {
		if c.Pattern.MatchString(flat) {
			return &resource.Error{Code: c.Code, Message: c.Message + " " + detail(flat), Hint: c.Hint, Temporary: c.Temporary}
		}
	}
	return nil
}

func detail(diagnostic string) string {
	text := strings.Join(strings.Fields(diagnostic), " ")
	text = epilogue.ReplaceAllString(transportNoise.ReplaceAllString(text, ""), "")
	text = strings.TrimSuffix(cut(text, maxDetail), ".") + "."
	first, size := utf8.DecodeRuneInString(text)
	return string(unicode.ToUpper(first)) + text[size:]
}

// explainTimeout blames a missed deadline on the error code that the provider was retrying, if there was one.
func explainTimeout(dialect *cloud.Dialect, command, retried string) *resource.Error {
	if retried != "" {
		if known := classify(dialect, "the "+command+" ran out of time while retrying api error "+retried); known != nil {
			return known
		}
	}
	return resource.Errorf(CodeTimeout, "The %s did not finish in time.", command).
		WithHint("The run's log shows what it was waiting for. Apply again, or ask an administrator for a longer timeout.")
}

func errUnstoredState() *resource.Error {
	return &resource.Error{
		Code: CodeStateUnavailable, Message: "The new state could not be saved, and waits on the worker's disk.",
		Hint: "If this lasts, check PostgreSQL and Vault.", Temporary: true,
	}
}

// timeoutError is both an explanation and context.DeadlineExceeded.
type timeoutError struct{ explanation *resource.Error }

func (e *timeoutError) Error() string   { return e.explanation.Error() }
func (e *timeoutError) Unwrap() []error { return []error{e.explanation, context.DeadlineExceeded} }

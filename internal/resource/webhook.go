package resource

import (
	"slices"
	"strings"
	"time"
)

// The types of a WebhookEvent, beside those of runs.
const (
	EventBatchWaiting = "batch.awaiting_approval"
	EventDenied       = "request.denied"
	EventDrift        = "drift.detected"
	EventGuardrails   = "guardrails.changed"
	// EventGuardrailsRefused tells of a bad file.
	EventGuardrailsRefused = "guardrails.refused"
	// EventTest goes to whichever receiver it is asked for.
	EventTest = "webhook.test"
)

// EventTypes lists those that a receiver can ask for.
var EventTypes = []string{
	RunQueued.Event(), RunWaiting.Event(), RunApplying.Event(), RunSucceeded.Event(), RunFailed.Event(),
	RunCancelled.Event(), EventBatchWaiting, EventDenied, EventDrift, EventGuardrails, EventGuardrailsRefused,
}

// Event returns the type of the event by which a run takes the status.
func (s RunStatus) Event() string { return "run." + string(s) }

// EventsOf returns the types that a word stands for: a type, a family such as run or run.*, or * for all.
func EventsOf(typed string) []string {
	word := strings.TrimRight(strings.ReplaceAll(Fold(typed), "-", "_"), ".*")
	return slices.DeleteFunc(slices.Clone(EventTypes), func(name string) bool {
		return word != "" && !strings.HasPrefix(name+".", word+".")
	})
}

// WebhookEvent is the body of a webhook.
type WebhookEvent struct {
	ID        string    `json:"id"`
	Type      string    `json:"type"`
	Timestamp time.Time `json:"timestamp"`
	Data      EventData `json:"data"`
}

// EventData holds only what everyone who can sign in may read, and who was denied what.
type EventData struct {
	Resource    string `json:"resource,omitempty"`
	Owner       string `json:"owner,omitempty"`
	Environment string `json:"environment,omitempty"`
	RunID       string `json:"run_id,omitempty"`
	BatchID     string `json:"batch_id,omitempty"`
	// Status is the run's, the batch's or the drift's.
	Status string `json:"status,omitempty"`
	Action string `json:"action,omitempty"`
	Actor  string `json:"actor,omitempty"`
	Via    string `json:"via,omitempty"`

	PlanDigest        string        `json:"plan_digest,omitempty"`
	GuardrailsVersion int           `json:"guardrails_version,omitempty"`
	Awaits            ApprovalKind  `json:"awaits,omitempty"`
	Approvals         []Endorsement `json:"approvals,omitempty"`
	Code              string        `json:"code,omitempty"`
	Reason            string        `json:"reason,omitempty"`
	// URL is a page of the portal. The API adds it as it sends the event.
	URL string `json:"url,omitempty"`
}

// Webhook says how a receiver is doing.
type Webhook struct {
	Name        string     `json:"name"`
	Format      string     `json:"format"`
	Events      []string   `json:"events"`
	Backlog     int64      `json:"backlog"`
	OldestAt    *time.Time `json:"oldest_at,omitempty"`
	Delivered   int64      `json:"delivered"`
	Dropped     int64      `json:"dropped"`
	DeliveredAt *time.Time `json:"delivered_at,omitempty"`
	FailedAt    *time.Time `json:"failed_at,omitempty"`
	// Failure is why the latest attempt failed, if it did.
	Failure string `json:"failure,omitempty"`
}

// WebhookTest is what came of a test event.
type WebhookTest struct {
	Name      string `json:"name"`
	Delivered bool   `json:"delivered"`
	Failure   string `json:"failure,omitempty"`
}

package resource

import "time"

// Effect is what a request would do, in a word.
type Effect string

// The effects. EffectOther is that of an action which is not an apply or a destroy.
const (
	EffectCreate  Effect = "create"
	EffectUpdate  Effect = "update"
	EffectNone    Effect = "none"
	EffectDestroy Effect = "destroy"
	EffectOther   Effect = "other"
	EffectRefused Effect = "refused"
)

// Forecast says what a request would do, as far as that is known without a plan.
type Forecast struct {
	Effect     Effect        `json:"effect"`
	Name       string        `json:"name"`
	Problems   []*Error      `json:"problems"`
	Warnings   []*Error      `json:"warnings,omitempty"`
	Current    *Resource     `json:"current,omitempty"`
	Changes    []FieldChange `json:"changes"`
	CostBefore *Cost         `json:"cost_before,omitempty"`
	CostAfter  *Cost         `json:"cost_after,omitempty"`
	ExpiresAt  *time.Time    `json:"expires_at,omitempty"`
	Approval   *Wait         `json:"approval,omitempty"`
	Summary    []string      `json:"summary"`
	// Members are those that a stack would have, or that its destroy would remove.
	Members []Member `json:"members,omitempty"`
	// CostWhileRunning is as in a Plan.
	CostWhileRunning bool `json:"cost_while_running,omitempty"`
}

// What a change does to the object beside changing a value.
const (
	Restarts = "restart"
	Replaces = "replace"
)

// FieldChange is one field that a request would change.
type FieldChange struct {
	Field       string `json:"field"`
	Before      any    `json:"before,omitempty"`
	After       any    `json:"after,omitempty"`
	Sensitive   bool   `json:"sensitive,omitempty"`
	Consequence string `json:"consequence,omitempty"`
}

// ByPullRequest is the kind of Wait of a change that only a merge applies.
const ByPullRequest = "pull_request"

// Wait says whom a request would wait for, and why.
type Wait struct {
	Kind      string   `json:"kind"`
	Reasons   []string `json:"reasons"`
	Approvers []string `json:"approvers"`
	Needed    int      `json:"needed,omitempty"`
}

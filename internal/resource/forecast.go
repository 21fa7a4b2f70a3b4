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
	Effect     Effect        `json:"effect" enum:"create,update,none,destroy,other,refused"`
	Name       string        `json:"name" doc:"The name as Rigger would store it."`
	Problems   []*Error      `json:"problems" nullable:"false" doc:"Why it would be refused or denied: one for each field at fault."`
	Warnings   []*Error      `json:"warnings,omitempty" doc:"The fields that would not be used."`
	Current    *Resource     `json:"current,omitempty" doc:"The live resource that has the name."`
	Changes    []FieldChange `json:"changes" nullable:"false"`
	CostBefore *Cost         `json:"cost_before,omitempty" doc:"Absent when the price is unknown."`
	CostAfter  *Cost         `json:"cost_after,omitempty" doc:"Absent when the price is unknown."`
	ExpiresAt  *time.Time    `json:"expires_at,omitempty"`
	Approval   *Wait         `json:"approval,omitempty" doc:"Set when the request is sure to wait for a person."`
	Summary    []string      `json:"summary" nullable:"false" doc:"All of this in plain sentences."`
}

// What a change does to the object beside changing a value.
const (
	Restarts = "restart"
	Replaces = "replace"
)

// FieldChange is one field that a request would change.
type FieldChange struct {
	Field       string `json:"field" doc:"As in the request: owner, tags, inputs.instance_type."`
	Before      any    `json:"before,omitempty"`
	After       any    `json:"after,omitempty"`
	Sensitive   bool   `json:"sensitive,omitempty" doc:"Both values are hidden."`
	Consequence string `json:"consequence,omitempty" enum:"restart,replace"`
}

// ByPullRequest is the kind of Wait of a change that only a merge applies.
const ByPullRequest = "pull_request"

// Wait says whom a request would wait for, and why.
type Wait struct {
	Kind      string   `json:"kind" enum:"confirmation,review,pull_request"`
	Reasons   []string `json:"reasons" nullable:"false"`
	Approvers []string `json:"approvers" nullable:"false" doc:"Entity references."`
}

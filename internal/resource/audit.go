package resource

import (
	"slices"
	"time"
)

// OutcomeDenied is the outcome of whatever a guardrail, a rule, a quota or a lack of right has stopped.
const OutcomeDenied = "denied"

// Outcomes lists those that an AuditEntry can have.
var Outcomes = []string{string(RunSucceeded), string(RunFailed), string(RunCancelled), OutcomeDenied}

// AuditEntry records who did what, or how that ended. It holds no secret and no private owner's value.
type AuditEntry struct {
	ID       int64     `json:"id"`
	Time     time.Time `json:"time"`
	Actor    string    `json:"actor"`
	Via      string    `json:"via"`
	Action   string    `json:"action"`
	Resource string    `json:"resource,omitempty"`
	RunID    string    `json:"run_id,omitempty"`
	Detail   string    `json:"detail,omitempty"`

	Outcome           string        `json:"outcome,omitempty"`
	Code              string        `json:"code,omitempty"`
	Owner             string        `json:"owner,omitempty"`
	Requester         string        `json:"requester,omitempty"`
	PlanDigest        string        `json:"plan_digest,omitempty"`
	GuardrailsVersion int           `json:"guardrails_version,omitempty"`
	Approvals         []Endorsement `json:"approvals,omitempty"`
}

// Endorsement says who approved a plan, and for which owner or environment.
type Endorsement struct {
	By         string `json:"by"`
	For        string `json:"for,omitempty"`
	PlanDigest string `json:"plan_digest"`
}

// About returns the entry with what a run says of itself now.
func (e AuditEntry) About(run *Run) AuditEntry {
	e.Resource, e.RunID = run.ResourceName, run.ID
	e.Owner, e.Requester = run.Owner, run.Requester
	e.GuardrailsVersion = run.GuardrailsVersion
	if run.Plan != nil {
		e.PlanDigest = run.Plan.Digest
	}
	e.Approvals = run.Approval.Endorsements(run.Owner)
	if run.Clearance != nil {
		for _, given := range endorsements(run.Clearance.Reviews, run.Clearance.Digest) {
			if !slices.Contains(e.Approvals, given) {
				e.Approvals = append(e.Approvals, given)
			}
		}
	}
	return e
}

// Endorsements lists who has approved so far. A confirmation counts for owner.
func (a *Approval) Endorsements(owner string) []Endorsement {
	switch {
	case a == nil, len(a.Reviews) == 0 && a.DecidedBy == System:
		return nil
	case len(a.Reviews) == 0 && a.Decision == Approved:
		return []Endorsement{{By: a.DecidedBy, For: owner, PlanDigest: a.PlanDigest}}
	}
	return endorsements(a.Reviews, a.PlanDigest)
}

func endorsements(parts []Signoff, planDigest string) (given []Endorsement) {
	for _, part := range parts {
		whom := part.Owner
		if part.Environment != "" {
			whom = "environment:" + part.Environment
		}
		for _, vote := range part.Votes() {
			given = append(given, Endorsement{By: vote.By, For: whom, PlanDigest: planDigest})
		}
	}
	return given
}

// Denies reports whether the error is the no of a guardrail, a rule, a quota or a lack of right.
func (e *Error) Denies() bool {
	return slices.Contains([]string{CodeDenied, CodeQuota, CodeForbidden}, e.code())
}

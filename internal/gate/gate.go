// Package gate judges every change, whatever its way in. It alone makes the Pass without which the store commits none.
// It does no I/O: package service gathers what it needs, and keeps the quotas.
package gate

import (
	"maps"
	"slices"

	"github.com/rigger/rigger/internal/policy"
	"github.com/rigger/rigger/internal/resource"
)

// Change is all that the gate is told.
type Change struct {
	// Change is what the rules see.
	policy.Change
	// Existing is the record, Held is the same resource as it was asked for, and Wanted is what the change asks for.
	Existing, Held, Wanted *resource.Resource
	Inputs                 Inputs
	// Consents are the reviews that other owners and resources call for.
	Consents []resource.Signoff
}

// Inputs are the values in force, the sensitive ones too. Before is nil if they are all new to the owner.
type Inputs struct {
	Before, After map[string]any
	Sensitive     []string
}

// Verdict is the answer to a change that is not refused. It has either an Approval to wait for, or a Pass.
type Verdict struct {
	policy.Verdict
	Approval *resource.Approval
	Pass     Pass
}

// Judge holds a change against the guardrails, the rules and the approvals that its run has. An error is a refusal.
func Judge(p *policy.Policy, c Change) (verdict Verdict, err error) {
	unsure, err := admit(p, c)
	if err != nil {
		return Verdict{}, err
	}
	verdict.Verdict, err = p.Evaluate(c.Change)
	if err != nil {
		return Verdict{}, err
	}
	// The findings in a stack's plan are its members', and each of those meets the gate.
	if !c.Wanted.IsStack() && c.Plan != nil {
		found, err := policy.JudgeFindings(c.Plan)
		if err != nil {
			return Verdict{}, err
		}
		unsure = append(unsure, found...)
	}
	for _, due := range append(slices.Clip(c.Consents), resource.Signoff{Owner: c.Wanted.Owner, Reasons: unsure}) {
		for _, reason := range due.Reasons {
			verdict.Reviews = resource.Demand(verdict.Reviews, due, reason)
		}
	}
	verdict.Reviews = p.Staffed(verdict.Reviews, c.Wanted.Environment)
	verdict.Approval, err = resource.Gate(c.Existing, c.Run, c.Plan, verdict.Reviews)
	if err == nil && verdict.Approval == nil {
		verdict.Pass = passFor(c)
	}
	return verdict, err
}

// admit applies the guardrails. It returns the reasons for a review: limited values that only the apply will tell.
func admit(p *policy.Policy, c Change) (unsure []string, _ error) {
	switch {
	case c.Run.Action == resource.Release:
		return nil, c.Existing.Releasable()
	case c.Run.Options.Forced():
		return nil, p.AdmitInputs(c.Wanted.Scope(), c.Inputs.Before, c.Inputs.After, c.Inputs.Sensitive)
	case !c.Run.Action.CarriesSpec():
		return nil, nil
	}
	if err := p.Admit(c.Held, c.Wanted, c.Run.CreatedAt); err != nil {
		return nil, err
	}
	if err := p.AdmitInputs(c.Wanted.Scope(), c.Inputs.Before, c.Inputs.After, c.Inputs.Sensitive); err != nil {
		return nil, err
	}
	// A state is edited to mend it, and one that has no plan yet is judged again when it has.
	if c.Unplanned || c.Run.Options.Edit != nil {
		return nil, nil
	}
	if err := p.AdmitAccounts(c.Wanted, c.Plan); err != nil {
		return nil, err
	}
	arrives := c.Run.Action == resource.Adopt || c.Held.Owner != c.Wanted.Owner
	unsure, err := p.AdmitObjects(c.Wanted, arrives, append(slices.Clip(c.Plan.Objects), c.typed()))
	if err != nil {
		return nil, err
	}
	// A narrow run leaves drift as it is, that of a required tag too, unless it is the one that brings the tags.
	onlyChanges := c.Run.Options.Narrow && maps.Equal(c.Held.RequiredTags, c.Wanted.RequiredTags)
	open, err := policy.AdmitTags(c.Wanted, onlyChanges, c.Plan.Objects)
	return append(unsure, open...), err
}

// typed presents the inputs as one more object, since a map of tags is unknown in a plan as soon as one of its keys is.
func (c Change) typed() resource.Object {
	object := resource.Object{Address: "an input", After: map[string]any{"inputs": c.Wanted.Inputs}}
	if c.Held.Applied {
		object.Before = map[string]any{"inputs": c.Held.Inputs}
	}
	return object
}

package resource

import (
	"fmt"
	"slices"
	"strings"
)

// Gate decides whether a run may apply a plan. It returns an error if it never may, the approval to wait for if a
// person must decide, and neither if it can go on. The review reasons come from the guardrails.
func Gate(res *Resource, run *Run, plan *Plan, review []string) (*Approval, error) {
	losses := strings.Join(plan.Losses(), ", ")
	if losses != "" && res.Protected {
		return nil, Errorf(CodeProtected, "%s is protected, and the plan would delete or replace %s.", res.Name, losses).
			WithHint("Lift the protection first, in a request of its own.")
	}
	if run.Options.InPlaceOnly && plan.Add+plan.Destroy > 0 {
		return nil, Errorf("not_in_place", "The plan would create, replace or delete something, which this run may not.").
			WithHint("Apply %s yourself to see and confirm the plan.", res.Name)
	}

	var confirm []string
	if losses != "" && run.Action != Destroy && !run.Options.AllowReplace {
		confirm = append(confirm, fmt.Sprintf("The plan deletes or replaces %s.", losses))
	}
	if run.Options.Preview {
		confirm = append(confirm, "A preview was asked for.")
	}
	needed := Approval{Kind: Confirmation, Reasons: slices.Concat(review, confirm), PlanDigest: plan.Digest}
	if len(review) > 0 {
		needed.Kind = Review
	}
	if len(needed.Reasons) == 0 || run.cleared(needed.Kind, plan) {
		return nil, nil
	}
	return &needed, nil
}

// cleared reports whether the run's approval covers the plan. After an interruption the plan is what remains of the
// approved one, so it passes if it does nothing that the approved plan did not.
func (r *Run) cleared(kind ApprovalKind, plan *Plan) bool {
	given := r.Approval
	if given == nil || given.Decision != Approved || kind == Review && given.Kind != Review {
		return false
	}
	if given.PlanDigest == plan.Digest {
		return true
	}
	return r.AppliedAt != nil && r.Plan != nil && r.Plan.Digest == given.PlanDigest && r.Plan.covers(plan)
}

func (p *Plan) covers(rest *Plan) bool {
	touched, lost := p.Addresses(Create, Update, Replace, Delete, Import), p.Losses()
	return !slices.ContainsFunc(rest.Changes, func(change Change) bool {
		if change.Action == Replace || change.Action == Delete {
			return !slices.Contains(lost, change.Address)
		}
		return !slices.Contains(touched, change.Address)
	})
}

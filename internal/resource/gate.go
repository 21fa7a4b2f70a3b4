package resource

import (
	"fmt"
	"slices"
	"strings"
)

// Gate decides whether a run may apply a plan. It returns an error if it never may, the approval to wait for if a
// person must decide, and neither if it can go on. The reviews come from the guardrails.
func Gate(res *Resource, run *Run, plan *Plan, reviews []Signoff) (*Approval, error) {
	guarded := strings.Join(run.Options.guarded(plan), ", ")
	if guarded != "" && res.Protected {
		return nil, Errorf(CodeProtected, "%s is protected, and the plan would delete or replace %s.",
			res.Name, guarded).
			WithHint("First lift the protection and change nothing else, then ask again.")
	}
	if run.Options.InPlaceOnly && plan.Add+plan.Destroy > 0 {
		return nil, Errorf(CodeNotInPlace,
			"The plan would create, replace or delete something, which this run may not.").
			WithHint("Apply %s yourself to see and confirm the plan.", res.Name)
	}

	confirm := run.unaskedMoves(plan)
	losses := strings.Join(run.Options.unasked(plan), ", ")
	if losses != "" && run.Action != Destroy && !run.Options.AllowReplace {
		confirm = append(confirm, fmt.Sprintf("The plan deletes or replaces %s.", losses))
	}
	// Once a revert has begun, what is left of it may include its own steps, such as starting what it stopped.
	if run.Options.Reverts && run.AppliedAt == nil {
		unlisted := res.Drift.Unlisted(plan)
		if len(unlisted) > 0 {
			confirm = append(confirm, fmt.Sprintf("The revert does more than the drift listed: %s.", Few(unlisted)))
		}
	}
	reviews, confirm = run.Clearance.Unanswered(run, plan, reviews, confirm)
	review := Reasons(reviews)
	switch cleared := run.cleared(plan); {
	case run.Options.Preview && !cleared:
		// No approver is asked before the requester has said that they want it.
		confirm = append(confirm, "A preview was asked for.")
		if len(review) > 0 {
			confirm = append(confirm, "Once confirmed, it waits for a review. "+strings.Join(review, " "))
		}
	case len(reviews) > 0 && (!cleared || !run.reviewed(reviews)):
		if cleared {
			reviews = run.stillGiven(reviews)
		}
		return &Approval{
			Kind: Review, Reasons: slices.Concat(review, confirm), Reviews: reviews, PlanDigest: plan.Digest,
		}, nil
	case cleared || len(confirm) == 0:
		return nil, nil
	}
	return &Approval{Kind: Confirmation, Reasons: confirm, PlanDigest: plan.Digest}, nil
}

// Demand adds a reason to one part of a review.
func Demand(reviews []Signoff, due Signoff, reason string) []Signoff {
	at := slices.IndexFunc(reviews, due.same)
	if at < 0 {
		due.Reasons = []string{reason}
		return append(reviews, due)
	}
	reviews[at] = reviews[at].Needing(due.Needed)
	if !slices.Contains(reviews[at].Reasons, reason) {
		reviews[at].Reasons = append(reviews[at].Reasons, reason)
	}
	return reviews
}

// Awaited says in words who can give this part.
func (s Signoff) Awaited() string {
	switch {
	case s.Secrets:
		return "a reader of the secrets of " + s.Owner
	case s.Consent:
		return "a member of " + s.Owner
	case s.Environment != "":
		return "an approver for the environment " + s.Environment
	}
	return "an approver for " + s.Owner
}

func (s Signoff) same(other Signoff) bool {
	return s.Owner == other.Owner && s.Environment == other.Environment && s.Consent == other.Consent &&
		s.Secrets == other.Secrets
}

// Reasons lists those of all the reviews, each once.
func Reasons(reviews []Signoff) (reasons []string) {
	for _, review := range reviews {
		for _, reason := range review.Reasons {
			if !slices.Contains(reasons, reason) {
				reasons = append(reasons, reason)
			}
		}
	}
	return reasons
}

// Signoffs returns the parts of the run's review. One that was stored without any is its owner's.
func (r *Run) Signoffs() []Signoff {
	switch {
	case r.Approval == nil || r.Approval.Kind != Review:
		return nil
	case len(r.Approval.Reviews) == 0:
		whole := Signoff{Owner: r.Owner, Reasons: r.Approval.Reasons}
		if r.Approval.Decision == Approved {
			whole.ApprovedBy, whole.ApprovedAt = r.Approval.DecidedBy, r.Approval.DecidedAt
		}
		return []Signoff{whole}
	}
	return r.Approval.Reviews
}

// reviewed reports whether the run's review, which is approved, had each part that is due, with enough people.
func (r *Run) reviewed(due []Signoff) bool {
	return !slices.ContainsFunc(due, func(review Signoff) bool {
		people := max(1, len(votesFor(review, r.Signoffs())))
		return !slices.ContainsFunc(r.Signoffs(), review.same) || people < review.Quorum()
	})
}

// stillGiven returns the parts that are due. One that has come to need more people keeps those who approved this plan.
func (r *Run) stillGiven(due []Signoff) []Signoff {
	due = slices.Clone(due)
	for i, part := range due {
		votes := votesFor(part, r.Signoffs())
		if len(votes) > 0 && len(votes) < part.Quorum() {
			due[i] = part.withVotes(votes)
		}
	}
	return due
}

// cleared reports whether the run's approval covers the plan. After an interruption the plan is what remains of the
// approved one, so it passes if it does nothing that the approved plan did not.
func (r *Run) cleared(plan *Plan) bool {
	given := r.Approval
	if given == nil || given.Decision != Approved {
		return false
	}
	if given.PlanDigest == plan.Digest {
		return true
	}
	return r.AppliedAt != nil && r.Plan != nil && r.Plan.Digest == given.PlanDigest && r.Plan.covers(plan)
}

func (p *Plan) covers(rest *Plan) bool {
	if !p.showsFindingsOf(rest) {
		return false
	}
	for _, action := range rest.Actions {
		if !slices.ContainsFunc(p.Actions, func(shown Invocation) bool { return shown.Address == action.Address }) {
			return false
		}
	}
	touched, lost := p.Addresses(Create, Update, Replace, Delete, Import), p.Losses()
	return !slices.ContainsFunc(rest.Changes, func(change Change) bool {
		if change.Action == Replace || change.Action == Delete {
			return !slices.Contains(lost, change.Address)
		}
		return !slices.Contains(touched, change.Address)
	})
}

package resource

import (
	"cmp"
	"fmt"
	"slices"
	"time"
)

// maxReasons keeps the question of a large batch readable. Each item has its own in full.
const maxReasons = 20

// MergeReviews returns one open part for each that the lists have, with all its reasons.
func MergeReviews(lists ...[]Signoff) (merged []Signoff) {
	for _, review := range slices.Concat(lists...) {
		part := Signoff{
			Owner: review.Owner, Environment: review.Environment, Consent: review.Consent, Secrets: review.Secrets,
			Needed: review.Needed,
		}
		for _, reason := range review.Reasons {
			merged = Demand(merged, part, reason)
		}
	}
	return merged
}

// Asks returns the reviews that the batch's plans call for, and the reasons to confirm them.
func (b *Batch) Asks() (reviews []Signoff, confirm []string) {
	lists := [][]Signoff{b.Whole}
	for _, item := range b.Items {
		if item.Status != ItemPlanned {
			continue
		}
		lists = append(lists, item.Reviews)
		for _, reason := range item.Confirm {
			confirm = append(confirm, item.Label()+": "+reason)
		}
	}
	return MergeReviews(lists...), confirm
}

// Label names the item among those of its batch.
func (i *BatchItem) Label() string { return cmp.Or(i.Member, i.Name) }

// PlanDigest is the same only for the same plans.
func (b *Batch) PlanDigest() string {
	var parts []any
	for _, item := range b.Items {
		parts = append(parts, item.Name, item.Plan)
	}
	return digest(parts)
}

// Ask puts the batch's questions. As for one run, a review takes in what an owner would confirm, and no approver is
// asked before the requester has said that they want it.
func (b *Batch) Ask(reviews []Signoff, confirm []string, planDigest string, expires time.Time) {
	unreviewed := slices.ContainsFunc(b.Items, b.needsConfirming) || len(reviews) == 0 && len(confirm) > 0 && !b.Waives
	if len(reviews) > 0 {
		for i := range reviews {
			reviews[i].Reasons = abridged(reviews[i].Reasons)
		}
		reasons := slices.Concat(Reasons(reviews), abridged(confirm))
		b.Review = &Approval{Kind: Review, Reasons: reasons, Reviews: reviews, PlanDigest: planDigest, ExpiresAt: expires}
	}
	confirm = abridged(confirm)
	if b.Preview {
		confirm = append(confirm, "A preview was asked for.")
	}
	if b.Preview && len(reviews) > 0 {
		confirm = append(confirm, "Once confirmed, it waits for a review.")
		confirm = append(confirm, Reasons(reviews)...)
	}
	if b.Preview || unreviewed {
		b.Confirmation = &Approval{Kind: Confirmation, Reasons: confirm, PlanDigest: planDigest, ExpiresAt: expires}
	}
}

func abridged(reasons []string) []string {
	if len(reasons) <= maxReasons {
		return reasons
	}
	return append(reasons[:maxReasons:maxReasons], fmt.Sprintf("The items show %d more reasons.", len(reasons)-maxReasons))
}

func (b *Batch) needsConfirming(item *BatchItem) bool {
	return item.Status == ItemPlanned && len(item.Confirm) > 0 && !b.Waives && len(item.Reviews)+len(b.Whole) == 0
}

// Cleared reports whether every answer has come that an item's turn needs. In a rollout those are its own, so that one
// owner's silence does not hold up the others.
func (b *Batch) Cleared(item *BatchItem) bool {
	if b.Kind != BatchRollout {
		return !b.Confirmation.Open() && !b.Review.Open()
	}
	if b.Confirmation.Open() && (b.Preview || b.needsConfirming(item)) {
		return false
	}
	return b.Approves(item.Reviews)
}

// Approves reports whether each of some reviews has been given.
func (b *Batch) Approves(due []Signoff) bool { return len(b.given(due)) == len(due) }

// given returns those of some reviews that enough people have approved. The batch's own part may need more, for
// another item.
func (b *Batch) given(due []Signoff) (given []Signoff) {
	if b.Review == nil {
		return nil
	}
	for _, review := range due {
		signed := review.withVotes(votesFor(review, b.Review.Reviews))
		if !signed.Open() {
			given = append(given, signed)
		}
	}
	return given
}

// Inherit takes the answers that a stack's run brings from the batch that it is an item of.
func (b *Batch) Inherit(c *Clearance, planDigest string, now time.Time) {
	if len(c.Reviews) > 0 {
		b.Review = &Approval{
			Kind: Review, Reasons: Reasons(c.Reviews), Reviews: c.Reviews, PlanDigest: planDigest, ExpiresAt: now,
			Decision: Approved, DecidedBy: c.Reviews[0].ApprovedBy, DecidedAt: c.Reviews[0].ApprovedAt,
		}
	}
}

// DropUnneeded takes out of the questions what only items that have been skipped called for.
func (b *Batch) DropUnneeded() {
	reviews, _ := b.Asks()
	if b.Confirmation.Open() && !b.Preview && !slices.ContainsFunc(b.Items, b.needsConfirming) {
		b.Confirmation = nil
	}
	if !b.Review.Open() {
		return
	}
	b.Review.Reviews = slices.DeleteFunc(b.Review.Reviews, func(part Signoff) bool {
		return part.Open() && !slices.ContainsFunc(reviews, part.same)
	})
	for i, part := range b.Review.Reviews {
		at := slices.IndexFunc(reviews, part.same)
		if at >= 0 && part.Open() {
			part.Needed = reviews[at].Needed
			b.Review.Reviews[i] = part.withVotes(part.Votes())
		}
	}
	switch parts := b.Review.Reviews; {
	case len(parts) == 0:
		b.Review = nil
	case !slices.ContainsFunc(parts, Signoff.Open):
		b.Review.Decision, b.Review.DecidedBy, b.Review.DecidedAt = Approved, parts[0].ApprovedBy, parts[0].ApprovedAt
	}
}

// Question returns what people are being asked, or nil: first about the plans, then about the runs that wait.
func (b *Batch) Question() *Approval {
	for _, approval := range []*Approval{b.Confirmation, b.Review} {
		if approval.Open() {
			return approval
		}
	}
	var joint *Approval
	for _, item := range b.Items {
		if item.Status != ItemWaiting {
			continue
		}
		wait := *item.Wait
		wait.Reviews = slices.DeleteFunc(slices.Clone(wait.Reviews), func(part Signoff) bool { return !part.Open() })
		wait.Reasons = slices.Clone(wait.Reasons)
		for i := 0; len(b.Items) > 1 && i < len(wait.Reasons); i++ {
			wait.Reasons[i] = item.Label() + ": " + wait.Reasons[i]
		}
		joint = joint.with(wait)
	}
	if joint != nil {
		joint.Reasons = abridged(joint.Reasons)
	}
	return joint
}

func (a *Approval) with(other Approval) *Approval {
	if a == nil {
		return &other
	}
	if other.Kind == Review {
		a.Kind = Review
	}
	if other.ExpiresAt.Before(a.ExpiresAt) {
		a.ExpiresAt = other.ExpiresAt
	}
	a.Reasons, a.Reviews = append(a.Reasons, other.Reasons...), joinOpen(a.Reviews, other.Reviews)
	a.PlanDigest = digest([]string{a.PlanDigest, other.PlanDigest})
	return a
}

// joinOpen merges the open parts of two runs. A part that both have shows only those who have approved both.
func joinOpen(one, other []Signoff) []Signoff {
	joint := MergeReviews(one, other)
	for i, part := range joint {
		votes, others := votesFor(part, one), votesFor(part, other)
		switch {
		case !slices.ContainsFunc(one, part.same):
			votes = others
		case slices.ContainsFunc(other, part.same):
			votes = slices.DeleteFunc(slices.Clone(votes), func(vote Vote) bool {
				return !slices.ContainsFunc(others, func(also Vote) bool { return also.By == vote.By })
			})
		}
		joint[i] = part.withVotes(votes)
	}
	return joint
}

// ClearanceOf returns what an item's run is to carry, or nil if nobody has answered for it. now is how its turn finds
// the resource.
func (b *Batch) ClearanceOf(item *BatchItem, now Sighting) *Clearance {
	c := &Clearance{
		Reviews: b.given(MergeReviews(item.Reviews, b.Whole)), Confirms: len(item.Confirm) > 0, Watched: b.Watched,
		Losses: item.Losses, Stale: now != item.Seen,
	}
	if len(c.Reviews) == 0 && !c.Confirms && !c.Watched {
		return nil
	}
	if item.Plan != nil {
		c.Digest, c.Empty, c.Cost = item.Plan.Digest, item.Plan.Empty() && !item.Unplanned, item.Plan.CostAfter
	}
	// A stack's new members have other ids at its turn, and a user's destroy may take something of its source along.
	remade := item.Stack && item.Plan != nil && item.Plan.Add > 0
	c.Loose = item.Unplanned || remade || item.Action == Destroy && len(item.After) > 0
	return c
}

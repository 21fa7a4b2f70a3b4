package resource

import (
	"fmt"
	"regexp"
	"slices"
)

// Clearance is what people were shown of a batch's item, and who let it go on. The item's run carries it to the gate.
type Clearance struct {
	// Digest is that of the plan that was shown, and Empty says that this changed no object.
	Digest string `json:"digest"`
	Empty  bool   `json:"empty,omitempty"`
	// Loose is set if no plan could show all that the run will do, as when its references have taken new values. The
	// run is then held to the Losses and the Cost, in place of the Digest.
	Loose  bool     `json:"loose,omitempty"`
	Losses []string `json:"losses,omitempty"`
	Cost   *Cost    `json:"cost,omitempty"`
	// Stale is set if the resource has changed since, so that nothing is cleared.
	Stale bool `json:"stale,omitempty"`
	// Reviews are the approved parts, each with the reasons that were shown for this item.
	Reviews []Signoff `json:"reviews,omitempty"`
	// Confirms is set if the answer was also one to what the gate would have an owner confirm.
	Confirms bool `json:"confirms,omitempty"`
	// Watched is set if the requester confirmed the plan, and so must confirm whatever goes beyond it.
	Watched bool `json:"watched,omitempty"`
}

// Approvers are those who have given its reviews.
func (c *Clearance) Approvers() []string {
	if c == nil {
		return nil
	}
	return Voters(c.Reviews)
}

// Unanswered returns what is left to ask of a plan's reviews and of its reasons for a confirmation. If the plan goes
// beyond what was shown, all of them are, and whoever answered for it is asked again.
func (c *Clearance) Unanswered(run *Run, plan *Plan, reviews []Signoff, confirm []string) ([]Signoff, []string) {
	if c == nil {
		return reviews, confirm
	}
	beyond := c.beyond(plan)
	// After an interruption the plan is what remains of the one that began.
	if run.AppliedAt != nil && run.Plan != nil && c.beyond(run.Plan) == nil && run.Plan.covers(plan) {
		beyond = nil
	}
	if beyond != nil {
		return c.askAgain(reviews, confirm, beyond)
	}
	if c.Confirms {
		confirm = nil
	}
	var open []Signoff
	for _, due := range reviews {
		if c.showed(due) {
			due = due.withVotes(votesFor(due, c.Reviews))
		}
		if due.Open() {
			open = append(open, due)
		}
	}
	return open, confirm
}

func (c *Clearance) askAgain(reviews []Signoff, confirm, beyond []string) ([]Signoff, []string) {
	reviews = MergeReviews(reviews)
	for _, given := range c.Reviews {
		// A consent is to a use, which the gate asks for again if the plan still has it.
		if !given.Consent {
			given.Reasons = beyond
			reviews = MergeReviews(reviews, []Signoff{given})
		}
	}
	if c.Watched && len(reviews) == 0 {
		confirm = slices.Concat(beyond, confirm)
	}
	return reviews, confirm
}

// beyond says how a plan differs from what was shown, or returns nil.
func (c *Clearance) beyond(plan *Plan) (reasons []string) {
	switch {
	case c.Stale:
		return []string{"The resource, or the version that it takes, has changed since the batch was planned."}
	case plan.Digest == c.Digest && c.Digest != "", c.Empty && plan.Empty():
		return nil
	case !c.Loose:
		return []string{"The plan is no longer the one that was shown."}
	}
	unshown := slices.DeleteFunc(plan.Hazards(), func(address string) bool { return slices.Contains(c.Losses, address) })
	if len(unshown) > 0 {
		reasons = append(reasons, fmt.Sprintf("It deletes, replaces or invokes %s, which was not shown.", Few(unshown)))
	}
	if plan.CostAfter.exceeds(c.Cost) && plan.CostAfter.exceeds(plan.CostBefore) {
		reasons = append(reasons, fmt.Sprintf("It costs %.2f USD a month, which is more than was shown.",
			plan.CostAfter.MonthlyUSD))
	}
	return reasons
}

// exceeds takes an unknown cost for nothing, and ignores a difference of rounding.
func (c *Cost) exceeds(other *Cost) bool {
	const cent = 0.01
	if other == nil {
		other = &Cost{}
	}
	return c != nil && c.MonthlyUSD > other.MonthlyUSD+cent
}

// amounts are those in the reason for a review. A plan may cost less than its estimate, and beyond sees to the rest.
var amounts = regexp.MustCompile(`\d+\.\d\d USD`)

// showed reports whether a part of a review has been approved, with each of its reasons on show.
func (c *Clearance) showed(due Signoff) bool {
	at := slices.IndexFunc(c.Reviews, due.same)
	if at < 0 {
		return false
	}
	return !slices.ContainsFunc(due.Reasons, func(reason string) bool {
		return !slices.ContainsFunc(c.Reviews[at].Reasons, func(shown string) bool {
			return amounts.ReplaceAllString(shown, "") == amounts.ReplaceAllString(reason, "")
		})
	})
}

// Hazards returns the objects that the plan deletes or replaces, and the actions that it invokes.
func (p *Plan) Hazards() []string {
	addresses := p.Losses()
	for _, action := range p.Actions {
		addresses = append(addresses, action.Address)
	}
	return addresses
}

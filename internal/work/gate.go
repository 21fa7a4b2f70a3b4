package work

import (
	"slices"

	"github.com/rigger/rigger/internal/identity"
	"github.com/rigger/rigger/internal/resource"
)

// Proposal is a plan on its way to the gate. It spells out the parts that a plan's own JSON leaves out, as they may
// hold sensitive values.
type Proposal struct {
	Plan      resource.Plan
	Withdrawn []string
	Objects   []resource.Object
	Uses      []resource.Use
	Scans     []resource.ScanResult
	// Invoked has the whole of each of the plan's actions.
	Invoked []*resource.Object
	// Providers are the versions that made the plan.
	Providers resource.Providers
}

// Propose returns the proposal of a plan.
func Propose(plan *resource.Plan) Proposal {
	proposal := Proposal{Plan: *plan, Withdrawn: plan.Withdrawn, Objects: plan.Objects, Uses: plan.Uses, Scans: plan.Scans}
	for _, action := range plan.Actions {
		proposal.Invoked = append(proposal.Invoked, action.Whole)
	}
	return proposal
}

// Whole returns the plan that was proposed, for the gate to fill in.
func (p Proposal) Whole() *resource.Plan {
	plan := p.Plan
	plan.Withdrawn, plan.Objects, plan.Uses = p.Withdrawn, slices.Clone(p.Objects), p.Uses
	plan.Actions, plan.Scans = slices.Clone(plan.Actions), p.Scans
	for i := range min(len(plan.Actions), len(p.Invoked)) {
		plan.Actions[i].Whole = p.Invoked[i]
	}
	return &plan
}

// Verdict is the gate's answer to a proposal.
type Verdict struct {
	// Shown is the plan that the run shows from now on.
	Shown *resource.Plan
	// Needed is the approval that the run must wait for. Refusal ends it.
	Needed  *resource.Approval
	Refusal *resource.Error
}

// Question asks what other resources hold. Each part is optional.
type Question struct {
	// Mentions are the ids and names that the run uses.
	Mentions []identity.Mention
	// Found is an object that exists at Place.
	Found *identity.Object
	// Planned is one that the run would create there.
	Planned *identity.Object
	Place   identity.Place
	// Origin is that of a snapshot.
	Origin string
}

// Answer has a part for each of a Question's.
type Answer struct {
	// Holders has, for each mention, every other resource whose state has an object that it names.
	Holders [][]resource.Holder
	// Held is set if another resource's state has the object that was found.
	Held bool
	// Namesake is the id of another resource's object that the planned create would take over.
	Namesake string
	// Originator is the id of the resource, live or not, that the snapshot was taken of.
	Originator string
}

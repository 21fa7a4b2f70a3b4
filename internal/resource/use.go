package resource

import (
	"slices"
	"strings"

	"github.com/google/uuid"
)

// Deed is what a run would do with an object outside its resource.
type Deed string

// The ways of using an object.
const (
	// Reads is a data source or an ephemeral resource. It is asked about before the provider reads anything.
	Reads Deed = "read"
	// Points is an argument of one of the resource's own objects, as a subnet is for an instance.
	Points Deed = "point"
	// Alters is an attachment, a setting or an action, any of which can change what it names.
	Alters Deed = "alter"
)

// Use is a value that names an object of another resource or owner.
type Use struct {
	Deed     Deed
	Argument string
	// CloudID is the id or the name as the module gives it. It is not shown if Hidden is set.
	CloudID string
	Hidden  bool
	// Holders are all who have such an object.
	Holders []Holder
	// Begun is set for a read that the state already has.
	Begun bool
}

// Holder says whose an object is: a resource's, or only an owner's.
type Holder struct {
	ResourceID, Owner string
	// Object tells the objects of a resource apart. It is empty if only a label says whose the object is.
	Object string
	// Adopted is set if the object is older than its resource.
	Adopted bool
	// Copy is set if the object is a snapshot. It stays its resource's when that has ended. Only a snapshot's holder
	// can be nobody.
	Copy bool
}

// LabelledHolder returns whom Rigger's labels on an object name, or the zero Holder.
func LabelledHolder(tags map[string]string) Holder {
	holder := Holder{Owner: tags[TagOwner]}
	if uuid.Validate(tags[TagID]) == nil {
		holder.ResourceID = tags[TagID]
	}
	return holder
}

// Permit names the consent to do something with a holder's object.
func (h Holder) Permit(deed Deed) string { return digest([]any{deed, h.ResourceID, h.Owner, h.Object}) }

// Permits returns the consents that the run has been given apart from any plan.
func (r *Run) Permits() []string {
	switch {
	case r.Approval == nil:
		return nil
	case r.Approval.Decision == Approved:
		return slices.Concat(r.Approval.Permitted, r.Approval.Asked)
	}
	return r.Approval.Permitted
}

// AskConsent returns the approval that gives the run some permits. It shows no plan, so it clears none.
func (r *Run) AskConsent(reviews []Signoff, permits []string, applying bool) *Approval {
	permits = slices.Compact(slices.Sorted(slices.Values(permits)))
	reasons := Reasons(reviews)
	asking := &Approval{Kind: Review, Reasons: reasons, Reviews: reviews, Asked: permits, PlanDigest: digest(permits)}
	if applying {
		asking.Reasons = append(reasons, "That showed only during the apply, which has stopped before it.")
		return asking
	}
	if r.Options.Preview && r.Approval == nil {
		// No approver is asked before the requester has said that they want it.
		unplanned := "A preview was asked for, but there is no plan without a review. " + strings.Join(reasons, " ")
		return &Approval{Kind: Confirmation, Reasons: []string{unplanned}, PlanDigest: asking.PlanDigest}
	}
	asking.Reasons = append(reasons, "The plan can be made only after that is approved.")
	return asking
}

// CodeExists fails a create that would take over an object, and CodeUnconsented a run that cannot wait for a consent.
const (
	// CodeExists means that a create met an object that exists, and left it alone.
	// Next step: choose another name, or have the object adopted.
	CodeExists = "already_exists"
	// CodeUnconsented means that a plan or a check would read another owner's object, and cannot wait for a review.
	// Next step: apply the resource, or ask that owner to share.
	CodeUnconsented = "consent_required"
)

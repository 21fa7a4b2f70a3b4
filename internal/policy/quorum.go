package policy

import "github.com/rigger/rigger/internal/resource"

// Staffed returns the parts of a review of a change in an environment, each needing as many people as the guardrails
// of its owner and of that environment ask. It lowers no number. A consent is one person's to give.
func (p *Policy) Staffed(reviews []resource.Signoff, environment string) (staffed []resource.Signoff) {
	for _, part := range reviews {
		if !part.Consent {
			part = part.Needing(p.Limits(resource.Scope{Owner: part.Owner, Environment: environment}).Approvals)
			part = part.Needing(p.Limits(resource.Scope{Owner: part.Owner, Environment: part.Environment}).Approvals)
		}
		staffed = append(staffed, part)
	}
	return staffed
}

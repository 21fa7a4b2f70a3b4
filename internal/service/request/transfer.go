package request

import (
	"slices"

	"github.com/rigger/rigger/internal/resource"
)

// checkTransfer lets an owner hand a resource over as it is. Changing it on the way would borrow the new owner's
// guardrails, which only that owner may do.
func (s *Desk) checkTransfer(caller resource.Caller, current, wanted *resource.Resource) error {
	changed := len(resource.ChangedInputs(current.Spec, wanted.Spec)) > 0 ||
		!slices.Equal(current.SharedWith, wanted.SharedWith) ||
		wanted.Deliver != nil && !resource.SameJSON(current.Deliver, wanted.Deliver)
	if !caller.Owns(wanted.Owner) && (!current.Applied || changed) {
		return resource.Errorf(resource.CodeForbidden,
			"You are not in %s, so you can only hand it a created resource as it is.", wanted.Owner).
			WithHint("Transfer it, and change nothing else meanwhile.")
	}
	// A new expiry may show at once, while the old owner still has the resource.
	kept := *current
	kept.ExpiresAt = wanted.ExpiresAt
	if err := s.Policy.Admit(current, &kept, resource.Now()); err != nil {
		return err
	}
	account, err := s.Policy.Account(wanted.Scope(), wanted.Vendor())
	if err == nil && account.ID != current.AccountID {
		return resource.Errorf(resource.CodeDenied, "%s uses %s, and %s is in %s.",
			wanted.Owner, wanted.Vendor().Account(account.ID), current.Name, current.AccountID).
			WithHint("A resource never changes its account.")
	}
	return err
}

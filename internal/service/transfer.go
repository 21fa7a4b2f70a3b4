package service

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/store"
)

// checkTransfer lets an owner hand a resource over as it is. Changing it on the way would borrow the new owner's
// guardrails, which only that owner may do.
func (s *Service) checkTransfer(caller resource.Caller, current, wanted *resource.Resource) error {
	changed := len(changedInputs(current.Spec, wanted.Spec)) > 0 ||
		!slices.Equal(current.SharedWith, wanted.SharedWith) ||
		wanted.Deliver != nil && !sameJSON(current.Deliver, wanted.Deliver)
	if !caller.Owns(wanted.Owner) && (!current.Applied || changed) {
		return resource.Errorf(resource.CodeForbidden,
			"You are not in %s, so you can only hand it a created resource as it is.", wanted.Owner).
			WithHint("Transfer it, and change nothing else meanwhile.")
	}
	// A new expiry may show at once, while the old owner still has the resource.
	kept := *current
	kept.ExpiresAt = wanted.ExpiresAt
	if err := s.Policy.Admit(current, &kept, Now()); err != nil {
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

// askReceiver has a transfer wait for the new owner, unless the requester speaks for it. The reasons say all that the
// former owner could still steer afterwards.
func askReceiver(ctx context.Context, q store.Queries, c change, reviews []resource.Signoff) ([]resource.Signoff, error) {
	from, wanted := c.held.Owner, c.wanted
	if from == wanted.Owner || c.run.Caller != nil && c.run.Caller.Owns(wanted.Owner) {
		return reviews, nil
	}
	to := shortRef(wanted.Owner)
	reasons := []string{fmt.Sprintf("%s would hand %s to %s, with its cost.", shortRef(from), wanted.Name, to)}
	if wanted.Deliver != nil {
		reasons = append(reasons, fmt.Sprintf("It would write to %s in Vault.", wanted.SecretPath()))
	}
	for _, input := range slices.Sorted(maps.Keys(wanted.References)) {
		reasons = append(reasons, fmt.Sprintf("Its input %s follows %s.", input, wanted.References[input]))
	}
	if len(wanted.SharedWith) > 0 {
		reasons = append(reasons, fmt.Sprintf("It stays shared with %s.", wording(wanted.SharedWith)))
	}
	dependents, err := q.Dependents(ctx, wanted.Name)
	for _, dependent := range dependents {
		reasons = append(reasons, fmt.Sprintf("%s of %s refers to it, which keeps it from being destroyed.", dependent.Name, shortRef(dependent.Owner)))
	}
	for _, reason := range reasons {
		reviews = resource.Demand(reviews, resource.Signoff{Owner: wanted.Owner, Consent: true}, reason)
	}
	return reviews, err
}

package judge

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/service/access"
	"github.com/rigger/rigger/internal/store"
)

// stands reports whether an input's reference has been applied, under the owner that the resource will have.
func (c Change) stands(input string) bool {
	return c.Held.Applied && c.Held.Owner == c.Wanted.Owner && c.Held.References[input] == c.Wanted.References[input]
}

// Demand is one review that a use of another resource or of its object calls for.
type Demand struct {
	Review resource.Signoff
	Reason string
	// SourceID is that of the resource, if there is one. Permit names the consent.
	SourceID, Permit string
}

// Demands returns what a change's new references and its uses call for, apart from what the run has been permitted.
func (s *Judge) Demands(
	ctx context.Context, q store.Queries, c Change, uses []resource.Use,
) (demands []Demand, _ error) {
	c, err := s.inWantedTerms(ctx, q, c)
	if err != nil {
		return nil, err
	}
	permits := c.Run.Permits()
	// Consent to a reference covers what its source hands over. In later runs it covers only pointing at that, or one
	// approval would let the resource change or read the source's object at will.
	handed, handedNow := map[string]string{}, map[string]string{}
	for _, input := range slices.Sorted(maps.Keys(c.Wanted.References)) {
		name, _, _ := strings.Cut(c.Wanted.References[input], ".")
		handed[name] += resource.JSONText(c.Wanted.Inputs[input])
		if c.stands(input) {
			continue
		}
		handedNow[name] += resource.JSONText(c.Wanted.Inputs[input])
		source, err := q.Resource(ctx, name)
		if err != nil {
			return nil, store.Missing(err, "resource", name)
		}
		// A preview keeps nothing from being destroyed.
		if source.Retired() {
			return nil, resource.Invalid("references."+input, "%s no longer exists, so it cannot be referred to.", name)
		}
		permit := resource.Holder{ResourceID: source.ID, Object: c.Wanted.References[input]}.Permit(resource.Points)
		if !slices.Contains(permits, permit) {
			demands = append(demands, s.demandsOf(c, source, "use "+name, permit)...)
		}
	}
	for _, use := range uses {
		covered := handedNow
		if use.Deed == resource.Points {
			covered = handed
		}
		for _, holder := range use.Holders {
			if c.permitted(use, holder, permits) {
				continue
			}
			source, err := whose(ctx, q, holder)
			if err != nil {
				return nil, err
			}
			demands = append(demands, s.demandsOfReaders(c, source, use, holder)...)
			switch {
			case source != nil && source.ID == c.Wanted.ID:
			case holder.Copy:
				demands = append(demands, s.demandsOfCopy(c, source, use, holder.Permit(use.Deed))...)
			case source != nil && !strings.Contains(covered[source.Name], resource.JSONText(use.CloudID)):
				demands = append(demands, s.demandsOf(c, source, describeUse(use, source), holder.Permit(use.Deed))...)
			}
		}
	}
	return demands, nil
}

func (s *Judge) demandsOf(c Change, source *resource.Resource, deed, permit string) (demands []Demand) {
	if !access.MayUse(c.Run.Caller, c.Wanted.Owner, source) {
		reason := fmt.Sprintf("It would %s, which %s has not shared with %s.", deed, resource.ShortRef(source.Owner),
			resource.ShortRef(c.Wanted.Owner))
		demands = append(demands, Demand{resource.Signoff{Owner: source.Owner, Consent: true}, reason, source.ID, permit})
	}
	review, guarded := s.Policy.Guardian(source.Scope())
	if guarded && source.Environment != c.Wanted.Environment {
		reason := fmt.Sprintf("It would %s, which is in %s, from outside %[2]s.", deed, source.Environment)
		demands = append(demands, Demand{review, reason, source.ID, permit})
	}
	return demands
}

// permitted reports whether a use has had its review, earlier in the run or for a read that goes on.
func (c Change) permitted(use resource.Use, holder resource.Holder, permits []string) bool {
	switch {
	case slices.Contains(permits, holder.Permit(use.Deed)):
		return true
	case use.Deed == resource.Points:
		return slices.Contains(permits, holder.Permit(resource.Reads))
	case use.Deed != resource.Reads || c.Held.Owner != c.Wanted.Owner:
		return false
	}
	// A name can pass to a new object, so a read goes on only for the object that it was permitted for. Where that was
	// never noted, or the object had no holder then, the state is the witness.
	noted := c.Existing.Watch.Reads
	return slices.Contains(noted, holder.Permit(resource.Reads)) || use.Begun && (noted == nil || holder.Adopted)
}

func describeUse(use resource.Use, source *resource.Resource) string {
	verb, what := "use", use.CloudID
	if use.Deed == resource.Reads {
		verb = "read and use"
	}
	if use.Hidden {
		what = "an object of " + cmp.Or(source.Name, resource.ShortRef(source.Owner))
	}
	return fmt.Sprintf("%s %s (%s)", verb, what, use.Argument)
}

// whose returns the resource that a holder is, one with only an owner if just that is known, or nil. One that has ended
// holds only its snapshots.
func whose(ctx context.Context, q store.Queries, holder resource.Holder) (*resource.Resource, error) {
	if holder.ResourceID != "" {
		source, err := q.Resource(ctx, holder.ResourceID)
		switch {
		case errors.Is(err, store.ErrNotFound):
		case err != nil:
			return nil, err
		case source.ID != holder.ResourceID:
		case holder.Copy:
			// Sharing lets a team reach a database, while a snapshot gives all its data without its password.
			source.SharedWith = nil
			return source, nil
		case !source.Retired():
			return source, nil
		}
	}
	if owner, invalid := resource.ParseOwner(holder.Owner); invalid == nil {
		return &resource.Resource{Spec: resource.Spec{Owner: owner}}, nil
	}
	return nil, nil
}

// reviewReferences holds for review what would change a review-only owner's inputs with no pull request to show it.
func (s *Judge) reviewReferences(c Change, reviews []resource.Signoff) []resource.Signoff {
	// The members' references are the blueprint's, and the stack's own run has been judged for its inputs.
	if c.Wanted.IsMember() && c.Run.BatchID != "" {
		return reviews
	}
	changed := resource.ChangedInputs(c.Held.Spec, c.Wanted.Spec)
	for _, owner := range []string{c.Held.Owner, c.Wanted.Owner} {
		if !c.Held.Applied || !s.Policy.Limits(resource.Scope{Owner: owner, Environment: c.Wanted.Environment}).ReviewOnly {
			continue
		}
		from := c.Run.Options.PromotedFrom
		if from != "" && len(changed) > 0 {
			reviews = resource.Demand(reviews, resource.Signoff{Owner: owner},
				fmt.Sprintf("The promotion from %s changes %s, with no pull request.", from, resource.Few(changed)))
		}
		for _, input := range slices.Sorted(maps.Keys(c.Wanted.References)) {
			reference := c.Wanted.References[input]
			if reference != c.Held.References[input] {
				reviews = resource.Demand(reviews, resource.Signoff{Owner: owner},
					fmt.Sprintf("%s would follow %s, with no pull request.", input, reference))
			} else if slices.Contains(changed, input) {
				reviews = resource.Demand(reviews, resource.Signoff{Owner: owner},
					fmt.Sprintf("%s changes with %s, with no pull request.", input, reference))
			}
		}
	}
	return reviews
}

// askReceiver has a transfer wait for the new owner, unless the requester speaks for it. The reasons say all that the
// former owner could still steer afterwards.
func askReceiver(
	ctx context.Context, q store.Queries, c Change, reviews []resource.Signoff,
) ([]resource.Signoff, error) {
	from, wanted := c.Held.Owner, c.Wanted
	if from == wanted.Owner || c.Run.Caller != nil && c.Run.Caller.Owns(wanted.Owner) {
		return reviews, nil
	}
	to := resource.ShortRef(wanted.Owner)
	reasons := []string{fmt.Sprintf("%s would hand %s to %s, with its cost.", resource.ShortRef(from), wanted.Name, to)}
	if wanted.VaultPath() != "" {
		reasons = append(reasons, fmt.Sprintf("It would write to %s in Vault.", wanted.SecretPath()))
	}
	for _, input := range slices.Sorted(maps.Keys(wanted.References)) {
		reasons = append(reasons, fmt.Sprintf("Its input %s follows %s.", input, wanted.References[input]))
	}
	if len(wanted.SharedWith) > 0 {
		reasons = append(reasons, fmt.Sprintf("It stays shared with %s.", resource.Wording(wanted.SharedWith)))
	}
	dependents, err := q.Dependents(ctx, wanted.Name)
	for _, dependent := range dependents {
		reasons = append(reasons, fmt.Sprintf("%s of %s refers to it, which keeps it from being destroyed.", dependent.Name,
			resource.ShortRef(dependent.Owner)))
	}
	for _, reason := range reasons {
		reviews = resource.Demand(reviews, resource.Signoff{Owner: wanted.Owner, Consent: true}, reason)
	}
	return reviews, err
}

package service

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/store"
)

// mayUse reports whether a requester, who may be unknown, can have an owner's resource use another without asking.
func mayUse(requester *resource.Caller, owner string, source *resource.Resource) bool {
	person := requester != nil && requester.User != resource.System
	return source.Owner == owner || slices.Contains(source.SharedWith, owner) || person && requester.Owns(source.Owner)
}

// stands reports whether an input's reference has been applied, under the owner that the resource will have.
func (c change) stands(input string) bool {
	return c.held.Applied && c.held.Owner == c.wanted.Owner && c.held.References[input] == c.wanted.References[input]
}

// demand is one review that a use of another resource or of its object calls for.
type demand struct {
	review resource.Signoff
	reason string
	// sourceID is that of the resource, if there is one. permit names the consent.
	sourceID, permit string
}

// consents adds a review by each other owner whose resources or objects a change comes to use unshared, and by those who
// guard the environment that they are in.
func (s *Service) consents(ctx context.Context, q store.Queries, c change, uses []resource.Use, reviews []resource.Signoff) ([]resource.Signoff, error) {
	demands, err := s.demands(ctx, q, c, uses)
	for _, due := range demands {
		reviews = resource.Demand(reviews, due.review, due.reason)
	}
	return reviews, err
}

// demands returns what a change's new references and its uses call for, apart from what the run has been permitted.
func (s *Service) demands(ctx context.Context, q store.Queries, c change, uses []resource.Use) (demands []demand, _ error) {
	permits := c.run.Permits()
	// Consent to a reference covers what its source hands over. In later runs it covers only pointing at that, or one
	// approval would let the resource change or read the source's object at will.
	handed, handedNow := map[string]string{}, map[string]string{}
	for _, input := range slices.Sorted(maps.Keys(c.wanted.References)) {
		name, _, _ := strings.Cut(c.wanted.References[input], ".")
		handed[name] += jsonText(c.wanted.Inputs[input])
		if c.stands(input) {
			continue
		}
		handedNow[name] += jsonText(c.wanted.Inputs[input])
		source, err := q.Resource(ctx, name)
		if err != nil {
			return nil, Missing(err, "resource", name)
		}
		// A preview keeps nothing from being destroyed.
		if source.Retired() {
			return nil, resource.Invalid("references."+input, "%s no longer exists, so it cannot be referred to.", name)
		}
		permit := resource.Holder{ResourceID: source.ID, Object: c.wanted.References[input]}.Permit(resource.Points)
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
			if source != nil && source.ID != c.wanted.ID && !strings.Contains(covered[source.Name], jsonText(use.CloudID)) {
				demands = append(demands, s.demandsOf(c, source, describeUse(use, source), holder.Permit(use.Deed))...)
			}
		}
	}
	return demands, nil
}

func (s *Service) demandsOf(c change, source *resource.Resource, deed, permit string) (demands []demand) {
	if !mayUse(c.run.Caller, c.wanted.Owner, source) {
		reason := fmt.Sprintf("It would %s, which %s has not shared with %s.", deed, shortRef(source.Owner), shortRef(c.wanted.Owner))
		demands = append(demands, demand{resource.Signoff{Owner: source.Owner, Consent: true}, reason, source.ID, permit})
	}
	if review, guarded := s.Policy.Guardian(source.Scope()); guarded && source.Environment != c.wanted.Environment {
		reason := fmt.Sprintf("It would %s, which is in %s, from outside %[2]s.", deed, source.Environment)
		demands = append(demands, demand{review, reason, source.ID, permit})
	}
	return demands
}

// permitted reports whether a use has had its review, earlier in the run or for a read that goes on.
func (c change) permitted(use resource.Use, holder resource.Holder, permits []string) bool {
	switch {
	case slices.Contains(permits, holder.Permit(use.Deed)):
		return true
	case use.Deed == resource.Points:
		return slices.Contains(permits, holder.Permit(resource.Reads))
	case use.Deed != resource.Reads || c.held.Owner != c.wanted.Owner:
		return false
	}
	// A name can pass to a new object, so a read goes on only for the object that it was permitted for. Where that was
	// never noted, or the object had no holder then, the state is the witness.
	noted := c.existing.Watch.Reads
	return slices.Contains(noted, holder.Permit(resource.Reads)) || use.Begun && (noted == nil || holder.Adopted)
}

func describeUse(use resource.Use, source *resource.Resource) string {
	verb, what := "use", use.CloudID
	if use.Deed == resource.Reads {
		verb = "read and use"
	}
	if use.Hidden {
		what = "an object of " + cmp.Or(source.Name, shortRef(source.Owner))
	}
	return fmt.Sprintf("%s %s (%s)", verb, what, use.Argument)
}

// whose returns the live resource that a holder is, one with only an owner if just that is known, or nil.
func whose(ctx context.Context, q store.Queries, holder resource.Holder) (*resource.Resource, error) {
	if holder.ResourceID != "" {
		source, err := q.Resource(ctx, holder.ResourceID)
		if err == nil && source.ID == holder.ResourceID && !source.Retired() {
			return source, nil
		} else if err != nil && !errors.Is(err, store.ErrNotFound) {
			return nil, err
		}
	}
	if owner, invalid := resource.ParseOwner(holder.Owner); invalid == nil {
		return &resource.Resource{Spec: resource.Spec{Owner: owner}}, nil
	}
	return nil, nil
}

// Consent returns the approval that some uses must wait for, or nil if they need none. It is for what cannot wait for the
// gate: a read, without which there is no plan, and a value that only the apply has told.
func (a *Attempt) Consent(ctx context.Context, uses []resource.Use) (*resource.Approval, error) {
	c := change{run: a.Run, existing: a.Resource, held: a.Resource, wanted: a.Wanted}
	demands, err := a.service.demands(ctx, a.service.Store.Queries, c, uses)
	if err != nil || !slices.ContainsFunc(demands, func(due demand) bool { return concerns(due, uses) }) {
		return nil, err
	}
	var reviews []resource.Signoff
	var permits []string
	for _, due := range demands {
		reviews, permits = resource.Demand(reviews, due.review, due.reason), append(permits, due.permit)
	}
	// The attempt's run is as it was claimed, so it does not show an apply that has begun since.
	return a.Run.AskConsent(reviews, permits, a.Began || a.Run.AppliedAt != nil), nil
}

// concerns tells a demand for one of some uses from that for a reference to another resource, which the gate will make.
func concerns(due demand, uses []resource.Use) bool {
	return slices.ContainsFunc(uses, func(use resource.Use) bool {
		return slices.ContainsFunc(use.Holders, func(holder resource.Holder) bool {
			return holder.ResourceID == due.sourceID || holder.Permit(use.Deed) == due.permit
		})
	})
}

// reviewReferences holds for review what would change a review-only owner's inputs with no pull request to show it.
func (s *Service) reviewReferences(c change, reviews []resource.Signoff) []resource.Signoff {
	changed := changedInputs(c.held.Spec, c.wanted.Spec)
	for _, owner := range []string{c.held.Owner, c.wanted.Owner} {
		if !c.held.Applied || !s.Policy.Limits(resource.Scope{Owner: owner, Environment: c.wanted.Environment}).ReviewOnly {
			continue
		}
		if from := c.run.Options.PromotedFrom; from != "" && len(changed) > 0 {
			reviews = resource.Demand(reviews, resource.Signoff{Owner: owner}, fmt.Sprintf("The promotion from %s changes %s, with no pull request.", from, resource.Few(changed)))
		}
		for _, input := range slices.Sorted(maps.Keys(c.wanted.References)) {
			if reference := c.wanted.References[input]; reference != c.held.References[input] {
				reviews = resource.Demand(reviews, resource.Signoff{Owner: owner}, fmt.Sprintf("%s would follow %s, with no pull request.", input, reference))
			} else if slices.Contains(changed, input) {
				reviews = resource.Demand(reviews, resource.Signoff{Owner: owner}, fmt.Sprintf("%s changes with %s, with no pull request.", input, reference))
			}
		}
	}
	return reviews
}

package service

import (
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

// consents adds a review by each other owner whose resources or objects a change comes to use unshared.
func (s *Service) consents(ctx context.Context, q store.Queries, c change, uses []resource.Use, reviews []resource.Signoff) ([]resource.Signoff, error) {
	ask := func(source *resource.Resource, what string) {
		if !mayUse(c.run.Caller, c.wanted.Owner, source) {
			reviews = resource.Demand(reviews, resource.Signoff{Owner: source.Owner, Consent: true},
				fmt.Sprintf("It would use %s, which %s has not shared with %s.", what, shortRef(source.Owner), shortRef(c.wanted.Owner)))
		}
	}
	// handed holds what each source gives through a reference. Consent to the reference covers it.
	handed := map[string]string{}
	for _, input := range slices.Sorted(maps.Keys(c.wanted.References)) {
		name, _, _ := strings.Cut(c.wanted.References[input], ".")
		if handed[name] += jsonText(c.wanted.Inputs[input]); c.stands(input) {
			continue
		}
		source, err := q.Resource(ctx, name)
		if err != nil {
			return nil, Missing(err, "resource", name)
		}
		// A preview keeps nothing from being destroyed.
		if source.Retired() {
			return nil, resource.Invalid("references."+input, "%s no longer exists, so it cannot be referred to.", name)
		}
		ask(source, name)
	}
	for _, use := range uses {
		source, err := whose(ctx, q, use)
		if err != nil {
			return nil, err
		}
		if source != nil && source.ID != c.wanted.ID && !strings.Contains(handed[source.Name], jsonText(use.CloudID)) {
			ask(source, fmt.Sprintf("%s (%s)", use.CloudID, use.Argument))
		}
	}
	return reviews, nil
}

// whose returns the resource that an object belongs to, one with only an owner if just that is known, or nil.
func whose(ctx context.Context, q store.Queries, use resource.Use) (source *resource.Resource, err error) {
	switch id := use.Tags[resource.TagID]; {
	case use.Tags == nil:
		source, err = q.Holder(ctx, use.CloudID)
	case id != "":
		if source, err = q.Resource(ctx, id); err == nil && (source.ID != id || source.Retired()) {
			source = nil
		}
	}
	if source != nil || err != nil && !errors.Is(err, store.ErrNotFound) {
		return source, err
	}
	if owner, invalid := resource.ParseOwner(use.Tags[resource.TagOwner]); invalid == nil {
		source = &resource.Resource{Spec: resource.Spec{Owner: owner}}
	}
	return source, nil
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

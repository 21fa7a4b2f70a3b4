package policy

import (
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/rigger/rigger/internal/config"
	"github.com/rigger/rigger/internal/resource"
)

// Layer is one of the sets of guardrails that hold together.
type Layer struct {
	config.Guardrails
	// Scope is what its quotas count. It has no environment in the owner's own layer.
	resource.Scope
	// review is the part of a review that it calls for.
	review resource.Signoff
}

// String names whom the layer bounds, for a message.
func (l Layer) String() string {
	if l.Environment == "" {
		return l.Owner
	}
	return l.Owner + " in " + l.Environment
}

// Layers returns the owner's guardrails, and then the environment's if there is one.
func (p *Policy) Layers(scope resource.Scope) []Layer {
	layers := []Layer{{p.Guardrails(scope.Owner), resource.Scope{Owner: scope.Owner},
		resource.Signoff{Owner: scope.Owner}}}
	if scope.Environment == "" {
		return layers
	}
	environment, known := p.Config().Environments[scope.Environment]
	if !known {
		// Taking an environment out of the configuration must not set its resources free.
		environment.ReviewEveryChange = new(true)
	}
	layer := Layer{merge(environment.Guardrails, config.Guardrails{}), scope, resource.Signoff{Owner: scope.Owner}}
	if len(environment.Approvers) > 0 {
		layer.review.Environment = scope.Environment
	}
	return append(layers, layer)
}

// Guardian returns who must agree before a resource outside an environment uses one in it, if anyone must. That is so
// where the environment reviews every change, or has approvers of its own.
func (p *Policy) Guardian(scope resource.Scope) (review resource.Signoff, guarded bool) {
	if scope.Environment == "" {
		return review, false
	}
	environment := p.Layers(scope)[1]
	review = environment.review.Needing(p.Limits(scope).Approvals)
	return review, *environment.ReviewEveryChange || environment.review.Environment != ""
}

// Limits are the strictest of a scope's guardrails, among those that are one figure or a switch. Zero is no limit.
type Limits struct {
	MaxResources, Approvals         int
	MaxMonthlyUSD, ApprovalAboveUSD float64
	MaxTTL                          time.Duration
	ReviewOnly, Private             bool
}

// Limits returns those of a scope.
func (p *Policy) Limits(scope resource.Scope) (limits Limits) {
	for _, l := range p.Layers(scope) {
		limits = Limits{
			MaxResources: stricter(limits.MaxResources, l.MaxResources), MaxTTL: stricter(limits.MaxTTL, l.MaxTTL),
			MaxMonthlyUSD:    stricter(limits.MaxMonthlyUSD, l.MaxMonthlyUSD),
			ApprovalAboveUSD: stricter(limits.ApprovalAboveUSD, l.ApprovalAboveUSD),
			ReviewOnly:       limits.ReviewOnly || *l.ReviewOnly, Private: limits.Private || *l.Private,
			Approvals: max(limits.Approvals, l.Approvals),
		}
	}
	return limits
}

func stricter[N int | float64 | time.Duration](a, b N) N {
	if a == 0 || b == 0 {
		return a + b
	}
	return min(a, b)
}

// Environments lists those that an owner may use, or all for "".
func (p *Policy) Environments(owner string) (usable []resource.Environment) {
	for _, name := range slices.Sorted(maps.Keys(p.Config().Environments)) {
		scope := resource.Scope{Owner: owner, Environment: name}
		if owner == "" || p.AdmitScope(scope) == nil {
			reviewed := slices.ContainsFunc(p.Layers(scope), func(l Layer) bool { return *l.ReviewEveryChange })
			usable = append(usable, resource.Environment{
				Name: name, Description: p.Config().Environments[name].Description, Reviewed: reviewed,
			})
		}
	}
	return usable
}

// AdmitScope refuses an environment that does not exist, or that the owner may not use.
func (p *Policy) AdmitScope(scope resource.Scope) error {
	switch environment, known := p.Config().Environments[scope.Environment]; {
	case scope.Environment == "":
	case len(p.Config().Environments) == 0:
		return resource.Invalid("environment", "No environments are configured.").
			WithHint("Leave it out, or ask an administrator to name some.")
	case !known:
		return resource.Invalid("environment", "The environment %.80q is not known.", scope.Environment).
			WithHint("The environments are: %s.", strings.Join(slices.Sorted(maps.Keys(p.Config().Environments)), ", "))
	case len(environment.Owners) > 0 && !slices.Contains(environment.Owners, scope.Owner):
		return denied("environment", "%s may not use the environment %s.", scope.Owner, scope.Environment).
			WithHint("An administrator can add it to that environment's owners.")
	}
	return nil
}

// Scopes lists every scope that the configuration sets apart. The empty owner stands for all who have only the
// defaults.
func (p *Policy) Scopes() (scopes []resource.Scope) {
	owners := append([]string{""}, slices.Sorted(maps.Keys(p.Config().Owners))...)
	for _, owner := range owners {
		scopes = append(scopes, resource.Scope{Owner: owner})
	}
	for _, name := range slices.Sorted(maps.Keys(p.Config().Environments)) {
		for _, owner := range orDefault(p.Config().Environments[name].Owners, owners) {
			scopes = append(scopes, resource.Scope{Owner: owner, Environment: name})
		}
	}
	return scopes
}

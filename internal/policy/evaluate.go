package policy

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"time"

	"github.com/rigger/rigger/internal/config"
	"github.com/rigger/rigger/internal/policy/rule"
	"github.com/rigger/rigger/internal/resource"
)

// Unevaluable is in the words of each denial by a rule that has failed.
const Unevaluable = "could not be evaluated"

// Change is what the rules judge.
type Change struct {
	Run *resource.Run
	// Before is nil for a resource of which nothing exists. After carries the wanted Spec.
	Before, After *resource.Resource
	// Plan is nil for a run that makes none.
	Plan *resource.Plan
	// Unplanned is set while only the plan's costs are known.
	Unplanned bool
	// Now is the time of judging.
	Now time.Time
}

// Verdict is what the rules say of a change that they do not deny.
type Verdict struct {
	Reviews []resource.Signoff
	// Open is set if a plan that is yet to be made could make a rule hold.
	Open bool
}

// Evaluate judges a change. A rule that cannot be evaluated on the wanted resource denies, whatever its effect.
func (p *Policy) Evaluate(c Change) (verdict Verdict, err error) {
	c.Plan = cmp.Or(c.Plan, &resource.Plan{CostBefore: c.After.Cost, CostAfter: c.After.Cost})
	for _, r := range p.current.Load().rules {
		for _, seen := range c.views(r) {
			facts := rule.NewFacts(c.Run, c.Before, seen.as, c.Plan, c.Now)
			if c.Unplanned {
				facts = facts.Unplanned()
			}
			holds, err := r.condition.Holds(facts)
			switch {
			case errors.Is(err, rule.ErrUnplanned):
				verdict.Open = true
			case errors.Is(err, rule.ErrUnknown):
				reason := fmt.Sprintf("The rule %q depends on a value that only the apply will tell. %s", r.Name, r.Message)
				verdict.Reviews = resource.Demand(verdict.Reviews, resource.Signoff{Owner: seen.owner}, reason)
			case err != nil && seen.as == c.After:
				return Verdict{}, denied("", "The rule %q %s, so it denies the run: %.200s.", r.Name, Unevaluable, err).
					WithHint("Ask an administrator to correct the rule.").By(r.Name)
			case holds && r.Effect == config.EffectReview:
				verdict.Reviews = resource.Demand(verdict.Reviews, resource.Signoff{Owner: seen.owner}, r.Message)
			// A rule against a mere state must let a resource that is in that state leave it.
			case holds && (seen.as != c.Before || r.condition.ReadsPlan()):
				return Verdict{}, denied("", "The rule %q denies the run: %s", r.Name, r.Message).By(r.Name)
			}
		}
	}
	for _, layer := range p.Layers(c.After.Scope()) {
		if reason := costReview(layer.ApprovalAboveUSD, c.After, c.Plan); reason != "" && c.Run.Action.CarriesSpec() {
			verdict.Reviews = resource.Demand(verdict.Reviews, layer.review, reason)
		}
	}
	// A transfer is a change to its former owner too.
	for _, layer := range slices.Concat(p.Layers(cmp.Or(c.Before, c.After).Scope()), p.Layers(c.After.Scope())) {
		if *layer.ReviewEveryChange && c.changes() {
			reason := "Every change in " + layer.Environment + " is reviewed."
			if layer.Environment == "" {
				reason = "Every change to a resource of " + layer.Owner + " is reviewed."
			}
			verdict.Reviews = resource.Demand(verdict.Reviews, layer.review, reason)
		}
		verdict.Open = verdict.Open || *layer.ReviewEveryChange && c.Unplanned
	}
	return verdict, nil
}

// Mentions reports whether any rule may read a field of that name.
func (p *Policy) Mentions(field string) bool {
	return slices.ContainsFunc(p.current.Load().rules, func(r compiledRule) bool { return r.condition.Mentions(field) })
}

// changes reports whether the run does anything that nobody has reviewed. An expiry or a schedule was, when it was set.
func (c Change) changes() bool {
	switch {
	case c.Run.Requester == resource.System && !c.Run.Action.CarriesSpec():
		return false
	case c.Before == nil || !c.Before.Applied || !c.Run.Action.Converges() || !c.Plan.Empty() || c.Run.Options.Edit != nil:
		return true
	case len(c.Plan.ProviderMoves()) > 0:
		return true
	}
	return !c.Before.Equal(c.After.Spec) || !sameTime(c.Before.ExpiresAt, c.After.ExpiresAt) ||
		!reflect.DeepEqual(c.Before.Schedule, c.After.Schedule)
}

// view is one reading of a rule's resource, with the owner whose review it calls for.
type view struct {
	as    *resource.Resource
	owner string
}

// views has a rule hold if it does after the change, before it, or of the change made under the owner and tags of
// before. A rule that reads before itself has said what it means.
func (c Change) views(r compiledRule) []view {
	switch {
	case c.Before == nil:
		return []view{{c.After, c.After.Owner}}
	case r.condition.ReadsBefore():
		return []view{{c.After, c.Before.Owner}}
	}
	kept := *c.After
	kept.Owner = c.Before.Owner
	kept.Tags = slices.Compact(slices.Sorted(slices.Values(slices.Concat(c.Before.Tags, c.After.Tags))))
	views := []view{{c.After, c.After.Owner}, {c.Before, c.Before.Owner}}
	if kept.Owner != c.After.Owner || len(kept.Tags) != len(c.After.Tags) {
		views = append(views, view{&kept, c.Before.Owner})
	}
	return views
}

func costReview(limit float64, res *resource.Resource, plan *resource.Plan) string {
	before, after := plan.CostBefore, plan.CostAfter
	switch {
	case limit == 0:
	case len(plan.Unpriced) > 0:
		return fmt.Sprintf("The price of %s is unknown, and may be above the %.2f USD a month that needs approval.",
			resource.Few(plan.Unpriced), limit)
	case after == nil:
		if res.CanPower() && (before != nil || slices.ContainsFunc(plan.Changes, sizesInstance)) {
			return fmt.Sprintf("The price of %s is unknown, and may be above the %.2f USD a month that needs approval.",
				res.InstanceType, limit)
		}
	case after.MonthlyUSD > limit && (before == nil || after.MonthlyUSD > before.MonthlyUSD):
		return fmt.Sprintf("The cost rises to %.2f USD a month; more than %.2f needs approval.", after.MonthlyUSD, limit)
	}
	return ""
}

// sizesInstance reports whether a change brings in an instance or gives one another type.
func sizesInstance(change resource.Change) bool {
	machine := resource.VendorOfType(change.Type).Machine
	if change.Type == machine.Type && (change.Action == resource.Create || change.Action == resource.Import) {
		return true
	}
	return change.Action != resource.Delete &&
		slices.ContainsFunc(change.Attributes, func(a resource.AttributeChange) bool { return a.Path == machine.SizePath })
}

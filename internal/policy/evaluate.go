package policy

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/rigger/rigger/internal/config"
	"github.com/rigger/rigger/internal/policy/rule"
	"github.com/rigger/rigger/internal/resource"
)

// Evaluate judges a plan, and returns the reasons why it needs a review or the error that denies it. res carries the
// wanted Spec. plan is nil for a run that makes none. A rule that cannot be evaluated denies, whatever its effect.
func (p *Policy) Evaluate(run *resource.Run, res *resource.Resource, plan *resource.Plan) (review []string, err error) {
	plan = cmp.Or(plan, &resource.Plan{CostBefore: res.Cost, CostAfter: res.Cost})
	outlook, err := p.judge(rule.NewFacts(run, res, plan), run, res, plan)
	return outlook.Review, err
}

// Outlook is what the rules say of a run that has no plan yet.
type Outlook struct {
	// Review holds the reasons that stand whatever the plan turns out to be.
	Review []string
	// Open is set if the plan could still make a rule hold.
	Open bool
}

// Foresee is Evaluate for a plan of which only the costs are known.
func (p *Policy) Foresee(run *resource.Run, res *resource.Resource, costs *resource.Plan) (Outlook, error) {
	return p.judge(rule.NewFacts(run, res, costs).Unplanned(), run, res, costs)
}

func (p *Policy) judge(facts rule.Facts, run *resource.Run, res *resource.Resource, plan *resource.Plan) (outlook Outlook, err error) {
	for _, r := range p.rules {
		holds, err := r.condition.Holds(facts)
		switch {
		case errors.Is(err, rule.ErrUnplanned):
			outlook.Open = true
		case err != nil:
			return Outlook{}, denied("", "The rule %q could not be evaluated, so it denies the run: %.200s.", r.Name, err).
				WithHint("Ask an administrator to correct the rule.")
		case holds && r.Effect == config.EffectReview:
			outlook.Review = append(outlook.Review, r.Message)
		case holds:
			return Outlook{}, denied("", "The rule %q denies the run: %s", r.Name, r.Message)
		}
	}
	if slices.Contains([]resource.Action{resource.Apply, resource.PlanOnly, resource.Adopt}, run.Action) {
		if reason := costReview(p.Guardrails(res.Owner).ApprovalAboveUSD, res, plan); reason != "" {
			outlook.Review = append(outlook.Review, reason)
		}
	}
	return outlook, nil
}

func costReview(limit float64, res *resource.Resource, plan *resource.Plan) string {
	before, after := plan.CostBefore, plan.CostAfter
	switch {
	case limit == 0:
	case after == nil:
		if res.InstanceType != "" && (before != nil || slices.ContainsFunc(plan.Changes, sizesInstance)) {
			return fmt.Sprintf("The price of %s is unknown, and may be above the %.2f USD a month that needs approval.", res.InstanceType, limit)
		}
	case after.MonthlyUSD > limit && (before == nil || after.MonthlyUSD > before.MonthlyUSD):
		return fmt.Sprintf("The cost rises to %.2f USD a month; more than %.2f needs approval.", after.MonthlyUSD, limit)
	}
	return ""
}

// sizesInstance reports whether a change brings in an instance or gives one another type.
func sizesInstance(change resource.Change) bool {
	if change.Type == "aws_instance" && (change.Action == resource.Create || change.Action == resource.Import) {
		return true
	}
	return change.Action != resource.Delete &&
		slices.ContainsFunc(change.Attributes, func(a resource.AttributeChange) bool { return a.Path == "instance_type" })
}

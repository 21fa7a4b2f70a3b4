package policy

import (
	"fmt"

	"github.com/rigger/rigger/internal/config"
	"github.com/rigger/rigger/internal/policy/rule"
	"github.com/rigger/rigger/internal/resource"
)

// Standing holds the creation of a resource against every rule, where Evaluate ends at the first denial. It also names
// the rules that hold or not by the occasion, such as a freeze.
func (p *Policy) Standing(c Change) (breaches []resource.Breach, occasional []string) {
	facts := rule.NewFacts(c.Run, nil, c.After, c.Plan, c.Now)
	for _, r := range p.current.Load().rules {
		breach := resource.Breach{Kind: resource.ByRule, By: r.Name, Effect: r.Effect, Message: r.Message}
		switch standing, err := r.condition.Stands(facts); {
		case err != nil:
			breach.Effect = config.EffectDeny
			breach.Message = fmt.Sprintf("The rule could not be evaluated, so it denies: %.200s.", err)
		case standing == rule.Hidden:
			breach.Effect, breach.Message = resource.EffectUnknown, "The answer depends on a sensitive value."
		case standing == rule.Occasional:
			occasional = append(occasional, r.Name)
			continue
		case standing == rule.Clear:
			continue
		}
		breaches = append(breaches, breach)
	}
	return breaches, occasional
}

package policy

import (
	"fmt"

	"github.com/rigger/rigger/internal/config"
	"github.com/rigger/rigger/internal/policy/rule"
)

// version is the policy under one rulebook. Its number is 0 if that is not a stored one.
type version struct {
	number int
	config config.Policy
	rules  []compiledRule
}

type compiledRule struct {
	config.Rule
	condition *rule.Condition
}

func compile(number int, cfg config.Policy) (*version, error) {
	v := &version{number: number, config: cfg}
	for _, r := range cfg.Rules {
		condition, err := rule.Compile(r.When)
		if err != nil {
			return nil, fmt.Errorf("compiling the rule %q: %w", r.Name, err)
		}
		v.rules = append(v.rules, compiledRule{r, condition})
	}
	return v, nil
}

// Config returns the settings in force, which the caller must not change.
func (p *Policy) Config() *config.Policy { return &p.current.Load().config }

// Version returns the number of the rulebook in force.
func (p *Policy) Version() int { return p.current.Load().number }

// Fixed returns the policy as it is now, for a decision that must not see two versions.
func (p *Policy) Fixed() *Policy {
	fixed := &Policy{organization: p.organization}
	fixed.current.Store(p.current.Load())
	return fixed
}

// Adopt puts a rulebook in force, unless a later one is already.
func (p *Policy) Adopt(number int, book config.Rulebook) error {
	next, err := compile(number, p.Config().With(book))
	for err == nil {
		present := p.current.Load()
		if present.number >= number || p.current.CompareAndSwap(present, next) {
			break
		}
	}
	return err
}

// Become makes the policy another, as a restart would.
func (p *Policy) Become(other *Policy) { p.current.Store(other.current.Load()) }

// Package compliance asks the gate about changes that nobody has requested, and says which rule or guardrail objects.
// It does no I/O.
package compliance

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/rigger/rigger/internal/config"
	"github.com/rigger/rigger/internal/gate"
	"github.com/rigger/rigger/internal/policy"
	"github.com/rigger/rigger/internal/resource"
)

// Examiner is a policy, whole and in its parts. Goroutines can share it.
type Examiner struct {
	Policy *policy.Policy
	// guardrails has them all, and bare only the grants. Neither has rules.
	guardrails, bare *policy.Policy
	settings, rules  map[string]*policy.Policy
}

// New takes a policy that is in the form config.Load gives.
func New(cfg config.Policy, organization string) (*Examiner, error) {
	var failures error
	compile := func(part config.Policy) *policy.Policy {
		compiled, err := policy.New(part, organization)
		failures = errors.Join(failures, err)
		return compiled
	}
	ruleless := cfg
	ruleless.Rules = nil
	e := &Examiner{
		Policy: compile(cfg), guardrails: compile(ruleless), bare: compile(only(cfg, "")),
		settings: map[string]*policy.Policy{}, rules: map[string]*policy.Policy{},
	}
	for _, setting := range settingsOf(cfg) {
		e.settings[setting] = compile(only(cfg, setting))
	}
	for _, rule := range cfg.Rules {
		part := only(cfg, "")
		part.Rules = []config.Rule{rule}
		e.rules[rule.Name] = compile(part)
	}
	return e, failures
}

// Answer is the gate's. Its Effect is empty if the change may go ahead.
type Answer struct {
	Effect, Message string
	Refusal         *resource.Error
}

func answerOf(verdict policy.Verdict, err error) Answer {
	if err != nil {
		refusal, _ := errors.AsType[*resource.Error](err)
		refusal = cmp.Or(refusal, resource.Errorf(resource.CodeDenied, "%v", err))
		return Answer{config.EffectDeny, refusal.Message, refusal}
	}
	if len(verdict.Reviews) > 0 {
		return Answer{Effect: config.EffectReview, Message: strings.Join(resource.Reasons(verdict.Reviews), " ")}
	}
	return Answer{}
}

func ask(p *policy.Policy, c gate.Change) Answer {
	// A request takes up the tags that are required when it is made.
	wanted := *c.Wanted
	wanted.RequiredTags = p.RequiredTags(wanted.Scope())
	c.Wanted = &wanted
	verdict, err := gate.Judge(p, c)
	return answerOf(verdict.Verdict, err)
}

// Judge returns the gate's answer to a change, and every rule and guardrail that objects to it.
func (e *Examiner) Judge(c gate.Change) (Answer, []resource.Breach) {
	breaches, _ := e.guardrailsAgainst(c)
	// Rules are asked without the guardrails, whose refusal would come first.
	for _, rule := range e.Policy.Config().Rules {
		answer := answerOf(e.rules[rule.Name].Evaluate(c.Change))
		if answer.Effect != "" {
			breaches = append(breaches, answer.by(resource.ByRule, rule.Name))
		}
	}
	return ask(e.Policy, c), breaches
}

func (a Answer) by(kind, name string) resource.Breach {
	return resource.Breach{Kind: kind, By: name, Effect: a.Effect, Message: a.Message}
}

// guardrailsAgainst returns a breach for each setting that objects. A refusal that needs no setting may hide others, so
// then the list is partial.
func (e *Examiner) guardrailsAgainst(c gate.Change) (breaches []resource.Breach, partial bool) {
	whole := ask(e.guardrails, c)
	if whole.Effect == "" {
		return nil, false
	}
	bare := ask(e.bare, c)
	for _, setting := range e.settingsFor(c) {
		answer := ask(e.settings[setting], c)
		if answer.Effect != "" && answer.Message != bare.Message {
			breaches = append(breaches, answer.by(resource.ByGuardrail, setting))
		}
	}
	told := slices.ContainsFunc(breaches, func(b resource.Breach) bool { return strings.Contains(whole.Message, b.Message) })
	if !told {
		field := cmp.Or(whole.Refusal, &resource.Error{}).Field
		breaches = append(breaches, whole.by(resource.ByGuardrail, cmp.Or(settingOf[field], otherwise)))
	}
	return breaches, bare.Refusal != nil
}

// settingsFor names those that hold where a resource is, or was.
func (e *Examiner) settingsFor(c gate.Change) (names []string) {
	cfg := e.guardrails.Config()
	for _, res := range []*resource.Resource{c.Wanted, c.Existing} {
		names = slices.Concat(names, settingsIn(cfg.Owners[res.Owner]), settingsIn(cfg.Environments[res.Environment].Guardrails))
	}
	return resource.Distinct(append(names, settingsIn(cfg.Defaults)...))
}

package compliance

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/rigger/rigger/internal/config"
	"github.com/rigger/rigger/internal/gate"
	"github.com/rigger/rigger/internal/planfile"
	"github.com/rigger/rigger/internal/resource"
)

// ForStanding returns an Examiner of what exists. It leaves out the settings that are about a request, and say nothing
// of its resource.
func ForStanding(cfg config.Policy, organization string) (*Examiner, error) {
	cfg.MinTTL = math.MinInt64 / 2
	return New(cfg.WithGuardrails(func(g config.Guardrails) config.Guardrails {
		g.ReviewEveryChange = nil
		return g
	}), organization)
}

// Creation returns the plan that would create the objects of a state, with their sensitive values taken out.
func (e *Examiner) Creation(res *resource.Resource, stored []resource.Object) *resource.Plan {
	plan := &resource.Plan{Add: len(stored)}
	for _, object := range stored {
		object = withoutSensitive(res.Vendor().Labels, object)
		object.Action, object.Fresh, object.Before, object.WasSensitive = resource.Create, true, nil, nil
		plan.Objects = append(plan.Objects, object)
		plan.Changes = append(plan.Changes, resource.Change{Address: object.Address, Type: object.Type, Action: object.Action})
	}
	// Listing each attribute takes longer than all the judging.
	if e.Policy.Mentions("attributes") {
		plan = planfile.Of(res.Vendor(), plan.Objects)
	}
	plan.CostBefore, plan.CostAfter = &resource.Cost{}, res.Cost
	return plan
}

func withoutSensitive(labels resource.Labelling, object resource.Object) resource.Object {
	marked, _ := object.Sensitive.(map[string]any)
	if len(marked) == 0 {
		return object
	}
	mask, values := maps.Clone(marked), maps.Clone(object.After)
	for name := range values {
		// The provider copies tags into other attributes without their sensitivity.
		if mask[name] == true || labels.Derived(name) && mask[labels.Given()] == true {
			mask[name] = true
			delete(values, name)
		}
	}
	object.Sensitive, object.After = mask, values
	return object
}

// Finding is what a policy has against a resource as it stands.
type Finding struct {
	Breaches []resource.Breach
	// Occasional names the rules that would hold, or not, by who asks and when.
	Occasional []string
	// Partial is set if one guardrail's breach may hide another's.
	Partial bool
}

// Stands judges the Creation of a resource that exists.
func (e *Examiner) Stands(c gate.Change) (found Finding) {
	c.Inputs.After = maps.Clone(c.Inputs.After)
	for _, name := range c.Wanted.SensitiveInputs {
		delete(c.Inputs.After, name)
	}
	found.Breaches, found.Partial = e.guardrailsAgainst(c)
	e.adviseRetag(c.Wanted, found.Breaches)
	byRules, occasional := e.Policy.Standing(c.Change)
	found.Breaches, found.Occasional = slices.Concat(found.Breaches, e.limitsOnSecrets(c.Wanted), byRules), occasional
	return found
}

// adviseRetag rewords the breach of a tag that the resource has not been given yet, which is no fault of its module.
func (e *Examiner) adviseRetag(res *resource.Resource, breaches []resource.Breach) {
	required := e.Policy.RequiredTags(res.Scope())
	for i, breach := range breaches {
		key, isTag := strings.CutPrefix(breach.By, "tags.")
		if isTag && res.RequiredTags[key] != required[key] {
			breaches[i].Message = fmt.Sprintf("It lacks the %s %s=%s, which rigger retag rolls out.",
				res.Vendor().Labels.Noun, key, required[key])
		}
	}
}

// limitsOnSecrets names the limits on inputs whose values are sealed.
func (e *Examiner) limitsOnSecrets(res *resource.Resource) (breaches []resource.Breach) {
	if len(res.SensitiveInputs) == 0 {
		return nil
	}
	var limited []string
	for _, layer := range e.Policy.Layers(res.Scope()) {
		for path, allowed := range layer.Inputs {
			name, _, _ := strings.Cut(path, ".")
			if len(allowed) > 0 && slices.Contains(res.SensitiveInputs, name) {
				limited = append(limited, path)
			}
		}
	}
	for _, path := range resource.Distinct(limited) {
		breaches = append(breaches, resource.Breach{
			Kind: resource.ByGuardrail, By: "inputs." + path, Effect: resource.EffectUnknown,
			Message: "The answer depends on a sensitive value.",
		})
	}
	return breaches
}

// Since returns the breaches with how each compares with an earlier finding, and then those that are mended.
func (f Finding) Since(earlier Finding) (breaches []resource.Breach) {
	for _, breach := range f.Breaches {
		breach.Change = resource.BreachNew
		if slices.ContainsFunc(earlier.Breaches, func(old resource.Breach) bool {
			return sameSource(old, breach) && old.Effect == breach.Effect
		}) {
			breach.Change = resource.BreachKept
		}
		breaches = append(breaches, breach)
	}
	for _, old := range earlier.Breaches {
		stays := slices.ContainsFunc(f.Breaches, func(breach resource.Breach) bool { return sameSource(old, breach) })
		hidden := f.Partial && old.Kind == resource.ByGuardrail
		if !stays && !hidden && old.Effect != resource.EffectUnknown {
			old.Change = resource.BreachMended
			breaches = append(breaches, old)
		}
	}
	return breaches
}

func sameSource(a, b resource.Breach) bool { return a.Kind == b.Kind && a.By == b.By }

// Gravest returns the gravest effect among the breaches, or "" if there are none.
func (f Finding) Gravest() string {
	for _, effect := range []string{config.EffectDeny, config.EffectReview, resource.EffectUnknown} {
		if slices.ContainsFunc(f.Breaches, func(breach resource.Breach) bool { return breach.Effect == effect }) {
			return effect
		}
	}
	return ""
}

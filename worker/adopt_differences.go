package worker

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/rigger/rigger/internal/blueprint"
	"github.com/rigger/rigger/internal/resource"
)

// moduleName returns what the module's variable name gets, or "" if it has none or that is a secret.
func (b *bench) moduleName() string {
	wanted := b.wanted
	switch {
	case !b.blueprint.Reserves(blueprint.NameVariable):
		name, _ := wanted.Inputs[blueprint.NameVariable].(string)
		if input := b.blueprint.Variable(blueprint.NameVariable); input == nil || input.Sensitive {
			return ""
		}
		return name
	case wanted.KeptName != nil:
		return *wanted.KeptName
	}
	return wanted.Name
}

// compareOutputs holds the plan's outputs against those of the state that an adoption brought. It refuses a change that
// another name explains, since the name is for good, and warns of any other.
func (p *proposal) compareOutputs(name string) error {
	var changed []string
	outputs := p.planned.Raw.OutputChanges
	for _, output := range slices.Sorted(maps.Keys(outputs)) {
		change := outputs[output]
		if change.Before == nil || change.AfterUnknown == true || jsonOf(change.Before) == jsonOf(change.After) {
			continue
		}
		changed = append(changed, output)
		if change.BeforeSensitive == true || change.AfterSensitive == true {
			continue
		}
		if fitting := nameThatFits(name, change.Before, change.After); fitting != "" {
			return p.leaveAlone(fmt.Sprintf("The output %s would change, as the module gets the name %q. "+
				"To keep it, give the input name as %.200q. If the output is out of date, take it out of the state.",
				output, name, fitting))
		}
	}
	if changed != nil {
		p.runLog.Warnf("These outputs will differ from those in the state: %.1500s. "+
			"Check the inputs, and whatever reads the outputs.", strings.Join(changed, ", "))
	}
	return nil
}

// nameThatFits returns the name that would give the text before, where name gives the text after. It is empty if none.
func nameThatFits(name string, before, after any) string {
	was, _ := before.(string)
	will, _ := after.(string)
	fitting, _ := blueprint.Replacement(will, name, was)
	if fitting == name {
		return ""
	}
	return fitting
}

// nameAdvice says to give the input name, if an attribute that would change is built from it.
func nameAdvice(name string, attributes []resource.AttributeChange) string {
	var advice string
	for _, attribute := range attributes {
		after, _ := attribute.After.(string)
		if fitting := nameThatFits(name, attribute.Before, after); fitting != "" {
			return fmt.Sprintf(" The module gets the name %q. Try the input name as %.200q.", name, fitting)
		}
		if name != "" && strings.Contains(strings.ToLower(after), strings.ToLower(name)) {
			advice = fmt.Sprintf(" The module gets the name %q. Give the input name as it was last applied.", name)
		}
	}
	return advice
}

// alteredIn returns the changes to values that exist.
func alteredIn(plan resource.Plan) (attributes []resource.AttributeChange) {
	for _, change := range plan.Changes {
		for _, attribute := range change.Attributes {
			if attribute.Before != nil {
				attributes = append(attributes, attribute)
			}
		}
	}
	return attributes
}

// causeOf names the attributes for which an object would be replaced.
func causeOf(change resource.Change) string {
	var causes []string
	for _, attribute := range change.Attributes {
		if attribute.ForcesReplacement {
			causes = append(causes, attribute.Path+fromTo(attribute))
		}
	}
	if causes == nil {
		return ""
	}
	return " to change " + strings.Join(causes, " and ")
}

func fromTo(attribute resource.AttributeChange) string {
	if attribute.Sensitive || attribute.Unknown || attribute.Before == nil && attribute.After == nil {
		return ""
	}
	return fmt.Sprintf(" from %.100s to %.100s", jsonOf(attribute.Before), jsonOf(attribute.After))
}

func jsonOf(value any) string {
	text, _ := json.Marshal(value) // It was decoded from JSON.
	return string(text)
}

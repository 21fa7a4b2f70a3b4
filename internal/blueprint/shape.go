package blueprint

import (
	"cmp"
	"encoding/json"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"github.com/rigger/rigger/client/exact"
	"github.com/rigger/rigger/internal/bounded"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/yaml"
)

// Input is what the manifest says of one variable.
type Input struct {
	// Title replaces the variable's name in the form.
	Title string `yaml:"title"`
	// Description replaces the variable's description.
	Description string `yaml:"description"`
	// RenamedFrom is its name in the version before. The value carries over, in an upgrade and on the way back.
	RenamedFrom string `yaml:"renamed_from"`
	// Required demands a value, although the module has a default.
	Required bool `yaml:"required"`
	// Page is the title of a further page of the form.
	Page string `yaml:"page"`
	// Pick is BLUEPRINT.OUTPUT. The form offers that output of each resource of that blueprint.
	Pick string `yaml:"pick"`
	// PickOnly refuses any value but a reference to that output, as suits an input that grants a right to its object.
	PickOnly bool `yaml:"pick_only"`
	// SnapshotOf is the type, such as aws_db_instance, of the object that the input restores from a snapshot.
	SnapshotOf string `yaml:"snapshot_of"`
	// Choices are the only values or, in a list, the only items.
	Choices []yaml.Node `yaml:"choices"`
	// Default replaces the module's default.
	Default yaml.Node `yaml:"default"`
	// Fixed sets the value, and asks nobody. An upgrade drops what a resource had set there.
	Fixed yaml.Node `yaml:"fixed"`
	// Type is that of a stack's input, as in Terraform. By default it is that of the variable which it feeds, or else of
	// its default.
	Type string `yaml:"type"`
	// Sensitive says whether a stack's input is a secret. By default it is one if a sensitive variable is made
	// from it. Only an input that is just a part of such a value can say false.
	Sensitive *bool `yaml:"sensitive"`
}

// regionVariable is filled by Rigger in a module that was not written for it, which would otherwise ask for the
// region twice.
const regionVariable = "region"

var pickPattern = regexp.MustCompile(`^[a-z0-9-]+\.[\w-]+$`)

// shape narrows the module's variables to the inputs that the manifest lists, and lays its settings over them.
func (b *Blueprint) shape() error {
	var document struct{ Inputs yaml.Node }
	_ = yaml.Reread(b.manifestText, &document) // ParseManifest has read it.
	listing := &document.Inputs
	_, regionListed := b.Manifest.Inputs[regionVariable]
	if v := b.Variable(regionVariable); v != nil && v.ctyType == cty.String &&
		!regionListed && (b.Manifest.Source != "" || !listing.IsZero()) {
		v.setPreset("${rigger.region}", cty.DynamicVal)
		b.closed = append(b.closed, *v)
		b.Variables = slices.DeleteFunc(b.Variables, func(v Variable) bool { return v.Name == regionVariable })
	}
	if listing.IsZero() {
		return nil
	}
	var asked []Variable
	for pair := range slices.Chunk(listing.Content, 2) {
		name, line := pair[0].Value, pair[0].Line
		if err := b.checkInput(name, line); err != nil {
			return err
		}
		v, input := *b.Variable(name), b.Manifest.Inputs[name]
		if err := cmp.Or(b.shapeInput(&v, input), b.shapeSnapshot(&v, input)); err != nil {
			return manifestError(line, "%s", Problems(err)[0].Message)
		}
		if input.Fixed.IsZero() {
			asked = append(asked, v)
		} else {
			b.closed = append(b.closed, v)
		}
	}
	for _, v := range b.Variables {
		if _, listed := b.Manifest.Inputs[v.Name]; !listed && v.Required {
			return manifestError(listing.Line, "The module requires %s, which inputs does not list.", v.Name).
				WithHint("List it, or give it a fixed value.")
		} else if !listed {
			b.closed = append(b.closed, v)
		}
	}
	b.Variables = asked
	return nil
}

func (b *Blueprint) shapeInput(v *Variable, input Input) error {
	// A stack's variable may have these from the one that it feeds.
	v.Title, v.Page = cmp.Or(oneLine(input.Title), v.Title), oneLine(input.Page)
	if input.Pick != "" || !input.Fixed.IsZero() {
		v.Pick = strings.TrimSpace(input.Pick)
	}
	if input.Choices != nil {
		v.Choices = nil
	}
	if text := strings.TrimSpace(input.Description); text != "" {
		v.Description = text
	}
	fixed, preset := !input.Fixed.IsZero(), &input.Default
	if fixed {
		preset = &input.Fixed
	}
	switch {
	case fixed && (input.Required || !input.Default.IsZero() || input.Choices != nil || v.Pick != ""):
		return resource.Invalid("", "%s is fixed, so it takes no default, choices, pick or required.", v.Name)
	case input.Required && !preset.IsZero():
		return resource.Invalid("", "%s is required, so it takes no default.", v.Name)
	case v.Sensitive && (valueOf(preset) != nil || input.Choices != nil || v.Pick != ""):
		return resource.Invalid("",
			"%s is sensitive, so its value cannot come from the manifest or another resource.", v.Name)
	case input.PickOnly && (v.Pick == "" || !preset.IsZero()):
		return resource.Invalid("", "%s has pick_only, so it needs a pick, and takes no default.", v.Name)
	case v.Pick != "" && !pickPattern.MatchString(v.Pick):
		return resource.Invalid("", "Write the pick of %s as BLUEPRINT.OUTPUT, such as aws-vpc.vpc_id.", v.Name)
	case input.Choices != nil && (len(input.Choices) == 0 || !v.itemType().IsPrimitiveType()):
		return resource.Invalid("",
			"The choices of %s need at least one value, and an input of text or numbers, or a list of those.", v.Name)
	}
	for _, node := range input.Choices {
		choice, err := b.normaliser(v).value(valueOf(&node), v.itemType(), place{path: v.Name})
		if err != nil || choice == nil {
			return resource.Invalid("", "The choice %.80q of %s is not a %s.", node.Value, v.Name, v.itemType().FriendlyName())
		}
		b.checkSpelling(v, &node, v.itemType())
		v.Choices = append(v.Choices, choice)
	}
	if input.Required {
		v.Required, v.Default, v.nullable = true, nil, false
	}
	if preset.IsZero() {
		takesText := v.ctyType == cty.String || v.ctyType == cty.DynamicPseudoType
		if v.Name == NameVariable && takesText && !input.Required && v.Choices == nil && !v.Sensitive {
			v.setPreset("${rigger.name}", cty.DynamicVal)
		}
		return nil
	}
	v.Required, v.defaultValue = false, cty.NullVal(v.ctyType)
	b.checkSpelling(v, preset, v.ctyType)
	stored, value, err := b.readInput(v, valueOf(preset))
	if text, _ := json.Marshal(stored); placeholder.Match(text) {
		value = cty.DynamicVal
	}
	if err == nil && stored == nil && !v.nullable {
		return resource.Invalid("", "The module does not let %s be null.", v.Name)
	}
	v.setPreset(stored, value)
	return err
}

// setPreset gives a variable another default than the module's.
func (v *Variable) setPreset(stored any, value cty.Value) {
	v.Required, v.Default, v.defaultValue, v.preset = false, stored, value, true
}

// valueOf returns a value of the manifest.
func valueOf(node *yaml.Node) any {
	return exact.MapLeaves(yaml.Value(node), func(leaf any) any {
		if truth, ok := leaf.(yaml.Truth); ok {
			return strings.EqualFold(string(truth), "true")
		}
		return leaf
	})
}

// checkSpelling refuses a True that the module would get as the text true.
func (b *Blueprint) checkSpelling(v *Variable, node *yaml.Node, want cty.Type) {
	asRead, _ := b.normaliser(v).value(valueOf(node), want, place{})
	asSpelt, _ := b.normaliser(v).value(yaml.Value(node), want, place{})
	if !reflect.DeepEqual(asRead, asSpelt) {
		at := hcl.Range{Filename: ManifestFile, Start: hcl.Pos{Line: node.Line}}
		b.refuse(at, "%s takes text, and YAML reads True and False as booleans. Put them in quotes.", v.Name)
	}
}

// checkPresets holds the manifest's own values against the module's validations, which would refuse every request.
func (b *Blueprint) checkPresets(root *yaml.Node) error {
	values := b.reservedValues()
	for _, v := range b.Variables {
		values[v.Name] = cty.DynamicVal
		if v.preset {
			values[v.Name] = v.defaultValue
		}
	}
	work, scope := new(bounded.Work), newScope(values)
	for _, v := range slices.Concat(b.Variables, b.closed) {
		for _, rule := range v.validations {
			if v.preset && rule.broken(work, scope) {
				return manifestError(lineOf(root, "inputs", v.Name), "%s", rule.problem(work, v.Name, scope).refusal.Message)
			}
		}
	}
	return nil
}

// itemType is the type of the variable or, for a list or a set, of its items.
func (v *Variable) itemType() cty.Type {
	if v.ctyType.IsListType() || v.ctyType.IsSetType() {
		return v.ctyType.ElementType()
	}
	return v.ctyType
}

// choose returns a value, or each of a list, as the manifest's choices spell it.
func (v *Variable) choose(stored any) (any, error) {
	if items, many := stored.([]any); many && v.Choices != nil {
		for i, item := range items {
			if item == nil {
				return nil, resource.Invalid(field(v.Name), "The input %s has choices, so none of its items can be null.", v.Name)
			}
			var err error
			items[i], err = v.choose(item)
			if err != nil {
				return nil, err
			}
		}
		return items, nil
	}
	if v.Choices == nil || stored == nil || slices.Contains(v.Choices, stored) {
		return stored, nil
	}
	names := make([]string, len(v.Choices))
	for i, choice := range v.Choices {
		names[i] = strings.Trim(literal(choice), `"`)
		if text, ok := stored.(string); ok && resource.Fold(text) == resource.Fold(names[i]) {
			return choice, nil
		}
	}
	return nil, resource.Invalid(field(v.Name), "The input %s must be one of %s, not %.80s.",
		v.Name, strings.Join(names, ", "), literal(stored))
}

// closedInput returns the variable of that name if no request can set it.
func (b *Blueprint) closedInput(name string) *Variable {
	if at := slices.IndexFunc(b.closed, func(v Variable) bool { return v.Name == name }); at >= 0 {
		return &b.closed[at]
	}
	return nil
}

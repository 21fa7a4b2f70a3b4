package blueprint

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/yaml"
)

// MaxReferences bounds those of any resource, and so of a member.
const MaxReferences = 20 // Limit: references of a resource.

// moduleKeys are those of a manifest that mean nothing without a module, and stackKeys those that need members.
var (
	moduleKeys = []string{
		"source", "version", "instance_type_input", "allow", "recover", "repeatable", "may_exist", "attributes",
		"operations",
	}
	stackKeys = []string{"outputs", "deliver"}
)

// stack holds a new stack against the limits, before any member's blueprint is looked for.
func (a *admission) stack(b *Blueprint, root *yaml.Node) error {
	if a == nil {
		return nil
	}
	for _, key := range moduleKeys {
		if !childOf(root, key).IsZero() {
			return manifestError(lineOf(root, key), "A stack has no module, so it takes no %s.", key).
				WithHint("That belongs to the blueprint of a member.")
		}
	}
	switch members := len(b.Manifest.Members); {
	case len(b.Files) > 0:
		return ErrModuleBesideMembers(b.manifestText)
	case members > MaxMembers:
		return manifestError(lineOf(root, "members"), "There are %d members; the limit is %d.", members, MaxMembers)
	case len(b.Manifest.Inputs) > maxVariables:
		return manifestError(lineOf(root, "inputs"), "A stack has at most %d inputs.", maxVariables)
	case len(b.Manifest.Outputs) > maxVariables:
		return manifestError(lineOf(root, "outputs"), "A stack has at most %d outputs.", maxVariables)
	}
	return nil
}

// ErrModuleBesideMembers refuses a stack whose folder also has Terraform code.
func ErrModuleBesideMembers(manifest []byte) error {
	return manifestError(lineOf(rootOf(manifest), "members"), "A blueprint has members or a module, not both.").
		WithHint("Publish the module as a blueprint of its own, and make that a member.")
}

// lex holds a text of the manifest against the limits on syntax.
func (a *admission) lex(
	text string, lexer func([]byte, string, hcl.Pos) (hclsyntax.Tokens, hcl.Diagnostics),
) hcl.Diagnostics {
	if a == nil {
		return nil
	}
	return a.syntax.Check([]byte(text), ManifestFile, lexer)
}

// typeExpression parses the type of a stack's input, and tries out the defaults within it.
func (a *admission) typeExpression(text string) (hclsyntax.Expression, error) {
	if a.lex(text, hclsyntax.LexExpression).HasErrors() {
		return nil, notAType(text)
	}
	source, diags := hclsyntax.ParseExpression([]byte(text), ManifestFile, hcl.InitialPos)
	if diags.HasErrors() {
		return nil, notAType(text)
	}
	if a == nil {
		return source, nil
	}
	for _, expr := range defaultsInType(source) {
		value, _ := a.work.Value(expr, nil)
		a.work.Charge(value, strings.Contains(text, "number"))
	}
	if a.work.Spent() {
		return nil, resource.Invalid("", "The defaults in this type take too much work to evaluate.")
	}
	return source, nil
}

func notAType(text string) error {
	return resource.Invalid("", "%.80q is not a type.", text).
		WithHint("Write it as in Terraform, such as string, number, bool or list(string).")
}

// checkStack refuses a new stack that no request could use, or that would give away a secret. Of any other blueprint
// it refuses the keys of a stack.
func (b *Blueprint) checkStack(root *yaml.Node) error {
	if !b.IsStack() {
		return b.checkNoStackKeys(root)
	}
	for _, output := range b.Outputs {
		if !hclsyntax.ValidIdentifier(output.Name) || len(output.Name) > maxLabel {
			return manifestError(lineOf(root, "outputs", output.Name), "%.80q cannot be the name of an output.", output.Name).
				WithHint("Use letters, digits and underscores, and begin with a letter.")
		}
	}
	switch {
	case b.Manifest.Deliver && len(b.Outputs) == 0:
		return manifestError(lineOf(root, "deliver"), "The stack has no outputs to deliver.")
	case b.size() > MaxBytes:
		return manifestError(lineOf(root, "members"), "With its members' blueprints, a stack holds at most %d MiB.",
			MaxBytes>>20)
	}
	for _, m := range b.members {
		if err := cmp.Or(b.checkCloud(m), b.checkFormulas(m), b.checkReferences(m), m.checkRequired()); err != nil {
			return err
		}
	}
	if err := b.checkDeclared(root); err != nil {
		return err
	}
	return b.rehearse()
}

func (b *Blueprint) checkNoStackKeys(root *yaml.Node) error {
	for _, key := range stackKeys {
		if !childOf(root, key).IsZero() {
			return manifestError(lineOf(root, key), "Only a stack, which has members, takes %s.", key)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(b.Manifest.Inputs)) {
		input := b.Manifest.Inputs[name]
		if input.Type != "" || input.Sensitive != nil {
			return manifestError(lineOf(root, "inputs", name), "Only a stack's input takes type or sensitive.").
				WithHint("Say it in the module's variable %s.", name)
		}
	}
	return nil
}

func (b *Blueprint) checkCloud(m *member) error {
	first := slices.IndexFunc(b.members, func(other *member) bool { return other.pin.NeedsCloud() })
	if !m.pin.NeedsCloud() || b.members[first].pin.Vendor() == m.pin.Vendor() {
		return nil
	}
	return manifestError(m.lineOf("blueprint"), "The member %s is in %s, and %s is in %s. A stack is in one cloud.",
		m.key, m.pin.Vendor().Name, b.members[first].key, b.members[first].pin.Vendor().Name).
		WithHint("Make a stack for each.")
}

func (b *Blueprint) checkFormulas(m *member) error {
	for _, name := range slices.Sorted(maps.Keys(m.inputs)) {
		f := m.inputs[name]
		if err := cmp.Or(b.checkFormula(f), atLine(f.line, m.pin.CheckPick(name, "", ""))); err != nil {
			return err
		}
		secret, sensitive := b.secretIn(f), m.pin.Variable(name).Sensitive
		asks := slices.ContainsFunc(f.uses(), func(input string) bool { return b.Variable(input) != nil })
		switch {
		case secret != "" && !sensitive:
			return manifestError(f.line, "The input %s is sensitive, and %s of %s is not.", secret, name, m.key).
				WithHint("It would be shown and committed there. Mark that variable sensitive or, if %s is only a harmless "+
					"part of a secret, give it sensitive: false.", secret)
		case sensitive && !asks && f.written != nil:
			return manifestError(f.line, "%s is sensitive, so its value cannot come from the manifest.", name).
				WithHint("Give it an input of the stack, or a reference.")
		}
	}
	if m.when == nil {
		return nil
	}
	if err := b.checkFormula(m.when); err != nil {
		return err
	}
	switch {
	case m.when.written == nil:
		return manifestError(m.when.line, "The condition is empty.").WithHint(`Write when: "${inputs.NAME}".`)
	case b.secretIn(m.when) != "":
		return manifestError(m.when.line, "The input %s is sensitive, and anyone can see whether a member exists.",
			b.secretIn(m.when))
	}
	return nil
}

func (b *Blueprint) checkFormula(f *formula) error {
	for _, text := range slices.Sorted(maps.Keys(f.templates)) {
		for _, reference := range f.templates[text].Variables() {
			if reference.RootName() == "rigger" {
				return manifestError(f.line, "A member's input takes no ${rigger.NAME}.").
					WithHint("Write ${name}, ${environment} or ${region}, or make it the default of an input of the stack.")
			}
			if b.member(reference.RootName()) != nil && len(reference) > 1 && reference.RootName() != nameInputs {
				return manifestError(f.line, "The output of %s cannot be part of a value.", reference.RootName()).
					WithHint("Take it whole, under references.")
			}
		}
		if err := b.checkExpression(f.templates[text], f.line, nameInputs, nameName, nameEnvironment, nameRegion); err != nil {
			return err
		}
	}
	for _, name := range f.uses() {
		switch {
		case name == "":
			return manifestError(f.line, "Name one input, as in ${inputs.size}.")
		case !slices.Contains(b.variableNames(), name):
			return suggest(manifestError(f.line, "The stack has no input %.80q.", name), name, b.variableNames())
		}
	}
	return nil
}

func (b *Blueprint) checkReferences(m *member) error {
	if len(m.references) > MaxReferences {
		return manifestError(m.lineOf("references"), "There are %d references; the limit is %d.",
			len(m.references), MaxReferences)
	}
	for _, name := range slices.Sorted(maps.Keys(m.references)) {
		reference, v := m.references[name], m.pin.Variable(name)
		source := b.member(reference.Member)
		if err := m.pin.CheckPick(name, source.pin.Name, reference.Output); err != nil {
			return atLine(reference.line, err)
		}
		switch {
		case source.pin.Output(reference.Output).Sensitive && !v.Sensitive:
			return manifestError(reference.line, "The output %s.%s is sensitive, and the input %s of %s is not.",
				source.key, reference.Output, name, m.key).
				WithHint("It would be shown and committed there. Mark that variable sensitive.")
		case source.pin.Output(reference.Output).many && v.ctyType.IsPrimitiveType() && !v.Untyped:
			return manifestError(reference.line, "The output %s.%s holds several values, and the input %s of %s is one %s.",
				source.key, reference.Output, name, m.key, v.Type)
		case v.Required && source.when != nil && m.when == nil:
			return manifestError(reference.line, "%s requires %s, and %s may be absent.", m.key, name, source.key).
				WithHint("Give %s the same when.", m.key)
		}
	}
	return nil
}

func (m *member) checkRequired() error {
	for _, v := range m.pin.Variables {
		_, referred := m.references[v.Name]
		if v.Required && m.inputs[v.Name] == nil && !referred {
			return manifestError(m.line, "The member %s (%s) requires the input %s, which nothing gives.",
				m.key, m.pin.Name, v.Name).
				WithHint("Give it under the member's inputs or references.")
		}
	}
	return nil
}

// checkDeclared looks at the stack's own inputs.
func (b *Blueprint) checkDeclared(root *yaml.Node) error {
	var used []string
	for _, m := range b.members {
		for _, f := range m.inputs {
			used = append(used, f.uses()...)
		}
		if m.when != nil {
			used = append(used, m.when.uses()...)
		}
	}
	for _, v := range slices.Concat(b.Variables, b.closed) {
		line := lineOf(root, "inputs", v.Name)
		if v.SnapshotOf != "" {
			return manifestError(line, "A stack has no objects of its own, so its input takes no snapshot_of.")
		}
		if !slices.Contains(used, v.Name) {
			b.warn(hcl.Range{Filename: ManifestFile, Start: hcl.Pos{Line: line}}, "No member uses the input %s.", v.Name)
		}
		for _, f := range b.feedsOf(v.Name) {
			if f.variable.Sensitive && !v.Sensitive {
				return manifestError(lineOf(root, "inputs", v.Name, "sensitive"),
					"The input %s is the whole of %s of %s, which is sensitive.", v.Name, f.variable.Name, f.member.key).
					WithHint("It would be shown and committed. Remove sensitive: false.")
			}
			for _, choice := range v.Choices {
				_, _, err := f.member.pin.readInput(f.variable, choice)
				if err != nil && v.itemType() == v.ctyType {
					return manifestError(line, "The member %s does not take one of the choices. %s",
						f.member.key, refusalOf(err).Message)
				}
			}
		}
	}
	return nil
}

// rehearse works out the members twice: knowing only the types of the stack's inputs, and then also their defaults.
func (b *Blueprint) rehearse() error {
	for _, withDefaults := range []bool{false, true} {
		values := map[string]cty.Value{}
		for _, v := range slices.Concat(b.Variables, b.closed) {
			values[v.Name] = cty.UnknownVal(v.ctyType.WithoutOptionalAttributesDeep())
			if withDefaults && !v.Required && v.defaultValue.IsKnown() {
				values[v.Name] = v.defaultValue
			}
		}
		text := cty.UnknownVal(cty.String)
		x := b.newExpansion(values, text, text, text)
		for _, m := range b.members {
			present, err := x.isPresent(m)
			if present {
				_, _, err = x.inputsOf(m)
			}
			refusal, refused := errors.AsType[memberError](err)
			if refused {
				return manifestError(refusal.line, "In the member %s: %s", m.key, refusal.cause.Message).
					WithHint("%s", refusal.cause.Hint)
			}
		}
	}
	return nil
}

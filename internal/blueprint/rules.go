package blueprint

import (
	"maps"
	"slices"
	"strconv"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/rigger/rigger/internal/yaml"
)

// Rule is a condition that a request must meet. Unlike a validation it can compare an input with what the resource had,
// and Terraform never sees it, so it cannot stand in the way of what exists already.
type Rule struct {
	// Input is the input that a refusal blames.
	Input string `yaml:"input"`
	// Condition must hold, and is in Terraform's language.
	Condition string `yaml:"condition"`
	// ErrorMessage is what the requester reads otherwise.
	ErrorMessage string `yaml:"error_message"`
	// Digests limits the rule to those versions, for a value that they get wrong.
	Digests []string `yaml:"digests"`
}

// The names that the manifest's expressions may use.
const (
	// nameVar holds the inputs after a change, and nameOld those before it. For what does not exist they are the same.
	nameVar = "var"
	nameOld = "old"
	// nameFresh is whether the change makes the objects anew, and nameReplacing lists the inputs that replace them.
	nameFresh     = "fresh"
	nameReplacing = "replacing"
)

// inputRule is a parsed Rule.
type inputRule struct {
	validation
	input string
}

// readRules parses the manifest's expressions. One that does not parse stays nil, and checkRules refuses it.
func (b *Blueprint) readRules() {
	for _, rule := range b.Manifest.Rules {
		message, diags := hclsyntax.ParseTemplate([]byte(rule.ErrorMessage), ManifestFile, hcl.InitialPos)
		if diags.HasErrors() {
			message = nil
		}
		b.rules = append(b.rules, inputRule{validation{parseCondition(rule.Condition), message}, rule.Input})
	}
	b.replacesIf = map[string]hclsyntax.Expression{}
	for input, condition := range b.Manifest.ReplacesIf {
		b.replacesIf[input] = parseCondition(condition)
	}
}

func parseCondition(text string) hclsyntax.Expression {
	// Between parentheses, an expression may span lines.
	condition, diags := hclsyntax.ParseExpression([]byte("("+text+"\n)"), ManifestFile, hcl.InitialPos)
	if diags.HasErrors() {
		return nil
	}
	return condition
}

func (b *Blueprint) checkRules(root *yaml.Node) error {
	for i, rule := range b.rules {
		line := lineOf(root, "rules", strconv.Itoa(i))
		if err := b.checkInput(rule.input, line); err != nil {
			return err
		}
		if b.Manifest.Rules[i].ErrorMessage == "" {
			return manifestError(line, "The rule needs an error_message.")
		}
		for _, part := range []struct {
			key  string
			expr hclsyntax.Expression
		}{{"condition", rule.condition}, {"error_message", rule.message}} {
			if err := b.checkExpression(part.expr, lineOf(root, "rules", strconv.Itoa(i), part.key),
				nameVar, nameOld, nameFresh, nameReplacing); err != nil {
				return err
			}
		}
	}
	for _, input := range slices.Sorted(maps.Keys(b.replacesIf)) {
		line := lineOf(root, "replaces_if", input)
		if err := b.checkInput(input, line); err != nil {
			return err
		}
		if err := b.checkExpression(b.replacesIf[input], line, nameVar, nameOld); err != nil {
			return err
		}
	}
	return nil
}

// checkExpression refuses what could never be evaluated, and so would refuse every request.
func (b *Blueprint) checkExpression(expr hclsyntax.Expression, line int, names ...string) error {
	if expr == nil {
		return manifestError(line, "This is not an expression of Terraform's language.")
	}
	if name := unknownFunction(expr); name != "" {
		return manifestError(line, "Rigger has no function %s.", name)
	}
	for _, reference := range expr.Variables() {
		root := reference.RootName()
		if !slices.Contains(names, root) {
			return suggest(manifestError(line, "The name %q means nothing here.", root), root, names)
		}
		if len(reference) < 2 || root != nameVar && root != nameOld {
			continue
		}
		if step, ok := reference[1].(hcl.TraverseAttr); ok && step.Name != "name" {
			if err := b.checkInput(step.Name, line); err != nil {
				return err
			}
		}
	}
	return nil
}

package blueprint

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
)

// destination matches the arguments with which providers are told where to connect.
var destination = regexp.MustCompile(`(^|_)(host(name)?|addr(ess)?|endpoint|url|uri|server|proxy)s?$`)

// Steered returns the arguments and blocks of a provider's configuration, given as NAME or NAME.ALIAS, through which an
// input decides where the provider connects.
func (b *Blueprint) Steered(key string) (arguments []string, _ error) {
	// Parsing notes what it finds, and b is shared.
	files, err := (&Blueprint{Files: b.Files}).parseFolder(".")
	if err != nil {
		return nil, err
	}
	name, alias, _ := strings.Cut(key, ".")
	flow := inputFlow{b, hclsyntax.Attributes{}}
	var bodies []*hclsyntax.Body
	for _, file := range files {
		for _, block := range file.Body.(*hclsyntax.Body).Blocks {
			if block.Type == "locals" {
				maps.Copy(flow.locals, block.Body.Attributes)
			}
			if block.Type == "provider" && slices.Equal(block.Labels, []string{name}) &&
				constantString(block, "alias") == alias {
				bodies = append(bodies, block.Body)
			}
		}
	}
	for _, body := range bodies {
		arguments = append(arguments, flow.steering(body)...)
	}
	slices.Sort(arguments)
	return arguments, nil
}

// inputFlow follows a module's inputs through its locals.
type inputFlow struct {
	blueprint *Blueprint
	locals    hclsyntax.Attributes
}

func (f inputFlow) steering(body *hclsyntax.Body) (names []string) {
	for name, attribute := range body.Attributes {
		if destination.MatchString(name) && f.reaches(attribute.Expr, map[string]bool{}) {
			names = append(names, name)
		}
	}
	for _, block := range body.Blocks {
		if f.steering(block.Body) != nil {
			names = append(names, block.Type)
		}
	}
	return names
}

func (f inputFlow) reaches(expression hclsyntax.Expression, seen map[string]bool) bool {
	for _, reference := range expression.Variables() {
		if len(reference) < 2 {
			continue
		}
		name := stepName(reference[1])
		local, input := f.locals[name], f.blueprint.Variable(name)
		switch root := reference.RootName(); {
		case root == "var" && input != nil && len(input.Choices) == 0:
			return true
		case root == "local" && local != nil && !seen[name]:
			seen[name] = true
			if f.reaches(local.Expr, seen) {
				return true
			}
		}
	}
	return false
}

func stepName(step hcl.Traverser) string {
	attribute, _ := step.(hcl.TraverseAttr)
	return attribute.Name
}

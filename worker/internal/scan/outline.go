package scan

import (
	"regexp"
	"strings"

	tfjson "github.com/hashicorp/terraform-json"
)

// outline stands for a module's code in a plan. It has no constant, only each object's blocks and references. Terraform
// writes one entry for all that a count makes, and none for a dynamic block. Trivy then reads only the first of a
// group's rules, or nothing at all. So an outline has an entry for each object, with the blocks that this really has.
type outline struct {
	Resources []map[string]any        `json:"resources,omitempty"`
	Calls     map[string]*outlineCall `json:"module_calls,omitempty"`
}

type outlineCall struct {
	Module outline `json:"module"`
}

type expressions = map[string]*tfjson.Expression

var (
	instanceKey = regexp.MustCompile(`\[(\d+|"(\\.|[^"\\])*")\]`)
	moduleStep  = regexp.MustCompile(`module\.([^.\[]+)(` + instanceKey.String() + `)?`)
)

// add gives an object its entry. code is the root module's, and may be nil.
func (o *outline) add(object *tfjson.ResourceChange, values map[string]any, code *tfjson.ConfigModule) {
	steps := moduleStep.FindAllStringSubmatch(object.ModuleAddress, -1)
	for _, step := range steps {
		code = called(code, step[1])
	}
	address, blocks := object.Address, shape(values, declared(code, object))
	enter := func() {
		o.Resources = append(o.Resources, map[string]any{
			"address": address, "mode": object.Mode, "type": object.Type, "name": object.Name, "expressions": blocks,
		})
	}
	// Trivy 0.70 seeks every object in the root module, by its whole address, so each module on the way has it.
	for _, step := range steps {
		enter()
		o, address = o.call(step[1]+step[2]), strings.TrimPrefix(address, step[0]+".")
	}
	enter()
}

func (o *outline) call(name string) *outline {
	if o.Calls == nil {
		o.Calls = map[string]*outlineCall{}
	}
	if o.Calls[name] == nil {
		o.Calls[name] = &outlineCall{}
	}
	return &o.Calls[name].Module
}

func called(code *tfjson.ConfigModule, name string) *tfjson.ConfigModule {
	if code == nil || code.ModuleCalls[name] == nil {
		return nil
	}
	return code.ModuleCalls[name].Module
}

func declared(code *tfjson.ConfigModule, object *tfjson.ResourceChange) expressions {
	if code == nil {
		return nil
	}
	for _, block := range code.Resources {
		if block.Mode == object.Mode && block.Type == object.Type && block.Name == object.Name {
			return block.Expressions
		}
	}
	return nil
}

// shape returns the references of a block, and the same for each block within it.
func shape(values map[string]any, written expressions) map[string]any {
	entries := map[string]any{}
	for name, expression := range written {
		if expression != nil && expression.ExpressionData != nil && len(expression.References) > 0 {
			entries[name] = map[string]any{"references": withoutKeys(expression.References)}
		}
	}
	for name, value := range values {
		items, _ := value.([]any)
		var blocks []any
		for i, item := range items {
			block, isBlock := item.(map[string]any)
			if isBlock {
				blocks = append(blocks, shape(block, nested(written[name], i)))
			}
		}
		if blocks != nil {
			entries[name] = blocks
		}
	}
	return entries
}

func nested(expression *tfjson.Expression, i int) expressions {
	if expression == nil || expression.ExpressionData == nil || i >= len(expression.NestedBlocks) {
		return nil
	}
	return expression.NestedBlocks[i]
}

// withoutKeys has references name blocks, since a scanner knows an object by its block's name.
func withoutKeys(references []string) (plain []string) {
	for _, reference := range references {
		plain = append(plain, instanceKey.ReplaceAllString(reference, ""))
	}
	return plain
}

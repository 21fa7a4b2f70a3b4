package terraform

import (
	"cmp"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/rigger/rigger/internal/resource"
)

// typeName matches more than the types in use, such as attribute names. A surplus name costs nothing, while a missing
// one would fail the run.
var typeName = regexp.MustCompile(`\baws_\w+`)

// module is what the workspace must know about a blueprint's files before Terraform reads them.
type module struct {
	types []string
	// source and constraints come from the required_providers entries named aws.
	source      string
	constraints []string
	// ignored holds each resource of the root module, with the source text of its ignore_changes entries.
	ignored map[string][]string
	// obstacle says why the fast path cannot serve the module, if it cannot.
	obstacle string
}

func parseModule(files map[string][]byte) (*module, error) {
	m := &module{ignored: map[string][]string{}}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		switch {
		case name == ".terraform.lock.hcl":
			m.obstacle = "the blueprint has a lock file, which only the engine can verify"
		case strings.HasSuffix(name, ".tf.json"), strings.HasSuffix(name, ".tofu"), strings.HasSuffix(name, ".tofu.json"):
			m.obstacle = name + " is not a .tf file"
		case strings.HasSuffix(name, ".tf"):
			file, diags := hclsyntax.ParseConfig(files[name], name, hcl.InitialPos)
			if diags.HasErrors() {
				return nil, resource.Errorf(CodeInvalidBlueprint, "The blueprint cannot be read: %v", diags).WithHint(hintBlueprint)
			}
			m.types = append(m.types, typeName.FindAllString(string(files[name]), -1)...)
			m.read(file, path.Dir(name) == ".")
		}
	}
	return m, nil
}

func (m *module) read(file *hcl.File, root bool) {
	body, _ := file.Body.(*hclsyntax.Body)
	for _, block := range body.Blocks {
		switch block.Type {
		case "terraform":
			if entry := nestedAttribute(block, "required_providers", "aws"); entry != nil {
				m.require(entry.Expr, root)
			}
		case "provider":
			if slices.Contains(block.Labels, "aws") {
				m.obstacle = "the blueprint configures the AWS provider itself, and one process holds one configuration"
			}
		case "module":
			if source := block.Body.Attributes["source"]; source != nil && !strings.HasPrefix(literal(source.Expr), ".") {
				m.obstacle = "the blueprint calls a module that it does not contain"
			}
		case "resource":
			if root {
				m.readIgnored(block, file.Bytes)
			}
		}
	}
}

func (m *module) require(entry hcl.Expression, root bool) {
	pairs, diags := hcl.ExprMap(entry)
	if diags.HasErrors() {
		// The old form: aws = "~> 6.0".
		m.constraints = append(m.constraints, literal(entry))
	}
	for _, pair := range pairs {
		switch key := literal(pair.Key); {
		case key == "version":
			m.constraints = append(m.constraints, literal(pair.Value))
		case key == "source" && root:
			m.source = literal(pair.Value)
		}
	}
}

func (m *module) readIgnored(block *hclsyntax.Block, source []byte) {
	address := strings.Join(block.Labels, ".")
	entries := m.ignored[address]
	if list := nestedAttribute(block, "lifecycle", "ignore_changes"); list != nil {
		items, diags := hcl.ExprList(list.Expr)
		if diags.HasErrors() {
			// It says all, so there is nothing to add.
			delete(m.ignored, address)
			return
		}
		for _, item := range items {
			entries = append(entries, string(item.Range().SliceBytes(source)))
		}
	}
	m.ignored[address] = entries
}

// providerSource returns the AWS provider's address in full.
func (m *module) providerSource(registry string) string {
	source := strings.ToLower(cmp.Or(m.source, "hashicorp/aws"))
	if strings.Count(source, "/") == 1 {
		return registry + "/" + source
	}
	return source
}

func nestedAttribute(block *hclsyntax.Block, blockType, name string) *hclsyntax.Attribute {
	for _, nested := range block.Body.Blocks {
		if attribute := nested.Body.Attributes[name]; nested.Type == blockType && attribute != nil {
			return attribute
		}
	}
	return nil
}

// literal returns the value of a constant string, and "" for anything else.
func literal(expr hcl.Expression) string {
	value, diags := expr.Value(nil)
	if diags.HasErrors() || value.Type() != cty.String || value.IsNull() {
		return ""
	}
	return value.AsString()
}

package blueprint

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

// Setup is what a workspace must know of a module before Terraform reads it. Like all that is read of a blueprint, it
// comes from the root module and those that it calls. An example beside them counts for nothing.
type Setup struct {
	// Types holds the provider's types in use, and may hold more.
	Types []string
	// Constraints come from the required_providers entries of its name.
	Constraints []string
	// Ignored holds each resource of the root module, with the source text of its ignore_changes entries. One that
	// ignores all is left out.
	Ignored map[string][]string
	// Obstacle says why one trimmed provider cannot serve the module, if it cannot.
	Obstacle string

	// provider is the name of the one that all this is about, and source what the root module says of it.
	provider, source string
}

// ReadSetup reads a module's files, which need no manifest beside them, for the provider of a name.
func ReadSetup(files map[string][]byte, provider string) (*Setup, error) {
	b := &Blueprint{Files: files, setup: Setup{provider: provider}}
	return &b.setup, b.readModule(moduleCall{dir: "."})
}

// ProviderSource returns the provider's address in full.
func (s *Setup) ProviderSource(registry string) string {
	source := strings.ToLower(cmp.Or(s.source, "hashicorp/"+s.provider))
	if strings.Count(source, "/") == 1 {
		return registry + "/" + source
	}
	return source
}

// typeName matches more than the types in use, such as attribute names. A surplus name costs nothing, while a missing
// one would fail the run.
var typeName = regexp.MustCompile(`\b([a-z0-9]+)_\w+`)

func (s *Setup) readFile(name string, content []byte) {
	switch {
	case name == ".terraform.lock.hcl":
		s.Obstacle = "the blueprint has a lock file, which only the engine can verify"
	case strings.HasSuffix(name, ".tf.json"), strings.HasSuffix(name, ".tofu"), strings.HasSuffix(name, ".tofu.json"):
		s.Obstacle = name + " is not a .tf file"
	case path.Ext(name) == ".tf":
		for _, match := range typeName.FindAllStringSubmatch(string(content), -1) {
			if match[1] == s.provider {
				s.Types = append(s.Types, match[0])
			}
		}
	}
}

func (s *Setup) readBlock(block *hclsyntax.Block, source []byte, root bool) {
	switch {
	case block.Type == "terraform":
		if entry := nestedAttribute(block, "required_providers", s.provider); entry != nil {
			s.require(entry.Expr, root)
		}
	case block.Type == "provider" && slices.Contains(block.Labels, s.provider):
		s.Obstacle = "the blueprint configures the provider " + s.provider + " itself, so the provider must check that block"
	case block.Type == "resource" && root:
		s.readIgnored(block, source)
	}
}

func (s *Setup) require(entry hcl.Expression, root bool) {
	pairs, diags := hcl.ExprMap(entry)
	if diags.HasErrors() {
		// The old form: aws = "~> 6.0".
		s.Constraints = append(s.Constraints, constantText(entry))
	}
	for _, pair := range pairs {
		switch key := constantText(pair.Key); {
		case key == "version":
			s.Constraints = append(s.Constraints, constantText(pair.Value))
		case key == "source" && root:
			s.source = constantText(pair.Value)
		}
	}
}

func (s *Setup) readIgnored(block *hclsyntax.Block, source []byte) {
	if s.Ignored == nil {
		s.Ignored = map[string][]string{}
	}
	address := strings.Join(block.Labels, ".")
	entries := s.Ignored[address]
	if list := nestedAttribute(block, "lifecycle", "ignore_changes"); list != nil {
		items, diags := hcl.ExprList(list.Expr)
		if diags.HasErrors() {
			delete(s.Ignored, address)
			return
		}
		for _, item := range items {
			entries = append(entries, string(item.Range().SliceBytes(source)))
		}
	}
	s.Ignored[address] = entries
}

func nestedAttribute(block *hclsyntax.Block, blockType, name string) *hclsyntax.Attribute {
	for _, nested := range block.Body.Blocks {
		if attribute := nested.Body.Attributes[name]; nested.Type == blockType && attribute != nil {
			return attribute
		}
	}
	return nil
}

// constantText returns the value of a constant string, and "" for anything else.
func constantText(expr hcl.Expression) string {
	value, diags := expr.Value(nil)
	if diags.HasErrors() || value.Type() != cty.String || value.IsNull() {
		return ""
	}
	return value.AsString()
}

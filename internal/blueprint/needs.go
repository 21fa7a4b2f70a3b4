package blueprint

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/rigger/rigger/internal/pins"
	"github.com/rigger/rigger/internal/resource"
)

// LockFile names the versions of a root module's providers.
const LockFile = ".terraform.lock.hcl"

// requirement is what one module asks of the provider that it knows by some name.
type requirement struct {
	source      string
	constraints []string
}

// readNeeds notes what the module in one folder asks of its providers. A name means something only within its module.
func (s *Setup) readNeeds(files []*hcl.File) {
	declared, configured := map[string]requirement{}, map[string][]string{}
	for _, file := range files {
		for _, block := range file.Body.(*hclsyntax.Body).Blocks {
			name := providerOf(block)
			if name != "" {
				configured[name] = append(configured[name], versionIn(block)...)
			}
			for name, entry := range requiredIn(block) {
				// An override file, which replaces the entry, has the last word.
				_, known := declared[name]
				if !known || strings.HasSuffix(block.TypeRange.Filename, "override.tf") {
					declared[name] = requirementOf(entry.Expr)
				}
			}
		}
	}
	names := slices.AppendSeq(slices.Collect(maps.Keys(declared)), maps.Keys(configured))
	for _, name := range resource.Distinct(names) {
		source := cmp.Or(declared[name].source, "hashicorp/"+name)
		if source != "hashicorp/"+builtIn && !strings.HasSuffix(source, "/builtin/"+builtIn) {
			s.required = append(s.required, requirement{source, slices.Concat(declared[name].constraints, configured[name])})
		}
	}
}

// providerOf returns the name of the provider that a block configures or uses, or "".
func providerOf(block *hclsyntax.Block) string {
	if block.Type == "provider" && len(block.Labels) == 1 {
		return block.Labels[0]
	}
	if !slices.Contains([]string{"resource", "data", "ephemeral", "action"}, block.Type) || len(block.Labels) != 2 {
		return ""
	}
	chosen := block.Body.Attributes["provider"]
	if chosen != nil && len(chosen.Expr.Variables()) > 0 {
		return chosen.Expr.Variables()[0].RootName()
	}
	name, _, _ := strings.Cut(block.Labels[0], "_")
	return name
}

// versionIn returns the constraint that a provider block has, as was once the custom.
func versionIn(block *hclsyntax.Block) []string {
	version := constantString(block, "version")
	if block.Type != "provider" || version == "" {
		return nil
	}
	return []string{version}
}

func requiredIn(block *hclsyntax.Block) hclsyntax.Attributes {
	entries := hclsyntax.Attributes{}
	for _, nested := range block.Body.Blocks {
		if block.Type == "terraform" && nested.Type == "required_providers" {
			maps.Copy(entries, nested.Body.Attributes)
		}
	}
	return entries
}

func requirementOf(entry hcl.Expression) (r requirement) {
	// The old form is a text: tls = "~> 4.0".
	version := constantText(entry)
	pairs, _ := hcl.ExprMap(entry)
	for _, pair := range pairs {
		switch constantText(pair.Key) {
		case "version":
			version = constantText(pair.Value)
		case "source":
			r.source = strings.ToLower(constantText(pair.Value))
		}
	}
	if strings.TrimSpace(version) != "" {
		r.constraints = []string{strings.TrimSpace(version)}
	}
	return r
}

// readLock takes the versions from a lock file. Its hashes are those of a registry's builds, which a mirror need not
// have.
func (s *Setup) readLock(content []byte) {
	var limits admission
	if limits.syntax.Check(content, LockFile, hclsyntax.LexConfig).HasErrors() {
		return
	}
	file, diags := hclsyntax.ParseConfig(content, LockFile, hcl.InitialPos)
	if diags.HasErrors() {
		return
	}
	s.locked = resource.Providers{}
	for _, block := range file.Body.(*hclsyntax.Body).Blocks {
		version := block.Body.Attributes["version"]
		if block.Type != "provider" || len(block.Labels) != 1 || version == nil {
			continue
		}
		// Only a plain text is evaluated, as the file has passed none of the limits on code.
		text, ok := version.Expr.(*hclsyntax.TemplateExpr)
		if ok && text.IsStringLiteral() {
			s.locked[resource.ProviderName(strings.ToLower(block.Labels[0]))] = constantText(text)
		}
	}
}

// Needs returns what the module asks of its providers. own is the name of the cloud's, which Rigger configures in every
// module. registry is the host of a source that names none.
func (s *Setup) Needs(own, registry string) pins.Needs {
	needs := pins.Needs{}
	for _, r := range append(slices.Clip(s.required), requirement{source: s.Source(own, registry)}) {
		source := inFull(r.source, registry)
		needs[source] = pins.Need{
			Constraints: slices.Concat(needs[source].Constraints, r.constraints),
			Locked:      s.locked[resource.ProviderName(source)],
		}
	}
	return needs
}

func inFull(source, registry string) string {
	switch strings.Count(source, "/") {
	case 0:
		return registry + "/hashicorp/" + source
	case 1:
		return registry + "/" + source
	}
	return source
}

// Needs returns what the blueprint asks of its providers, for a resource in a cloud.
func (b *Blueprint) Needs(vendor *resource.Vendor, registry string) pins.Needs {
	return b.setup.Needs(vendor.Provider(), registry)
}

// Lock returns a lock file that holds some needs to their versions. It names a provider under both engines' hosts, since
// either engine may get the repository. Its first init drops the other's entries, and adds the hashes.
func Lock(needs pins.Needs, versions resource.Providers) []byte {
	locked := map[string]string{}
	for source := range needs {
		name := resource.ProviderName(source)
		if versions[name] != "" {
			locked[inFull(name, resource.TerraformRegistry)] = versions[name]
			locked[inFull(name, resource.OpenTofuRegistry)] = versions[name]
		}
	}
	text := []byte("# The versions of the providers that this resource runs on.\n")
	for _, source := range slices.Sorted(maps.Keys(locked)) {
		text = fmt.Appendf(text, "\nprovider %s {\n  version = %s\n}\n", quote(source), quote(locked[source]))
	}
	return text
}

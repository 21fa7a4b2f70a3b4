package blueprint

import (
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/rigger/rigger/internal/resource"
)

// unread matches the files that Terraform or OpenTofu would act on, and that Rigger does not read as they would.
var unread = regexp.MustCompile(
	`\.(tf\.json|tofu|tofu\.json)$|(^|_)override\.tf$|(^terraform|\.auto)\.tfvars(\.json)?$`,
)

// Finding is one thing that Check has to say.
type Finding struct {
	// Refused is set if the blueprint may not run. Otherwise the finding is a warning.
	Refused bool `json:"refused"`
	// Message starts with the file and line, where there is one.
	Message string `json:"message"`
	// vendor, if set, is the only cloud for which it counts.
	vendor *resource.Vendor
}

// Findings is the result of Check.
type Findings []Finding

// Err returns an Error that lists the refusals, or nil if there are only warnings.
func (f Findings) Err() error {
	var refusals []string
	for _, finding := range f {
		if finding.Refused {
			refusals = append(refusals, finding.Message)
		}
	}
	if refusals == nil {
		return nil
	}
	return resource.Errorf(CodeInvalid, "%s", strings.Join(refusals, "\n"))
}

// Check says why the blueprint may not run, and warns of what Rigger cannot do for it: tell after a crash whether an
// object was made, or evaluate a validation before the plan.
func (b *Blueprint) Check() Findings {
	findings := slices.DeleteFunc(slices.Clone(b.findings), func(f Finding) bool {
		return f.vendor != nil && f.vendor != b.Vendor()
	})
	for _, other := range resource.Vendors {
		if other != b.Vendor() && b.uses(other) {
			findings = append(findings, Finding{
				Message: fmt.Sprintf("A run gets credentials for %s alone, and none for %s.", b.Vendor().Name, other.Name),
			})
		}
	}
	findings = append(findings, b.checkReads()...)
	unsure := slices.DeleteFunc(b.ResourceTypes(), b.canRecover)
	if len(unsure) > 0 {
		findings = append(findings, Finding{Message: fmt.Sprintf(
			"A crash in the middle of one create may need a person, for: %s. To prevent that, list the type under recover or repeatable in %s.",
			strings.Join(unsure, ", "), ManifestFile)})
	}
	return findings
}

func (b *Blueprint) inspectFile(name string) {
	at := hcl.Range{Filename: path.Join(ModuleDir, name), Start: hcl.InitialPos}
	if unread.MatchString(path.Base(name)) {
		b.refuse(at, "Rigger does not read JSON, .tofu, override or tfvars files, so it cannot check this one. Move its content into a plain .tf file.")
	}
	if strings.HasPrefix(name, "rigger_") && path.Dir(name) == "." && path.Ext(name) == ".tf" {
		b.refuse(at, "Names that start with rigger_ are kept for the files that Rigger adds. Rename this one.")
	}
}

// inspectBlock looks at one top-level block, or at the data source of a check block.
func (b *Blueprint) inspectBlock(block *hclsyntax.Block, root bool) {
	allow := b.Manifest.Allow
	switch block.Type {
	case "provider":
		b.forCloudOf(block.Labels[0], func(vendor *resource.Vendor) { b.inspectCloudProvider(vendor, block, root) })
	case "output":
		if root && constantBool(block, "ephemeral", false) {
			b.refuse(block.DefRange(), "Only a module that is called can have an ephemeral output. Call this one from another.")
		}
	case "data":
		if block.Labels[0] == "external" && !allow.ExternalDataSources {
			b.refuse(block.DefRange(),
				"An external data source runs a program on the worker. Remove it, or set allow.external_data_sources in %s.",
				ManifestFile)
		}
	}
	for _, nested := range block.Body.Blocks {
		switch {
		case nested.Type == "provisioner" && !allow.Provisioners:
			b.refuse(nested.DefRange(),
				"A provisioner runs a program on the worker. Remove it, or set allow.provisioners in %s.", ManifestFile)
		case block.Type == "terraform" &&
			slices.Contains([]string{"backend", "cloud", "state_store", "encryption"}, nested.Type):
			b.refuse(nested.DefRange(), "Rigger keeps the state. Remove this %s block.", nested.Type)
		case block.Type == "terraform" && nested.Type == "required_providers":
			b.inspectProviders(nested)
		}
	}
}

// forCloudOf inspects a provider that takes a cloud's credentials. The findings count if that is the blueprint's cloud.
func (b *Blueprint) forCloudOf(provider string, inspect func(*resource.Vendor)) {
	for _, vendor := range resource.Vendors {
		if known := len(b.findings); slices.Contains(vendor.Providers, provider) {
			inspect(vendor)
			for i := range b.findings[known:] {
				b.findings[known+i].vendor = vendor
			}
		}
	}
}

// inspectCloudProvider refuses the arguments that could choose credentials, a role or endpoints, or hide Rigger's tags.
func (b *Blueprint) inspectCloudProvider(vendor *resource.Vendor, block *hclsyntax.Block, root bool) {
	arguments := slices.Sorted(maps.Keys(block.Body.Attributes))
	for _, nested := range block.Body.Blocks {
		arguments = append(arguments, nested.Type)
	}
	arguments = slices.DeleteFunc(arguments, func(name string) bool { return slices.Contains(vendor.Harmless, name) })
	if len(arguments) > 0 {
		b.refuse(block.DefRange(),
			"Rigger configures the provider, with the owner's account, credentials and tags. Remove %s from this block.",
			strings.Join(arguments, ", "))
	}
	if region := constantString(block, "region"); root && region != "" && block.Body.Attributes["alias"] == nil {
		b.warn(block.DefRange(), "The resource's own region takes the place of %s.", region)
	}
}

func (b *Blueprint) inspectProviders(block *hclsyntax.Block) {
	for _, name := range slices.Sorted(maps.Keys(block.Body.Attributes)) {
		var entry Requirement
		entry.require(block.Body.Attributes[name].Expr, true)
		if kind := strings.ToLower(path.Base(entry.source)); kind != name &&
			slices.Contains(resource.VendorOfType(kind).Providers, kind) {
			b.refuse(block.DefRange(), "Rigger configures this provider only under the name %s, not %s.", kind, name)
		}
	}
}

func (b *Blueprint) refuse(at hcl.Range, format string, args ...any) {
	b.findings = append(b.findings, Finding{Refused: true, Message: errorAt(CodeInvalid, at, format, args...).Message})
}

func (b *Blueprint) warn(at hcl.Range, format string, args ...any) {
	b.findings = append(b.findings, Finding{Message: errorAt(CodeInvalid, at, format, args...).Message})
}

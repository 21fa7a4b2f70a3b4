package blueprint

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/rigger/rigger/internal/resource"
)

// unread matches the files that Terraform or OpenTofu would act on, and that Rigger does not read as they would.
var unread = regexp.MustCompile(`\.(tf\.json|tofu|tofu\.json)$|(^|_)override\.tf$|(^terraform|\.auto)\.tfvars(\.json)?$`)

// Finding is one thing that Check has to say.
type Finding struct {
	// Refused is set if the blueprint may not run. Otherwise the finding is a warning.
	Refused bool `json:"refused"`
	// Message starts with the file and line, where there is one.
	Message string `json:"message"`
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

// Check says why the blueprint may not run, and warns of what Rigger cannot do for it: recover a type after a crash,
// or evaluate a validation before the plan.
func (b *Blueprint) Check() Findings {
	findings := slices.Clone(b.findings)
	recovery := b.Recovery()
	for _, r := range b.Resources {
		if reason := b.unrecoverable(r, recovery); reason != "" {
			findings = append(findings, Finding{Message: fmt.Sprintf("%s cannot be recovered after a crash: %s.", r.Address, reason)})
		}
	}
	return findings
}

func (b *Blueprint) unrecoverable(r Resource, recovery Recovery) (reason string) {
	rule, known := recovery.Rule(r.Type)
	switch {
	case slices.Contains(recovery.Repeatable, r.Type):
		return ""
	case !known:
		return fmt.Sprintf("Rigger does not know the type %s. List it under recover in %s, or under repeatable if creating it twice is harmless", r.Type, manifestFile)
	case r.Keyed:
		return "the tag that finds its objects does not say which key each has"
	}
	for _, other := range b.Resources {
		if alike, ok := recovery.Rule(other.Type); ok && other != r && alike.Service == rule.Service && alike.ResourceType == rule.ResourceType {
			return "the tag that finds it does not tell it from " + other.Address
		}
	}
	return ""
}

func (b *Blueprint) inspectFile(name string) {
	at := hcl.Range{Filename: path.Join(moduleDir, name), Start: hcl.InitialPos}
	if unread.MatchString(path.Base(name)) {
		b.refuse(at, "Rigger does not read JSON, .tofu, override or tfvars files, so it cannot check this one. Move its content into a plain .tf file.")
	}
	if strings.HasPrefix(name, "rigger_") && path.Ext(name) == ".tf" {
		b.refuse(at, "Names that start with rigger_ are kept for the files that Rigger adds. Rename this one.")
	}
}

// inspectBlock looks at one top-level block, or at the data source of a check block.
func (b *Blueprint) inspectBlock(block *hclsyntax.Block) {
	allow := b.Manifest.Allow
	switch block.Type {
	case "provider":
		b.refuse(block.DefRange(), "Rigger configures the provider, with the owner's account and credentials. Remove this block.")
	case "data":
		if block.Labels[0] == "external" && !allow.ExternalDataSources {
			b.refuse(block.DefRange(), "An external data source runs a program on the worker. Remove it, or set allow.external_data_sources in %s.", manifestFile)
		}
	}
	for _, nested := range block.Body.Blocks {
		switch {
		case nested.Type == "provisioner" && !allow.Provisioners:
			b.refuse(nested.DefRange(), "A provisioner runs a program on the worker. Remove it, or set allow.provisioners in %s.", manifestFile)
		case block.Type == "terraform" && slices.Contains([]string{"backend", "cloud", "state_store", "encryption"}, nested.Type):
			b.refuse(nested.DefRange(), "Rigger keeps the state. Remove this %s block.", nested.Type)
		case block.Type == "terraform" && nested.Type == "required_providers":
			b.inspectProviders(nested)
		}
	}
}

func (b *Blueprint) inspectProviders(block *hclsyntax.Block) {
	var others []string
	for name := range block.Body.Attributes {
		if name != "aws" {
			others = append(others, name)
		}
	}
	if slices.Sort(others); others != nil {
		b.warn(block.DefRange(), "Workers download nothing, so their provider mirror must also hold: %s.", strings.Join(others, ", "))
	}
}

func (b *Blueprint) refuse(at hcl.Range, format string, args ...any) {
	b.findings = append(b.findings, Finding{Refused: true, Message: errorAt(CodeInvalid, at, format, args...).Message})
}

func (b *Blueprint) warn(at hcl.Range, format string, args ...any) {
	b.findings = append(b.findings, Finding{Message: errorAt(CodeInvalid, at, format, args...).Message})
}

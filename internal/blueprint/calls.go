package blueprint

import (
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"
)

// IsLocal reports whether a module's source is a path from its caller's folder.
func IsLocal(source string) bool {
	return strings.HasPrefix(source+"/", "./") || strings.HasPrefix(source+"/", "../")
}

// RedirectCalls returns a .tf file in which each module call has the source that redirect gives it. A file in which
// none changes stays as it is.
func RedirectCalls(name string, content []byte, redirect func(source, version string) (string, error)) ([]byte, error) {
	var limits admission
	if diags := limits.syntax.Check(content, name, hclsyntax.LexConfig); diags.HasErrors() {
		return nil, diagnosticError(CodeInvalid, diags)
	}
	file, diags := hclsyntax.ParseConfig(content, name, hcl.InitialPos)
	if diags.HasErrors() {
		return nil, diagnosticError(CodeInvalid, diags)
	}
	var edited *hclwrite.File
	for i, block := range file.Body.(*hclsyntax.Body).Blocks {
		if block.Type != "module" {
			continue
		}
		if err := limits.block(block, content, 0); err != nil {
			return nil, err
		}
		source := constantString(block, "source")
		if source == "" {
			return nil, errorAt(CodeInvalid, block.DefRange(), "The source of a module must be plain text.")
		}
		local, err := redirect(source, constantString(block, "version"))
		if err != nil {
			return nil, err
		}
		if local == source {
			continue
		}
		if edited == nil {
			edited, _ = hclwrite.ParseConfig(content, name, hcl.InitialPos)
		}
		call := edited.Body().Blocks()[i].Body()
		call.SetAttributeValue("source", cty.StringVal(local))
		call.RemoveAttribute("version")
	}
	if edited == nil {
		return content, nil
	}
	return edited.Bytes(), nil
}

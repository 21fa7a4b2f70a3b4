package repo

import (
	"bytes"
	"path"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"

	"github.com/rigger/rigger/internal/blueprint"
	"github.com/rigger/rigger/internal/resource"
)

// KeepIgnoring writes into the files of a released resource what Rigger ignored for it, which plain Terraform would
// otherwise change back. Attributes are ADDRESS.PATH. Tags go by provider, and one that ends in * is a prefix.
func (f Files) KeepIgnoring(attributes []string, tags map[string][]string) {
	for name, content := range f {
		if path.Dir(name) != "." || !blueprint.IsCode(name) {
			continue
		}
		file, diags := hclwrite.ParseConfig(content, name, hcl.InitialPos)
		if diags.HasErrors() {
			continue // A blueprint is parsed when it is loaded, so this does not happen.
		}
		untouched := file.Bytes()
		for _, block := range file.Body().Blocks() {
			switch {
			case block.Type() == "resource":
				ignoreChanges(block, attributes)
			case block.Type() == "provider" && len(block.Labels()) == 1 && len(tags[block.Labels()[0]]) > 0:
				ignoreTags(block, tags[block.Labels()[0]])
			}
		}
		// Writing a file out also formats it, so one that gained nothing stays as its author saved it.
		if edited := file.Bytes(); !bytes.Equal(edited, untouched) {
			f[name] = edited
		}
	}
}

func ignoreChanges(block *hclwrite.Block, attributes []string) {
	var entries []byte
	for _, attribute := range attributes {
		if entry, ok := strings.CutPrefix(attribute, strings.Join(block.Labels(), ".")+"."); ok {
			entries = append(entries, "\n"+entry+","...)
		}
	}
	if entries == nil {
		return
	}
	lifecycle := block.Body().FirstMatchingBlock("lifecycle", nil)
	if lifecycle == nil {
		block.Body().AppendNewline()
		lifecycle = block.Body().AppendNewBlock("lifecycle", nil)
	}
	rest := []byte("]")
	if own := lifecycle.Body().GetAttribute("ignore_changes"); own != nil {
		var listed bool
		_, rest, listed = bytes.Cut(own.Expr().BuildTokens(nil).Bytes(), []byte("["))
		if !listed {
			return // It says all.
		}
	}
	// Parsed afresh, the list is indented with the rest of the file.
	source := slices.Concat([]byte("list = ["), entries, []byte("\n"), bytes.TrimSpace(rest), []byte("\n"))
	if list, diags := hclwrite.ParseConfig(source, "", hcl.InitialPos); !diags.HasErrors() {
		lifecycle.Body().SetAttributeRaw("ignore_changes", list.Body().GetAttribute("list").Expr().BuildTokens(nil))
	}
}

func ignoreTags(provider *hclwrite.Block, tags resource.TagPatterns) {
	tuple := func(texts []string) cty.Value {
		var values []cty.Value
		for _, text := range texts {
			values = append(values, cty.StringVal(text))
		}
		return cty.TupleVal(values)
	}
	keys, prefixes := tags.Split()
	provider.Body().AppendNewline()
	body := provider.Body().AppendNewBlock("ignore_tags", nil).Body()
	body.SetAttributeValue("keys", tuple(keys))
	body.SetAttributeValue("key_prefixes", tuple(prefixes))
}

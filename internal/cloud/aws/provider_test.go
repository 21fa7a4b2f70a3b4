package aws

import (
	"slices"
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/stretchr/testify/require"
	"github.com/zclconf/go-cty/cty"
	"pgregory.net/rapid"

	"github.com/rigger/rigger/internal/cloud"
)

func TestTagsStayText(t *testing.T) {
	text := rapid.OneOf(rapid.String(), rapid.SampledFrom([]string{"for", "null", `${file("x")}`, "%{ if true }", "$${a}", "$$${a}", "\"\n}"}))
	rapid.Check(t, func(t *rapid.T) {
		key, value := text.Draw(t, "key"), text.Draw(t, "value")
		source := new(Cloud).providerBlock(cloud.Target{Region: region, AccountID: "1"}, map[string]string{key: value})
		file, diags := hclsyntax.ParseConfig(source, "provider.tf", hcl.InitialPos)
		require.Empty(t, diags)
		body, _ := file.Body.(*hclsyntax.Body)
		tags, diags := defaultTags(body.Blocks[0]).Expr.Value(nil)
		require.Empty(t, diags)
		require.True(t, tags.RawEquals(cty.ObjectVal(map[string]cty.Value{key: cty.StringVal(value)})), string(source))
	})
}

func defaultTags(provider *hclsyntax.Block) *hclsyntax.Attribute {
	at := slices.IndexFunc(provider.Body.Blocks, func(nested *hclsyntax.Block) bool { return nested.Type == "default_tags" })
	return provider.Body.Blocks[at].Body.Attributes["tags"]
}

package generate

import (
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/stretchr/testify/require"
	"github.com/zclconf/go-cty/cty"
	"pgregory.net/rapid"

	"github.com/rigger/rigger/internal/adoption/inventory"
	"github.com/rigger/rigger/internal/cloud"
)

var nimbus = &cloud.Dialect{Conventions: &cloud.Conventions{}, IsID: func(text string) bool { return strings.HasPrefix(text, "net-") }}

func block(address, id string) *Block {
	objectType, _, _ := strings.Cut(address, ".")
	return &Block{Address: address, Object: &inventory.Object{Type: objectType, ID: id, Values: map[string]any{"id": id}}}
}

func TestAnyTextEvaluatesToItself(t *testing.T) {
	pieces := rapid.SliceOf(rapid.SampledFrom([]string{"net-1", "$", "%", "{", "}", "${", "%{", `"`, `\`, "\n", "\r", "for", "null", " ", "/", "é", "-", "~"}))
	scope := &hcl.EvalContext{Variables: map[string]cty.Value{
		"nimbus_net": cty.ObjectVal(map[string]cty.Value{"a": cty.ObjectVal(map[string]cty.Value{"id": cty.StringVal("net-1")})}),
	}}
	rapid.Check(t, func(t *rapid.T) {
		key, text := strings.Join(pieces.Draw(t, "key"), ""), strings.Join(pieces.Draw(t, "text"), "")
		user := block("nimbus_vm.a", "vm")
		code := format("x = " + newLinker(nimbus, []*Block{block("nimbus_net.a", "net-1"), user}).expression(user, "", map[string]any{key: text}) + "\n")
		file, diags := hclsyntax.ParseConfig([]byte(code), "main.tf", hcl.InitialPos)
		require.Empty(t, diags, code)
		value, diags := file.Body.(*hclsyntax.Body).Attributes["x"].Expr.Value(scope)
		require.Empty(t, diags, code)
		require.Equal(t, map[string]cty.Value{key: cty.StringVal(text)}, value.AsValueMap(), code)
	})
}

func TestReferencesCloseNoCircle(t *testing.T) {
	whole, part := block("nimbus_net.a", "net-1"), block("nimbus_net.b", "net-2")
	part.Parent = whole.Object
	l := newLinker(nimbus, []*Block{whole, part})
	require.Equal(t, `"net-1 net-2"`, l.text(whole, "", "net-1 net-2"))
	require.Equal(t, "nimbus_net.a.id", l.text(part, "", "net-1"))
	require.Equal(t, `"${nimbus_net.a.id}/x net-10"`, l.text(part, "", "net-1/x net-10"))
}

func TestNamesAreValidAndDistinct(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var blocks []*Block
		for _, title := range rapid.SliceOf(rapid.SampledFrom([]string{"", "a", "A", "a 2", "9", "網", "net-1", "ShopWorker", "-"})).Draw(t, "titles") {
			blocks = append(blocks, &Block{Object: &inventory.Object{Type: "nimbus_net", Tags: map[string]string{"Name": title}}})
		}
		name(nimbus, blocks)
		seen := map[string]bool{}
		for _, b := range blocks {
			require.Regexp(t, `^nimbus_net\.[a-z][a-z0-9_]*$`, b.Address)
			require.False(t, seen[b.Address])
			seen[b.Address] = true
		}
	})
}

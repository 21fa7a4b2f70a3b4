package blueprint

import (
	"errors"
	"maps"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
	"github.com/zclconf/go-cty/cty/function/stdlib"
)

// moduleFunctions adds to those of validations the ones with which modules tend to count and size their objects.
var moduleFunctions = func() map[string]function.Function {
	all := map[string]function.Function{
		"coalescelist": stdlib.CoalesceListFunc,
		"element":      stdlib.ElementFunc,
		"lookup":       lookupFunc,
		"range":        stdlib.RangeFunc,
		"slice":        stdlib.SliceFunc,
		"sort":         stdlib.SortFunc,
		"tobool":       stdlib.MakeToFunc(cty.Bool),
		"tomap":        stdlib.MakeToFunc(cty.Map(cty.DynamicPseudoType)),
		"zipmap":       stdlib.ZipmapFunc,
	}
	maps.Copy(all, functions)
	return all
}()

var anyArgument = &function.Parameter{
	Type: cty.DynamicPseudoType, AllowNull: true, AllowUnknown: true, AllowDynamicType: true,
}

// lookupFunc takes a default that is null, or none.
var lookupFunc = function.New(&function.Spec{
	Params:   []function.Parameter{{Type: cty.DynamicPseudoType}, {Type: cty.String}},
	VarParam: anyArgument,
	Type:     function.StaticReturnType(cty.DynamicPseudoType),
	Impl: func(args []cty.Value, _ cty.Type) (cty.Value, error) {
		entry, diags := hcl.Index(args[0], args[1], nil)
		switch {
		case !diags.HasErrors():
			return entry, nil
		case len(args) > 2:
			return args[2], nil
		}
		return cty.NilVal, errors.New("there is no such key")
	},
})

var unknownFunc = function.New(&function.Spec{
	VarParam: anyArgument,
	Type:     function.StaticReturnType(cty.DynamicPseudoType),
	Impl:     func([]cty.Value, cty.Type) (cty.Value, error) { return cty.DynamicVal, nil },
})

// standInsFor gives every function that an expression calls an unknown result. Inside try(), one that is missing
// would read as a failure.
func standInsFor(expr hclsyntax.Expression) map[string]function.Function {
	standIns := map[string]function.Function{}
	_ = hclsyntax.VisitAll(expr, func(node hclsyntax.Node) hcl.Diagnostics {
		if call, ok := node.(*hclsyntax.FunctionCallExpr); ok {
			standIns[call.Name] = unknownFunc
		}
		return nil
	})
	return standIns
}

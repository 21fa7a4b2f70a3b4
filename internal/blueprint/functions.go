package blueprint

import (
	"encoding/base64"
	"errors"
	"math/big"
	"net/netip"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/ext/tryfunc"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
	"github.com/zclconf/go-cty/cty/function/stdlib"
)

// functions holds the Terraform functions that validations may call in Go. Each must answer as Terraform's does, which
// rules out cty's own length, coalesce, lookup and replace.
var functions = map[string]function.Function{
	"abs":             stdlib.AbsoluteFunc,
	"alltrue":         quantifier(true),
	"anytrue":         quantifier(false),
	"base64encode":    base64EncodeFunc,
	"can":             tryfunc.CanFunc,
	"ceil":            stdlib.CeilFunc,
	"cidrhost":        cidrHostFunc,
	"coalesce":        coalesceFunc,
	"compact":         stdlib.CompactFunc,
	"concat":          stdlib.ConcatFunc,
	"contains":        stdlib.ContainsFunc,
	"distinct":        stdlib.DistinctFunc,
	"endswith":        textTest(strings.HasSuffix),
	"flatten":         stdlib.FlattenFunc,
	"floor":           stdlib.FloorFunc,
	"format":          stdlib.FormatFunc,
	"join":            stdlib.JoinFunc,
	"jsondecode":      stdlib.JSONDecodeFunc,
	"jsonencode":      stdlib.JSONEncodeFunc,
	"keys":            stdlib.KeysFunc,
	"length":          lengthFunc,
	"lower":           stdlib.LowerFunc,
	"max":             stdlib.MaxFunc,
	"merge":           stdlib.MergeFunc,
	"min":             stdlib.MinFunc,
	"regex":           stdlib.RegexFunc,
	"regexall":        stdlib.RegexAllFunc,
	"replace":         replaceFunc,
	"setintersection": stdlib.SetIntersectionFunc,
	"setsubtract":     stdlib.SetSubtractFunc,
	"setunion":        stdlib.SetUnionFunc,
	"split":           stdlib.SplitFunc,
	"startswith":      textTest(strings.HasPrefix),
	"strcontains":     textTest(strings.Contains),
	"substr":          stdlib.SubstrFunc,
	"tolist":          stdlib.MakeToFunc(cty.List(cty.DynamicPseudoType)),
	"tonumber":        stdlib.MakeToFunc(cty.Number),
	"toset":           stdlib.MakeToFunc(cty.Set(cty.DynamicPseudoType)),
	"tostring":        stdlib.MakeToFunc(cty.String),
	"trimprefix":      stdlib.TrimPrefixFunc,
	"trimspace":       stdlib.TrimSpaceFunc,
	"trimsuffix":      stdlib.TrimSuffixFunc,
	"try":             tryfunc.TryFunc,
	"upper":           stdlib.UpperFunc,
	"values":          stdlib.ValuesFunc,
}

var lengthFunc = define(cty.Number, []cty.Type{cty.DynamicPseudoType}, func(args []cty.Value) (cty.Value, error) {
	switch ty := args[0].Type(); {
	case ty == cty.String:
		return stdlib.Strlen(args[0])
	case ty.IsObjectType():
		return cty.NumberIntVal(int64(len(ty.AttributeTypes()))), nil
	}
	return stdlib.Length(args[0])
})

var base64EncodeFunc = define(cty.String, []cty.Type{cty.String}, func(args []cty.Value) (cty.Value, error) {
	return cty.StringVal(base64.StdEncoding.EncodeToString([]byte(args[0].AsString()))), nil
})

// replaceFunc takes a pattern between slashes for a regular expression.
var replaceFunc = define(cty.String, []cty.Type{
	cty.String, cty.String, cty.String,
}, func(args []cty.Value) (cty.Value, error) {
	if pattern := args[1].AsString(); len(pattern) > 1 && pattern[0] == '/' && pattern[len(pattern)-1] == '/' {
		return stdlib.RegexReplace(args[0], cty.StringVal(pattern[1:len(pattern)-1]), args[2])
	}
	return stdlib.Replace(args[0], args[1], args[2])
})

// coalesceFunc skips empty strings as well as nulls.
var coalesceFunc = function.New(&function.Spec{
	VarParam: stdlib.CoalesceFunc.VarParam(),
	Type:     stdlib.CoalesceFunc.ReturnTypeForValues,
	Impl: func(args []cty.Value, _ cty.Type) (cty.Value, error) {
		args = slices.Clone(args)
		for i, arg := range args {
			if arg.RawEquals(cty.StringVal("")) {
				args[i] = cty.NullVal(cty.String)
			}
		}
		return stdlib.Coalesce(args...)
	},
})

var cidrHostFunc = define(cty.String, []cty.Type{cty.String, cty.Number}, func(args []cty.Value) (cty.Value, error) {
	prefix, err := netip.ParsePrefix(args[0].AsString())
	if err != nil {
		return cty.NilVal, err
	}
	base := prefix.Masked().Addr().AsSlice()
	size := new(big.Int).Lsh(big.NewInt(1), uint(prefix.Addr().BitLen()-prefix.Bits()))
	host, accuracy := args[1].AsBigFloat().Int(nil)
	if host != nil && host.Sign() < 0 {
		host.Add(host, size)
	}
	if accuracy != big.Exact || host.Sign() < 0 || host.Cmp(size) >= 0 {
		return cty.NilVal, errors.New("the prefix has no such host")
	}
	address, _ := netip.AddrFromSlice(host.Add(host, new(big.Int).SetBytes(base)).FillBytes(base))
	return cty.StringVal(address.String()), nil
})

// quantifier returns alltrue or anytrue, by the answer that it gives for an empty list.
func quantifier(empty bool) function.Function {
	return define(cty.Bool, []cty.Type{cty.List(cty.Bool)}, func(args []cty.Value) (cty.Value, error) {
		if !args[0].IsWhollyKnown() {
			return cty.UnknownVal(cty.Bool), nil
		}
		decided := slices.ContainsFunc(args[0].AsValueSlice(), func(item cty.Value) bool {
			return item.RawEquals(cty.True) != empty
		})
		return cty.BoolVal(decided != empty), nil
	})
}

func textTest(test func(text, part string) bool) function.Function {
	return define(cty.Bool, []cty.Type{cty.String, cty.String}, func(args []cty.Value) (cty.Value, error) {
		return cty.BoolVal(test(args[0].AsString(), args[1].AsString())), nil
	})
}

func define(result cty.Type, parameters []cty.Type, call func([]cty.Value) (cty.Value, error)) function.Function {
	spec := &function.Spec{
		Type: function.StaticReturnType(result),
		Impl: func(args []cty.Value, _ cty.Type) (cty.Value, error) { return call(args) },
	}
	for _, ty := range parameters {
		spec.Params = append(spec.Params, function.Parameter{Type: ty})
	}
	return function.New(spec)
}

package bounded

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
)

const (
	bytesPerStep = 64
	// pairsPerStep prices what compares every item with every other, as finding a common type for them does.
	pairsPerStep = 128
	// maxExponent, of two, is far past any number in use. Writing out 1e999999999 in digits would take hours.
	maxExponent = 4096
	tooMuch     = maxSteps + 1
)

// Charge spends a value's size. With numeric, text counts as the number that it spells.
func (w *Work) Charge(value cty.Value, numeric bool) {
	w.steps++
	if w.Spent() || !value.IsKnown() || value.IsNull() {
		return
	}
	switch kind := value.Type(); {
	case kind == cty.String:
		w.steps += len(value.AsString()) / bytesPerStep
		if !numeric {
			return
		}
		if number, err := cty.ParseNumberVal(value.AsString()); err == nil {
			w.Charge(number, false)
		}
	case kind == cty.Number:
		if exponent := value.AsBigFloat().MantExp(nil); exponent > maxExponent || exponent < -maxExponent {
			w.steps += tooMuch
		}
	case value.CanIterateElements():
		if kind.IsTupleType() || kind.IsObjectType() {
			w.steps += value.LengthInt() * value.LengthInt() / pairsPerStep
		}
		for items := value.ElementIterator(); !w.Spent() && items.Next(); {
			key, item := items.Element()
			if key.Type() == cty.String && key.IsKnown() && !key.IsNull() {
				w.steps += len(key.AsString()) / bytesPerStep
			}
			w.Charge(item, numeric)
		}
	}
}

// takesNumbers names the functions that read text as a number.
var takesNumbers = map[string]bool{
	"abs": true, "ceil": true, "cidrhost": true, "floor": true, "format": true, "max": true, "min": true,
}

// amplifiers gives the steps of each function that can take far more than the size of its arguments.
var amplifiers = map[string]func(args []cty.Value) int{
	"distinct": func(args []cty.Value) int { return lengthOf(args[0]) * lengthOf(args[0]) / 8 },
	"format":   formatSteps,
	"join": func(args []cty.Value) (steps int) {
		for _, list := range args[1:] {
			steps += lengthOf(args[0]) * lengthOf(list) / bytesPerStep
		}
		return steps
	},
	"jsondecode": func(args []cty.Value) int {
		depth, values := measureJSON([]byte(textOf(args[0])))
		return values + depth*lengthOf(args[0])/8 + depth*depth
	},
	"regex":    searchSteps,
	"regexall": func(args []cty.Value) int { return searchSteps(args) + lengthOf(args[1]) },
	"replace": func(args []cty.Value) int {
		return searchSteps(args) + (lengthOf(args[0])+1)*lengthOf(args[2])/bytesPerStep
	},
	"split": func(args []cty.Value) int { return strings.Count(textOf(args[1]), textOf(args[0])) },
}

// searchSteps is for a text and a pattern, in either order.
func searchSteps(args []cty.Value) int {
	return lengthOf(args[0])*lengthOf(args[1])/bytesPerStep + min(lengthOf(args[0]), lengthOf(args[1]))
}

var (
	formatVerb = regexp.MustCompile(`%[^a-zA-Z%]*`)
	digits     = regexp.MustCompile(`\d+`)
)

// formatSteps counts that every verb may repeat the arguments, and pad them to its width.
func formatSteps(args []cty.Value) (steps int) {
	var arguments Work
	for _, arg := range args[1:] {
		arguments.Charge(arg, false)
	}
	for _, verb := range formatVerb.FindAllString(textOf(args[0]), tooMuch) {
		steps += arguments.steps + 1
		for _, number := range digits.FindAllString(verb, -1) {
			width, _ := strconv.Atoi(number) // One that is out of range gives the largest there is.
			steps += min(width, tooMuch)
		}
	}
	return steps
}

// prepaid returns a function that charges its steps first, and gives an unknown value if they are too many.
func (w *Work) prepaid(inner function.Function, steps func([]cty.Value) int) function.Function {
	return function.New(&function.Spec{
		Params:   inner.Params(),
		VarParam: inner.VarParam(),
		// Some functions do their work to find their type.
		Type: func(args []cty.Value) (cty.Type, error) {
			w.steps += steps(args)
			if w.Spent() {
				return cty.DynamicPseudoType, nil
			}
			return inner.ReturnTypeForValues(args)
		},
		Impl: func(args []cty.Value, _ cty.Type) (cty.Value, error) {
			if w.Spent() {
				return cty.DynamicVal, nil
			}
			return inner.Call(args)
		},
	})
}

func textOf(value cty.Value) string {
	if value.Type() != cty.String || !value.IsKnown() || value.IsNull() {
		return ""
	}
	return value.AsString()
}

// lengthOf returns the bytes of a text, or the items of a collection.
func lengthOf(value cty.Value) int {
	if value.IsKnown() && !value.IsNull() && value.CanIterateElements() {
		return value.LengthInt()
	}
	return len(textOf(value))
}

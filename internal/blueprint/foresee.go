package blueprint

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strconv"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

const (
	maxForeseen = 2000 // Limit: objects of a resource whose cost is estimated without a plan.
	// maxQuantity is far past any size that a cloud sells, and keeps a cost finite.
	maxQuantity = 1e12
)

// Question asks which objects a module would make.
type Question struct {
	Facts  Reserved
	Inputs map[string]any
	// Unknown names the inputs whose values are not to be had. Sensitive ones always count so.
	Unknown []string
	// Detailed picks the types whose arguments are worked out, and whose objects must be counted.
	Detailed func(objectType string) bool
	// Untold stands among the arguments for whatever only a plan can tell.
	Untold any
}

// Foreseen is an object as its resource block asks for it, without what the provider would fill in.
type Foreseen struct {
	Address, Type string
	// Arguments has nested blocks as lists. Text that spells a number or a boolean is given as that.
	Arguments map[string]any
}

// Foresee evaluates the module's resource blocks without Terraform. whole is false if some detailed objects may be
// missing: a count depends on what is unknown, some code cannot be read, or the work is too much.
func (b *Blueprint) Foresee(q Question) (objects []Foreseen, whole bool) {
	// The library that evaluates expressions panics on some rare mixtures of types.
	defer func() {
		if recover() != nil {
			objects, whole = nil, false
		}
	}()
	root := b.evaluate(b.variablesFor(q))
	f := &foresight{Question: q, whole: !b.hasUnreadCode()}
	f.module(root, "", true)
	return f.objects, f.whole && !root.work.Spent()
}

func (b *Blueprint) variablesFor(q Question) map[string]cty.Value {
	given, values, _ := b.read(q.Inputs)
	if values == nil {
		return nil
	}
	for _, name := range b.reserved {
		values[name], _ = toCty(q.Facts.values()[name]) // It is text or a boolean.
	}
	for _, v := range slices.Concat(b.Variables, b.closed) {
		_, isGiven := given[v.Name]
		switch {
		case v.Sensitive || slices.Contains(q.Unknown, v.Name):
			values[v.Name] = cty.DynamicVal
		case v.preset && !isGiven:
			values[v.Name] = v.typed(b.fill(v.Default, q.Facts))
		}
	}
	return values
}

// foresight collects the objects.
type foresight struct {
	Question
	objects []Foreseen
	whole   bool
}

// module adds the objects of one call. counted is false if nobody can tell how many such calls there are.
func (f *foresight) module(m *moduleRun, prefix string, counted bool) {
	if m == nil {
		f.whole = false
		return
	}
	for _, block := range m.blocks {
		copies, known := m.copiesOf(block.Body)
		for _, one := range copies {
			m.work.Charge(cty.True, false)
			if m.work.Spent() || len(f.objects) >= maxForeseen {
				f.whole = false
				return
			}
			if block.Type == "module" {
				f.module(m.called(block, one.bound), prefix+"module."+block.Labels[0]+one.key+".", counted && known)
				continue
			}
			object := Foreseen{Address: prefix + block.Labels[0] + "." + block.Labels[1] + one.key, Type: block.Labels[0]}
			if f.Detailed(object.Type) {
				object.Arguments, f.whole = f.arguments(m, block.Body, one.bound), f.whole && counted && known
			}
			f.objects = append(f.objects, object)
		}
	}
}

// blockCopy is one of the objects or calls that a block stands for. key is its part of the address.
type blockCopy struct {
	key   string
	bound bindings
}

// copiesOf follows a block's count or for_each. If that is not known, it returns one copy.
func (m *moduleRun) copiesOf(body *hclsyntax.Body) (copies []blockCopy, known bool) {
	switch {
	case body.Attributes["count"] != nil:
		count, isNumber := plain(m.argument(body, "count", nil), nil).(float64)
		if !isNumber || count > maxForeseen {
			return []blockCopy{{}}, false
		}
		for i := range int64(count) {
			index := cty.ObjectVal(map[string]cty.Value{"index": cty.NumberIntVal(i)})
			copies = append(copies, blockCopy{"[" + strconv.FormatInt(i, 10) + "]", bindings{"count": index}})
		}
	case body.Attributes["for_each"] != nil:
		items, listed := itemsOf(m.argument(body, "for_each", nil))
		for _, item := range items {
			key := item.GetAttr("key")
			if key.Type() != cty.String || key.IsNull() || len(key.AsString()) > maxLabel {
				return []blockCopy{{}}, false
			}
			copies = append(copies, blockCopy{"[" + strconv.Quote(key.AsString()) + "]", bindings{"each": item}})
		}
		if !listed {
			return []blockCopy{{}}, false
		}
	default:
		copies = []blockCopy{{}}
	}
	return copies, true
}

// itemsOf returns the key and the value of each item that a for_each gives.
func itemsOf(collection cty.Value) (items []cty.Value, known bool) {
	// Unknown members of a set may turn out to be the same.
	vague := !collection.IsKnown() || collection.Type().IsSetType() && !collection.IsWhollyKnown()
	if vague || collection.IsNull() || !collection.CanIterateElements() {
		return nil, false
	}
	for all := collection.ElementIterator(); all.Next(); {
		key, value := all.Element()
		items = append(items, cty.ObjectVal(map[string]cty.Value{"key": key, "value": value}))
	}
	return items, true
}

func (f *foresight) arguments(m *moduleRun, body *hclsyntax.Body, bound bindings) map[string]any {
	m.work.Charge(cty.True, false)
	arguments := map[string]any{}
	if m.work.Spent() {
		return arguments
	}
	for name, attribute := range body.Attributes {
		if name != "count" && name != "for_each" {
			arguments[name] = plain(m.value(attribute.Expr, bound), f.Untold)
		}
	}
	for _, block := range body.Blocks {
		name, blocks, known := f.nested(m, block, bound)
		earlier, isList := arguments[name].([]any)
		if known && (isList || arguments[name] == nil) {
			arguments[name] = append(earlier, blocks...)
		} else {
			arguments[name] = f.Untold
		}
	}
	return arguments
}

// nested returns the name and the arguments of the blocks that one stands for, which are many if it is dynamic.
func (f *foresight) nested(m *moduleRun, block *hclsyntax.Block, bound bindings) (_ string, blocks []any, known bool) {
	if block.Type != "dynamic" || len(block.Labels) != 1 || len(block.Body.Blocks) != 1 {
		return block.Type, []any{f.arguments(m, block.Body, bound)}, true
	}
	name, iterator := block.Labels[0], ""
	if named := block.Body.Attributes["iterator"]; named != nil {
		iterator = hcl.ExprAsKeyword(named.Expr)
	}
	items, known := itemsOf(m.argument(block.Body, "for_each", bound))
	for _, item := range items {
		m.work.Charge(item, false)
		inner := bindings{}
		maps.Copy(inner, bound)
		inner[cmp.Or(iterator, name)] = item
		blocks = append(blocks, f.arguments(m, block.Body.Blocks[0].Body, inner))
	}
	return name, blocks, known
}

// plain returns a value as a plan would have it. There is no schema to say which texts the provider reads as numbers
// or booleans, so all that can be are.
func plain(value cty.Value, untold any) any {
	switch kind := value.Type(); {
	case !value.IsKnown():
		return untold
	case value.IsNull():
		return nil
	case kind == cty.Bool:
		return value.True()
	case kind == cty.Number:
		number, _ := value.AsBigFloat().Float64()
		if math.Abs(number) > maxQuantity {
			return untold
		}
		return number
	case kind == cty.String:
		return textAsPlanned(value.AsString(), untold)
	case kind.IsObjectType() || kind.IsMapType():
		entries := map[string]any{}
		for key, entry := range value.AsValueMap() {
			entries[key] = plain(entry, untold)
		}
		return entries
	}
	var items []any
	for _, item := range value.AsValueSlice() {
		items = append(items, plain(item, untold))
	}
	return items
}

func textAsPlanned(text string, untold any) any {
	number, err := strconv.ParseFloat(text, 64)
	switch {
	case len(text) > maxLabel:
		return untold
	case text == "true" || text == "false":
		return text == "true"
	case err == nil && math.Abs(number) <= maxQuantity:
		return number
	}
	return text
}

package blueprint

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"
)

// address is the way through module calls to a resource or to another call.
type address []segment

// segment is module.NAME or TYPE.NAME, with its key in brackets if it has one.
type segment struct{ name, key string }

// firstKey is what Terraform itself adds or drops when a resource gains or loses its count.
const firstKey = "[0]"

// parseAddress returns nil for a text that is no address.
func parseAddress(text string) address {
	steps, diags := hclsyntax.ParseTraversalAbs([]byte(text), "", hcl.InitialPos)
	if diags.HasErrors() {
		return nil
	}
	return addressOf(steps)
}

func addressOf(steps hcl.Traversal) (found address) {
	var kind string
	for _, step := range steps {
		switch step := step.(type) {
		case hcl.TraverseRoot:
			kind = step.Name
		case hcl.TraverseAttr:
			if kind == "" {
				kind = step.Name
				continue
			}
			found, kind = append(found, segment{name: kind + "." + step.Name}), ""
		case hcl.TraverseIndex:
			if kind != "" || step.Key.IsNull() || step.Key.Type() != cty.String && step.Key.Type() != cty.Number {
				return nil
			}
			found[len(found)-1].key = "[" + string(hclwrite.TokensForValue(step.Key).Bytes()) + "]"
		}
	}
	if kind != "" {
		return nil
	}
	return found
}

func (a address) String() string {
	parts := make([]string, len(a))
	for i, segment := range a {
		parts[i] = segment.name + segment.key
	}
	return strings.Join(parts, ".")
}

// block returns the address without its keys.
func (a address) block() string {
	names := make([]string, len(a))
	for i, segment := range a {
		names[i] = segment.name
	}
	return strings.Join(names, ".")
}

func (a address) last() segment { return a[len(a)-1] }

func (a address) objectType() string {
	objectType, _, _ := strings.Cut(a.last().name, ".")
	return objectType
}

// repetition is the argument, if any, that gives a block several instances.
type repetition string

const (
	single  repetition = "single"
	counted repetition = "count"
	keyed   repetition = "for_each"
)

func (s segment) repetition() repetition {
	switch {
	case s.key == "":
		return single
	case strings.HasPrefix(s.key, `["`):
		return keyed
	}
	return counted
}

// readRepetition records a resource block or a module call.
func (b *Blueprint) readRepetition(name string, block *hclsyntax.Block) {
	if b.repetitions == nil {
		b.repetitions = map[string]repetition{}
	}
	b.repetitions[name] = single
	for _, argument := range []repetition{counted, keyed} {
		if block.Body.Attributes[string(argument)] != nil {
			b.repetitions[name] = argument
		}
	}
}

// place returns an object's address as the module has it, or nil if the module has no such block or none with such
// keys. Whether the inputs ask for that very key is not known here.
func (b *Blueprint) place(at address) address {
	at = slices.Clone(at)
	last := &at[len(at)-1]
	switch repeats := b.repetitions[at.block()]; {
	case repeats == counted && last.key == "":
		last.key = firstKey
	case repeats == single && last.key == firstKey:
		last.key = ""
	}
	for i, segment := range at {
		if b.repetitions[at[:i+1].block()] != segment.repetition() {
			return nil
		}
	}
	return at
}

// Places reports whether the module has a block for the object at an address, or moves the object to one.
func (b *Blueprint) Places(object string) bool {
	at := parseAddress(object)
	return at == nil || b.place(b.moved(at)) != nil
}

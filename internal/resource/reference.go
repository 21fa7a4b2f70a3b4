package resource

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"
)

// CodeBrokenReference means that an output that the resource refers to has gone. It also warns whoever takes one away.
// Next step: refer to another output, or end the reference and keep the value.
const CodeBrokenReference = "broken_reference"

// BrokenReferences names the inputs whose references lead to no output any more.
func (r *Resource) BrokenReferences() (inputs []string) {
	for _, input := range slices.Sorted(maps.Keys(r.Watch.Broken)) {
		if r.References[input] == r.Watch.Broken[input] {
			inputs = append(inputs, input)
		}
	}
	return inputs
}

// KeepingFlags returns the flags of an apply that ends the references of some inputs and keeps their values. A value
// that is secret or long is left for the reader to fill in.
func KeepingFlags(names []string, inputs map[string]any) string {
	const longest = 200
	var flags []string
	for _, name := range names {
		text, isText := inputs[name].(string)
		if !isText {
			encoded, _ := json.Marshal(inputs[name]) // It was decoded from JSON, so it encodes.
			text = string(encoded)
		}
		if inputs[name] == nil || len(text) > longest || strings.ContainsAny(text, "'\n") {
			text = "VALUE"
		}
		flags = append(flags, "--ref "+name+"= --set '"+name+"="+text+"'")
	}
	return strings.Join(flags, " ")
}

package blueprint

import (
	"bytes"
	"errors"
	"maps"
	"reflect"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/rigger/rigger/internal/resource"
)

// ReadEdit compares two versions of a terraform.tfvars, and refuses a later one that sets a sensitive input or changes
// a reserved variable. If the earlier is nil or cannot be parsed, the current inputs stand in for it.
func (b *Blueprint) ReadEdit(before, after []byte, current map[string]any, reserved Reserved) (*resource.Edit, error) {
	inputs, fixed, err := b.parseTFVars(after)
	if err != nil {
		return nil, err
	}
	edit := &resource.Edit{Before: current, After: inputs, File: TFVarsFile, Lines: assignmentLines(after)}
	if earlier, wasFixed, err := b.parseTFVars(before); before != nil && err == nil {
		edit.Before, _ = b.Split(earlier)
		// A branch may be older than the latest change of a reserved variable.
		maps.DeleteFunc(fixed, func(name string, value any) bool {
			return value != nil && reflect.DeepEqual(wasFixed[name], value)
		})
	}
	if refusal, ok := errors.AsType[*resource.Error](reserved.Verify(fixed)); ok {
		return nil, edit.Locate(refusal)
	}
	if _, sensitive := b.Split(inputs); len(sensitive) > 0 {
		name := slices.Min(slices.Collect(maps.Keys(sensitive)))
		return nil, edit.Locate(resource.Invalid(field(name),
			"The input %s is sensitive, so it cannot be set in a repository.", name).
			WithHint("Remove the line, treat the value as exposed, and set a new one in the portal or with rigger apply."))
	}
	return edit, nil
}

// parseTFVars is ParseTFVars, with the reserved variables that the manifest lists among the inputs.
func (b *Blueprint) parseTFVars(content []byte) (inputs, reserved map[string]any, err error) {
	inputs, reserved, err = ParseTFVars(content)
	for name, value := range reserved {
		if b.lists(name) {
			inputs[name] = value
			delete(reserved, name)
		}
	}
	return inputs, reserved, err
}

// assignmentLines takes a file that ParseTFVars has accepted, and counts lines as it does.
func assignmentLines(content []byte) map[string]int {
	text, _ := plainText(content)
	file, _ := hclsyntax.ParseConfig(append(bytes.ReplaceAll(text, []byte("\r"), []byte("\n")), '\n'),
		TFVarsFile, hcl.InitialPos)
	lines := map[string]int{}
	for name, attribute := range file.Body.(*hclsyntax.Body).Attributes {
		lines[name] = attribute.NameRange.Start.Line
	}
	return lines
}

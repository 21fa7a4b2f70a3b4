package compare

import (
	"maps"
	"slices"
	"strings"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/rigger/rigger/internal/cloud"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/statefile"
)

// ListsAsLeft returns, whole, each list of blocks in which a run has changed something. A plan goes item by item, but
// a check sees a set whole, and must know it for the run's work.
func ListsAsLeft(done []resource.Change, objects []*tfjson.ResourceChange) (lists []resource.Change) {
	for _, change := range done {
		at := slices.IndexFunc(objects, func(raw *tfjson.ResourceChange) bool { return raw.Address == change.Address })
		if at < 0 || change.Action == resource.Create {
			continue
		}
		raw := objects[at].Change
		actual, _ := raw.Before.(map[string]any)
		wholes := map[string]resource.AttributeChange{}
		for _, attribute := range change.Attributes {
			name := resource.ListOf(attribute.Path)
			wholes[name] = resource.AttributeChange{Path: name, After: actual[name]}
			if hides(raw.BeforeSensitive, name) || hides(raw.AfterSensitive, name) {
				wholes[name] = resource.AttributeChange{Path: name, Sensitive: true}
			}
		}
		delete(wholes, "")
		change.Attributes, change.RuleLists = slices.Collect(maps.Values(wholes)), nil
		lists = append(lists, change)
	}
	return lists
}

// LastApplied keeps the outputs of the last apply that succeeded, except where one that was read since tells of the
// objects as they are: a new address, one that has gone, or the id of a replacement.
func LastApplied(applied, read map[string]any, objects []statefile.Object) map[string]any {
	outputs := map[string]any{}
	maps.Copy(outputs, applied)
	for name, value := range read {
		text, isText := value.(string)
		was, _ := applied[name].(string)
		tells := slices.ContainsFunc(objects, func(object statefile.Object) bool {
			replaced := strings.Contains(text, object.ID) && !strings.Contains(was, object.ID)
			return replaced || slices.Contains(cloud.Texts(object.Attributes), text)
		})
		if isText && (tells || text == "") {
			outputs[name] = value
		}
	}
	return outputs
}

// AccountsFor reports whether an output is a text that one of some objects has, or that holds the id of one.
func AccountsFor(objects []statefile.Object, value any) bool {
	output, isText := value.(string)
	return isText && slices.ContainsFunc(objects, func(object statefile.Object) bool {
		named := object.ID != "" && strings.Contains(output, object.ID)
		return named || slices.Contains(cloud.Texts(object.Attributes), output)
	})
}

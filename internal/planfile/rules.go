package planfile

import (
	"reflect"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/rigger/rigger/internal/resource"
)

// ruleLists gives whole each list of a security group's rules that changes. The diff goes by position, where one new
// rule looks like a change to all that sort after it. A list with an unknown or a sensitive part is left to the diff.
func ruleLists(objectType string, change *tfjson.Change) (lists []resource.AttributeChange) {
	if change.After == nil || change.BeforeSensitive == true || change.AfterSensitive == true {
		return nil
	}
	for _, name := range resource.RuleLists(objectType) {
		before, after := member(change.Before, name), member(change.After, name)
		masks := []any{
			member(change.AfterUnknown, name), member(change.BeforeSensitive, name), member(change.AfterSensitive, name),
		}
		if !Covers(masks) && !reflect.DeepEqual(before, after) {
			lists = append(lists, resource.AttributeChange{Path: name, Before: before, After: after})
		}
	}
	return lists
}

package planfile

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclwrite"
	tfjson "github.com/hashicorp/terraform-json"
	"github.com/zclconf/go-cty/cty"

	"github.com/rigger/rigger/internal/resource"
)

// node is one place in an object before and after a change. The masks mirror the values' shape, with true at and
// above every place that they cover.
type node struct {
	labels resource.Labelling
	// steps holds the attribute names and map keys (string) and the indexes (int) that lead here.
	steps                          []any
	before, after                  any
	unknown, hideBefore, hideAfter any
}

// diff lists the attributes that a reviewer needs to see.
func diff(labels resource.Labelling, change *tfjson.Change, action resource.ChangeAction) []resource.AttributeChange {
	root := node{
		labels: labels,
		before: change.Before, after: change.After,
		unknown: change.AfterUnknown, hideBefore: change.BeforeSensitive, hideAfter: change.AfterSensitive,
	}
	children := root.children()
	if action == resource.Delete || action == resource.Import {
		children = []node{root.child("id")}
	}
	var all []resource.AttributeChange
	for _, child := range children {
		all = append(all, child.differences(change.ReplacePaths)...)
	}
	paths := map[string]bool{}
	for _, a := range all {
		paths[a.Path] = true
	}
	showDefaults(labels, all)
	return slices.DeleteFunc(all, func(a resource.AttributeChange) bool {
		// A tag is shown in the first attribute that has it.
		name, _, _ := strings.Cut(a.Path, "[")
		if at := slices.Index(labels.Attributes, name); at > 0 &&
			slices.ContainsFunc(labels.Attributes[:at], func(first string) bool { return paths[first+a.Path[len(name):]] }) {
			return true
		}
		// Most attributes of a new object are unknown, which tells nothing.
		return a.Unknown && !a.ForcesReplacement && action != resource.Update
	})
}

// showDefaults gives a tag that leaves the module's own the value that the provider then puts in its place.
func showDefaults(labels resource.Labelling, attributes []resource.AttributeChange) {
	for _, derived := range attributes {
		if !labels.Derived(derived.Path) || !strings.Contains(derived.Path, "[") {
			continue
		}
		given := labels.Given() + derived.Path[strings.Index(derived.Path, "["):]
		for i, attribute := range attributes {
			if attribute.Path == given && attribute.After == nil && !attribute.Sensitive {
				attributes[i].After = derived.After
			}
		}
	}
}

func (n node) differences(replacePaths []any) []resource.AttributeChange {
	unknown := n.unknown == true
	if !Covers(n.unknown) && (reflect.DeepEqual(n.before, n.after) || !n.mapEntry() && empty(n.before) && empty(n.after)) {
		return nil
	}
	if n.hideBefore != true && n.hideAfter != true && !unknown && (composite(n.before) || composite(n.after)) {
		var all []resource.AttributeChange
		for _, child := range n.children() {
			all = append(all, child.differences(replacePaths)...)
		}
		return all
	}
	change := resource.AttributeChange{
		Path:              n.path(),
		Unknown:           Covers(n.unknown),
		Sensitive:         Covers(n.hideBefore) || Covers(n.hideAfter),
		ForcesReplacement: slices.ContainsFunc(replacePaths, n.overlaps),
	}
	if !change.Sensitive {
		change.Before = n.before
		if !change.Unknown {
			change.After = n.after
		}
	}
	return []resource.AttributeChange{change}
}

func (n node) children() []node {
	names, length := map[string]any{}, 0
	for _, value := range []any{n.before, n.after, n.unknown} {
		switch value := value.(type) {
		case map[string]any:
			maps.Copy(names, value)
		case []any:
			length = max(length, len(value))
		}
	}
	var children []node
	for _, name := range slices.Sorted(maps.Keys(names)) {
		children = append(children, n.child(name))
	}
	for i := range length {
		children = append(children, n.child(i))
	}
	return children
}

func (n node) child(step any) node {
	// The provider copies tags into other attributes without their sensitivity.
	masked := step
	if name, _ := step.(string); n.labels.Derived(name) &&
		(Covers(member(n.hideBefore, n.labels.Given())) || Covers(member(n.hideAfter, n.labels.Given()))) {
		masked = n.labels.Given()
	}
	return node{
		labels: n.labels,
		steps:  append(slices.Clone(n.steps), step),
		before: member(n.before, step), after: member(n.after, step), unknown: member(n.unknown, step),
		hideBefore: member(n.hideBefore, masked), hideAfter: member(n.hideAfter, masked),
	}
}

// mapEntry tells a map's key from an attribute. The provider's nested blocks are lists, so only a key follows a name.
func (n node) mapEntry() bool {
	if len(n.steps) < 2 {
		return false
	}
	_, afterName := n.steps[len(n.steps)-2].(string)
	_, named := n.steps[len(n.steps)-1].(string)
	return afterName && named
}

// path spells the place as HCL does.
func (n node) path() string {
	var path []byte
	for i, step := range n.steps {
		name, named := step.(string)
		switch {
		case !named:
			path = fmt.Appendf(path, "[%d]", step)
		case i == 0:
			path = append(path, name...)
		case node{steps: n.steps[:i+1]}.mapEntry():
			path = fmt.Appendf(path, "[%s]", hclwrite.TokensForValue(cty.StringVal(name)).Bytes())
		default:
			path = fmt.Appendf(path, ".%s", name)
		}
	}
	return string(path)
}

// overlaps reports whether the place lies on or under a path from replace_paths, or holds it.
func (n node) overlaps(path any) bool {
	steps, _ := path.([]any)
	for i := range min(len(steps), len(n.steps)) {
		if fmt.Sprint(steps[i]) != fmt.Sprint(n.steps[i]) {
			return false
		}
	}
	return len(steps) > 0
}

func member(value, step any) any {
	switch step := step.(type) {
	case string:
		object, _ := value.(map[string]any)
		return object[step]
	case int:
		if list, _ := value.([]any); step < len(list) {
			return list[step]
		}
	}
	return nil
}

// Covers reports whether a mask holds true anywhere.
func Covers(mask any) bool {
	switch mask := mask.(type) {
	case []any:
		return slices.ContainsFunc(mask, Covers)
	case map[string]any:
		return slices.ContainsFunc(slices.Collect(maps.Values(mask)), Covers)
	}
	return mask == true
}

// composite reports whether a value is compared part by part. A list of plain values reads better whole.
func composite(value any) bool {
	if list, ok := value.([]any); ok {
		return slices.ContainsFunc(list, composite)
	}
	_, ok := value.(map[string]any)
	return ok
}

// empty reports whether a value is one of the provider's several spellings of "not set".
func empty(value any) bool {
	switch value := value.(type) {
	case []any:
		return len(value) == 0
	case map[string]any:
		return len(value) == 0
	}
	return value == nil || value == ""
}

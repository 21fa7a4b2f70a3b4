package blueprint

import (
	"bytes"
	"maps"
	"path"
	"reflect"
	"regexp"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/rigger/rigger/internal/resource"
)

// placeName matches the name of an argument, an input or an attribute that says where an object is to be.
var placeName = regexp.MustCompile(`(?i)(^|[_-])(zones?|azs?|locations?|subnetwork)($|[_-])`)

// CheckPlaces refuses an input that puts an object in a zone, or on a subnetwork, of another region than the
// resource's. It judges only what differs from before, so that what exists can always be changed and destroyed.
func (b *Blueprint) CheckPlaces(region string, before, after map[string]any) error {
	var found problems
	for _, v := range b.Variables {
		if v.Name == b.Vendor().Labels.Given() || reflect.DeepEqual(before[v.Name], after[v.Name]) {
			continue
		}
		for _, text := range textsIn(after[v.Name], false) {
			there := b.strayRegion(text, v.Name, region, after)
			if there == "" || slices.Contains(textsIn(before[v.Name], false), text) {
				continue
			}
			refusal := resource.Invalid(field(v.Name),
				"%.200s is in %s, and this resource is in %s.", text.text, there, region)
			if v.Sensitive {
				refusal = resource.Invalid(field(v.Name), "The input %s names a place outside %s.", v.Name, region)
			}
			found.add(refusal.WithHint("Name one in %s.", region))
			break
		}
	}
	if found != nil {
		return found
	}
	return nil
}

// strayRegion returns the other region in which a text would put an object, if the module cannot work there.
func (b *Blueprint) strayRegion(text inputText, input, region string, inputs map[string]any) string {
	there := b.Vendor().RegionAround(text.text)
	if there == "" || there == region || !b.Vendor().HasRegion(region) {
		return ""
	}
	if !text.placing && !b.placingNames()[input] {
		return ""
	}
	// A module that is told of a second region, as for a replica, has a use for that region's zones.
	told := slices.ContainsFunc(textsIn(inputs, false), func(other inputText) bool {
		return resource.Fold(other.text) == there
	})
	if told || b.configures(there) {
		return ""
	}
	return there
}

// inputText is a string or a key in an input. It is placing if it lies under an attribute such as zone.
type inputText struct {
	text    string
	placing bool
}

func textsIn(value any, placing bool) (texts []inputText) {
	switch value := value.(type) {
	case string:
		texts = append(texts, inputText{value, placing})
	case []any:
		for _, item := range value {
			texts = append(texts, textsIn(item, placing)...)
		}
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			texts = append(texts, inputText{key, placing})
			texts = append(texts, textsIn(value[key], placing || placeName.MatchString(key))...)
		}
	}
	return texts
}

// configures reports whether the module's code sets a region argument to that region, or has it as a default.
func (b *Blueprint) configures(region string) bool {
	quoted := []byte(`= "` + region + `"`)
	for name, code := range b.Files {
		if path.Ext(name) == ".tf" && bytes.Contains(code, quoted) {
			return true
		}
	}
	return false
}

// placingNames returns the variables and locals whose values reach an argument such as availability_zone. It goes by
// names alone, which also follows a value into the modules that this one calls.
func (b *Blueprint) placingNames() map[string]bool {
	feeds := map[string][]string{}
	for _, v := range b.Variables {
		feeds[v.Name] = nil
	}
	for name, code := range b.Files {
		if path.Ext(name) == ".tf" {
			file, _ := hclsyntax.ParseConfig(code, name, hcl.InitialPos)
			collectFeeds(file.Body.(*hclsyntax.Body), nil, feeds)
		}
	}
	pending := slices.Collect(maps.Keys(feeds))
	pending = slices.DeleteFunc(pending, func(name string) bool { return !placeName.MatchString(name) })
	reached := map[string]bool{}
	for ; len(pending) > 0; pending = pending[1:] {
		if !reached[pending[0]] {
			reached[pending[0]] = true
			pending = append(pending, feeds[pending[0]]...)
		}
	}
	return reached
}

// collectFeeds notes, under the name of each argument and local, the names that its value is made from. each holds
// those of the for_each around the body.
func collectFeeds(body *hclsyntax.Body, each []string, feeds map[string][]string) {
	repeated := body.Attributes["for_each"]
	if repeated != nil {
		each = slices.Concat(each, namesIn(repeated.Expr, each))
	}
	for name, attribute := range body.Attributes {
		feeds[name] = append(feeds[name], namesIn(attribute.Expr, each)...)
	}
	for _, block := range body.Blocks {
		collectFeeds(block.Body, each, feeds)
	}
}

func namesIn(expression hclsyntax.Expression, each []string) (names []string) {
	for _, traversal := range expression.Variables() {
		if len(traversal) < 2 {
			continue
		}
		step, _ := traversal[1].(hcl.TraverseAttr)
		switch root := traversal.RootName(); {
		case root == "var", root == "local":
			names = append(names, step.Name)
		case step.Name == "key", step.Name == "value":
			names = append(names, each...)
		}
	}
	return names
}

package policy

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/rigger/rigger/internal/resource"
)

// RequiredTags returns the tags that a scope requires now, or nil. Where both give a key, the environment's value holds.
func (p *Policy) RequiredTags(scope resource.Scope) (tags resource.RequiredTags) {
	for _, layer := range p.Layers(scope) {
		tags = mergeMap(layer.Tags, tags)
	}
	if len(tags) == 0 {
		return nil
	}
	return tags
}

// TagsBehind returns the keys in which the tags that a resource was given differ from those required now.
func (p *Policy) TagsBehind(res *resource.Resource) []string {
	if res.Retired() || !res.Applied {
		return nil
	}
	return res.RequiredTags.Differing(p.RequiredTags(res.Scope()))
}

// admitTagsInput refuses on arrival what the plan would show. before is nil for a new resource.
func admitTagsInput(before, after *resource.Resource) error {
	input := after.Vendor().Labels.Given()
	given, _ := after.Inputs[input].(map[string]any)
	stays := before != nil && maps.Equal(before.RequiredTags, after.RequiredTags) &&
		resource.SameJSON(before.Inputs[input], after.Inputs[input])
	for _, key := range slices.Sorted(maps.Keys(after.RequiredTags)) {
		if !stays && contradicts(given, key, after.RequiredTags[key]) {
			return overridden(after, key, "The input "+input).At("inputs." + input)
		}
	}
	return nil
}

// AdmitTags holds the objects of a plan to the tags that their resource is given. If only changes count, an object may
// stay as it was. It returns the reasons for a review: tags that only the apply will tell.
func AdmitTags(res *resource.Resource, onlyChanges bool, objects []resource.Object) (review []string, _ error) {
	labels := res.Vendor().Labels
	for _, object := range objects {
		if object.After == nil || !object.InCloud() {
			continue
		}
		var open []string
		for _, key := range slices.Sorted(maps.Keys(res.RequiredTags)) {
			tag := requiredTag{labels, key, res.RequiredTags[key]}
			stands := tag.on(object.After, object.Unknown)
			if onlyChanges && !object.Fresh && stands == tag.on(object.Before, nil) {
				stands = tagHolds
			}
			switch {
			case stands == tagContradicted || tag.newlyContradictedWithin(object):
				return nil, overridden(res, key, object.Address)
			case stands == tagLacking:
				return nil, denied("", "%s would lack the %s %s, which is required.", object.Address, labels.Noun, key).
					WithHint("Let it take the provider's default %ss, and do not ignore changes to them.", labels.Noun)
			case stands == tagOpen:
				open = append(open, key)
			}
		}
		if open != nil {
			review = append(review, fmt.Sprintf("The %ss of %s are known only after the apply, and could override %s.",
				labels.Noun, object.Address, resource.Few(open)))
		}
	}
	return review, nil
}

// overridden does not quote the other value, which may be sensitive.
func overridden(res *resource.Resource, key, where string) *resource.Error {
	return denied("", "%s contradicts the %s %s=%s, which is required.", where, res.Vendor().Labels.Noun, key,
		res.RequiredTags[key]).
		WithHint("Take it out of the inputs or the module, and do not ignore its drift. Rigger sets it.")
}

type requiredTag struct {
	labels     resource.Labelling
	key, value string
}

type tagStanding int

const (
	tagHolds tagStanding = iota
	tagLacking
	tagContradicted
	tagOpen
)

// on says how the tag stands on an object. It holds on one that the provider cannot tag.
func (t requiredTag) on(values, unknown map[string]any) tagStanding {
	given, _ := values[t.labels.Given()].(map[string]any)
	all, _ := values[t.labels.All()].(map[string]any)
	_, taggable := values[t.labels.All()]
	switch {
	case contradicts(given, t.key, t.value) || contradicts(all, t.key, t.value):
		return tagContradicted
	case !taggable && !t.unknownIn(unknown[t.labels.All()]):
		return tagHolds
	case t.unknownIn(unknown[t.labels.Given()]):
		return tagOpen
	// What the module does not give comes from the provider's defaults.
	case t.unknownIn(unknown[t.labels.All()]) || all[t.key] == t.value:
		return tagHolds
	}
	return tagLacking
}

func (t requiredTag) unknownIn(mask any) bool {
	entries, _ := mask.(map[string]any)
	return mask == true || entries[t.key] == true
}

// newlyContradictedWithin looks at the tags that an object gives to its parts, such as disks. A value that a part has
// already passes, since the provider does not bring a part's tags up to date.
func (t requiredTag) newlyContradictedWithin(object resource.Object) bool {
	had := t.valuesWithin("", object.Before)
	return slices.ContainsFunc(t.valuesWithin("", object.After), func(value string) bool {
		return value != t.value && !slices.Contains(had, value)
	})
}

func (t requiredTag) valuesWithin(name string, value any) (found []string) {
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			found = append(found, t.valuesWithin(name, item)...)
		}
	case map[string]any:
		text, isText := value[t.key].(string)
		if isText && strings.HasSuffix("_"+name, "_"+t.labels.Given()) {
			return []string{text}
		}
		text, isText = value["value"].(string)
		if isText && name == t.labels.Noun && value["key"] == t.key {
			return []string{text}
		}
		for key, within := range value {
			found = append(found, t.valuesWithin(key, within)...)
		}
	}
	return found
}

// contradicts reports whether some tags give a key another value. Keys are compared without case, as some services do.
func contradicts(tags map[string]any, key, value string) bool {
	for other, given := range tags {
		if strings.EqualFold(other, key) && given != nil && given != value {
			return true
		}
	}
	return false
}

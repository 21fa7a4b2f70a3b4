package resource

import (
	"maps"
	"slices"
	"strings"
)

// RequiredTags are those that the guardrails put on every object of a resource, by key.
type RequiredTags map[string]string

// Differing returns the keys that only one of the two has, or that have another value, sorted.
func (t RequiredTags) Differing(other RequiredTags) []string {
	keys := slices.Concat(slices.Collect(maps.Keys(t)), slices.Collect(maps.Keys(other)))
	slices.Sort(keys)
	return slices.DeleteFunc(slices.Compact(keys), func(key string) bool { return t[key] == other[key] })
}

// String lists them as KEY=VALUE.
func (t RequiredTags) String() string {
	var pairs []string
	for _, key := range slices.Sorted(maps.Keys(t)) {
		pairs = append(pairs, key+"="+t[key])
	}
	return strings.Join(pairs, ", ")
}

// IsRequiredTag reports whether a path, or an ADDRESS.PATH, is that of one of the resource's required tags.
func (r *Resource) IsRequiredTag(path string) bool {
	for key := range r.RequiredTags {
		for _, attribute := range r.Vendor().Labels.Attributes {
			if strings.HasSuffix("."+path, "."+attribute+`["`+key+`"]`) {
				return true
			}
		}
	}
	return false
}

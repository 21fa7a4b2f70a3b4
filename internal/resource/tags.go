package resource

import (
	"slices"
	"strings"
)

// TagPatterns are the keys of tags that Rigger leaves alone. One that ends in * is a prefix.
type TagPatterns []string

// Split parts the whole keys from the prefixes, as the provider wants them.
func (p TagPatterns) Split() (keys, prefixes []string) {
	for _, pattern := range p {
		if prefix, wild := strings.CutSuffix(pattern, "*"); wild {
			prefixes = append(prefixes, prefix)
		} else {
			keys = append(keys, pattern)
		}
	}
	return keys, prefixes
}

// SetByOthers reports whether a key matches, or is one of AWS's own.
func (p TagPatterns) SetByOthers(key string) bool {
	keys, prefixes := p.Split()
	return slices.Contains(keys, key) || slices.ContainsFunc(append(prefixes, "aws:"), func(prefix string) bool { return strings.HasPrefix(key, prefix) })
}

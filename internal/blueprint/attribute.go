package blueprint

import (
	"regexp"
	"strings"
)

var (
	attributePath = regexp.MustCompile(`^[a-z_][a-z0-9_]*(\.[a-z_][a-z0-9_]*|\[\d+\]|\["([^"\\]|\\.)*"\])*$`)
	leadingKey    = regexp.MustCompile(`^\[(\d+|"([^"\\]|\\.)*")\]`)
)

// SplitAttribute divides ADDRESS.PATH into a resource block of the blueprint and a path within it. An instance key
// after the address is dropped, as Terraform can only ignore an attribute for a whole block.
func (b *Blueprint) SplitAttribute(attribute string) (address, path string, ok bool) {
	for _, block := range b.Resources {
		rest, found := strings.CutPrefix(attribute, block.Address)
		path, dotted := strings.CutPrefix(leadingKey.ReplaceAllString(rest, ""), ".")
		if found && dotted && attributePath.MatchString(path) {
			return block.Address, path, true
		}
	}
	return "", "", false
}

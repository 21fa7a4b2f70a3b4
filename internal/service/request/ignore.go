package request

import (
	"regexp"
	"slices"
	"strings"

	"github.com/rigger/rigger/internal/blueprint"
	"github.com/rigger/rigger/internal/resource"
)

const maxIgnored = 100 // Limit: ignored attributes of a resource.

var attributePath = regexp.MustCompile(`^[a-z_][a-z0-9_]*(\.[a-z_][a-z0-9_]*|\[\d+\]|\["([^"\\]|\\.)*"\])*$`)

// SplitAttribute divides ADDRESS.PATH into a resource block of the blueprint and a path within it. An instance key
// after the address is dropped, as Terraform can only ignore an attribute for a whole block.
func SplitAttribute(bp *blueprint.Blueprint, attribute string) (address, path string, ok bool) {
	for _, block := range bp.Resources {
		rest, found := strings.CutPrefix(attribute, block.Address)
		if path, dotted := strings.CutPrefix(instanceKey.ReplaceAllString(rest, ""), "."); found && dotted && attributePath.MatchString(path) {
			return block.Address, path, true
		}
	}
	return "", "", false
}

var instanceKey = regexp.MustCompile(`^\[(\d+|"([^"\\]|\\.)*")\]`)

func parseIgnore(bp *blueprint.Blueprint, typed []string) ([]string, error) {
	if len(typed) > maxIgnored {
		return nil, resource.Invalid("ignore", "There are %d attributes to ignore; the limit is %d.", len(typed), maxIgnored)
	}
	var attributes []string
	for _, attribute := range typed {
		address, path, ok := SplitAttribute(bp, strings.TrimSpace(attribute))
		if !ok || strings.HasPrefix(address, "module.") {
			return nil, resource.Invalid("ignore", "%.120q is not an attribute of a resource in the root module of %s.", attribute, bp.Name).
				WithHint(`Write it like aws_instance.this.tags["Team"].`)
		}
		attributes = append(attributes, address+"."+path)
	}
	return slices.Compact(slices.Sorted(slices.Values(attributes))), nil
}

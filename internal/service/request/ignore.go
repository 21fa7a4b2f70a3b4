package request

import (
	"slices"
	"strings"

	"github.com/rigger/rigger/internal/blueprint"
	"github.com/rigger/rigger/internal/resource"
)

const maxIgnored = 100 // Limit: ignored attributes of a resource.

func parseIgnore(bp *blueprint.Blueprint, typed []string) ([]string, error) {
	if len(typed) > maxIgnored {
		return nil, resource.Invalid("ignore", "There are %d attributes to ignore; the limit is %d.", len(typed), maxIgnored)
	}
	var attributes []string
	for _, attribute := range typed {
		address, path, ok := bp.SplitAttribute(strings.TrimSpace(attribute))
		if !ok || strings.HasPrefix(address, "module.") {
			return nil, resource.Invalid("ignore", "%.120q is not an attribute of a resource in the root module of %s.", attribute, bp.Name).
				WithHint(`Write it like aws_instance.this.tags["Team"].`)
		}
		attributes = append(attributes, address+"."+path)
	}
	return slices.Compact(slices.Sorted(slices.Values(attributes))), nil
}

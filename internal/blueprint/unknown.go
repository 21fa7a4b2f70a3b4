package blueprint

import (
	"slices"

	"github.com/zclconf/go-cty/cty"
)

// WithUnknown returns the blueprint with some inputs taken to have a value that is yet to come. They can be left out,
// and no validation or rule objects to them.
func (b *Blueprint) WithUnknown(names []string) *Blueprint {
	if len(names) == 0 {
		return b
	}
	marked := *b
	marked.Variables = slices.Clone(b.Variables)
	for i, variable := range marked.Variables {
		if slices.Contains(names, variable.Name) {
			marked.Variables[i].Required, marked.Variables[i].defaultValue = false, cty.DynamicVal
		}
	}
	return &marked
}

package blueprint

import (
	"strings"

	"github.com/rigger/rigger/internal/resource"
)

// PickOnly reports whether an input takes nothing but a reference to the output that its pick names.
func (b *Blueprint) PickOnly(input string) bool { return b.Manifest.Inputs[input].PickOnly }

// CheckPick refuses the source of such an input unless it is that output. A value of its own has an empty source.
func (b *Blueprint) CheckPick(input, sourceBlueprint, output string) error {
	if !b.PickOnly(input) || strings.EqualFold(b.Variable(input).Pick, sourceBlueprint+"."+output) {
		return nil
	}
	return resource.Invalid(field(input), "The input %s takes only a reference to %s.", input, b.Variable(input).Pick).
		WithHint("Refer to that output of a resource of that blueprint.")
}

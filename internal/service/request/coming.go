package request

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/rigger/rigger/internal/blueprint"
	"github.com/rigger/rigger/internal/resource"
)

// Coming is what an earlier turn of a batch will make of a source. Its zero value leaves the source as it is.
type Coming struct {
	// Blueprint is the digest of the version that it gets.
	Blueprint string
	// Plan is nil if it has none yet.
	Plan *resource.Plan
	// Blind is set if no plan will tell its outputs.
	Blind bool
}

// over returns a source's outputs with the new values that its plan tells.
func (c Coming) over(present map[string]any) map[string]any {
	if c.Plan == nil || c.Blind {
		return present
	}
	outputs := map[string]any{}
	maps.Copy(outputs, present)
	for _, output := range c.Plan.Outputs {
		if !output.Unknown && !output.Sensitive {
			outputs[output.Path] = output.After
		}
	}
	return outputs
}

// tells reports whether the value that an output will have is known. Until there is a plan, a present one stands in.
func (c Coming) tells(key string, value any) bool {
	switch {
	case c.Blind:
		return false
	case c.Plan == nil:
		return value != nil
	}
	return !slices.ContainsFunc(c.Plan.Untold, func(name string) bool { return strings.EqualFold(name, key) })
}

// deferred returns a reference as its source spells it, if only an earlier turn of the batch will tell its value. The
// order's own turn checks the rest.
func (d *drafter) deferred(ctx context.Context, input *blueprint.Variable, field, reference string) (string, error) {
	name, typed, _ := strings.Cut(reference, ".")
	coming := d.Order.Place.Ahead[name]
	if coming.Blueprint == "" || input == nil {
		return "", nil
	}
	source, err := d.tx.Resource(ctx, name)
	if err != nil {
		return "", err
	}
	value, key, err := d.output(ctx, input, source, typed)
	if err != nil || source.Applied && coming.tells(key, value) {
		return "", err
	}
	bp, err := d.Catalog.BlueprintAt(ctx, d.tx.Queries, coming.Blueprint)
	if err != nil {
		return "", err
	}
	var passable []string
	for _, output := range bp.Outputs {
		if !output.Sensitive || input.Sensitive && source.IsMember() && source.Stack == d.Wanted.Stack {
			passable = append(passable, output.Name)
		}
	}
	key = spelt(typed, passable)
	if !slices.Contains(passable, key) {
		return "", noSuchOutput(field, name, key, passable)
	}
	return name + "." + key, nil
}

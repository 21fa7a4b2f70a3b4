package judge

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/store"
)

// A guardrail or a rule names an input once, and holds for it in every version of the blueprint, whatever it is called
// there.

// underEveryName returns the values in force as a guardrail takes them. Each name has a list, of the values of all the
// inputs that have borne it.
func (s *Judge) underEveryName(
	ctx context.Context, q store.Queries, res *resource.Resource, given map[string]any,
) (map[string]any, []string, error) {
	values, sensitive, err := s.inForce(ctx, q, res, given)
	if err != nil {
		return nil, nil, err
	}
	bp, err := s.Catalog.BlueprintAt(ctx, q, res.BlueprintDigest)
	if err != nil {
		return nil, nil, err
	}
	others, err := s.Catalog.KnownNames(ctx, q, bp)
	if err != nil || len(others) == 0 {
		return values, sensitive, err
	}
	all, hidden := map[string]any{}, slices.Clone(sensitive)
	for input, value := range values {
		for _, name := range append([]string{input}, others[input]...) {
			list, _ := all[name].([]any)
			all[name] = append(list, value)
		}
		if slices.Contains(sensitive, input) {
			hidden = append(hidden, others[input]...)
		}
	}
	return all, hidden, nil
}

// withOtherNames returns values as a rule takes them: also under each other name that no input of this version has.
func (s *Judge) withOtherNames(
	ctx context.Context, q store.Queries, res *resource.Resource, values map[string]any,
) (map[string]any, error) {
	bp, err := s.Catalog.BlueprintAt(ctx, q, res.BlueprintDigest)
	if err != nil {
		return nil, err
	}
	others, err := s.Catalog.KnownNames(ctx, q, bp)
	all := maps.Clone(values)
	for _, input := range slices.Sorted(maps.Keys(values)) {
		for _, name := range others[input] {
			if bp.Variable(name) == nil {
				all[name] = values[input]
			}
		}
	}
	return all, err
}

// blameOwnName has a guardrail's refusal point at the input as the resource's version calls it.
func (s *Judge) blameOwnName(ctx context.Context, q store.Queries, res *resource.Resource, err error) error {
	refusal, refused := errors.AsType[*resource.Error](err)
	if !refused {
		return err
	}
	bp, lookup := s.Catalog.BlueprintAt(ctx, q, res.BlueprintDigest)
	name := strings.TrimPrefix(refusal.Field, "inputs.")
	if lookup != nil || bp.Variable(name) != nil {
		return err
	}
	others, _ := s.Catalog.KnownNames(ctx, q, bp)
	for input, names := range others {
		if slices.Contains(names, name) {
			refusal.Field = "inputs." + input
			refusal.Message += " This version of the blueprint calls it " + input + "."
			break
		}
	}
	return err
}

// inWantedTerms returns a change whose Held names its inputs as Wanted does, so that a reference which is only renamed
// still stands.
func (s *Judge) inWantedTerms(ctx context.Context, q store.Queries, c Change) (_ Change, err error) {
	c.Held, err = s.Catalog.InTermsOf(ctx, q, c.Held, c.Wanted.BlueprintDigest)
	if err != nil {
		return c, err
	}
	c.Held.BlueprintDigest = c.Wanted.BlueprintDigest
	return c, nil
}

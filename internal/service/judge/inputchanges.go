package judge

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/store"
)

// inputChanges lists what a run changes of the values that the module sees, so a new version's defaults count too.
func (s *Judge) inputChanges(ctx context.Context, q store.Queries, c Change) ([]resource.AttributeChange, error) {
	if !c.Run.Action.CarriesSpec() || !c.Held.Applied || c.Held.Equal(c.Wanted.Spec) {
		return nil, nil
	}
	secretsDiffer := !bytes.Equal(c.Held.Secrets, c.Wanted.Secrets)
	before, wasSecret, err := s.inputsToCompare(ctx, q, c.Held, secretsDiffer)
	if err != nil {
		return nil, err
	}
	after, isSecret, err := s.inputsToCompare(ctx, q, c.Wanted, secretsDiffer)
	if err != nil {
		return nil, err
	}
	var changes []resource.AttributeChange
	for _, name := range resource.ChangedInputs(resource.Spec{Inputs: before}, resource.Spec{Inputs: after}) {
		if slices.Contains(wasSecret, name) || slices.Contains(isSecret, name) {
			changes = append(changes, resource.AttributeChange{Path: name, Sensitive: true})
		} else {
			changes = append(changes, differences(name, before[name], after[name])...)
		}
	}
	return changes, nil
}

// inputsToCompare returns a resource's inputs in force, and names the secret ones. Vault is asked only if need be.
func (s *Judge) inputsToCompare(
	ctx context.Context, q store.Queries, res *resource.Resource, withSecrets bool,
) (map[string]any, []string, error) {
	bp, err := s.Catalog.BlueprintAt(ctx, q, res.BlueprintDigest)
	if err != nil {
		return nil, nil, err
	}
	given := res.Inputs
	if withSecrets {
		if given, err = s.Secrets.Inputs(ctx, res.ID, res.Spec); err != nil {
			return nil, nil, err
		}
	}
	values, secret, err := s.inForce(ctx, q, res, given)
	maps.DeleteFunc(values, func(name string, _ any) bool { return !slices.Contains(bp.InputNames(), name) })
	return values, secret, err
}

// differences goes into maps and objects, so that one changed entry is not lost among the rest.
func differences(path string, before, after any) (changes []resource.AttributeChange) {
	was, wasMap := before.(map[string]any)
	is, isMap := after.(map[string]any)
	if !wasMap || !isMap {
		return []resource.AttributeChange{{Path: path, Before: before, After: after}}
	}
	for _, key := range resource.ChangedInputs(resource.Spec{Inputs: was}, resource.Spec{Inputs: is}) {
		changes = append(changes, differences(fmt.Sprintf("%s[%q]", path, key), was[key], is[key])...)
	}
	return changes
}

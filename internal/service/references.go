package service

import (
	"context"
	"errors"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/rigger/rigger/internal/blueprint"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/store"
)

const (
	maxReferences = 20
	maxIgnored    = 100
)

// resolveReferences updates the references of wanted, and puts each one's current value in changes. An input that is
// given a value of its own stops being a reference.
func (s *Service) resolveReferences(ctx context.Context, tx *store.Tx, wanted *resource.Resource, bp *blueprint.Blueprint, asked map[string]string, changes map[string]any) error {
	references := map[string]string{}
	for input, reference := range wanted.References {
		if value, given := changes[input]; !given || sameJSON(value, wanted.Inputs[input]) {
			references[input] = reference
		}
	}
	for input, reference := range asked {
		references[resource.Fold(input)] = resource.Fold(reference)
	}
	if len(references) > maxReferences {
		return resource.Invalid("references", "There are %d references; the limit is %d.", len(references), maxReferences)
	}
	for _, input := range slices.Sorted(maps.Keys(references)) {
		if references[input] == "" {
			delete(references, input)
			if _, given := changes[input]; !given {
				changes[input] = nil
			}
			continue
		}
		value, err := output(ctx, tx, wanted, "references."+input, references[input])
		if err != nil {
			return err
		}
		if _, many := value.([]any); !many && takesMany(bp.Variable(input)) {
			value = []any{value}
		}
		changes[input] = value
	}
	wanted.References = references
	return nil
}

func takesMany(variable *blueprint.Variable) bool {
	return variable != nil && (strings.HasPrefix(variable.Type, "list") || strings.HasPrefix(variable.Type, "set"))
}

// output reads RESOURCE.OUTPUT, and keeps that resource from being destroyed before the transaction ends.
func output(ctx context.Context, tx *store.Tx, user *resource.Resource, field, reference string) (any, error) {
	name, key, ok := strings.Cut(reference, ".")
	if !ok || name == user.Name {
		return nil, resource.Invalid(field, "%.80q does not name another resource's output.", reference).WithHint("Write RESOURCE.OUTPUT.")
	}
	source, err := tx.ShareName(ctx, name)
	switch {
	case errors.Is(err, store.ErrNotFound):
		return nil, resource.Invalid(field, "There is no resource %.80q to refer to.", name)
	case err != nil:
		return nil, err
	case !source.Applied:
		return nil, resource.Invalid(field, "%s has not been created, so it cannot be referred to yet.", name)
	}
	if source.ActiveRunID != "" {
		run, err := tx.Run(ctx, source.ActiveRunID)
		if err != nil {
			return nil, err
		}
		if run.Action == resource.Destroy || run.Action == resource.Release {
			return nil, resource.Invalid(field, "A %s of %s has been asked for, so it cannot be referred to.", run.Action, name)
		}
	}
	value, ok := source.Outputs[key]
	if !ok {
		return nil, resource.Invalid(field, "%s has no output %.80q.", name, key).
			WithHint("Did you mean %q?", resource.Nearest(key, slices.Collect(maps.Keys(source.Outputs))))
	}
	return value, nil
}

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

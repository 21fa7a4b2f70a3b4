package request

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/rigger/rigger/internal/blueprint"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/store"
)

// Changes lists what differs between a resource, which is nil if it is new, and its draft.
func (s *Desk) Changes(ctx context.Context, current, wanted *resource.Resource) ([]resource.FieldChange, error) {
	before := cmp.Or(current, &resource.Resource{
		Spec: resource.Spec{Owner: wanted.Owner, BlueprintDigest: wanted.BlueprintDigest},
	})
	had, err := s.Secrets.Inputs(ctx, before.ID, before.Spec)
	if err != nil {
		return nil, err
	}
	renames, err := s.Catalog.Renames(ctx, s.Store.Queries, before.BlueprintDigest, wanted.BlueprintDigest)
	if err != nil {
		return nil, err
	}
	before, had = new(*before), resource.Renamed(renames, had)
	before.Spec = renames.Spec(before.Spec)
	has, err := s.Secrets.Inputs(ctx, wanted.ID, wanted.Spec)
	if err != nil {
		return nil, err
	}
	effects, err := s.effects(ctx, s.Store.Queries, current, wanted)
	if err != nil {
		return nil, err
	}
	changes := []resource.FieldChange{}
	for _, name := range resource.ChangedValues(had, has) {
		change := resource.FieldChange{Field: "inputs." + name, Before: before.Inputs[name], After: wanted.Inputs[name]}
		change.Sensitive = slices.Contains(before.SensitiveInputs, name) || slices.Contains(wanted.SensitiveInputs, name)
		if change.Sensitive {
			change.Before, change.After = nil, nil
		}
		if slices.Contains(effects.Replaces, name) {
			change.Consequence = resource.Replaces
		} else if slices.Contains(effects.Restarts, name) {
			change.Consequence = resource.Restarts
		}
		changes = append(changes, change)
	}
	return append(changes, otherChanges(before, wanted)...), nil
}

// otherChanges lists what differs beside the inputs.
func otherChanges(before, wanted *resource.Resource) (changes []resource.FieldChange) {
	for _, change := range []resource.FieldChange{
		{Field: "owner", Before: before.Owner, After: wanted.Owner},
		{Field: "description", Before: before.Description, After: wanted.Description},
		{Field: "tags", Before: append([]string{}, before.Tags...), After: append([]string{}, wanted.Tags...)},
		{Field: "references", Before: before.References, After: wanted.References},
		{Field: "protected", Before: before.Protected, After: wanted.Protected},
		{Field: "ignore", Before: before.Ignore, After: wanted.Ignore},
		{Field: "shared_with", Before: before.SharedWith, After: wanted.SharedWith},
		{Field: "component", Before: before.Component, After: wanted.Component},
		{Field: "system", Before: before.System, After: wanted.System},
		{Field: "deliver", Before: before.SecretPath(), After: wanted.SecretPath()},
		{Field: "ttl", Before: before.ExpiresAt, After: wanted.ExpiresAt},
		{Field: "schedule", Before: before.Schedule, After: wanted.Schedule},
		{Field: "upgrade", Before: before.BlueprintDigest, After: wanted.BlueprintDigest},
	} {
		unset := blank(change.Before) && blank(change.After)
		if !unset && !resource.SameJSON(change.Before, change.After) {
			changes = append(changes, change)
		}
	}
	return changes
}

func blank(value any) bool {
	return slices.Contains([]string{"null", "{}", "[]", `""`}, resource.JSONText(value))
}

// Phrase names a change, with its values if they are short enough to read in a sentence.
func Phrase(change resource.FieldChange) string {
	const longest = 40
	name := strings.ReplaceAll(strings.TrimPrefix(change.Field, "inputs."), "_", " ")
	before, after := resource.Wording(change.Before), resource.Wording(change.After)
	switch {
	case change.Field == "ttl":
		return "its expiry"
	case change.Field == "deliver":
		return "its secret in Vault"
	case change.Field == "upgrade":
		return "the version of its blueprint"
	case strings.HasPrefix(change.Field, "providers."):
		return fmt.Sprintf("the provider %s from %s to %s", strings.TrimPrefix(change.Field, "providers."), before, after)
	case change.Sensitive || max(len(before), len(after)) > longest:
		return name
	case blank(change.After):
		return fmt.Sprintf("%s no longer %s", name, before)
	case blank(change.Before):
		return fmt.Sprintf("%s to %s", name, after)
	}
	return fmt.Sprintf("%s from %s to %s", name, before, after)
}

// effects names the inputs whose change, from current to wanted, restarts or replaces what exists.
func (s *Desk) effects(
	ctx context.Context, q store.Queries, current, wanted *resource.Resource,
) (none blueprint.Effects, err error) {
	if current == nil || !current.Applied {
		return none, nil
	}
	before, err := s.version(ctx, q, current)
	if err != nil {
		return none, err
	}
	after, err := s.version(ctx, q, wanted)
	if err != nil {
		return none, err
	}
	if after.Blueprint.IsStack() {
		return s.membersEffects(ctx, q, wanted, after)
	}
	return s.effectsBetween(ctx, q, wanted.Name, before, after)
}

// effectsBetween goes by the latest manifest, which may know more than that of either version.
func (s *Desk) effectsBetween(
	ctx context.Context, q store.Queries, name string, before, after blueprint.Version,
) (none blueprint.Effects, _ error) {
	latest, err := s.Catalog.Latest(ctx, q, after.Blueprint.Name)
	if err != nil {
		return none, err
	}
	return cmp.Or(latest, after.Blueprint).Effects(name, before, after), nil
}

func (s *Desk) version(ctx context.Context, q store.Queries, res *resource.Resource) (v blueprint.Version, err error) {
	v.Blueprint, err = s.Catalog.BlueprintAt(ctx, q, res.BlueprintDigest)
	if err == nil {
		v.Inputs, err = s.Secrets.Inputs(ctx, res.ID, res.Spec)
	}
	return v, err
}

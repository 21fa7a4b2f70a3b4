package request

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/store"
)

// beforeOwnPreview returns the resource as the caller saw it, if all that came since is a preview of theirs, and nil
// otherwise. A resource of which nothing exists shows what was last asked for, even by a preview that was given up.
func (d *drafter) beforeOwnPreview(ctx context.Context) (*resource.Resource, error) {
	order, current := d.Order, d.Current
	if order.IfRevision == nil || current == nil || current.Exists() || current.Revision <= *order.IfRevision {
		return nil, nil
	}
	own, err := d.tx.OnlyPreviewedSince(ctx, current.ID, *order.IfRevision, d.caller.User)
	if err != nil || !own {
		return nil, err
	}
	base := *current
	if *order.IfRevision == 0 {
		base.Inputs, base.References, base.Overrides, base.Deliver = nil, nil, nil, nil
		base.SensitiveInputs, base.Secrets = nil, nil
		return &base, nil
	}
	seen, err := d.tx.Revision(ctx, current.ID, *order.IfRevision)
	if err != nil {
		return nil, err
	}
	base.Spec = seen.Spec
	return &base, nil
}

// refuseUnseen refuses an order that would act on other values than its sender saw. It names inputs, so the caller's
// rights must have been checked.
func (d *drafter) refuseUnseen(ctx context.Context) error {
	order, current := d.Order, d.Current
	if order.IfFromRevision != nil && order.promotion != nil {
		err := unchangedSince(ctx, d.tx.Queries, "if_from_revision", order.promotion.source, *order.IfFromRevision,
			copiedChanges)
		if err != nil {
			return err
		}
	}
	switch {
	case order.IfRevision == nil || order.base != nil || current == nil && *order.IfRevision == 0:
		return nil
	case current == nil:
		return outdated("if_revision", "%s no longer exists.", order.Name)
	case *order.IfRevision == 0:
		return outdated("if_revision", "%s exists already.", order.Name)
	}
	return unchangedSince(ctx, d.tx.Queries, "if_revision", current, *order.IfRevision, order.changesUnder)
}

func unchangedSince(
	ctx context.Context, q store.Queries, field string, res *resource.Resource, number int,
	changes func(seen, present resource.Spec) []string,
) error {
	if number == res.Revision {
		return nil
	}
	seen, err := q.Revision(ctx, res.ID, number)
	if errors.Is(err, store.ErrNotFound) {
		return outdated(field, "%s has no revision %d.", res.Name, number)
	} else if err != nil {
		return err
	}
	changed := changes(seen.Spec, res.Spec)
	if len(changed) == 0 {
		return nil
	}
	return outdated(field, "%s has changed since its values were loaded: %s.", res.Name, strings.Join(changed, ", "))
}

func outdated(field, format string, args ...any) error {
	return resource.Errorf(resource.CodeStale, format, args...).
		WithHint("Load the present values, and ask again.").At(field)
}

// copiedChanges names what differs in what a promotion takes from its source, which is no secret.
func copiedChanges(seen, present resource.Spec) []string {
	seen.Secrets, present.Secrets = nil, nil
	return inputChanges(seen, present)
}

// changesUnder names what differs in the inputs, and in each list that the order would replace or go by.
func (o Order) changesUnder(seen, present resource.Spec) []string {
	changed := inputChanges(seen, present)
	for _, list := range []struct {
		name          string
		used          bool
		seen, present []string
	}{
		{"its tags", o.Tags != nil, seen.Tags, present.Tags},
		{"whom it is shared with", o.SharedWith != nil, seen.SharedWith, present.SharedWith},
		{"the drift that it ignores", o.Ignore != nil, seen.Ignore, present.Ignore},
		{"which values are its own", o.promotion != nil && len(changed) == 0, seen.Overrides, present.Overrides},
	} {
		if list.used && !slices.Equal(list.seen, list.present) {
			changed = append(changed, list.name)
		}
	}
	return changed
}

// inputChanges names the inputs whose value or reference differs, and the version, which gives them their meaning.
func inputChanges(seen, present resource.Spec) []string {
	changed := resource.ChangedInputs(seen, present)
	for _, name := range slices.AppendSeq(slices.Collect(maps.Keys(seen.References)), maps.Keys(present.References)) {
		if seen.References[name] != present.References[name] {
			changed = append(changed, name)
		}
	}
	changed = resource.Distinct(changed)
	if seen.BlueprintDigest != present.BlueprintDigest {
		changed = append(changed, "the version of its blueprint")
	}
	return changed
}

package request

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/rigger/rigger/internal/blueprint"
	"github.com/rigger/rigger/internal/pins"
	"github.com/rigger/rigger/internal/resource"
)

// chooseVersion gives Wanted the version of its blueprint that the order asks for, and the order the providers that go
// with that.
func (d *drafter) chooseVersion(ctx context.Context) error {
	order, wanted := &d.Order, d.Wanted
	switch {
	case order.Member != nil:
		return d.pin(ctx)
	case order.promotion != nil:
		source := order.promotion.source
		wanted.BlueprintDigest, order.Providers = source.BlueprintDigest, source.Providers
	case order.Rollback:
		previous := wanted.Previous()
		if previous == nil {
			return resource.Errorf(resource.CodeConflict, "%s has had no upgrade that could be taken back.", wanted.Name).
				At("rollback").WithHint("To have earlier inputs, go back to a revision.")
		}
		wanted.BlueprintDigest, order.Providers = previous.BlueprintDigest, previous.Providers
		return d.refuseRetired(ctx)
	case order.Upgrade:
		latest, err := d.Catalog.Offered(ctx, d.tx.Queries, wanted.Blueprint)
		// A blueprint that was written for an adoption has no other version, but its providers have.
		if resource.IsFinal(err) && strings.HasPrefix(wanted.Blueprint, resource.GeneratedPrefix) {
			latest, err = d.Catalog.BlueprintAt(ctx, d.tx.Queries, wanted.BlueprintDigest)
		}
		if err != nil {
			return err
		}
		if order.IfVersion != "" && order.IfVersion != latest.Digest {
			return resource.Errorf(resource.CodeConflict,
				"The version that was planned for %s is no longer the current one.", wanted.Name).
				WithHint("Start the rollout again.")
		}
		wanted.BlueprintDigest = latest.Digest
		if latest.IsStack() {
			return d.checkAskedOfMembers(ctx, latest)
		}
		return checkAsked(d.Catalog.Needs(latest, wanted.Vendor()), wanted, order.Providers)
	}
	return nil
}

// refuseRetired keeps a rollback from moving a resource to a version that the platform team has withdrawn.
func (d *drafter) refuseRetired(ctx context.Context) error {
	wanted := d.Wanted
	if wanted.BlueprintDigest == d.Current.BlueprintDigest {
		return nil
	}
	versions, err := d.tx.BlueprintVersions(ctx, wanted.Blueprint, nil)
	if err != nil || !isRetired(versions, wanted.BlueprintDigest) {
		return err
	}
	return resource.Invalid("rollback", "The version of %s that %s was on is retired.", wanted.Blueprint, wanted.Name).
		WithHint("Ask the platform team to publish it again, or for a version that mends the fault.")
}

func isRetired(versions []resource.BlueprintVersion, digest string) bool {
	return slices.ContainsFunc(versions, func(v resource.BlueprintVersion) bool {
		return v.Digest == digest && v.RetiredAt != nil
	})
}

// checkAsked refuses a version that an upgrade names and the blueprint does not allow.
func checkAsked(needs pins.Needs, res *resource.Resource, asked resource.Providers) error {
	for _, name := range slices.Sorted(maps.Keys(asked)) {
		need, needed := needs.Named(name)
		switch {
		case res.Providers[name] == asked[name] && !needed:
		case !needed:
			return resource.Invalid("providers", "The blueprint %s does not use the provider %s.", res.Blueprint, name)
		case res.Providers[name] != asked[name] && !need.Allows(asked[name]):
			return resource.Invalid("providers", "The blueprint %s does not allow %s %s.", res.Blueprint, name, asked[name]).
				WithHint("Its constraints are %q.", need)
		}
	}
	return nil
}

// versionOptions gives a run's options what the order, or the run that it retries, says of providers.
func (o Order) versionOptions(options *resource.Options) {
	if !o.Action.CarriesSpec() {
		return
	}
	options.Upgrade, options.Rollback, options.Providers = o.Upgrade, o.Rollback, o.Providers
	if o.Retries == nil {
		return
	}
	tried := o.Retries.Options
	options.Upgrade, options.Rollback, options.Providers = tried.Upgrade, tried.Rollback, tried.Providers
	// An upgrade that has begun is finished with the same versions, whatever has come into the mirror since.
	if tried.Upgrade && o.Retries.AppliedAt != nil {
		options.Providers = o.Retries.Providers
	}
}

// foreseeMoves notes the providers that an upgrade or a rollback would move, as far as the mirrors are known.
func (d *drafter) foreseeMoves(ctx context.Context) error {
	if d.Current == nil || !d.Order.Upgrade && !d.Order.Rollback {
		return nil
	}
	if d.Wanted.IsStack() {
		return d.foreseeMembersMoves(ctx)
	}
	mirror, err := d.Catalog.Mirror(ctx, d.tx.Queries)
	if err != nil {
		return err
	}
	bp, err := d.Catalog.BlueprintAt(ctx, d.tx.Queries, d.Wanted.BlueprintDigest)
	if err != nil {
		return err
	}
	choice := pins.Choice{
		Needs: d.Catalog.Needs(bp, d.Wanted.Vendor()), Held: d.Current.Providers, Run: &resource.Run{},
		MovesBlueprint: bp.Digest != d.Current.BlueprintDigest,
	}
	d.Order.versionOptions(&choice.Run.Options)
	d.Moves = choice.Held.MovesTo(pins.ByName(choice.From(mirror)))
	return nil
}

// bringBack has a rollback restore the inputs that the upgrade dropped, secrets and references too.
func (d *drafter) bringBack(ctx context.Context, bp *blueprint.Blueprint, changes map[string]any) error {
	// A member gets all of its inputs from its stack.
	if d.Order.Member != nil {
		return nil
	}
	q, current, wanted := d.tx.Queries, d.Current, d.Wanted
	then, err := d.Ledger.At(ctx, q, current, current.Previous().Revision)
	if err != nil {
		return err
	}
	values, err := d.Secrets.Inputs(ctx, then.ID, then.Spec)
	if err != nil {
		return err
	}
	upgraded, err := d.Catalog.BlueprintAt(ctx, q, current.BlueprintDigest)
	if err != nil {
		return err
	}
	renames, err := d.Catalog.Renames(ctx, q, bp.Digest, upgraded.Digest)
	if err != nil {
		return err
	}
	for _, name := range dropped(then.Spec, renames, upgraded) {
		_, changed := changes[name]
		switch {
		case changed || d.Order.gives(name, bp) || holds(wanted.Spec, name):
		case then.References[name] != "":
			wanted.References[name] = then.References[name]
		case values[name] == nil:
			changes[name] = resource.Null{}
		default:
			changes[name] = values[name]
		}
	}
	return nil
}

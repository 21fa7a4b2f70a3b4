package request

import (
	"context"
	"maps"
	"slices"

	"github.com/rigger/rigger/internal/blueprint"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/store"
)

// carry returns a resource's Spec as another version of its blueprint needs it: each value, secret and reference under
// that version's name for the input, and each ignored attribute at that version's address. The digest stays.
func (s *Desk) carry(
	ctx context.Context, q store.Queries, resourceID string, spec resource.Spec, digest string,
) (resource.Spec, error) {
	if spec.BlueprintDigest == digest || spec.BlueprintDigest == "" {
		return spec, nil
	}
	renames, err := s.Catalog.Renames(ctx, q, spec.BlueprintDigest, digest)
	if err != nil {
		return spec, err
	}
	carried, err := s.Secrets.Rename(ctx, resourceID, spec, renames)
	if err != nil || len(spec.Ignore) == 0 {
		return carried, err
	}
	route, err := s.Catalog.Route(ctx, q, spec.BlueprintDigest, digest)
	if err != nil {
		return spec, err
	}
	var ignored []string
	for _, attribute := range spec.Ignore {
		ignored = append(ignored, route.Attribute(attribute))
	}
	carried.Ignore = resource.Distinct(ignored)
	return carried, nil
}

// asNowOffered returns the Spec of an abandoned create, for the version that a new resource in its place would get.
func (s *Desk) asNowOffered(ctx context.Context, res *resource.Resource) (resource.Spec, error) {
	q := s.Store.Queries
	if res.PromotedFrom != "" {
		source, err := s.Ledger.Resource(ctx, res.PromotedFrom)
		if err != nil {
			return res.Spec, err
		}
		return s.carry(ctx, q, res.ID, res.Spec, source.BlueprintDigest)
	}
	latest, err := s.Catalog.Latest(ctx, q, res.Blueprint)
	if latest == nil || err != nil {
		return res.Spec, err
	}
	return s.carry(ctx, q, res.ID, res.Spec, latest.Digest)
}

// declaredOver returns Current, which may be nil, in the terms of the version that a declaration is for.
func (d *drafter) declaredOver(ctx context.Context) (*resource.Resource, error) {
	if d.Order.Member != nil {
		return d.Catalog.InTermsOf(ctx, d.tx.Queries, d.Current, d.Order.Member.Digest)
	}
	if d.Current == nil || !d.Order.Upgrade {
		return d.Current, nil
	}
	latest, err := d.Catalog.Latest(ctx, d.tx.Queries, d.Current.Blueprint)
	if latest == nil || err != nil {
		return d.Current, err
	}
	return d.Catalog.InTermsOf(ctx, d.tx.Queries, d.Current, latest.Digest)
}

// cross brings all that the draft builds on into the terms of the version that Wanted now has. It returns the Spec
// from before the order and that of the revision to go back to, if any, in those terms.
func (d *drafter) cross(ctx context.Context, unrevised, earlier resource.Spec) (_, _ resource.Spec, err error) {
	q, wanted, digest := d.tx.Queries, d.Wanted, d.Wanted.BlueprintDigest
	unrevised, err = d.carry(ctx, q, wanted.ID, unrevised, digest)
	if err != nil {
		return unrevised, earlier, err
	}
	wanted.Inputs, wanted.References, wanted.Ignore = unrevised.Inputs, unrevised.References, unrevised.Ignore
	wanted.SensitiveInputs, wanted.Secrets = unrevised.SensitiveInputs, unrevised.Secrets
	wanted.Overrides, wanted.PromotedReferences = unrevised.Overrides, unrevised.PromotedReferences

	// No secret is taken from an earlier revision, so its names are enough.
	renames, err := d.Catalog.Renames(ctx, q, earlier.BlueprintDigest, digest)
	if err != nil {
		return unrevised, earlier, err
	}
	d.renamed, err = d.Catalog.InTermsOf(ctx, q, d.Current, digest)
	if err != nil {
		return unrevised, earlier, err
	}
	if d.renamed != nil && d.renamed.Revision == wanted.Revision {
		d.renamed.Secrets, d.renamed.Ignore = unrevised.Secrets, unrevised.Ignore
	}
	bp, err := d.Catalog.BlueprintAt(ctx, q, digest)
	if err != nil {
		return unrevised, earlier, err
	}
	d.Order, err = d.respell(ctx, q, bp, d.Order)
	return unrevised, renames.Spec(earlier), err
}

// comparable returns Current, which may be nil, with its inputs named as those of Wanted are.
func (d *drafter) comparable() *resource.Resource {
	if d.renamed == nil {
		return d.Current
	}
	return d.renamed
}

// respell takes a name that a version lacks for the input which has that name in another version. So a file that
// declares a resource holds through an upgrade, and through taking one back.
func (s *Desk) respell(ctx context.Context, q store.Queries, bp *blueprint.Blueprint, order Order) (Order, error) {
	typed := slices.Concat(
		slices.Collect(maps.Keys(order.Inputs)), slices.Collect(maps.Keys(order.References)), order.Without)
	unknown := slices.DeleteFunc(resource.Distinct(typed), func(name string) bool {
		return bp.Variable(spelt(name, bp.InputNames())) != nil
	})
	if len(unknown) == 0 {
		return order, nil
	}
	others, err := s.Catalog.OtherNames(ctx, q, bp)
	if err != nil {
		return order, err
	}
	order.Inputs, order.References = maps.Clone(order.Inputs), maps.Clone(order.References)
	renames := resource.Renames{}
	for _, name := range unknown {
		bearers := slices.DeleteFunc(bp.InputNames(), func(input string) bool {
			return !slices.Contains(others[input], spelt(name, others[input]))
		})
		// A name that several inputs have had is refused as unknown, and not guessed at.
		if len(bearers) != 1 {
			continue
		}
		renames[name] = bearers[0]
		// Whoever wrote for a version in which the name is a secret's must not find the value in a repository.
		if order.Inputs[name] != nil && !bp.Variable(bearers[0]).Sensitive {
			secret, err := s.Catalog.NamesSecret(ctx, q, bp.Name, spelt(name, others[bearers[0]]))
			if err != nil {
				return order, err
			}
			if secret {
				order.SensitiveInputs = append(slices.Clone(order.SensitiveInputs), name)
			}
		}
		if err := order.rename(name, bearers[0]); err != nil {
			return order, err
		}
	}
	order.SensitiveInputs, order.Without = renames.Names(order.SensitiveInputs), renames.Names(order.Without)
	return order, nil
}

// rename moves what an order says of one name to another. A declaration resets all that it leaves out, so what only
// resets an input gives way to what sets it.
func (o *Order) rename(from, to string) error {
	sets := func(name string) bool { return o.Inputs[name] != nil || o.References[name] != "" }
	if sets(from) && sets(to) {
		return resource.Invalid("inputs."+from, "%.80s and %s are two names of one input.", from, to).
			WithHint("Give only %s.", to)
	}
	if sets(from) {
		warning := resource.Errorf(codeRenamed, "This version of the blueprint calls %.80s %s.", from, to)
		o.renamings = append(slices.Clone(o.renamings), warning.At("inputs."+to))
	}
	if !sets(to) {
		value, hasValue := o.Inputs[from]
		reference, hasReference := o.References[from]
		if hasValue {
			o.Inputs[to] = value
		} else if reference != "" {
			delete(o.Inputs, to)
		}
		if hasReference {
			o.References[to] = reference
		}
	}
	delete(o.Inputs, from)
	delete(o.References, from)
	return nil
}

// codeRenamed means that an input was given by the name that it has in another version of the blueprint, and was taken.
// Next step: use the name that the warning gives.
const codeRenamed = "input_renamed"

package request

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/rigger/rigger/internal/blueprint"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/service/access"
	"github.com/rigger/rigger/internal/service/catalog"
	"github.com/rigger/rigger/internal/store"
)

// promotion is what an order takes from the resource that it promotes.
type promotion struct {
	source    *resource.Resource
	overrides []string
	// references names the inputs whose references the promotion makes, or an earlier one made.
	references []string
	warnings   []*resource.Error
}

// promote turns an order with a From into the apply that it stands for. current is nil if the name is free.
func (s *Desk) promote(
	ctx context.Context, q store.Queries, caller resource.Caller, current *resource.Resource, order Order,
) (Order, error) {
	if order.From == "" || order.promotion != nil {
		return order, nil
	}
	source, err := q.Resource(ctx, order.From)
	if errors.Is(err, store.ErrNotFound) || err == nil && source.Retired() {
		return order, resource.Invalid("from", "There is no resource %.80q to promote.", order.From)
	} else if err != nil {
		return order, err
	}
	target := cmp.Or(current, &resource.Resource{Region: source.Region, Spec: resource.Spec{Owner: source.Owner}})
	order.Owner, order.Region = cmp.Or(order.Owner, target.Owner), cmp.Or(order.Region, target.Region)
	order.Environment, order.Blueprint = cmp.Or(order.Environment, target.Environment),
		cmp.Or(order.Blueprint, source.Blueprint)
	bp, err := s.promotable(ctx, q, caller, source, target, order)
	if err != nil {
		return order, err
	}
	target, err = s.Catalog.InTermsOf(ctx, q, target, bp.Digest)
	if err != nil {
		return order, err
	}
	order, err = s.respell(ctx, q, bp, order)
	if err != nil {
		return order, err
	}
	order.promotion, order.PromotedFrom = &promotion{source: source}, source.Name
	if current == nil {
		order.Description = cmp.Or(order.Description, &source.Description)
		if order.Tags == nil {
			order.Tags = source.Tags
		}
	}
	order.Component = cmp.Or(order.Component, new(cmp.Or(target.Component, source.Component)))
	order.System = cmp.Or(order.System, new(cmp.Or(target.System, source.System)))
	order.inheritedSecrets = slices.Concat(order.inheritedSecrets, source.SensitiveInputs, target.SensitiveInputs)
	return order, order.inherit(ctx, q, bp.WithSensitive(order.inheritedSecrets), target)
}

// promotable returns the version that a promotion would bring, or the reason why there can be none.
func (s *Desk) promotable(
	ctx context.Context, q store.Queries, caller resource.Caller, source, target *resource.Resource, order Order,
) (*blueprint.Blueprint, error) {
	switch {
	case !access.MayUse(&caller, order.Owner, source) || !caller.Owns(order.Owner):
		return nil, resource.Errorf(resource.CodeForbidden,
			"%s belongs to %s. Only its members, and the owners that it is shared with, may promote it.", source.Name,
			source.Owner).At("from")
	case source.IsMember():
		return nil, source.RefuseAsMember("promoted").At("from")
	case !source.Applied:
		return nil, resource.Invalid("from", "%s has not been created, so it has applied nothing to promote.", source.Name)
	case order.Environment == "":
		return nil, resource.Invalid("environment", "A promotion needs the environment that it goes to.")
	case order.Environment == source.Environment:
		return nil, resource.Invalid("environment", "%s is in %s itself.", source.Name, source.Environment).
			WithHint("Promote it to another environment.")
	case order.Blueprint != source.Blueprint || target.ID != "" && target.Blueprint != source.Blueprint:
		return nil, resource.Invalid("from", "%s has the blueprint %s, and %s would not.", source.Name, source.Blueprint,
			order.Name)
	}
	// Sharing opens a private resource's outputs. A promotion would copy its inputs to where the caller reads them.
	if err := s.Privacy.MayRead(caller, source); err != nil {
		return nil, err
	}
	bp, err := s.Catalog.BlueprintAt(ctx, q, source.BlueprintDigest)
	if err != nil || target.BlueprintDigest == bp.Digest {
		return bp, err
	}
	versions, err := q.BlueprintVersions(ctx, source.Blueprint, nil)
	switch {
	case err != nil:
		return nil, err
	case bp.Manifest.Unlisted ||
		strings.HasPrefix(source.Blueprint, resource.GeneratedPrefix) && !slices.ContainsFunc(versions, catalog.IsPublished):
		return nil, resource.Invalid("from", "The blueprint of %s makes no new resources.", source.Name)
	case isRetired(versions, bp.Digest):
		return nil, resource.Invalid("from", "%s is on a retired version of %s.", source.Name, source.Blueprint).
			WithHint("Upgrade it first.")
	}
	return bp, nil
}

// inherit adds the source's inputs to the order, apart from the target's overrides and secrets.
func (o *Order) inherit(
	ctx context.Context, q store.Queries, bp *blueprint.Blueprint, target *resource.Resource,
) error {
	source, inputs, references := o.promotion.source, map[string]any{}, map[string]string{}
	own, err := ownInputs(ctx, q, target)
	if err != nil {
		return err
	}
	for name, value := range o.Inputs {
		name = spelt(name, bp.InputNames())
		own[name] = value != nil
		if value != nil || bp.Variable(name) == nil || bp.Variable(name).Sensitive {
			inputs[name] = value
		}
	}
	for name, reference := range o.References {
		name = spelt(name, bp.InputNames())
		references[name] = reference
		if reference == "" && target.References[name] != "" {
			own[name] = inputs[name] != nil
		}
	}
	for _, name := range o.Without {
		name = spelt(name, bp.InputNames())
		if inputs[name] != nil || references[name] != "" {
			return resource.Invalid("inputs."+name, "The input %.80s is both given and left out.", name)
		}
		own[name], inputs[name], references[name] = true, nil, ""
	}
	for _, variable := range bp.Variables {
		name := variable.Name
		reference, given := references[name]
		held := target.References[name]
		switch refers := reference != "" || !given && held != ""; {
		case variable.SnapshotOf != "":
			// Each environment has data of its own.
			if target.ID == "" && source.Inputs[name] != nil && inputs[name] == nil && !refers {
				o.promotion.warnings = append(o.promotion.warnings,
					notUsed(name, "%s was restored from a snapshot, whose data is not promoted.", source.Name))
			}
		case variable.Sensitive && own[name]:
		case variable.Sensitive:
			if slices.Contains(source.SensitiveInputs, name) && !slices.Contains(target.SensitiveInputs, name) &&
				inputs[name] == nil && !refers {
				o.promotion.warn(name, "%s is a secret of %s, so it was not copied.", name, source.Name)
			}
		case reference != "":
			o.promotion.overrides = append(o.promotion.overrides, name)
		case own[name]:
			o.promotion.overrides = append(o.promotion.overrides, name)
			if refers && inputs[name] == nil {
				o.promotion.keep(target, name)
			} else if refers {
				references[name] = ""
			}
		case source.References[name] != "":
			// The value is an id of the source's environment.
			twin, err := counterpart(ctx, q, source.References[name], o.Environment)
			if err != nil {
				return err
			} else if twin != "" {
				references[name] = twin
			} else {
				o.promotion.warn(name, "%s takes %s from %s, which has no sibling in %s, so it was not copied.", source.Name, name,
					source.References[name], o.Environment)
			}
			if twin != "" || refers {
				o.promotion.references = append(o.promotion.references, name)
			}
		default:
			if refers {
				references[name] = ""
			}
			value, set := source.Inputs[name]
			inputs[name] = value
			if set && value == nil {
				inputs[name] = resource.Null{}
			}
		}
	}
	slices.Sort(o.promotion.overrides)
	slices.Sort(o.promotion.references)
	o.Inputs, o.References = inputs, references
	return nil
}

func (p *promotion) warn(input, format string, args ...any) {
	p.warnings = append(p.warnings, notUsed(input, format, args...).WithHint("Give it a value or a reference of its own."))
}

// keep reports a reference of the target's own, which the promotion leaves as it is.
func (p *promotion) keep(target *resource.Resource, input string) {
	warning := notUsed(input, "%s keeps its own reference for %s, to %s.", target.Name, input, target.References[input])
	p.warnings = append(p.warnings,
		warning.WithHint("To have it follow %s, end that override in a promotion.", p.source.Name))
}

// counterpart returns a reference to the same output of the one sibling that the referent's owner has in an
// environment, or "" if there is not just one.
func counterpart(ctx context.Context, q store.Queries, reference, environment string) (string, error) {
	name, output, _ := strings.Cut(reference, ".")
	referent, err := q.Resource(ctx, name)
	if err != nil {
		return "", err
	}
	siblings, err := q.Siblings(ctx, referent.FamilyID())
	siblings = slices.DeleteFunc(siblings, func(other *resource.Resource) bool {
		return other.Environment != environment || other.Owner != referent.Owner
	})
	if len(siblings) != 1 {
		return "", err
	}
	return siblings[0].Name + "." + output, nil
}

// Promotions lists where a resource could be promoted to: each sibling, and each environment of its owner that has
// none. One that is sure to be refused says why.
func (s *Desk) Promotions(ctx context.Context, caller resource.Caller, name string) ([]resource.Promotion, error) {
	source, err := s.Ledger.Resource(ctx, name)
	if err != nil {
		return nil, err
	}
	promotions := []resource.Promotion{}
	if source.Retired() {
		return promotions, nil
	}
	siblings, err := s.Store.Siblings(ctx, source.FamilyID())
	if err != nil {
		return nil, err
	}
	for _, environment := range s.Policy.Environments(source.Owner) {
		targets := slices.DeleteFunc(slices.Clone(siblings), func(other *resource.Resource) bool {
			return other.Environment != environment.Name
		})
		if len(targets) == 0 {
			targets = []*resource.Resource{nil}
		}
		for _, target := range targets {
			// Nothing is promoted back to where it came from.
			if environment.Name == source.Environment || target != nil && target.Name == source.PromotedFrom {
				continue
			}
			promotion := resource.Promotion{Environment: environment.Name}
			err := s.outline(ctx, caller, source, target, &promotion)
			if err != nil && resource.CodeOf(err) == "" {
				return nil, err
			}
			if err != nil {
				promotion.Denied = err.Error()
			}
			promotions = append(promotions, promotion)
		}
	}
	return promotions, nil
}

// outline fills in what a promotion would do unasked, or returns why it would be refused. target is nil if it is new.
func (s *Desk) outline(
	ctx context.Context, caller resource.Caller, source, target *resource.Resource, promotion *resource.Promotion,
) error {
	request := resource.Request{Action: resource.Apply, From: source.Name, Environment: promotion.Environment}
	if target != nil {
		request.Name, promotion.Target = target.Name, target.Name
	}
	order, err := s.promote(ctx, s.Store.Queries, caller, target, Order{Request: request})
	if err != nil {
		return err
	}
	promotion.References, promotion.Warnings = map[string]string{}, order.promotion.warnings
	renamed, err := s.Catalog.InTermsOf(ctx, s.Store.Queries, target, source.BlueprintDigest)
	if err != nil {
		return err
	}
	if renamed != nil {
		maps.Copy(promotion.References, renamed.References)
	}
	maps.Copy(promotion.References, order.References)
	maps.DeleteFunc(promotion.References, func(_, reference string) bool { return reference == "" })
	if target != nil {
		promotion.Regions = []string{target.Region}
		return s.Allows(ctx, s.Store.Queries, caller, target, resource.Apply)
	}
	err = access.MayReach(caller, promotion.Environment)
	if err != nil {
		return err
	}
	bp, err := s.Catalog.Blueprint(ctx, source.BlueprintDigest)
	if err != nil {
		return err
	}
	scope := resource.Scope{Owner: source.Owner, Environment: promotion.Environment}
	promotion.Regions, err = s.Policy.Places(scope, catalog.NeedOf(bp))
	return err
}

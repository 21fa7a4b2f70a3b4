package request

import (
	"context"
	"maps"
	"slices"

	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/service/access"
	"github.com/rigger/rigger/internal/service/catalog"
)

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
	if target != nil {
		maps.Copy(promotion.References, target.References)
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

package policy

import (
	"cmp"
	"slices"

	"github.com/rigger/rigger/internal/resource"
)

// Need is what a new resource asks of the place that it goes to. What is left empty asks nothing.
type Need struct {
	Blueprint string
	Vendor    *resource.Vendor
	// AccountID and Region are those of an object that exists already.
	AccountID, Region string
}

// Places returns the regions in which a scope can have such a resource, or the reason why there is none.
func (p *Policy) Places(scope resource.Scope, need Need) ([]string, error) {
	err := p.AdmitScope(scope)
	if err != nil {
		return nil, err
	}
	for _, layer := range p.Layers(scope) {
		if need.Blueprint != "" && !allows(layer.Blueprints, need.Blueprint) {
			return nil, notAllowed("blueprint", "blueprint", layer, need.Blueprint, layer.Blueprints)
		}
	}
	vendors := resource.Vendors
	if need.Vendor != nil {
		vendors = []*resource.Vendor{need.Vendor}
	}
	var regions []string
	var refusal error
	for _, vendor := range vendors {
		there, err := p.placesIn(scope, vendor, need)
		regions, refusal = append(regions, there...), cmp.Or(refusal, err)
	}
	if len(regions) == 0 {
		return nil, refusal
	}
	return regions, nil
}

func (p *Policy) placesIn(scope resource.Scope, vendor *resource.Vendor, need Need) ([]string, error) {
	account, err := p.Account(scope, vendor)
	if err != nil {
		return nil, err
	}
	bounded := Layer{Scope: scope}
	if need.AccountID != "" && need.AccountID != account.ID {
		return nil, denied("environment", "%s does not use %s.", bounded, vendor.Account(need.AccountID))
	}
	regions := slices.DeleteFunc(vendor.Among(p.Regions(scope)), func(region string) bool {
		return need.Region != "" && region != need.Region
	})
	if len(regions) == 0 {
		return nil, denied("region", "%s may use no such region of %s.", bounded, vendor.Name)
	}
	return regions, nil
}

// EnvironmentsFor lists those in which an owner can have such a resource. For "" it lists those in which someone can.
func (p *Policy) EnvironmentsFor(owner string, need Need) []resource.Environment {
	return slices.DeleteFunc(p.Environments(owner), func(environment resource.Environment) bool {
		return !p.Serves(resource.Scope{Owner: owner, Environment: environment.Name}, need)
	})
}

// Serves reports whether a scope has a place for such a resource. Without an owner, any owner's will do.
func (p *Policy) Serves(scope resource.Scope, need Need) bool {
	scopes := []resource.Scope{scope}
	if scope.Owner == "" {
		scopes = p.Scopes()
	}
	return slices.ContainsFunc(scopes, func(candidate resource.Scope) bool {
		if candidate.Environment != scope.Environment {
			return false
		}
		_, err := p.Places(candidate, need)
		return err == nil
	})
}

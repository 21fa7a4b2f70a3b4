// Package form tells a form what it may offer.
package form

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/rigger/rigger/internal/blueprint"
	"github.com/rigger/rigger/internal/policy"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/service/access"
	"github.com/rigger/rigger/internal/service/catalog"
	"github.com/rigger/rigger/internal/service/ledger"
	"github.com/rigger/rigger/internal/store"
)

// Guide lists the choices that can succeed.
type Guide struct {
	Store   *store.Store
	Policy  *policy.Policy
	Privacy *access.Privacy
	Catalog *catalog.Catalog
	Ledger  *ledger.Ledger
}

// maxReferents bounds the resources that are looked at for one picker.
const maxReferents = 2000

// Inquiry is what a form knows so far of the resource that it asks for. Any part may be empty.
type Inquiry struct {
	resource.Scope
	Region, Blueprint, Version string
	// AccountID is that of an object to adopt.
	AccountID string
}

// Options returns the choices that can succeed together with what a form knows.
func (s *Guide) Options(ctx context.Context, in Inquiry) (resource.Choices, error) {
	bp, err := s.inquiredBlueprint(ctx, in)
	if err != nil {
		return resource.Choices{}, err
	}
	need, pricedIn := policy.Need{}, in.Region
	if bp != nil {
		need = catalog.NeedOf(bp)
	}
	if need.Vendor != nil && s.Policy.CloudWith(pricedIn) != need.Vendor {
		pricedIn = need.Vendor.HomeRegion
	}
	if in.AccountID != "" {
		need.AccountID, need.Region = in.AccountID, in.Region
	}
	choices, err := s.Choices(ctx, in.Scope, pricedIn)
	if err != nil {
		return choices, err
	}
	choices.Environments = s.Policy.EnvironmentsFor(in.Owner, need)
	choices.EnvironmentRequired = len(choices.Environments) > 0 && !s.Policy.Serves(resource.Scope{Owner: in.Owner}, need)
	choices.Regions = slices.DeleteFunc(choices.Regions, func(region string) bool {
		vendor := s.Policy.CloudWith(region)
		if need.Vendor != nil && vendor != need.Vendor {
			return true
		}
		// Until an environment is chosen, one of them may yet have an account there.
		return in.Environment != "" && !s.Policy.Serves(in.Scope, policy.Need{Vendor: vendor})
	})
	if bp != nil && bp.Manifest.InstanceTypeInput == "" {
		choices.InstanceTypes = []resource.InstanceType{}
	}
	return choices, nil
}

// inquiredBlueprint returns nil if the inquiry names none.
func (s *Guide) inquiredBlueprint(ctx context.Context, in Inquiry) (*blueprint.Blueprint, error) {
	switch {
	case in.Blueprint == "":
		return nil, nil
	case in.Version == "":
		return s.Catalog.Offered(ctx, s.Store.Queries, in.Blueprint)
	}
	return s.Catalog.NamedVersion(ctx, in.Blueprint, in.Version)
}

// Referents lists the outputs that a pick, BLUEPRINT.OUTPUT, offers in a scope and a region: those in the same account,
// of the same environment or of none. The resource called user is left out.
func (s *Guide) Referents(
	ctx context.Context, caller resource.Caller, pick string, in Inquiry, user string,
) ([]resource.Referent, error) {
	name, output, _ := strings.Cut(strings.TrimSpace(pick), ".")
	if name == "" || output == "" {
		return nil, resource.Invalid("pick", "%.80q does not name an output of a blueprint.", pick).
			WithHint("Write BLUEPRINT.OUTPUT.")
	}
	filter := store.ResourceFilter{Blueprint: resource.Fold(name), Region: in.Region}
	page, err := s.Store.Resources(ctx, filter, store.Paging{Limit: maxReferents})
	if err != nil {
		return nil, err
	}
	referents := []resource.Referent{}
	for _, source := range page.Items {
		value := source.Outputs[output]
		usable := source.Applied && source.Status != resource.Destroying && source.Name != user
		if value == nil || !usable || !s.within(in.Scope, source) {
			continue
		}
		if s.Privacy.MayRead(caller, source) != nil {
			if !caller.Owns(in.Owner) || !access.MayUse(&caller, in.Owner, source) {
				continue
			}
			value = nil
		}
		referents = append(referents, resource.Referent{
			Reference: source.Name + "." + output, Resource: source.Name,
			Owner: source.Owner, Environment: source.Environment, Value: value,
		})
	}
	return referents, nil
}

// within reports whether a resource lies where the resources of a scope go.
func (s *Guide) within(scope resource.Scope, res *resource.Resource) bool {
	if res.Environment != "" && res.Environment != scope.Environment {
		return false
	}
	return s.Policy.Serves(scope, policy.Need{Vendor: res.Vendor(), AccountID: res.AccountID})
}

// Choices returns what a form may offer in a scope.
func (s *Guide) Choices(ctx context.Context, scope resource.Scope, region string) (resource.Choices, error) {
	prices, err := s.Ledger.PriceTable(ctx, s.Store.Queries)
	if err != nil {
		return resource.Choices{}, err
	}
	offered, err := s.Catalog.Current(ctx)
	if err != nil {
		return resource.Choices{}, err
	}
	var names []string
	for _, bp := range offered.All() {
		// Until an environment is chosen, a place in any of them will do.
		need := catalog.NeedOf(bp)
		if s.Policy.Serves(scope, need) || scope.Environment == "" && len(s.Policy.EnvironmentsFor(scope.Owner, need)) > 0 {
			names = append(names, bp.Name)
		}
	}
	return s.Policy.Choices(scope, region, names, prices), nil
}

// CheckName says whether a new resource could have a name.
func (s *Guide) CheckName(ctx context.Context, typed string) (resource.NameCheck, error) {
	name, err := resource.ParseName(typed)
	invalid, ok := errors.AsType[*resource.Error](err)
	if ok {
		return resource.NameCheck{Name: resource.Fold(typed), Reason: invalid.Message,
			Suggestion: resource.SuggestName(typed)}, nil
	}
	check := resource.NameCheck{Name: name, Valid: true, Available: true}
	res, err := s.Store.Resource(ctx, name)
	if errors.Is(err, store.ErrNotFound) {
		return check, nil
	}
	if err == nil && !res.Retired() {
		check.Available, check.Owner, check.Reason = false, res.Owner, fmt.Sprintf("%s belongs to %s.", name, res.Owner)
	}
	return check, err
}

package service

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/rigger/rigger/internal/blueprint"
	"github.com/rigger/rigger/internal/policy"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/store"
)

// currentVersion stands for whichever version new resources get.
const currentVersion = "current"

// maxReferents bounds the resources that are looked at for one picker.
const maxReferents = 2000

// Inquiry is what a form knows so far of the resource that it asks for. Any part may be empty.
type Inquiry struct {
	resource.Scope
	Region, Blueprint, Version string
	// AccountID is that of an object to adopt.
	AccountID string
}

// NamedVersion returns one version of a blueprint, retired or not, by its label or digest.
func (s *Service) NamedVersion(ctx context.Context, name, which string) (*blueprint.Blueprint, error) {
	name, which = resource.Fold(name), cmp.Or(resource.Fold(which), currentVersion)
	versions, err := s.Versions(ctx, name)
	if err != nil {
		return nil, err
	}
	for _, version := range versions {
		if version.Blueprint == name && (isCalled(version, which) || version.Current && which == currentVersion) {
			return s.Blueprint(ctx, version.Digest)
		}
	}
	return nil, resource.Errorf(resource.CodeNotFound, "The blueprint %.80q has no version %.80q.", name, which).
		WithHint("rigger blueprint versions lists them.")
}

func isCalled(version resource.BlueprintVersion, which string) bool {
	return slices.Contains([]string{version.Label, version.Digest, resource.ShortDigest(version.Digest)}, which)
}

// needOf returns what a resource of a blueprint asks of its place.
func needOf(bp *blueprint.Blueprint) policy.Need {
	need := policy.Need{Blueprint: bp.Name}
	if bp.NeedsCloud() {
		need.Vendor = bp.Vendor()
	}
	return need
}

// Options returns the choices that can succeed together with what a form knows.
func (s *Service) Options(ctx context.Context, in Inquiry) (resource.Choices, error) {
	bp, err := s.inquiredBlueprint(ctx, in)
	if err != nil {
		return resource.Choices{}, err
	}
	need, pricedIn := policy.Need{}, in.Region
	if bp != nil {
		need = needOf(bp)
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
func (s *Service) inquiredBlueprint(ctx context.Context, in Inquiry) (*blueprint.Blueprint, error) {
	switch {
	case in.Blueprint == "":
		return nil, nil
	case in.Version == "":
		return s.Offered(ctx, s.Store.Queries, in.Blueprint)
	}
	return s.NamedVersion(ctx, in.Blueprint, in.Version)
}

// Referents lists the outputs that a pick, BLUEPRINT.OUTPUT, offers in a scope and a region: those in the same account,
// of the same environment or of none. The resource called user is left out.
func (s *Service) Referents(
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
		if s.MayRead(caller, source) != nil {
			if !caller.Owns(in.Owner) || !mayUse(&caller, in.Owner, source) {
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
func (s *Service) within(scope resource.Scope, res *resource.Resource) bool {
	if res.Environment != "" && res.Environment != scope.Environment {
		return false
	}
	return s.Policy.Serves(scope, policy.Need{Vendor: res.Vendor(), AccountID: res.AccountID})
}

// elsewhere refuses to adopt an object from another account, and names the environments that use that one.
func (s *Service) elsewhere(wanted *resource.Resource, object, accountID string) error {
	need := policy.Need{Vendor: wanted.Vendor(), AccountID: accountID}
	user := policy.Layer{Scope: wanted.Scope()}
	refusal := resource.Invalid("environment", "%s is in %s, and %s uses %s.",
		object, need.Vendor.Account(accountID), user, wanted.AccountID)
	var names []string
	for _, environment := range s.Policy.EnvironmentsFor(wanted.Owner, need) {
		names = append(names, environment.Name)
	}
	switch {
	case len(names) > 0:
		return refusal.WithHint("Adopt it into the environment %s.", strings.Join(names, " or "))
	case s.Policy.Serves(resource.Scope{Owner: wanted.Owner}, need):
		return refusal.WithHint("Adopt it without an environment.")
	}
	refusal.Field = "owner"
	return refusal.WithHint("Choose an owner who uses that account, or scan the account again if it has moved.")
}

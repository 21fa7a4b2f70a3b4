package catalog

import (
	"cmp"
	"slices"

	"github.com/rigger/rigger/internal/blueprint"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/statefile"
)

// AdmitAliases refuses a blueprint with an alias of its cloud's provider that nothing gives a region or an account,
// anywhere.
func (s *Catalog) AdmitAliases(bp *blueprint.Blueprint) error {
	for _, key := range bp.UnplacedAliases() {
		if !s.Config.Providers[key].Places() {
			return unplaced(bp, key)
		}
	}
	return nil
}

// unplaced refuses an alias whose objects would land beside the resource's others, where a replica protects nothing.
func unplaced(bp *blueprint.Blueprint, key string) error {
	return resource.Errorf(blueprint.CodeInvalid, "%s uses the provider %s, which has no region.", bp.Name, key).
		WithHint("Give it one in a provider block of the module, or have an administrator set settings.region "+
			"or account for %s under providers in Rigger's configuration.", key)
}

// PlaceAliases returns where each alias of a blueprint is to work for a resource. One that is among those settled stays
// where it is, and the configuration decides on the others.
func (s *Catalog) PlaceAliases(
	bp *blueprint.Blueprint, res *resource.Resource, settled resource.Aliases,
) (aliases resource.Aliases, _ error) {
	for _, key := range bp.Aliases() {
		alias, stays := settled.Named(key)
		configured := s.Config.ProviderFor(key, res)
		if !stays {
			alias = resource.Alias{Name: key, AccountID: cmp.Or(s.Config.Accounts[configured.Account].ID, res.AccountID)}
		}
		switch {
		case !slices.Contains(bp.UnplacedAliases(), key):
			alias.Region = ""
		case alias.Region != "":
		case configured.Region() == "" && configured.Account == "":
			return nil, unplaced(bp, key)
		default:
			alias.Region = cmp.Or(configured.Region(), res.Region)
		}
		aliases = append(aliases, alias)
	}
	return aliases, nil
}

// AliasesOf returns all of a resource, given its blueprint. One that it has no record of is older than such records, so
// it is in the resource's own account.
func (s *Catalog) AliasesOf(bp *blueprint.Blueprint, res *resource.Resource) resource.Aliases {
	var unrecorded resource.Aliases
	for _, key := range bp.Aliases() {
		alias := resource.Alias{Name: key, AccountID: res.AccountID}
		if slices.Contains(bp.UnplacedAliases(), key) {
			alias.Region = s.Config.ProviderFor(key, res).Region()
		}
		unrecorded = append(unrecorded, alias)
	}
	return res.AllAliases().With(unrecorded)
}

// AliasesToRender returns a blueprint's aliases for a resource's repository, each in the region where a state has its
// objects. The state may be empty.
func (s *Catalog) AliasesToRender(
	bp *blueprint.Blueprint, res *resource.Resource, state *statefile.State,
) resource.Aliases {
	aliases := slices.DeleteFunc(s.AliasesOf(bp, res), func(alias resource.Alias) bool {
		return !slices.Contains(bp.Aliases(), alias.Name)
	})
	for i, alias := range aliases {
		aliases[i].Region = cmp.Or(state.RegionOf(alias.Name), alias.Region)
	}
	return aliases
}

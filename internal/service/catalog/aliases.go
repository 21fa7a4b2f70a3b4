package catalog

import (
	"cmp"

	"github.com/rigger/rigger/internal/blueprint"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/statefile"
)

// configuredRegion returns the region that the configuration gives a NAME.ALIAS everywhere, or "".
func (s *Catalog) configuredRegion(key string) string {
	return s.Config.ProviderFor(key, &resource.Resource{}).Region()
}

// AdmitAliases refuses a blueprint with an alias of its cloud's provider that nothing gives a region. Its objects would
// land in the resource's own region, where a replica protects nothing.
func (s *Catalog) AdmitAliases(bp *blueprint.Blueprint) error {
	for _, key := range bp.UnplacedAliases() {
		if s.configuredRegion(key) == "" {
			return resource.Errorf(blueprint.CodeInvalid, "%s uses the provider %s, which has no region.", bp.Name, key).
				WithHint("Give it one in a provider block of the module, or have an administrator set settings.region "+
					"for %s under providers in Rigger's configuration.", key)
		}
	}
	return nil
}

// AliasRegions returns the region of each alias that a module leaves to Rigger: where a state has its objects, or else
// as configured. The state may be empty.
func (s *Catalog) AliasRegions(bp *blueprint.Blueprint, state *statefile.State) blueprint.Settings {
	settings := blueprint.Settings{}
	for _, key := range bp.UnplacedAliases() {
		region := cmp.Or(state.RegionOf(key), s.configuredRegion(key))
		if region != "" {
			settings[key] = map[string]any{"region": region}
		}
	}
	return settings
}

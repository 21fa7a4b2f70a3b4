package pins

import (
	"github.com/rigger/rigger/internal/resource"
)

// Choice is all that decides the versions of one run.
type Choice struct {
	Needs Needs
	// Held are the resource's versions.
	Held resource.Providers
	Run  *resource.Run
	// MovesBlueprint is set if the run gives the resource another version of its blueprint.
	MovesBlueprint bool
}

// From returns a version for each need, by source. That is "" if the mirror has none that suits. One that is held or
// was asked for is chosen even if the mirror lacks it, since no other may stand in.
func (c Choice) From(mirror Mirror) map[string]string {
	chosen := map[string]string{}
	for source, need := range c.Needs {
		chosen[source] = c.version(resource.ProviderName(source), need, need.Best(mirror[source]))
	}
	return chosen
}

func (c Choice) version(name string, need Need, best string) string {
	options, held := c.Run.Options, c.Held[name]
	asked := options.Providers[name]
	// Only a move judges the version that is held. After an upgrade that is half done the blueprint may exclude it,
	// and yet it is the one that can read the state.
	keeps := held != "" && (!c.MovesBlueprint || need.Allows(held))
	switch {
	case c.Run.Providers[name] != "":
		return c.Run.Providers[name]
	case asked != "" && (options.Upgrade || options.Rollback):
		return asked
	case keeps && options.Upgrade && resource.OlderVersion(held, best):
		return best
	case keeps:
		return held
	case !need.Allows(asked):
		return best
	}
	return asked
}

// ByName returns the versions that From has found, as a resource holds them.
func ByName(chosen map[string]string) resource.Providers {
	providers := resource.Providers{}
	for source, version := range chosen {
		if version != "" {
			providers[resource.ProviderName(source)] = version
		}
	}
	return providers
}

package resource

import (
	"maps"
	"slices"
)

const maxFormer = 10 // Limit: upgrades in a row that can be taken back.

// Former is what a resource was on before an upgrade.
type Former struct {
	BlueprintDigest string    `json:"blueprint_digest"`
	Providers       Providers `json:"providers,omitempty"`
	Revision        int       `json:"revision"`
	// StateVersion is the last state that those providers wrote, which is kept from pruning.
	StateVersion int `json:"state_version,omitempty"`
	// Members has the providers of each of a stack's members, by key.
	Members map[string]Providers `json:"members,omitempty"`
	// Unfinished is set until an apply has succeeded since.
	Unfinished bool `json:"unfinished,omitempty"`
}

func (f *Former) is(blueprintDigest string, providers Providers) bool {
	return f.BlueprintDigest == blueprintDigest && len(f.Providers.MovesTo(providers)) == 0
}

// Previous returns what a rollback goes back to, or nil.
func (r *Resource) Previous() *Former {
	if len(r.Former) == 0 || r.Retired() {
		return nil
	}
	return new(r.Former[len(r.Former)-1])
}

// StateFor returns the number of the last state from before an upgrade that a provider which goes back can read, or 0.
func (r *Resource) StateFor(move ProviderChange) int {
	for _, former := range slices.Backward(r.Former) {
		version := former.Providers[move.Source]
		if version != "" && !OlderVersion(move.After, version) {
			return former.StateVersion
		}
	}
	return 0
}

// Leaves reports whether a run that begins to apply some versions opens an upgrade. One that goes back does not, nor
// does another try at an upgrade that is half done, for that is no place to return to.
func (r *Resource) Leaves(blueprintDigest string, providers Providers) bool {
	present, previous := Former{BlueprintDigest: r.BlueprintDigest, Providers: r.Providers}, r.Previous()
	if !r.Applied || present.is(blueprintDigest, providers) {
		return false
	}
	return previous == nil || !previous.Unfinished && !previous.is(blueprintDigest, providers)
}

// Remember notes the present versions, with the number of the present state, as those to go back to.
func (r *Resource) Remember(stateVersion int) {
	kept := r.Former[max(0, len(r.Former)+1-maxFormer):]
	r.Former = append(slices.Clone(kept), Former{
		BlueprintDigest: r.BlueprintDigest, Providers: maps.Clone(r.Providers), Revision: r.Revision,
		StateVersion: stateVersion, Unfinished: true,
	})
}

// Arrive ends an upgrade or its taking back, once an apply has succeeded.
func (r *Resource) Arrive() {
	previous := r.Previous()
	if previous == nil {
		return
	}
	r.Former = slices.Clone(r.Former[:len(r.Former)-1])
	if !previous.is(r.BlueprintDigest, r.Providers) {
		previous.Unfinished = false
		r.Former = append(r.Former, *previous)
	}
}

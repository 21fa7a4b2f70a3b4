package resource

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/apparentlymart/go-versions/versions"
)

// The hosts that the engines give a provider's source which names none.
const (
	TerraformRegistry = "registry.terraform.io"
	OpenTofuRegistry  = "registry.opentofu.org"
)

// Providers holds a version for each of some providers, by ProviderName.
type Providers map[string]string

// ProviderName returns a source as people write it, such as hashicorp/random. It is the same under both engines.
func ProviderName(source string) string {
	return strings.TrimPrefix(strings.TrimPrefix(source, TerraformRegistry+"/"), OpenTofuRegistry+"/")
}

// String lists the providers with their versions.
func (p Providers) String() string {
	var parts []string
	for _, name := range slices.Sorted(maps.Keys(p)) {
		parts = append(parts, name+" "+p[name])
	}
	return strings.Join(parts, ", ")
}

// ChangesTo returns the providers that come or get another version, in the order of their names.
func (p Providers) ChangesTo(after Providers) (changes []ProviderChange) {
	for _, name := range slices.Sorted(maps.Keys(after)) {
		if p[name] != after[name] {
			changes = append(changes, ProviderChange{Source: name, Before: p[name], After: after[name]})
		}
	}
	return changes
}

// MovesTo is ChangesTo without the providers that come.
func (p Providers) MovesTo(after Providers) []ProviderChange { return onlyMoves(p.ChangesTo(after)) }

// LoweredBy reports whether any provider has an older version in after.
func (p Providers) LoweredBy(after Providers) bool {
	return slices.ContainsFunc(p.MovesTo(after), ProviderChange.Lowers)
}

func onlyMoves(changes []ProviderChange) []ProviderChange {
	return slices.DeleteFunc(slices.Clone(changes), func(change ProviderChange) bool { return change.Before == "" })
}

// ProviderChange is a provider's move to another version. Before is empty for one that is new to the resource.
type ProviderChange struct {
	Source string `json:"source"`
	Before string `json:"before,omitempty"`
	After  string `json:"after"`
}

// Lowers reports whether the move is to an older version, which may not read what the newer one has written.
func (c ProviderChange) Lowers() bool { return OlderVersion(c.After, c.Before) }

// String names the provider and both versions.
func (c ProviderChange) String() string {
	return fmt.Sprintf("%s from %s to %s", c.Source, c.Before, c.After)
}

// OlderVersion reports whether both texts are versions, of which the first is the older.
func OlderVersion(a, b string) bool {
	first, firstErr := versions.ParseVersion(a)
	second, secondErr := versions.ParseVersion(b)
	return firstErr == nil && secondErr == nil && first.LessThan(second)
}

// ProviderUse counts the live resources that are held to one version of a provider.
type ProviderUse struct {
	Source    string
	Version   string
	Resources int
	// Newer is the version that an upgrade would give them, if that is newer.
	Newer string
}

// ProviderMoves returns the providers to which the plan gives another version.
func (p *Plan) ProviderMoves() []ProviderChange { return onlyMoves(p.Providers) }

// BindProviders adds what the run does to a resource's providers. A move is part of the digest, and so of an approval.
func (p *Plan) BindProviders(held, used Providers) {
	p.Providers = held.ChangesTo(used)
	moved := p.ProviderMoves()
	if len(moved) > 0 {
		p.Digest = digest([]any{p.Digest, moved})
	}
}

// unaskedMoves says why a plan's providers call for a confirmation: one goes back to a version that the request
// does not name, or moves though nobody asked for an upgrade.
func (r *Run) unaskedMoves(plan *Plan) (reasons []string) {
	for _, move := range plan.ProviderMoves() {
		named := r.Options.Upgrade && r.Options.Providers[move.Source] == move.After
		switch {
		case move.Lowers() && !named && !r.Options.AllowReplace:
			reasons = append(reasons, fmt.Sprintf("The plan takes back the provider %s.", move))
		case !r.Options.Upgrade && !r.Options.Rollback:
			reasons = append(reasons, fmt.Sprintf("This version of the blueprint moves the provider %s.", move))
		}
	}
	return reasons
}

const maxAskedProviders = 100 // Limit: providers that a request names.

// What a request may give for a provider. The version is bounded, since its parser panics at a number past 64 bits.
var (
	providerPattern = regexp.MustCompile(`^([a-z0-9.:-]{1,100}/)?[a-z0-9_-]{1,64}/[a-z0-9-]{1,64}$`)
	versionPattern  = regexp.MustCompile(`^\d{1,9}\.\d{1,9}\.\d{1,9}([-+][0-9A-Za-z.+-]{1,64})?$`)
)

// normalizeVersions covers the fields that move a resource to other versions.
func (r Request) normalizeVersions() (_ Request, err error) {
	switch {
	case r.Rollback && (r.Upgrade || r.From != ""):
		return r, Invalid("rollback", "A rollback has its own versions, so it goes with no upgrade and no promotion.")
	case len(r.Providers) > 0 && !r.Upgrade:
		return r, Invalid("providers", "The field providers goes with an upgrade.")
	}
	r.Providers, err = ParseProviders(r.Providers)
	return r, err
}

// ParseProviders returns some providers' versions in their stored spelling, or nil for none.
func ParseProviders(typed map[string]string) (Providers, error) {
	if len(typed) == 0 {
		return nil, nil
	}
	if len(typed) > maxAskedProviders {
		return nil, Invalid("providers", "There are %d providers; the limit is %d.", len(typed), maxAskedProviders)
	}
	asked := Providers{}
	for source, version := range typed {
		source, version = Fold(source), strings.TrimPrefix(strings.TrimSpace(version), "v")
		if !providerPattern.MatchString(source) || !versionPattern.MatchString(version) {
			return nil, Invalid("providers", "%.80q and %.80q are not a provider and its version.", source, version).
				WithHint("Write them like hashicorp/random and 3.9.0.")
		}
		asked[ProviderName(source)] = version
	}
	return asked, nil
}

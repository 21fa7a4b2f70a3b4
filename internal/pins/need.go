// Package pins chooses the versions of providers. It reads constraints with the library that Terraform and OpenTofu
// use, so it chooses as they would. It does no I/O.
package pins

import (
	"regexp"
	"slices"
	"strings"

	"github.com/apparentlymart/go-versions/versions"

	"github.com/rigger/rigger/internal/resource"
)

// Need is what a module and those that it calls ask of one provider.
type Need struct {
	Constraints []string
	// Locked is the version that its lock file names, if any.
	Locked string
}

// Needs is keyed by the source in full: HOST/NAMESPACE/TYPE.
type Needs map[string]Need

// Mirror lists the versions at hand, by the source in full.
type Mirror map[string][]string

// With returns what either of two mirrors has.
func (m Mirror) With(other Mirror) Mirror {
	both := Mirror{}
	for _, mirror := range []Mirror{m, other} {
		for source, available := range mirror {
			both[source] = resource.Distinct(slices.Concat(both[source], available))
		}
	}
	return both
}

// Has reports whether the mirror has a version of a provider, which is given by its source or its name.
func (m Mirror) Has(provider, version string) bool {
	for source, available := range m {
		if (source == provider || resource.ProviderName(source) == provider) && slices.Contains(available, version) {
			return true
		}
	}
	return false
}

// Surpasses reports whether the mirror has a newer version of any provider.
func (m Mirror) Surpasses(held resource.Providers) bool {
	for source, available := range m {
		version := held[resource.ProviderName(source)]
		if slices.ContainsFunc(available, func(other string) bool { return resource.OlderVersion(version, other) }) {
			return true
		}
	}
	return false
}

// overlong matches a number at which the library would panic.
var overlong = regexp.MustCompile(`\d{19}`)

// Version returns a version as the engines spell it, or "" if the text is none.
func Version(text string) string {
	if overlong.MatchString(text) {
		return ""
	}
	version, err := versions.ParseVersion(text)
	if err != nil {
		return ""
	}
	return version.String()
}

// String joins the constraints.
func (n Need) String() string { return strings.Join(n.Constraints, ", ") }

// Allows reports whether a version meets every constraint. A prerelease does only if one names it, and none meets a
// constraint that cannot be read.
func (n Need) Allows(version string) bool {
	if Version(version) == "" || overlong.MatchString(n.String()) {
		return false
	}
	allowed, err := versions.MeetingConstraintsStringRuby(n.String())
	return err == nil && allowed.Has(versions.MustParseVersion(version))
}

// Best returns the locked version if that is at hand, and else the newest that is allowed, or "".
func (n Need) Best(available []string) (best string) {
	if slices.Contains(available, n.Locked) && n.Allows(n.Locked) {
		return n.Locked
	}
	for _, version := range available {
		if n.Allows(version) && (best == "" || resource.OlderVersion(best, version)) {
			best = version
		}
	}
	return best
}

// Including returns the needs with the providers of a state, which the module may no longer mention.
func (n Needs) Including(sources []string) Needs {
	all := Needs{}
	for _, source := range sources {
		_, needed := n.Named(resource.ProviderName(source))
		if !needed && !strings.HasSuffix(source, "/builtin/terraform") {
			all[source] = Need{}
		}
	}
	for source, need := range n {
		all[source] = need
	}
	return all
}

// Named returns the need for the provider of a name.
func (n Needs) Named(name string) (Need, bool) {
	for source, need := range n {
		if resource.ProviderName(source) == name {
			return need, true
		}
	}
	return Need{}, false
}

// Best returns the versions that a new resource gets from a mirror. It leaves out a provider that has none.
func (n Needs) Best(mirror Mirror) resource.Providers {
	best := resource.Providers{}
	for source, need := range n {
		version := need.Best(mirror[source])
		if version != "" {
			best[resource.ProviderName(source)] = version
		}
	}
	return best
}

// Newer returns the versions to which an upgrade would raise those that are held, or nil.
func (n Needs) Newer(held resource.Providers, mirror Mirror) (newer resource.Providers) {
	for _, move := range held.MovesTo(n.Best(mirror)) {
		if move.Lowers() {
			continue
		}
		if newer == nil {
			newer = resource.Providers{}
		}
		newer[move.Source] = move.After
	}
	return newer
}

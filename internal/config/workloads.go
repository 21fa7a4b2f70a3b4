package config

import (
	"maps"
	"net"
	"net/url"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/rigger/rigger/internal/resource"
)

// Workload maps the OIDC tokens of a CI job or a service account to an owner.
type Workload struct {
	// Name shows in runs and in the audit record, as user:oidc/NAME.
	Name string `yaml:"name"`
	// Issuer is the token's iss, letter for letter. It must use HTTPS, unless it is on loopback.
	Issuer string `yaml:"issuer"`
	// Audience is one of the token's aud.
	Audience string `yaml:"audience"`
	// Claims must all hold. Each has one of its values, in which `*` stands for any text. One of repository,
	// repository_id, project_path, project_id or sub must single out the job.
	Claims map[string][]string `yaml:"claims"`
	// Owner is whose member the job counts as.
	Owner string `yaml:"owner"`
	// Environments are the only ones whose resources it may change, or read the secrets of. Left empty, all are.
	Environments []string `yaml:"environments,omitempty"`
	// JWKSURL serves the keys of an issuer whose discovery document is out of reach.
	JWKSURL string `yaml:"jwks_url,omitempty"`
	// CACert is a PEM file of the authority behind the issuer.
	CACert string `yaml:"ca_cert,omitempty"`
	// TokenFile holds the bearer token for an issuer that does not show its keys to everybody.
	TokenFile string `yaml:"token_file,omitempty"`
}

// boundSubject matches a pattern that leaves open only what follows a repository, a project or a namespace.
var boundSubject = regexp.MustCompile(`^(repo|project_path|system:serviceaccount):[^:*]+:`)

// binds reports whether the claims single out a repository or a subject. Anyone can get a token from a public issuer,
// for any audience.
func (w Workload) binds() bool {
	binding := []string{"sub", "repository", "repository_id", "project_path", "project_id"}
	return slices.ContainsFunc(binding, func(claim string) bool {
		return len(w.Claims[claim]) > 0 && !slices.ContainsFunc(w.Claims[claim], func(pattern string) bool {
			return strings.Contains(pattern, "*") && (claim != "sub" || !boundSubject.MatchString(pattern))
		})
	})
}

func (c *Config) normalizeWorkloads(r *report, dir string) {
	for i := range c.OIDC {
		at, w := join("oidc", i), &c.OIDC[i]
		var err error
		w.Name, err = resource.ParseName(w.Name)
		if err != nil {
			r.add(join(at, "name"), "Expected a name of letters, digits and hyphens, such as orders-ci.")
		}
		w.Owner, err = resource.ParseOwner(w.Owner)
		if err != nil {
			r.add(join(at, "owner"), "%s", err)
		}
		r.require(join(at, "issuer"), w.Issuer,
			"the iss of the tokens, such as https://token.actions.githubusercontent.com")
		r.require(join(at, "audience"), w.Audience, "the aud of the tokens, such as rigger")
		r.secure(join(at, "issuer"), w.Issuer)
		r.secure(join(at, "jwks_url"), w.JWKSURL)
		for _, file := range []*string{&w.CACert, &w.TokenFile} {
			if *file != "" && !filepath.IsAbs(*file) {
				*file = filepath.Join(dir, *file)
			}
		}
		if !w.binds() {
			r.add(join(at, "claims"),
				"These would admit other people's jobs. "+
					"Name one repository or subject, with repository, repository_id, project_path, project_id or sub.")
		}
		for _, claim := range slices.Sorted(maps.Keys(w.Claims)) {
			if len(w.Claims[claim]) == 0 {
				r.add(join(at+".claims", claim), "This claim has no value.")
			}
		}
		foldAll(w.Environments)
		for n, name := range w.Environments {
			_, known := c.Environments[name]
			if !known {
				r.add(join(at+".environments", n), "There is no environment %.80q.", name)
			}
		}
		if slices.ContainsFunc(c.OIDC[:i], func(other Workload) bool { return other.Name == w.Name }) {
			r.add(join(at, "name"), "Another entry has this name.")
		}
		if slices.ContainsFunc(c.OIDC[:i], func(other Workload) bool {
			return other.Issuer == w.Issuer &&
				(other.JWKSURL != w.JWKSURL || other.CACert != w.CACert || other.TokenFile != w.TokenFile)
		}) {
			r.add(at, "Another entry has this issuer with a different jwks_url, ca_cert or token_file.")
		}
	}
}

// secure leaves the address as it is, since an issuer is compared letter by letter.
func (r *report) secure(path, address string) {
	u, err := url.Parse(address)
	if address != "" && (err != nil || !secure(u)) {
		r.add(path, "Expected an address that starts with https://.")
	}
}

// secure reports whether an address is https, or http that does not leave the machine.
func secure(u *url.URL) bool {
	local := u.Hostname() == "localhost" || net.ParseIP(u.Hostname()).IsLoopback()
	return u.Host != "" && (u.Scheme == "https" || u.Scheme == "http" && local)
}

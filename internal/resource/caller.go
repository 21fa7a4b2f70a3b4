package resource

import (
	"slices"
	"time"
)

// System is the requester of the runs that Rigger starts by itself.
const System = "rigger"

// Caller is a verified identity.
type Caller struct {
	User   string   `json:"user"`
	Groups []string `json:"groups"`
	Admin  bool     `json:"admin"`
	Via    string   `json:"via"`

	// Until is when the API token in use expires. No token that it issues lives longer.
	Until *time.Time `json:"-"`
	// Direct is set if nothing that Backstage could sign has vouched for the caller, now or when the token was issued.
	Direct bool `json:"-"`
	// TokenIssuers are the other people who issued the API token in use, or one that it descends from. Each has seen a
	// secret that acts in User's name.
	TokenIssuers []string `json:"token_issuers,omitempty"`
	// TokenID is that of the API token in use.
	TokenID string `json:"-"`
	// Subject is set for a workload that signed in through OIDC. Environments, unless empty, are all that it may
	// change.
	Subject      string   `json:"subject,omitempty"`
	Environments []string `json:"environments,omitempty"`
}

// Holds reports whether the caller has an office, such as administrator or approver, that refs fill. A workload has
// none.
func (c Caller) Holds(refs ...string) bool { return c.Subject == "" && c.Is(refs...) }

// Reaches reports whether the caller's sign-in covers an environment, or the resources that have none.
func (c Caller) Reaches(environment string) bool {
	return len(c.Environments) == 0 || slices.Contains(c.Environments, environment)
}

// Is reports whether the caller is one of the users, or in one of the groups, that refs name.
func (c Caller) Is(refs ...string) bool {
	return c.User != "" && slices.ContainsFunc(refs, func(ref string) bool {
		return ref == c.User || slices.Contains(c.Groups, ref)
	})
}

// Owns reports whether the caller may change what belongs to owner.
func (c Caller) Owns(owner string) bool {
	return c.Admin || c.Is(owner)
}

// IssuersFor returns the Issuers of a token that the caller issues for a user. The host's own command is nobody.
func (c Caller) IssuersFor(user string) []string {
	issuers := append([]string{c.User}, c.TokenIssuers...)
	issuers = slices.DeleteFunc(issuers, func(issuer string) bool { return issuer == user || issuer == System })
	slices.Sort(issuers)
	return slices.Compact(issuers)
}

// Token describes an API token. Only a hash of its secret is stored.
type Token struct {
	ID        string     `json:"id"`
	Name      string     `json:"name"`
	User      string     `json:"user"`
	Groups    []string   `json:"groups"`
	CreatedAt time.Time  `json:"created_at"`
	ExpiresAt time.Time  `json:"expires_at"`
	RevokedAt *time.Time `json:"revoked_at,omitempty"`
	// Issuers become the TokenIssuers of whoever uses it.
	Issuers []string `json:"issuers,omitempty"`
	// Direct is as for the Caller who issued it.
	Direct bool `json:"-"`
}

// TokenRequest asks for an API token.
type TokenRequest struct {
	Name   string   `json:"name"`
	TTL    string   `json:"ttl,omitempty"`
	User   string   `json:"user,omitempty"`
	Groups []string `json:"groups,omitempty"`
}

// IssuedToken is a new token with its secret, which is shown this once.
type IssuedToken struct {
	Token
	Secret string `json:"secret"`
}

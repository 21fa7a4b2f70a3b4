// Package backstage verifies the tokens with which Backstage's plugins call Rigger.
//
// A plugin signs a token with a key of its own. When it acts for a user, the token's obo claim holds a second token,
// signed by Backstage's auth plugin, that names the user. Both are verified.
package backstage

import (
	"context"
	"encoding/json"
	"net/url"
	"strings"
	"time"

	"github.com/go-jose/go-jose/v4"
	"github.com/go-jose/go-jose/v4/jwt"

	"github.com/rigger/rigger/internal/config"
	"github.com/rigger/rigger/internal/resource"
)

const (
	audience        = "rigger"
	pluginType      = "vnd.backstage.plugin"
	limitedUserType = "vnd.backstage.limited-user"
	maxTokenBytes   = 16 << 10
	// clockSkew is how far Backstage's clock may run ahead of ours. Expiry gets no such allowance.
	clockSkew = time.Minute
)

// Backstage signs with ES256 unless it is configured with static keys. No symmetric algorithm may join this list.
var algorithms = []jose.SignatureAlgorithm{
	jose.ES256, jose.ES384, jose.ES512, jose.RS256, jose.RS384, jose.RS512, jose.PS256, jose.PS384, jose.PS512, jose.EdDSA,
}

// Verifier checks tokens against one portal. It is safe for concurrent use.
type Verifier struct {
	// plugins holds the keys of each allowed caller. A token chooses among them, never an address to fetch from.
	plugins map[string]*keySet
	auth    *keySet
	users   *directory
}

// NewVerifier returns a Verifier that has not yet called the portal. Without a URL it refuses every token.
func NewVerifier(cfg config.Backstage) *Verifier {
	base := strings.TrimRight(strings.TrimSpace(cfg.URL), "/")
	if base == "" {
		return &Verifier{}
	}
	v := &Verifier{
		plugins: map[string]*keySet{},
		auth:    newKeySet(base + "/api/auth/.well-known/jwks.json"),
		users:   newDirectory(base + "/api/auth/v1/userinfo"),
	}
	for _, caller := range cfg.Callers {
		id := resource.Fold(caller)
		v.plugins[id] = newKeySet(base + "/api/" + url.PathEscape(id) + "/.backstage/auth/v1/jwks.json")
	}
	return v
}

type claims struct {
	jwt.Claims
	OnBehalfOf string `json:"obo"`
}

// Verify returns the identity behind a plugin token for the audience rigger. User is empty if the plugin acts for
// nobody, and Admin is never set. The error is a *resource.Error: CodeUnauthenticated, or a temporary CodeUnavailable
// if Backstage had to be asked and did not answer.
func (v *Verifier) Verify(ctx context.Context, token string) (resource.Caller, error) {
	if v.plugins == nil {
		return resource.Caller{}, resource.Errorf(resource.CodeUnauthenticated,
			"The token is not one of Rigger's, and no Backstage portal is configured.").
			WithHint("Use an API token, or set backstage.url.")
	}
	signed, outer, err := parse(token, pluginType)
	if err != nil {
		return resource.Caller{}, err
	}
	if !outer.Audience.Contains(audience) {
		return resource.Caller{}, refuse("is meant for another audience").
			WithHint("Ask Backstage for a token with the targetPluginId %q.", audience)
	}
	keys, allowed := v.plugins[outer.Subject]
	if !allowed {
		return resource.Caller{}, refuse("comes from the plugin %.80q, which may not call Rigger", outer.Subject).
			WithHint("Add it to backstage.callers.")
	}
	if err := keys.verify(ctx, signed); err != nil {
		return resource.Caller{}, err
	}
	caller := resource.Caller{Via: outer.Subject, Groups: []string{}}
	if outer.OnBehalfOf == "" {
		return caller, nil
	}

	signed, inner, err := parse(outer.OnBehalfOf, limitedUserType)
	if err != nil {
		return resource.Caller{}, err
	}
	if err := v.auth.verify(ctx, signed); err != nil {
		return resource.Caller{}, err
	}
	caller.User = resource.Fold(inner.Subject)
	if caller.User == "" {
		return resource.Caller{}, refuse("names no user")
	}
	caller.Groups, err = v.users.groups(ctx, caller.User, outer.OnBehalfOf)
	if err != nil {
		return resource.Caller{}, err
	}
	return caller, nil
}

// parse checks all that needs no key. The claims are not to be believed until the signature is verified.
func parse(token, wantType string) (*jose.JSONWebSignature, claims, error) {
	var c claims
	if len(token) > maxTokenBytes {
		return nil, c, refuse("is over %d KiB", maxTokenBytes>>10)
	}
	signed, err := jose.ParseSignedCompact(token, algorithms)
	if err != nil || json.Unmarshal(signed.UnsafePayloadWithoutVerification(), &c) != nil {
		return nil, c, refuse("is neither an API token nor signed by Backstage")
	}
	now := time.Now()
	switch {
	case signed.Signatures[0].Protected.ExtraHeaders[jose.HeaderType] != wantType:
		return nil, c, refuse("is not of the type %s", wantType).
			WithHint("Call Rigger through its Backstage plugin, or with an API token.")
	case c.Expiry == nil:
		return nil, c, refuse("has no expiry")
	case !now.Before(c.Expiry.Time()):
		return nil, c, refuse("has expired").WithHint("Sign in to Backstage again.")
	case c.NotBefore.Time().After(now.Add(clockSkew)) || c.IssuedAt.Time().After(now.Add(clockSkew)):
		return nil, c, refuse("is not valid yet").WithHint("Compare the clocks of Backstage and Rigger.")
	}
	return signed, c, nil
}

// refuse completes the sentence "The token ...".
func refuse(format string, args ...any) *resource.Error {
	return resource.Errorf(resource.CodeUnauthenticated, "The token "+format+".", args...)
}

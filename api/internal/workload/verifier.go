// Package workload verifies the OIDC tokens with which CI jobs and service accounts sign in, and maps them to owners.
package workload

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/coreos/go-oidc/v3/oidc"
	"github.com/go-jose/go-jose/v4"
	"github.com/go-jose/go-jose/v4/jwt"

	"github.com/rigger/rigger/internal/config"
	"github.com/rigger/rigger/internal/resource"
)

const maxTokenBytes = 16 << 10

// No symmetric algorithm may join this list.
var algorithms = []jose.SignatureAlgorithm{
	jose.RS256, jose.RS384, jose.RS512, jose.ES256, jose.ES384, jose.ES512, jose.PS256, jose.PS384, jose.PS512, jose.EdDSA,
}

// caseless are the claims that forges compare without regard to case. Branches are not among them.
var caseless = []string{"repository", "repository_owner", "project_path", "namespace_path"}

// Verifier is safe for concurrent use.
type Verifier struct {
	mappings []mapping
	// issuers are the configured ones. A token chooses among them, never an address to fetch from.
	issuers map[string]*issuer
}

// mapping is an entry of the configuration, with its claims' patterns compiled.
type mapping struct {
	config.Workload
	wanted map[string]*regexp.Regexp
}

// NewVerifier calls no issuer until one of its tokens comes.
func NewVerifier(entries []config.Workload) (*Verifier, error) {
	v := &Verifier{issuers: map[string]*issuer{}}
	for _, entry := range entries {
		var err error
		v.issuers[entry.Issuer], err = newIssuer(entry)
		if err != nil {
			return nil, fmt.Errorf("the oidc entry %s: %w", entry.Name, err)
		}
		v.mappings = append(v.mappings, mapping{entry, compile(entry.Claims)})
	}
	return v, nil
}

// issuerOf reads a token without believing it.
func (v *Verifier) issuerOf(token string) *issuer {
	if len(v.issuers) == 0 || len(token) > maxTokenBytes {
		return nil
	}
	var claims jwt.Claims
	if parsed, err := jwt.ParseSigned(token, algorithms); err != nil ||
		parsed.UnsafeClaimsWithoutVerification(&claims) != nil {
		return nil
	}
	return v.issuers[claims.Issuer]
}

// Knows reports whether a token says that it comes from a configured issuer.
func (v *Verifier) Knows(token string) bool { return v.issuerOf(token) != nil }

// Verify returns the identity behind a token that it Knows.
func (v *Verifier) Verify(ctx context.Context, token string) (resource.Caller, error) {
	from := v.issuerOf(token)
	verified, err := from.verify(ctx, token)
	var claims map[string]any
	if _, expired := errors.AsType[*oidc.TokenExpiredError](err); expired {
		return resource.Caller{}, resource.Errorf(resource.CodeUnauthenticated, "The OIDC token has expired.").
			WithHint("Ask the issuer for another.")
	} else if resource.CodeOf(err) != "" {
		return resource.Caller{}, err
	} else if err != nil || verified.Claims(&claims) != nil || verified.Subject == "" {
		return resource.Caller{}, resource.Errorf(resource.CodeUnauthenticated,
			"The OIDC token is not signed by %s, is not valid yet, or has no subject.", from.url)
	}
	for _, mapping := range v.mappings {
		if mapping.Issuer == from.url && slices.Contains(verified.Audience, mapping.Audience) &&
			holds(mapping.wanted, claims) {
			return resource.Caller{
				User: "user:oidc/" + mapping.Name, Groups: []string{mapping.Owner}, Via: "oidc", Until: &verified.Expiry,
				Subject: verified.Subject, Environments: mapping.Environments,
			}, nil
		}
	}
	return resource.Caller{}, resource.Errorf(resource.CodeUnauthenticated,
		"No owner is mapped to %.200q with the audience %.100q.", verified.Subject, strings.Join(verified.Audience, ", ")).
		WithHint("An administrator can compare its claims with the entries under oidc.")
}

// Check fetches every issuer's keys.
func (v *Verifier) Check(ctx context.Context) (err error) {
	for _, from := range v.issuers {
		err = errors.Join(err, from.check(ctx))
	}
	return err
}

// compile gives each claim one expression, which matches if any of its patterns does.
func compile(claims map[string][]string) map[string]*regexp.Regexp {
	wanted := map[string]*regexp.Regexp{}
	for name, patterns := range claims {
		// The first choice matches nothing, so neither does a claim without patterns.
		choices := []string{`[^\s\S]`}
		for _, pattern := range patterns {
			choices = append(choices, strings.ReplaceAll(regexp.QuoteMeta(pattern), `\*`, ".*"))
		}
		flags := ""
		if slices.Contains(caseless, name) {
			flags = "i"
		}
		wanted[name] = regexp.MustCompile("^(?" + flags + ":" + strings.Join(choices, "|") + ")$")
	}
	return wanted
}

func holds(wanted map[string]*regexp.Regexp, claims map[string]any) bool {
	for name, pattern := range wanted {
		var value string
		switch claim := claims[name].(type) {
		case string:
			value = claim
		case bool:
			value = fmt.Sprint(claim)
		case float64:
			value = fmt.Sprintf("%.0f", claim)
		default:
			return false
		}
		if !pattern.MatchString(value) {
			return false
		}
	}
	return true
}

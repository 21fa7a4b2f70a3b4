package vault

import (
	"context"
	"crypto/tls"
	"errors"
	"net/http"
	"regexp"
	"strings"

	"github.com/hashicorp/vault/api"

	"github.com/rigger/rigger/internal/resource"
)

// Codes of this package's errors. Only CodeUnavailable is Temporary.
const (
	// CodeUnavailable means that Vault does not answer, which may pass.
	// Next step: if it lasts, check that it is unsealed.
	CodeUnavailable = "vault_unavailable"
	// CodeDenied means that Rigger's login lacks a right. Next step: apply deploy/vault-iam again.
	CodeDenied = "vault_denied"
	// CodeMisconfigured means that a mount, a role or a key is absent. Next step: apply deploy/vault-iam again.
	CodeMisconfigured = "vault_misconfigured"
	// CodeUnreadable means that the Transit key is not the one that encrypted the data. Next step: restore the key.
	CodeUnreadable = "undecryptable"
)

// upstreamFault matches an outage of a service behind Vault, such as AWS, which Vault reports with status 400.
var upstreamFault = regexp.MustCompile(`(?i)send request failed|request send failed|RequestError|SerializationError|` +
	`status ?code: (5\d\d|429)|throttl|rate exceeded|RequestLimitExceeded|deadline exceeded|context canceled|Upgrading from non-versioned|` +
	// IAM has not caught up with a user that Vault has just made.
	`ConcurrentModification|EntityTemporarilyUnmodifiable|NoSuchEntity: The user with name`)

// identityFault matches a Vault that has no working identity in AWS just now. The engine tries STS once after each
// start or change of its settings, and hides why that failed: an outage, a key that is too new, or a wrong one.
var identityFault = regexp.MustCompile(`(?i)could not obtain (sts|iam) client|NoCredentialProviders|EC2RoleRequestError|` +
	`CredentialsEndpointError|WebIdentityErr|failed to refresh cached credentials|ExpiredToken`)

func statusOf(err error) int {
	if reply, ok := errors.AsType[*api.ResponseError](err); ok {
		return reply.StatusCode
	}
	return 0
}

// explain turns the failure of a call to path into a cause and a next step.
func (c *Client) explain(ctx context.Context, path string, err error, secrets ...string) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	status, reason := statusOf(err), c.reason(err, secrets)
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	passing := func(hint string) error {
		fault := resource.Errorf(CodeUnavailable, "Vault cannot serve %s now: %s.", path, reason).WithHint("%s", hint)
		fault.Temporary = true
		return fault
	}
	switch {
	case untrusted:
		return resource.Errorf(CodeMisconfigured, "Vault's certificate is not trusted: %s.", reason).
			WithHint("An administrator should check vault.address and vault.ca_cert.")
	case identityFault.MatchString(reason):
		return passing(
			"If this lasts, check that Vault can reach STS, and the key, sts_endpoint and sts_region in the AWS engine's config/root.",
		)
	case status == 0 || status >= 500 || upstreamFault.MatchString(reason),
		status == http.StatusTooManyRequests, status == http.StatusPreconditionFailed, status == http.StatusRequestTimeout:
		return passing("If this lasts, check that Vault is unsealed and can be reached.")
	case strings.HasPrefix(path, "auth/") && strings.HasSuffix(path, "/login"):
		return resource.Errorf(CodeDenied, "Vault refused Rigger's login at %s: %s.", path, reason).
			WithHint("An administrator should check vault_auth in Rigger's configuration.")
	case status == http.StatusForbidden:
		return resource.Errorf(CodeDenied, "Vault denied access to %s: %s.", path, reason).
			WithHint("An administrator should check that Rigger's Vault token is valid and that its policy allows this path.")
	default:
		return resource.Errorf(CodeMisconfigured, "Vault refused %s: %s.", path, reason).
			WithHint("An administrator should check that this mount, and the role, key or secret in it, exist and are set up.")
	}
}

// reason gives Vault's own words on one line. It leaves out a body that is not Vault's, since a proxy's error page may
// echo the request.
func (c *Client) reason(err error, secrets []string) string {
	const longest = 600
	text := err.Error()
	if reply, ok := errors.AsType[*api.ResponseError](err); ok {
		text = strings.Join(reply.Errors, "; ")
		if reply.RawError || text == "" {
			text = http.StatusText(reply.StatusCode)
		}
	}
	if session := c.session.Load(); session != nil {
		secrets = append(secrets, session.Token())
	}
	for _, secret := range append(secrets, c.auth.Token, c.auth.SecretID) {
		if secret != "" {
			text = strings.ReplaceAll(text, secret, "[hidden]")
		}
	}
	if _, list, ok := strings.Cut(text, "occurred:\n\t* "); ok {
		text = strings.ReplaceAll(list, "\n\t* ", "; ")
	}
	text = strings.Join(strings.Fields(text), " ")
	return strings.TrimRight(strings.ToValidUTF8(text[:min(len(text), longest)], ""), ".")
}

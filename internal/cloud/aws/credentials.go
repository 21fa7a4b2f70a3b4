package aws

import (
	"cmp"
	"context"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"

	"github.com/rigger/rigger/internal/cloud"
	"github.com/rigger/rigger/internal/config"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/vault"
)

const (
	// shortestSession is the least that STS issues.
	shortestSession = 15 * time.Minute
	// longestChainedSession is the most that STS issues when Vault itself runs under a role. Asking for more fails.
	longestChainedSession = time.Hour
	// grace covers the time that passes between AWS's issuing credentials and Vault's counting what is left of them.
	grace = 30 * time.Second
)

var notInSessionName = regexp.MustCompile(`[^\w+=,.@-]+`)

// Request says what the credentials are for.
type Request struct {
	// Region is where new keys are tried out.
	Region string
	// ReadOnly selects the account's plan role, if it has one.
	ReadOnly bool
	// TTL is how long the credentials must work.
	TTL time.Duration
	// Session names an assumed role's session in CloudTrail.
	Session string
}

// Lease is a set of working credentials.
type Lease struct {
	aws.Credentials

	vault *vault.Client
	// id is set only where revoking has an effect.
	id string
}

// Revoke deletes an IAM user, even if ctx is cancelled. STS credentials and keys from KV cannot be revoked.
func (l *Lease) Revoke(ctx context.Context) error {
	if l.id == "" {
		return nil
	}
	return l.vault.Revoke(ctx, l.id)
}

// Mint returns credentials for an account that are ready for use and last for the request's TTL.
func Mint(
	ctx context.Context, client *vault.Client, account config.Account, settings config.AWS, req Request,
) (*Lease, error) {
	role := account.Role
	if req.ReadOnly {
		role = cmp.Or(account.PlanRole, role)
	}
	if account.Engine == "kv" {
		return fromKV(ctx, client, cmp.Or(account.Mount, "secret")+"/data/"+role)
	}

	path := cmp.Or(account.Mount, "aws") + "/creds/" + role
	ttl := max(req.TTL+settleTimeout, shortestSession)
	if req.TTL <= longestChainedSession {
		ttl = min(ttl, longestChainedSession)
	}
	params := url.Values{"ttl": {strconv.Itoa(int(ttl.Seconds()))}}
	name := notInSessionName.ReplaceAllString(req.Session, "-")
	if len(name) >= 2 {
		params.Set("role_session_name", name[:min(len(name), 64)])
	}
	secret, err := client.Lease(ctx, path, params, req.TTL+settleTimeout)
	if err != nil {
		return nil, err
	}
	lease := &Lease{vault: client}
	granted := time.Duration(secret.LeaseDuration) * time.Second
	lease.Credentials, err = keysIn(secret.Data, path)
	lease.CanExpire, lease.Expires = true, time.Now().Add(granted)
	isUser := lease.SessionToken == ""
	if isUser {
		lease.id = secret.LeaseID
	}
	switch {
	case err != nil:
	case granted < req.TTL-grace:
		err = resource.Errorf(cloud.CodeUnusable, "The credentials from %s last %s, but the run may need them for %s.",
			path, resource.FormatDuration(granted), resource.FormatDuration(req.TTL)).
			WithHint("An administrator should raise the role's max_sts_ttl or the mount's lease_max, " +
				"or shorten the worker's timeouts.")
	case isUser:
		err = settle(ctx, settings, req.Region, lease.Credentials)
	default:
		err = CheckRegion(ctx, NewClient(settings, req.Region, lease.Credentials), req.Region)
	}
	if err != nil {
		// The first failure is the one to report, and a lease that cannot be revoked still expires.
		_ = lease.Revoke(ctx)
		return nil, err
	}
	return lease, nil
}

func fromKV(ctx context.Context, client *vault.Client, path string) (*Lease, error) {
	secret, err := client.Read(ctx, path, nil)
	if err != nil {
		return nil, err
	}
	data, _ := secret.Data["data"].(map[string]any) // A deleted version has none.
	keys, err := keysIn(data, path)
	if err != nil {
		return nil, err
	}
	return &Lease{Credentials: keys}, nil
}

// keysIn reads credentials under Vault's names, old and new, or under AWS's own, which people use in KV.
func keysIn(data map[string]any, path string) (aws.Credentials, error) {
	fields := map[string]string{}
	for name, value := range data {
		text, ok := value.(string)
		if ok {
			fields[strings.TrimPrefix(resource.Fold(name), "aws_")] = strings.TrimSpace(text)
		}
	}
	keys := aws.Credentials{
		AccessKeyID:     cmp.Or(fields["access_key"], fields["access_key_id"]),
		SecretAccessKey: cmp.Or(fields["secret_key"], fields["secret_access_key"]),
		SessionToken:    cmp.Or(fields["session_token"], fields["security_token"]),
		Source:          "Vault",
	}
	if !keys.HasKeys() {
		return aws.Credentials{}, resource.Errorf(cloud.CodeUnusable,
			"The secret at %s is deleted, or lacks access_key or secret_key.", path).
			WithHint("An administrator should store both fields there, or correct the account's engine, " +
				"mount and role.")
	}
	return keys, nil
}

package vault

import (
	"context"
	"errors"
	"net/url"
	"time"

	"github.com/hashicorp/vault/api"

	"github.com/rigger/rigger/internal/resource"
)

const lookupPath = "auth/token/lookup-self"

// Lease reads a dynamic secret. A renewable one is set to last for ttl, or as long as Vault allows, which its
// LeaseDuration tells. Vault ends such a secret with the token that issued it, so that token is made to last as well.
func (c *Client) Lease(ctx context.Context, path string, params url.Values, ttl time.Duration) (*api.Secret, error) {
	for retried := false; ; retried = true {
		secret, session, err := c.read(ctx, path, params)
		if err != nil || !secret.Renewable {
			return secret, err
		}
		lasts, err := c.hold(ctx, session, secret, ttl)
		if lasts {
			return secret, nil
		}
		if err := c.Revoke(ctx, secret.LeaseID); err != nil {
			c.log.Warn("an unused Vault lease is left to expire", "path", path, "error", err)
		}
		if err != nil {
			return nil, err
		}
		if retried || !c.logsIn() {
			return nil, resource.Errorf(CodeMisconfigured,
				"Rigger's Vault token ends in less than %s, and would take the credentials from %s with it.",
				resource.FormatDuration(ttl), path).
				WithHint("An administrator should raise the token's maximum TTL, or make it periodic.")
		}
		c.session.CompareAndSwap(session, nil)
	}
}

// hold renews a secret for ttl, and reports whether the token that issued it can live that long.
func (c *Client) hold(ctx context.Context, session *api.Client, secret *api.Secret, ttl time.Duration) (bool, error) {
	seconds := int(ttl.Seconds())
	renewed, err := session.Sys().RenewWithContext(ctx, secret.LeaseID, seconds)
	if err != nil {
		return false, c.explain(ctx, "sys/leases/renew", err)
	}
	if renewed != nil {
		secret.LeaseDuration = renewed.LeaseDuration
	}
	life, err := lookUp(ctx, session)
	switch {
	case err != nil:
		return false, c.explain(ctx, lookupPath, err)
	case life.endless || life.left >= ttl:
		return true, nil
	case !life.renewable:
		return false, nil
	}
	// Vault does not tell a token's maximum TTL, but cuts a renewal down to it.
	renewed, err = session.Auth().Token().RenewSelfWithContext(ctx, seconds)
	if err != nil {
		return false, c.explain(ctx, "auth/token/renew-self", err)
	}
	return renewed != nil && renewed.Auth != nil && renewed.Auth.LeaseDuration >= seconds, nil
}

// Revoke ends a lease. It is clean-up, so it goes ahead even if ctx is cancelled.
func (c *Client) Revoke(ctx context.Context, leaseID string) error {
	ctx = context.WithoutCancel(ctx)
	return c.call(ctx, "sys/leases/revoke", func(session *api.Client) error {
		return session.Sys().RevokeWithContext(ctx, leaseID)
	})
}

type tokenLife struct {
	left      time.Duration
	renewable bool
	// endless marks a token that never expires, or that can be renewed for ever.
	endless bool
}

func lookUp(ctx context.Context, session *api.Client) (tokenLife, error) {
	self, err := session.Auth().Token().LookupSelfWithContext(ctx)
	if err != nil {
		return tokenLife{}, err
	}
	if self == nil {
		return tokenLife{}, errors.New("the reply is empty")
	}
	left, ttlErr := self.TokenTTL()
	renewable, renewableErr := self.TokenIsRenewable()
	endless := self.Data["expire_time"] == nil || renewable && self.Data["period"] != nil
	return tokenLife{left, renewable, endless}, errors.Join(ttlErr, renewableErr)
}

package vault

import (
	"context"
	"errors"
	"net/url"
	"time"

	"github.com/hashicorp/vault/api"
)

const lookupPath = "auth/token/lookup-self"

// Leased is a dynamic secret.
type Leased struct {
	*api.Secret
	// Expires is when Vault ends the secret, or else the token that issued it, which takes a renewable secret along.
	Expires time.Time
	// Extend is set if the secret is renewable. It asks for the first length again, and returns the new end.
	Extend func(context.Context) (time.Time, error)
}

// Lease reads a dynamic secret. A renewable one is set to last for ttl, or as long as Vault allows.
func (c *Client) Lease(ctx context.Context, path string, params url.Values, ttl time.Duration) (*Leased, error) {
	for retried := false; ; retried = true {
		secret, session, err := c.read(ctx, path, params)
		if err != nil {
			return nil, err
		}
		if !secret.Renewable {
			return &Leased{Secret: secret, Expires: time.Now().Add(seconds(secret.LeaseDuration))}, nil
		}
		extend := func(ctx context.Context) (time.Time, error) {
			end, _, err := c.hold(ctx, session, secret.LeaseID, ttl)
			return end, err
		}
		end, tokenLasts, err := c.hold(ctx, session, secret.LeaseID, ttl)
		if err == nil && (tokenLasts > ttl/2 || retried || !c.logsIn()) {
			return &Leased{Secret: secret, Expires: end, Extend: extend}, nil
		}
		if err := c.Revoke(ctx, secret.LeaseID); err != nil {
			c.log.Warn("an unused Vault lease is left to expire", "path", path, "error", err)
		}
		if err != nil {
			return nil, err
		}
		// The token is near its end, and a new login gives one that is not.
		c.session.CompareAndSwap(session, nil)
	}
}

// hold renews a lease and the token that issued it, each for up to ttl. It returns the earlier of their ends.
func (c *Client) hold(
	ctx context.Context, session *api.Client, leaseID string, ttl time.Duration,
) (end time.Time, tokenLasts time.Duration, _ error) {
	asked := time.Now()
	renewed, err := session.Sys().RenewWithContext(ctx, leaseID, int(ttl.Seconds()))
	if err == nil && renewed == nil {
		err = errors.New("the reply is empty")
	}
	if err != nil {
		return end, 0, c.explain(ctx, "sys/leases/renew", err)
	}
	tokenLasts, err = c.holdToken(ctx, session, ttl)
	return asked.Add(min(seconds(renewed.LeaseDuration), tokenLasts)), tokenLasts, err
}

// holdToken returns for how much of ttl a token can live.
func (c *Client) holdToken(ctx context.Context, session *api.Client, ttl time.Duration) (time.Duration, error) {
	life, err := lookUp(ctx, session)
	switch {
	case err != nil:
		return 0, c.explain(ctx, lookupPath, err)
	case life.endless || life.left >= ttl:
		return ttl, nil
	case !life.renewable:
		return life.left, nil
	}
	// Vault does not tell a token's maximum TTL, but cuts a renewal down to it.
	renewed, err := session.Auth().Token().RenewSelfWithContext(ctx, int(ttl.Seconds()))
	if err != nil {
		return 0, c.explain(ctx, "auth/token/renew-self", err)
	}
	if renewed == nil || renewed.Auth == nil {
		return life.left, nil
	}
	return seconds(renewed.Auth.LeaseDuration), nil
}

func seconds(count int) time.Duration { return time.Duration(count) * time.Second }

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

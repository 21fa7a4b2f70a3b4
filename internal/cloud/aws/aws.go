package aws

import (
	"context"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"

	"github.com/rigger/rigger/internal/cloud"
	"github.com/rigger/rigger/internal/config"
	"github.com/rigger/rigger/internal/vault"
)

// Cloud is AWS, reached with credentials from Vault.
type Cloud struct {
	settings config.AWS
	vault    *vault.Client
}

// New returns AWS as the settings describe it. Only Connect needs Vault.
func New(settings config.AWS, secrets *vault.Client) *Cloud {
	return &Cloud{settings: settings, vault: secrets}
}

// Connect returns a *Client.
func (c *Cloud) Connect(
	ctx context.Context, target cloud.Target, access cloud.Access, ttl time.Duration,
) (cloud.Session, error) {
	lease, err := Mint(ctx, c.vault, access.Account, c.settings,
		Request{Region: target.Region, ReadOnly: access.ReadOnly, TTL: ttl, Session: access.Name})
	if err != nil {
		return nil, err
	}
	client := NewClient(c.settings, target.Region, lease.Credentials)
	client.lease, client.account = lease, target.AccountID
	client.writer = func(ctx context.Context) (cloud.Session, error) {
		return c.Connect(ctx, target, cloud.Access{Account: access.Account, Name: access.Name}, callTimeout)
	}
	return client, nil
}

var _ interface {
	cloud.Session
	cloud.Powerer
	cloud.AccessKeeper
	cloud.Pilot
	cloud.Surveyor
	cloud.Pricer
	cloud.Addresser
	cloud.RightsChecker
} = (*Client)(nil)

// Credentials returns the keys as the provider reads them.
func (c *Client) Credentials() map[string]string { return Variables(c.lease.Credentials) }

// Variables spells keys as environment variables.
func Variables(keys aws.Credentials) map[string]string {
	return map[string]string{
		"AWS_ACCESS_KEY_ID": keys.AccessKeyID, "AWS_SECRET_ACCESS_KEY": keys.SecretAccessKey,
		"AWS_SESSION_TOKEN": keys.SessionToken,
	}
}

// Region is In, for those who hold a cloud.Session.
func (c *Client) Region(name string) cloud.Session { return c.In(name) }

// Close revokes the lease.
func (c *Client) Close(ctx context.Context) error { return c.lease.Revoke(ctx) }

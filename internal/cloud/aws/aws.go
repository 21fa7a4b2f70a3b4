package aws

import (
	"context"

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
func (c *Cloud) Connect(ctx context.Context, target cloud.Target, access cloud.Access) (cloud.Session, error) {
	keeper, err := cloud.Keep(ctx, access.Watcher, func(ctx context.Context) (cloud.Grant, error) {
		return c.mint(ctx, access, target.Region)
	})
	if err != nil {
		return nil, err
	}
	client := newClient(c.settings, target.Region, signer(keeper))
	client.keeper, client.account = keeper, target.AccountID
	client.writer = func(ctx context.Context) (cloud.Session, error) {
		return c.Connect(ctx, target, cloud.Access{Account: access.Account, Name: access.Name})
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

// Credentials returns the keys of the moment.
func (c *Client) Credentials() (cloud.Keys, error) { return c.keeper.Credentials() }

// Region is In, for those who hold a cloud.Session.
func (c *Client) Region(name string) cloud.Session { return c.In(name) }

// Close revokes the leases.
func (c *Client) Close(ctx context.Context) error { return c.keeper.Close(ctx) }

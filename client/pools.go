package client

import (
	"context"
	"iter"
	"net/http"
	"strconv"
)

// Workforce returns every pool, worker and queue.
func (c *Client) Workforce(ctx context.Context) (*Workforce, error) {
	return get[Workforce](ctx, c, route("workforce"), nil)
}

// Pools lists the pools of workers.
func (c *Client) Pools(ctx context.Context) iter.Seq2[Pool, error] {
	return pages[Pool](ctx, c, route("pools"), nil)
}

// Pool returns one.
func (c *Client) Pool(ctx context.Context, name string) (*Pool, error) {
	return get[Pool](ctx, c, route("pools", name), nil)
}

// CreatePool makes a pool for some accounts, each given by its name or its id, and returns its token.
func (c *Client) CreatePool(ctx context.Context, name string, accounts ...string) (*IssuedPoolToken, error) {
	return post[IssuedPoolToken](ctx, c, route("pools"), PoolRequest{name, poolAccounts(accounts)})
}

// UpdatePool replaces a pool's accounts.
func (c *Client) UpdatePool(ctx context.Context, name string, accounts ...string) (*Pool, error) {
	return decode[Pool](ctx, c, call{method: http.MethodPut, path: route("pools", name), body: poolAccounts(accounts)})
}

// poolAccounts sends none as an empty list, which the API answers with the choices.
func poolAccounts(accounts []string) PoolAccounts {
	return PoolAccounts{append([]string{}, accounts...)}
}

// RotatePool issues a token in place of a pool's others.
func (c *Client) RotatePool(ctx context.Context, name string, rotation Rotation) (*IssuedPoolToken, error) {
	return post[IssuedPoolToken](ctx, c, route("pools", name, "tokens"), rotation)
}

// RevokePoolToken ends one of a pool's tokens at once.
func (c *Client) RevokePoolToken(ctx context.Context, name, id string) error {
	_, err := c.do(ctx, call{method: http.MethodDelete, path: route("pools", name, "tokens", id)})
	return err
}

// RevokePoolTokens ends them all at once.
func (c *Client) RevokePoolTokens(ctx context.Context, name string) error {
	_, err := c.do(ctx, call{method: http.MethodDelete, path: route("pools", name, "tokens")})
	return err
}

// DeletePool removes a pool. While that has runs, it takes force.
func (c *Client) DeletePool(ctx context.Context, name string, force bool) error {
	_, err := c.do(ctx, call{
		method: http.MethodDelete, path: route("pools", name), query: query("force", strconv.FormatBool(force)),
	})
	return err
}

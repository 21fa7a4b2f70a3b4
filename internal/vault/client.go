// Package vault keeps a process logged in to HashiCorp Vault, reads secrets, and encrypts under Transit data keys.
// Its errors are *resource.Error values that hold no secret, or the context's own error.
package vault

import (
	"cmp"
	"context"
	"crypto/tls"
	"fmt"
	"log/slog"
	"net/http"
	"net/url"
	"sync"
	"sync/atomic"
	"time"

	"github.com/hashicorp/vault/api"

	"github.com/rigger/rigger/internal/config"
)

const (
	callTimeout  = 30 * time.Second
	closeTimeout = 2 * time.Second
)

// Client is one process's connection to Vault. Goroutines can share it.
type Client struct {
	config config.Vault
	auth   config.VaultAuth
	log    *slog.Logger
	http   *http.Client
	// anonymous carries no token.
	anonymous *api.Client

	session atomic.Pointer[api.Client]
	// loggingIn admits one login at a time. Unlike a mutex, it lets a waiter give up.
	loggingIn chan struct{}
	closed    chan struct{}
	closeOnce sync.Once
}

// New returns a client that logs in when it is first used. It takes no setting from VAULT_* variables.
func New(cfg config.Vault, auth config.VaultAuth, log *slog.Logger) (*Client, error) {
	c := &Client{
		config: cfg, auth: auth, log: cmp.Or(log, slog.Default()),
		loggingIn: make(chan struct{}, 1), closed: make(chan struct{}),
		http: &http.Client{
			Transport: &http.Transport{
				TLSClientConfig: &tls.Config{MinVersion: tls.VersionTLS12}, ForceAttemptHTTP2: true,
				MaxIdleConnsPerHost: 8, IdleConnTimeout: time.Minute,
			},
			// The library follows a standby's redirect itself.
			CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		},
	}
	if err := (&api.Config{HttpClient: c.http}).ConfigureTLS(&api.TLSConfig{CACert: cfg.CACert}); err != nil {
		return nil, fmt.Errorf("reading vault.ca_cert: %w", err)
	}
	var err error
	c.anonymous, err = c.withToken("")
	if err != nil {
		return nil, err
	}
	return c, nil
}

func (c *Client) withToken(token string) (*api.Client, error) {
	// No retries: one call could mint several credentials, and callers retry passing faults themselves.
	client, err := api.NewClient(&api.Config{Address: c.config.Address, HttpClient: c.http, Timeout: callTimeout})
	if err != nil {
		return nil, fmt.Errorf(
			"setting up the Vault client (unset any malformed VAULT_* variable; Rigger uses none): %w", err,
		)
	}
	// These replace the headers, namespace, token and response wrapping that the library takes from the environment.
	client.SetWrappingLookupFunc(func(_, _ string) string { return "" })
	client.SetHeaders(http.Header{api.RequestHeaderName: {"true"}})
	client.SetToken(token)
	if c.config.Namespace != "" {
		client.SetNamespace(c.config.Namespace)
	}
	return client, nil
}

// Close stops renewal, and revokes a token that the client got by logging in, along with its leases.
func (c *Client) Close() {
	c.closeOnce.Do(func() {
		session := c.session.Swap(nil)
		close(c.closed)
		if session != nil && c.logsIn() {
			ctx, cancel := context.WithTimeout(context.Background(), closeTimeout)
			defer cancel()
			if err := session.Auth().Token().RevokeSelfWithContext(ctx, ""); err != nil {
				c.log.Debug("the Vault token is left to expire", "error", c.explain(ctx, "auth/token/revoke-self", err))
			}
		}
		c.http.CloseIdleConnections()
	})
}

// Read returns the secret at a path under /v1.
func (c *Client) Read(ctx context.Context, path string, params url.Values) (*api.Secret, error) {
	secret, _, err := c.read(ctx, path, params)
	return secret, err
}

func (c *Client) read(
	ctx context.Context, path string, params url.Values,
) (secret *api.Secret, session *api.Client, err error) {
	err = c.call(ctx, path, func(s *api.Client) (err error) {
		session = s
		secret, err = s.Logical().ReadWithDataWithContext(ctx, path, params)
		if err == nil && (secret == nil || secret.Data == nil) {
			return &api.ResponseError{StatusCode: http.StatusNotFound}
		}
		return err
	})
	return secret, session, err
}

// call runs do while logged in. If Vault has dropped the token, it logs in again and runs do once more.
func (c *Client) call(ctx context.Context, path string, do func(*api.Client) error) error {
	for retried := false; ; retried = true {
		session, err := c.currentSession(ctx)
		if err != nil {
			return err
		}
		if err = do(session); err == nil {
			return nil
		}
		if statusOf(err) != http.StatusForbidden {
			return c.explain(ctx, path, err)
		}
		// A dead token and a missing right both give 403. Only the first also stops the token from looking itself up.
		_, lookupErr := session.Auth().Token().LookupSelfWithContext(ctx)
		switch {
		case lookupErr == nil:
			return c.explain(ctx, path, err)
		case statusOf(lookupErr) != http.StatusForbidden:
			return c.explain(ctx, path, lookupErr)
		case retried:
			return c.explain(ctx, path, err)
		}
		c.session.CompareAndSwap(session, nil)
	}
}

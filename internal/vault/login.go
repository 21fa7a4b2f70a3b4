package vault

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"os"
	"strings"

	"github.com/hashicorp/vault/api"

	"github.com/rigger/rigger/internal/resource"
)

const serviceAccountFile = "/var/run/secrets/kubernetes.io/serviceaccount/token"

// logsIn reports whether the client gets tokens of its own, instead of being given one.
func (c *Client) logsIn() bool {
	return c.auth.Method == "approle" || c.auth.Method == "kubernetes"
}

// currentSession returns a library client that carries a token, and logs in if there is none.
func (c *Client) currentSession(ctx context.Context) (*api.Client, error) {
	if session := c.session.Load(); session != nil {
		return session, nil
	}
	select {
	case c.loggingIn <- struct{}{}:
		defer func() { <-c.loggingIn }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	if session := c.session.Load(); session != nil {
		return session, nil
	}
	login := c.describeToken
	if c.logsIn() {
		login = c.login
	}
	grant, err := login(ctx)
	if err != nil {
		return nil, err
	}
	session, err := c.withToken(grant.ClientToken)
	if err != nil {
		return nil, err
	}
	c.session.Store(session)
	if grant.LeaseDuration > 0 {
		go c.renew(session, grant)
	}
	return session, nil
}

func (c *Client) login(ctx context.Context) (*api.SecretAuth, error) {
	proof, secret := map[string]any{"role_id": c.auth.RoleID, "secret_id": c.auth.SecretID}, c.auth.SecretID
	if c.auth.Method == "kubernetes" {
		// The kubelet replaces this file, so every login reads it anew.
		jwt, err := os.ReadFile(cmp.Or(c.auth.JWTFile, serviceAccountFile))
		if err != nil {
			return nil, resource.Errorf(CodeDenied, "Rigger cannot log in to Vault: %v.", err).
				WithHint("An administrator should mount the service account's token, or set vault_auth.jwt_file.")
		}
		secret = strings.TrimSpace(string(jwt))
		proof = map[string]any{"role": c.auth.Role, "jwt": secret}
	}
	path := "auth/" + cmp.Or(c.auth.Mount, c.auth.Method) + "/login"
	reply, err := c.anonymous.Logical().WriteWithContext(ctx, path, proof)
	if err == nil && (reply == nil || reply.Auth == nil || reply.Auth.ClientToken == "") {
		err = errors.New("the reply holds no token")
	}
	if err != nil {
		return nil, c.explain(ctx, path, err, secret)
	}
	return reply.Auth, nil
}

// describeToken finds out whether the configured token needs renewal.
func (c *Client) describeToken(ctx context.Context) (*api.SecretAuth, error) {
	if c.auth.Token == "" {
		return nil, resource.Errorf(CodeDenied, "This Rigger process has no identity in Vault.").
			WithHint("An administrator should set its vault_auth in Rigger's configuration.")
	}
	session, err := c.withToken(c.auth.Token)
	if err != nil {
		return nil, err
	}
	grant := &api.SecretAuth{ClientToken: c.auth.Token}
	life, err := lookUp(ctx, session)
	// A token without the default policy may not look itself up, and still do everything else.
	if err != nil && statusOf(err) != http.StatusForbidden {
		return nil, c.explain(ctx, lookupPath, err)
	}
	grant.LeaseDuration, grant.Renewable = int(life.left.Seconds()), life.renewable
	return grant, nil
}

// renew keeps a token alive for as long as Vault allows, through outages too. It goes on after a newer token has taken
// over, because the leases that a token issued end with it.
func (c *Client) renew(session *api.Client, grant *api.SecretAuth) {
	watcher, err := session.NewLifetimeWatcher(&api.LifetimeWatcherInput{Secret: &api.Secret{Auth: grant}})
	if err != nil {
		c.log.Warn("cannot renew the Vault token", "error", err)
		return
	}
	go watcher.Start()
	defer watcher.Stop()
	select {
	case <-watcher.DoneCh():
		c.session.CompareAndSwap(session, nil)
		c.log.Debug("a Vault token is near its end; the next call logs in again")
	case <-c.closed:
	}
}

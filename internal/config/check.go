package config

// CheckAPI reports what the API needs and the configuration lacks.
func (c *Config) CheckAPI() error {
	r := c.checkShared()
	c.checkDatabase(r)
	r.require("forge.organization", c.Forge.Organization, "the organization that owns new repositories")
	switch app := c.Forge.App; {
	case app == GitHubApp{}:
		r.require("forge.token", c.Forge.Token, "an access token, or set forge.app")
	case c.Forge.Token != "":
		r.add("forge.app", "Set either forge.token or forge.app, not both.")
	case c.Forge.Kind != "github":
		r.add("forge.app", "Only GitHub has Apps. Set forge.token instead.")
	case app.ID == 0 || app.InstallationID == 0 || app.PrivateKeyFile == "":
		r.add("forge.app", "An App needs id, installation_id and private_key_file.")
	}
	if c.Forge.Kind == "gitea" && c.Forge.URL == Default().Forge.URL {
		r.require("forge.url", "", "the address of Gitea")
	}
	c.checkWebhooks(r)
	// A variable that is not set must not turn TLS off.
	if c.API.TLS != (TLS{}) || r.unset["api.tls.cert_file"] != "" {
		r.require("api.tls.cert_file", c.API.TLS.CertFile, "the PEM file of the API's certificate")
		r.require("api.tls.key_file", c.API.TLS.KeyFile, "the PEM file of the certificate's key")
	}
	if c.API.VaultAuth != (VaultAuth{}) {
		c.checkVault(r, "api.vault_auth", c.API.VaultAuth)
	}
	return r.err()
}

// CheckWorker reports what a worker needs and the configuration lacks.
func (c *Config) CheckWorker() error {
	r := c.checkShared()
	r.require("engine.plugin_dir", c.Engine.PluginDir, "the folder that mirrors the Terraform providers")
	c.checkVault(r, "worker.vault_auth", c.Worker.VaultAuth)
	// An account without a role is left to other workers.
	if len(c.Credentialed()) == 0 {
		for name := range c.Accounts {
			r.require("accounts."+name+".role", "", "the Vault role, or the path of the KV secret")
		}
	}
	switch w := c.Worker; {
	case !c.Pooled():
		c.checkDatabase(r)
	case w.Token != "" && w.TokenFile != "":
		r.add("worker.token_file", "Set either worker.token or worker.token_file, not both.")
	default:
		r.require("worker.api_url", w.APIURL, "the API's address")
		r.require("worker.token", w.Token+w.TokenFile, "what rigger pool create has printed, or set worker.token_file")
	}
	return r.err()
}

// Pooled reports whether a worker with this configuration is one of a pool.
func (c *Config) Pooled() bool { return c.Worker.APIURL+c.Worker.Token+c.Worker.TokenFile != "" }

func (c *Config) checkDatabase(r *report) {
	r.require("database.url", c.Database.URL, "a PostgreSQL address such as postgres://rigger@db/rigger")
}

func (c *Config) checkShared() *report {
	r := &report{source: c.source}
	if len(c.Accounts) == 0 {
		r.require("accounts", "", "at least one account in a cloud")
	}
	return r
}

func (c *Config) checkVault(r *report, path string, auth VaultAuth) {
	r.require("vault.address", c.Vault.Address, "Vault's address")
	r.require(join(path, "method"), auth.Method, "token, approle or kubernetes")
	switch auth.Method {
	case "token":
		r.require(join(path, "token"), auth.Token, "a Vault token")
	case "approle":
		r.require(join(path, "role_id"), auth.RoleID, "the AppRole's role id")
		r.require(join(path, "secret_id"), auth.SecretID, "the AppRole's secret id")
	case "kubernetes":
		r.require(join(path, "role"), auth.Role, "the role in Vault's Kubernetes method")
	}
}

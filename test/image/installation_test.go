package image

import (
	"encoding/json"
	"net/http"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	vaultpool "github.com/rigger/rigger/deploy/vault-pool"
	"github.com/rigger/rigger/internal/config"
	"github.com/rigger/rigger/sandbox"
	"github.com/rigger/rigger/sandbox/process"
	"github.com/rigger/rigger/sandbox/sandboxtest"
)

// offline keeps what runs in a pod from asking anything outside this machine.
var offline = []fields{{"name": "AWS_EC2_METADATA_DISABLED", "value": "true"}, {"name": "CHECKPOINT_DISABLE", "value": "1"}}

// installation follows docs/operators/install.md, with the sandbox's services.
type installation struct {
	*namespace
	services  *sandbox.Sandbox
	authority *sandboxtest.Authority
	api       *pod
	// token is an administrator's.
	token string
}

// install starts the API of a release that also describes a worker with the database.
func install(t *testing.T) *installation {
	built := buildImage(t)
	services, err := sandbox.Start(t.Context(), sandbox.Options{Dir: t.TempDir(), ServicesOnly: true, Executable: built.program()})
	require.NoError(t, err)
	t.Cleanup(services.Close)
	i := &installation{
		namespace: &namespace{t: t, name: "rigger", cluster: sandboxtest.NewKubernetes(t), image: built},
		services:  services, authority: sandboxtest.NewAuthority(t),
	}
	i.writeVault("sys/auth/kubernetes", fields{"type": "kubernetes"})
	i.writeVault("auth/kubernetes/config", fields{"kubernetes_host": i.cluster.URL, "disable_local_ca_jwt": true})
	i.addLogin(i.namespace, "rigger-api")
	i.addLogin(i.namespace, "rigger-worker")

	database, err := services.Postgres.CreateDatabase(t.Context(), "installed")
	require.NoError(t, err)
	forge := services.Config.Forge
	i.kubectl("create", "namespace", i.name)
	i.kubectl("create", "secret", "generic", "rigger-database", "--from-literal=DATABASE_URL="+database)
	i.kubectl("create", "secret", "generic", "rigger-api", "--from-literal=FORGE_TOKEN="+forge.Token)
	i.kubectl("create", "secret", "generic", "rigger-worker", "--from-literal=BACKSTAGE_EVENTS_TOKEN=unused")
	i.issueCertificate()
	settings := i.sharedSettings()
	settings["forge"] = fields{"kind": forge.Kind, "url": forge.URL, "organization": forge.Organization, "token": "${FORGE_TOKEN}"}
	settings["administrators"], settings["publishers"] = []string{"platform"}, []string{"platform"}
	settings["accounts"] = i.accounts()
	i.release(fields{"api": fields{"tlsSecret": "rigger-api-tls", "env": offline}, "worker": fields{"env": offline}, "config": settings})

	require.Zero(t, i.pod("job/rigger-migrate").start().running.ExitCode())
	i.api = i.pod("deployment/rigger-api").start().awaitProbes(i.authority.Client())
	i.token = i.api.exec("rigger", "token", "bootstrap", "--user", "ada", "--group", "platform")
	return i
}

// addPool installs a release that holds only a pool, in a namespace of its own, and returns one of its pods.
func (i *installation) addPool() *pod {
	policy, err := vaultpool.Policy([]config.Account{i.services.AWS.Account()})
	require.NoError(i.t, err)
	apart := &namespace{t: i.t, name: "rigger-prod", cluster: i.cluster, image: i.image}
	i.writeVault("sys/policies/acl/rigger-pool-prod", fields{"policy": policy})
	i.addLogin(apart, "rigger-pool-prod")

	token := i.rigger("pool", "create", "prod", "--account", "main")
	authority, err := os.ReadFile(i.authority.File)
	require.NoError(i.t, err)
	apart.kubectl("create", "namespace", apart.name)
	apart.kubectl("create", "secret", "generic", "rigger-pool-prod", "--from-literal=POOL_TOKEN="+token)
	apart.release(fields{
		"api": fields{"enabled": false}, "apiUrl": "https://" + i.api.address, "apiAuthority": string(authority),
		"config": i.sharedSettings(), "pools": fields{"prod": fields{"env": offline, "config": fields{"accounts": i.accounts()}}},
	})
	return apart.pod("deployment/rigger-pool-prod")
}

// rotateToken ends the pool's token at once, and puts the next in the Secret of a running pod.
func (i *installation) rotateToken(p *pod) {
	token := i.rigger("pool", "rotate", "prod", "--grace", "0")
	p.kubectl("delete", "secret", "rigger-pool-prod")
	p.kubectl("create", "secret", "generic", "rigger-pool-prod", "--from-literal=POOL_TOKEN="+token)
	p.syncVolumes()
}

func (i *installation) sharedSettings() fields {
	aws := i.services.Config.AWS
	return fields{
		"vault": fields{"address": i.services.VaultAddr},
		"aws":   fields{"endpoint": aws.Endpoint, "http_proxy": aws.HTTPProxy},
	}
}

func (i *installation) accounts() fields {
	account := i.services.AWS.Account()
	return fields{"main": fields{"id": account.ID, "role": account.Role, "plan_role": account.PlanRole}}
}

// issueCertificate makes the API's Secret, or replaces it.
func (i *installation) issueCertificate() {
	files := i.authority.Issue(i.t.TempDir(), "127.0.0.1")
	i.kubectl("delete", "secret", "rigger-api-tls", "--ignore-not-found")
	i.kubectl("create", "secret", "tls", "rigger-api-tls", "--cert", files.CertFile, "--key", files.KeyFile)
}

// addLogin binds the Vault role and policy of a name to the service account of that name.
func (i *installation) addLogin(in *namespace, name string) {
	i.writeVault("auth/kubernetes/role/"+name, fields{
		"bound_service_account_names": name, "bound_service_account_namespaces": in.name, "token_policies": name, "token_ttl": "1h",
	})
}

func (i *installation) writeVault(path string, body fields) {
	require.NoError(i.t, i.services.Vault.Call(i.t.Context(), http.MethodPost, path, body, nil))
}

// rigger runs the command line as an administrator. It must succeed.
func (i *installation) rigger(args ...string) string {
	i.t.Helper()
	out, err := process.Output(i.t.Context(), process.Spec{Path: i.image.program(), Args: args, Env: []string{
		"HOME=" + i.t.TempDir(), "RIGGER_URL=https://" + i.api.address, "RIGGER_TOKEN=" + i.token, "SSL_CERT_FILE=" + i.authority.File,
	}})
	require.NoError(i.t, err)
	return out
}

// release gives the cluster the chart's objects.
func (n *namespace) release(values fields) {
	values["image"] = "rigger"
	text, err := json.Marshal(values)
	require.NoError(n.t, err)
	dir := n.t.TempDir()
	valuesFile, objectsFile := filepath.Join(dir, "values.json"), filepath.Join(dir, "objects.yaml")
	require.NoError(n.t, os.WriteFile(valuesFile, text, 0o600))
	objects, err := process.Output(n.t.Context(), process.Spec{
		Path: sandboxtest.DeployTool(n.t, "helm"), Env: sandboxtest.Tools(n.t).Env(dir),
		Args: []string{"template", "rigger", "../../deploy/helm/rigger", "--namespace", n.name, "--values", valuesFile},
	})
	require.NoError(n.t, err)
	require.NoError(n.t, os.WriteFile(objectsFile, []byte(objects), 0o600))
	n.kubectl("apply", "--filename", objectsFile)
}

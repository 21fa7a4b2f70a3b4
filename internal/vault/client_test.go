package vault_test

import (
	"crypto/rand"
	"encoding/base64"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/rigger/rigger/internal/config"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/vault"
	"github.com/rigger/rigger/sandbox"
	"github.com/rigger/rigger/sandbox/faultproxy"
	"github.com/rigger/rigger/sandbox/sandboxtest"
)

type fields = map[string]any

const patience, glance = time.Minute, 20 * time.Millisecond

var (
	logins    = faultproxy.Route(http.MethodPut, "/v1/auth/*/login")
	renewals  = faultproxy.Route(http.MethodPut, "/v1/auth/token/renew-self")
	dataKeys  = faultproxy.Route(http.MethodPut, "/v1/transit/datakey/plaintext/*")
	someToken = config.VaultAuth{Method: "token", Token: "hvs.secret-token"}
)

func connect(t *testing.T, address string, auth config.VaultAuth) *vault.Client {
	t.Helper()
	cfg := config.Default().Vault
	cfg.Address = address
	client, err := vault.New(cfg, auth, slog.New(slog.DiscardHandler))
	require.NoError(t, err)
	t.Cleanup(client.Close)
	return client
}

func write(t *testing.T, server *sandbox.Vault, path string, body fields) {
	t.Helper()
	require.NoError(t, server.Call(t.Context(), http.MethodPost, path, body, nil))
}

func use(t *testing.T, client *vault.Client) error {
	_, err := client.NewSealer(t.Context())
	return err
}

func lastToken(proxy *faultproxy.Proxy) string {
	calls := proxy.Calls(dataKeys)
	return calls[len(calls)-1].Header.Get("X-Vault-Token")
}

func TestLogsInOnceAndAgainAfterRevocation(t *testing.T) {
	server := sandboxtest.SharedVault(t)
	proxy := sandboxtest.Proxy(t, server.Address)
	client := connect(t, proxy.URL, server.WorkerAuth)
	require.Empty(t, proxy.Calls(faultproxy.Any))

	var group errgroup.Group
	for range 10 {
		group.Go(func() error { return use(t, client) })
	}
	require.NoError(t, group.Wait())
	require.Len(t, proxy.Calls(logins), 1)

	_, err := client.Read(t.Context(), "sys/mounts", nil)
	require.Equal(t, vault.CodeDenied, resource.CodeOf(err))
	require.True(t, resource.IsFinal(err))
	require.Len(t, proxy.Calls(logins), 1, "a missing right is no reason to log in")

	write(t, server, "auth/token/revoke", fields{"token": lastToken(proxy)})
	require.NoError(t, use(t, client))
	require.Len(t, proxy.Calls(logins), 2)

	client.Close()
	require.Error(t, server.Call(t.Context(), http.MethodPost, "auth/token/lookup", fields{"token": lastToken(proxy)}, nil))
}

func TestRenewsThenLogsInAtTheMaximumTTL(t *testing.T) {
	t.Parallel()
	server := sandboxtest.SharedVault(t)
	auth := config.VaultAuth{Method: "approle", RoleID: rand.Text(), SecretID: rand.Text()}
	role := "auth/approle/role/" + auth.RoleID
	write(t, server, role, fields{"role_id": auth.RoleID, "token_policies": "rigger-api", "token_ttl": "3s", "token_max_ttl": "5s"})
	write(t, server, role+"/custom-secret-id", fields{"secret_id": auth.SecretID})
	proxy := sandboxtest.Proxy(t, server.Address)
	client := connect(t, proxy.URL, auth)

	for deadline := time.Now().Add(patience); len(proxy.Calls(logins)) < 2; {
		require.NoError(t, use(t, client))
		require.True(t, time.Now().Before(deadline))
		<-time.After(10 * glance)
	}
	require.NotEmpty(t, proxy.Calls(renewals))
}

func TestRenewsAGivenTokenAndLeavesItAlive(t *testing.T) {
	server := sandboxtest.SharedVault(t)
	var created struct {
		Auth struct {
			Token string `json:"client_token"`
		}
	}
	require.NoError(t, server.Call(t.Context(), http.MethodPost, "auth/token/create", fields{"policies": []string{"rigger-api"}, "period": "1h"}, &created))
	auth := config.VaultAuth{Method: "token", Token: created.Auth.Token}
	proxy := sandboxtest.Proxy(t, server.Address)
	client := connect(t, proxy.URL, auth)
	require.NoError(t, use(t, client))
	require.Eventually(t, func() bool { return len(proxy.Calls(renewals)) > 0 }, patience, glance)
	client.Close()
	require.NoError(t, use(t, connect(t, server.Address, auth)))
}

func TestKubernetesLoginReadsTheCurrentToken(t *testing.T) {
	const account = "system:serviceaccount:rigger:worker"
	jwt := func(id string) string {
		claims := fmt.Sprintf(`{"jti":%q,"sub":%q,"kubernetes.io":{"namespace":"rigger","serviceaccount":{"name":"worker","uid":"1"}}}`, id, account)
		encode := base64.RawURLEncoding.EncodeToString
		return encode([]byte(`{"alg":"RS256"}`)) + "." + encode([]byte(claims)) + "." + encode([]byte("signature"))
	}
	cluster := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		review, _ := io.ReadAll(r.Body)
		_ = json.NewEncoder(w).Encode(fields{"status": fields{
			"authenticated": strings.Contains(string(review), jwt("new")), "user": fields{"username": account, "uid": "1"},
		}})
	}))
	defer cluster.Close()
	server := sandboxtest.SharedVault(t)
	auth := config.VaultAuth{Method: "kubernetes", Mount: rand.Text(), Role: "worker", JWTFile: filepath.Join(t.TempDir(), "token")}
	write(t, server, "sys/auth/"+auth.Mount, fields{"type": "kubernetes"})
	write(t, server, "auth/"+auth.Mount+"/config", fields{"kubernetes_host": cluster.URL, "disable_local_ca_jwt": true})
	write(t, server, "auth/"+auth.Mount+"/role/worker", fields{
		"bound_service_account_names": "worker", "bound_service_account_namespaces": "rigger", "token_policies": "rigger-worker",
	})
	client := connect(t, server.Address, auth)

	require.ErrorContains(t, use(t, client), "jwt_file")
	require.NoError(t, os.WriteFile(auth.JWTFile, []byte(jwt("old")), 0o600))
	require.ErrorContains(t, use(t, client), "refused Rigger's login")
	require.NoError(t, os.WriteFile(auth.JWTFile, []byte(jwt("new")+"\n"), 0o600))
	require.NoError(t, use(t, client))
}

func TestWrongIdentitiesAreFinal(t *testing.T) {
	server := sandboxtest.SharedVault(t)
	for _, auth := range []config.VaultAuth{{}, someToken, {Method: "approle", RoleID: server.APIAuth.RoleID, SecretID: "secret-token"}} {
		err := use(t, connect(t, server.Address, auth))
		require.Equal(t, vault.CodeDenied, resource.CodeOf(err), err)
		require.True(t, resource.IsFinal(err))
		require.NotContains(t, err.Error(), "secret-token")
	}
}

func TestIgnoresTheEnvironment(t *testing.T) {
	server := sandboxtest.SharedVault(t)
	proxy, decoy := sandboxtest.Proxy(t, server.Address), sandboxtest.Proxy(t, server.Address)
	for _, name := range []string{"VAULT_ADDR", "VAULT_AGENT_ADDR", "VAULT_PROXY_ADDR"} {
		t.Setenv(name, decoy.URL)
	}
	t.Setenv("VAULT_TOKEN", "ambient")
	t.Setenv("VAULT_NAMESPACE", "ambient")
	t.Setenv("VAULT_HEADERS", `{"X-Extra":"ambient"}`)
	t.Setenv("VAULT_WRAP_TTL", "1m")
	require.NoError(t, use(t, connect(t, proxy.URL, server.APIAuth)))
	require.Empty(t, decoy.Calls(faultproxy.Any))
	require.NotContains(t, fmt.Sprint(proxy.Calls(faultproxy.Any)), "ambient")
}

func TestFailuresAreClassifiedAndHoldNoSecret(t *testing.T) {
	server := sandboxtest.SharedVault(t)
	proxy := sandboxtest.Proxy(t, server.Address)
	client := connect(t, proxy.URL, server.APIAuth)
	require.NoError(t, use(t, client))
	token := lastToken(proxy)
	refusal := func(text string) faultproxy.Fault {
		return faultproxy.Answer(http.StatusBadRequest, nil, `{"errors":["`+text+`"]}`)
	}
	for _, c := range []struct {
		fault faultproxy.Fault
		code  string
	}{
		{faultproxy.DropReply(), vault.CodeUnavailable},
		{faultproxy.Answer(http.StatusBadGateway, nil, "<html>"+token), vault.CodeUnavailable},
		{faultproxy.Answer(http.StatusTooManyRequests, nil, `{"errors":["rate limit quota exceeded"]}`), vault.CodeUnavailable},
		{faultproxy.Answer(http.StatusPreconditionFailed, nil, `{"errors":["required index state not present"]}`), vault.CodeUnavailable},
		{faultproxy.Answer(http.StatusOK, nil, `{"data":{}}`), vault.CodeUnavailable},
		{refusal("Error assuming role: NoCredentialProviders: no valid providers in chain"), vault.CodeUnavailable},
		{refusal("Error assuming role: get identity: get credentials: failed to refresh cached credentials"), vault.CodeUnavailable},
		{refusal("Error assuming role: ExpiredToken: The security token included in the request is expired"), vault.CodeUnavailable},
		{refusal("Error creating IAM user: ConcurrentModification: status code: 409"), vault.CodeUnavailable},
		{refusal("Error putting user policy: NoSuchEntity: The user with name vault-1 cannot be found"), vault.CodeUnavailable},
		{refusal("Error attaching user policy: NoSuchEntity: Policy arn:aws:iam::aws:policy/x does not exist"), vault.CodeMisconfigured},
		{refusal("number of regions does not match number of endpoints"), vault.CodeMisconfigured},
		{faultproxy.Answer(http.StatusBadRequest, nil, `{"errors":["bad `+token+`"]}`), vault.CodeMisconfigured},
	} {
		proxy.Reset()
		proxy.Inject(dataKeys, c.fault, faultproxy.Always)
		err := use(t, client)
		require.Equal(t, c.code, resource.CodeOf(err), err)
		require.Equal(t, c.code != vault.CodeUnavailable, resource.IsFinal(err))
		require.NotContains(t, err.Error(), token)
	}
}

func TestTrustsTheConfiguredAuthorityAndSendsTheNamespace(t *testing.T) {
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_ = json.NewEncoder(w).Encode(fields{"data": fields{"namespace": r.Header.Get("X-Vault-Namespace")}})
	}))
	defer server.Close()
	t.Setenv("VAULT_SKIP_VERIFY", "true")
	require.ErrorContains(t, use(t, connect(t, server.URL, someToken)), "vault.ca_cert")

	cfg := config.Vault{Address: server.URL, Namespace: "platform", CACert: filepath.Join(t.TempDir(), "ca.pem")}
	require.NoError(t, os.WriteFile(cfg.CACert, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}), 0o600))
	client, err := vault.New(cfg, someToken, nil)
	require.NoError(t, err)
	defer client.Close()
	secret, err := client.Read(t.Context(), "secret/data/x", nil)
	require.NoError(t, err)
	require.Equal(t, "platform", secret.Data["namespace"])
}

package aws

import (
	"context"
	"crypto/rand"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/sts"
	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/internal/cloud"
	"github.com/rigger/rigger/internal/config"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/vault"
	"github.com/rigger/rigger/sandbox"
	"github.com/rigger/rigger/sandbox/faultproxy"
	"github.com/rigger/rigger/sandbox/sandboxtest"
)

type fields = map[string]any

var (
	request  = Request{Region: "us-east-1", TTL: 30 * time.Minute, Session: "rigger user:default/octo"}
	userRole = config.Account{Role: sandbox.UserRole}
	mints    = faultproxy.Route(http.MethodGet, "/v1/aws/creds/*")
	revokes  = faultproxy.Route(http.MethodPut, "/v1/sys/leases/revoke")
)

func connect(t *testing.T, address string, auth config.VaultAuth) *vault.Client {
	t.Helper()
	client, err := vault.New(config.Vault{Address: address}, auth, slog.New(slog.DiscardHandler))
	require.NoError(t, err)
	t.Cleanup(client.Close)
	return client
}

func write(t *testing.T, server *sandbox.Vault, path string, body fields) {
	t.Helper()
	require.NoError(t, server.Call(t.Context(), http.MethodPost, path, body, nil))
}

func callerOf(t *testing.T, moto *sandbox.AWS, lease *Lease) string {
	t.Helper()
	sdk := moto.SDK(request.Region)
	sdk.Credentials = aws.CredentialsProviderFunc(func(context.Context) (aws.Credentials, error) { return lease.Credentials, nil })
	reply, err := sts.NewFromConfig(sdk).GetCallerIdentity(t.Context(), nil)
	require.NoError(t, err)
	return aws.ToString(reply.Arn)
}

func TestAssumedRoles(t *testing.T) {
	server, moto := sandboxtest.SharedVaultWithAWS(t)
	client := connect(t, server.Address, server.WorkerAuth)
	for role, req := range map[string]Request{
		sandbox.ApplyRole: {TTL: time.Hour, Session: request.Session},
		sandbox.PlanRole:  {TTL: time.Minute, Session: request.Session, ReadOnly: true},
	} {
		lease, err := Mint(t.Context(), client, moto.Account(), moto.Config(), req)
		require.NoError(t, err)
		require.Contains(t, callerOf(t, moto, lease), "assumed-role/"+role+"/rigger-user-default-octo")
		require.Greater(t, time.Until(lease.Expires), req.TTL-time.Minute)
		require.NoError(t, lease.Revoke(t.Context()))
	}
}

func TestKeysFromKV(t *testing.T) {
	server, moto := sandboxtest.SharedVaultWithAWS(t)
	client := connect(t, server.Address, server.WorkerAuth)
	mint := func(path string) (*Lease, error) {
		return Mint(t.Context(), client, config.Account{Engine: "kv", Role: path}, moto.Config(), Request{ReadOnly: true})
	}
	lease, err := mint(sandbox.KVSecret)
	require.NoError(t, err)
	require.Contains(t, callerOf(t, moto, lease), ":user/")

	write(t, server, "secret/data/rigger/typed", fields{"data": fields{"AWS_ACCESS_KEY_ID": "AKIA\n", "aws_secret_access_key": " secret"}})
	lease, err = mint("rigger/typed")
	require.NoError(t, err)
	require.Equal(t, []string{"AKIA", "secret"}, []string{lease.AccessKeyID, lease.SecretAccessKey})

	require.NoError(t, server.Call(t.Context(), http.MethodDelete, "secret/data/rigger/typed", nil, nil))
	for path, code := range map[string]string{
		"rigger/typed": cloud.CodeUnusable, "rigger/absent": vault.CodeMisconfigured, "elsewhere": vault.CodeDenied,
	} {
		_, err = mint(path)
		require.Equal(t, code, resource.CodeOf(err), err)
		require.True(t, resource.IsFinal(err))
	}
}

func TestNewIAMKeysAreAwaitedOnOneLeaseThenRevoked(t *testing.T) {
	t.Parallel()
	server, moto := sandboxtest.SharedVaultWithAWS(t)
	toVault, toAWS := sandboxtest.Proxy(t, server.Address), sandboxtest.Proxy(t, moto.Endpoint)
	var calls atomic.Int32
	firstAndThird := func(faultproxy.Call) bool { n := calls.Add(1); return n == 1 || n == 3 }
	flapping := toAWS.Inject(firstAndThird, faultproxy.AWSError(http.StatusForbidden, "InvalidClientTokenId", "The token is invalid."), faultproxy.Always)

	ctx, cancel := context.WithCancel(t.Context())
	lease, err := Mint(ctx, connect(t, toVault.URL, server.WorkerAuth), userRole, config.AWS{Endpoint: toAWS.URL}, request)
	cancel()
	require.NoError(t, err)
	require.Equal(t, 2, flapping.Hits())
	require.Len(t, toAWS.Calls(faultproxy.Any), 3+5)
	require.Len(t, toVault.Calls(mints), 1)
	require.WithinDuration(t, time.Now().Add(request.TTL), lease.Expires, 5*time.Minute, "a crash must not leave the user for long")

	client := NewClient(moto.Config(), request.Region, lease.Credentials)
	require.NoError(t, client.Ping(t.Context()))
	require.NoError(t, lease.Revoke(ctx))
	require.Equal(t, CodeRejected, resource.CodeOf(client.Ping(t.Context())))
}

func TestAnIAMUserNeedsATokenThatLasts(t *testing.T) {
	server, moto := sandboxtest.SharedVaultWithAWS(t)
	for name, c := range map[string]struct {
		role  fields
		lasts bool
	}{
		"short":     {fields{"token_ttl": "5m", "token_max_ttl": "10m"}, false},
		"renewable": {fields{"token_ttl": "5m", "token_max_ttl": "1h"}, true},
		"periodic":  {fields{"token_period": "5m"}, true},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			auth := config.VaultAuth{Method: "approle", RoleID: rand.Text(), SecretID: rand.Text()}
			c.role["role_id"], c.role["token_policies"] = auth.RoleID, "rigger-worker"
			write(t, server, "auth/approle/role/"+name, c.role)
			write(t, server, "auth/approle/role/"+name+"/custom-secret-id", fields{"secret_id": auth.SecretID})
			proxy := sandboxtest.Proxy(t, server.Address)

			_, err := Mint(t.Context(), connect(t, proxy.URL, auth), userRole, moto.Config(), request)
			if c.lasts {
				require.NoError(t, err)
				require.Len(t, proxy.Calls(mints), 1)
				return
			}
			require.ErrorContains(t, err, "maximum TTL")
			require.True(t, resource.IsFinal(err))
			require.Len(t, proxy.Calls(revokes), len(proxy.Calls(mints)))
		})
	}
}

func TestFaultsBehindVault(t *testing.T) {
	t.Parallel()
	moto, server := sandboxtest.SharedAWS(t), sandboxtest.NewVault(t)
	proxy := sandboxtest.Proxy(t, moto.Endpoint)
	require.NoError(t, server.ConnectAWS(t.Context(), moto))
	write(t, server, "aws/config/root", fields{"sts_endpoint": proxy.URL, "max_retries": 0})
	write(t, server, "aws/roles/"+sandbox.ApplyRole, fields{"max_sts_ttl": "15m"})
	client := connect(t, server.Address, server.WorkerAuth)
	mint := func(role string) error {
		_, err := Mint(t.Context(), client, config.Account{Role: role}, moto.Config(), request)
		require.Error(t, err)
		return err
	}

	short := mint(sandbox.ApplyRole)
	require.ErrorContains(t, short, "max_sts_ttl")
	require.True(t, resource.IsFinal(short))
	require.Equal(t, vault.CodeMisconfigured, resource.CodeOf(mint("rigger-absent")))

	for _, c := range []struct {
		fault faultproxy.Fault
		final bool
	}{
		{faultproxy.DropRequest(), false},
		{faultproxy.Throttle(), false},
		{faultproxy.AWSError(http.StatusServiceUnavailable, "ServiceUnavailable", "Try again."), false},
		{faultproxy.AWSError(http.StatusForbidden, "AccessDenied", "Not allowed."), true},
	} {
		proxy.Reset()
		proxy.Inject(faultproxy.Any, c.fault, faultproxy.Always)
		err := mint(sandbox.ApplyRole)
		require.Equal(t, c.final, resource.IsFinal(err), err)
	}
}

func TestVaultsFirstCallToSTSMayFail(t *testing.T) {
	t.Parallel()
	moto, server := sandboxtest.SharedAWS(t), sandboxtest.NewVault(t)
	proxy := sandboxtest.Proxy(t, moto.Endpoint)
	require.NoError(t, server.ConnectAWS(t.Context(), moto))
	write(t, server, "aws/config/root", fields{"sts_endpoint": proxy.URL, "max_retries": 0})
	client := connect(t, server.Address, server.WorkerAuth)

	outage := proxy.Inject(faultproxy.Any, faultproxy.Throttle(), faultproxy.Always)
	_, err := Mint(t.Context(), client, moto.Account(), moto.Config(), request)
	require.ErrorContains(t, err, "could not obtain sts client")
	require.False(t, resource.IsFinal(err), err)
	require.Contains(t, hintOf(t, err), "config/root")

	outage.Remove()
	_, err = Mint(t.Context(), client, moto.Account(), moto.Config(), request)
	require.NoError(t, err)
}

func hintOf(t *testing.T, err error) string {
	var failure *resource.Error
	require.ErrorAs(t, err, &failure)
	return failure.Hint
}

func TestAnOptInRegionsRejectionNamesTheCause(t *testing.T) {
	server, moto := sandboxtest.SharedVaultWithAWS(t)
	client, proxy := connect(t, server.Address, server.WorkerAuth), sandboxtest.Proxy(t, moto.Endpoint)
	mint := func(region string) error {
		_, err := Mint(t.Context(), client, moto.Account(), config.AWS{Endpoint: proxy.URL}, Request{Region: region})
		return err
	}
	require.NoError(t, mint("eu-west-1"))
	require.NoError(t, mint("us-gov-west-1"))
	require.Empty(t, proxy.Calls(faultproxy.Any), "only an opt-in region costs a call")
	require.NoError(t, mint("af-south-1"))

	proxy.Inject(faultproxy.Any, faultproxy.AWSError(http.StatusForbidden, "InvalidClientTokenId", "The token is invalid."), faultproxy.Always)
	err := mint("af-south-1")
	require.Equal(t, CodeRejected, resource.CodeOf(err), err)
	require.ErrorContains(t, err, "af-south-1")
	require.Contains(t, hintOf(t, err), "sts_region")
}

func TestEveryFormOfTheSessionToken(t *testing.T) {
	t.Parallel()
	moto := sandboxtest.SharedAWS(t)
	keys := moto.RiggerKeys()
	for tokenFields, want := range map[string]string{
		`"security_token":"old"`:                      "old",
		`"session_token":"new"`:                       "new",
		`"session_token":null,"security_token":"old"`: "old",
		`"session_token":null,"security_token":null`:  "",
	} {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			_, _ = fmt.Fprintf(w, `{"lease_duration":3600,"data":{"access_key":%q,"secret_key":%q,%s}}`, keys.AccessKeyID, keys.SecretAccessKey, tokenFields)
		}))
		t.Cleanup(server.Close)
		client := connect(t, server.URL, config.VaultAuth{Method: "token", Token: "token"})
		lease, err := Mint(t.Context(), client, moto.Account(), moto.Config(), request)
		require.NoError(t, err)
		require.Equal(t, want, lease.SessionToken)
	}
}

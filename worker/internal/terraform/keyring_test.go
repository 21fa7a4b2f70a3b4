package terraform

import (
	"net/http"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/internal/cloud"
	amazon "github.com/rigger/rigger/internal/cloud/aws"
	"github.com/rigger/rigger/sandbox/faultproxy"
)

func TestOneCallOfTheProviderTakesUpRenewedKeys(t *testing.T) {
	t.Parallel()
	f := newFixture(t, "group")
	renewed := aws.Credentials{AccessKeyID: f.moto.AccessKeyID, SecretAccessKey: f.moto.SecretAccessKey}
	f.options.Files["leak.tf"] = []byte(`
resource "terraform_data" "leak" {
  depends_on = [aws_security_group.this]
  provisioner "local-exec" {
    command = "env | grep ^AWS_; echo leaked ` + renewed.SecretAccessKey + `"
  }
}`)
	w := f.open()
	var current atomic.Pointer[aws.Credentials]
	current.Store(&f.keys)
	w.UseCredentials(func() (cloud.Keys, error) { return amazon.Variables(*current.Load()), nil })
	f.plan(w, PlanOptions{})

	creating := faultproxy.Action("CreateSecurityGroup")
	create := f.proxy.Inject(creating, faultproxy.HoldReply(), 1)
	applied := make(chan error)
	go func() { applied <- w.Apply(t.Context()) }()
	await(t, create.Hit())
	current.Store(&renewed)
	create.Remove()
	require.NoError(t, <-applied, f.log())

	calls := f.proxy.Calls(faultproxy.Any)
	at := slices.IndexFunc(calls, creating)
	require.Equal(t, f.keys.AccessKeyID, calls[at].AccessKeyID)
	require.NotEmpty(t, calls[at+1:])
	for _, call := range calls[at+1:] {
		require.Equal(t, renewed.AccessKeyID, call.AccessKeyID, call.Action)
	}
	require.Contains(t, f.log(), "leaked [hidden]")
	require.Contains(t, f.log(), "AWS_CONTAINER_AUTHORIZATION_TOKEN=[hidden]")
	require.NotContains(t, f.log(), "AWS_ACCESS_KEY_ID", "only a module that may have provisioners gets them")
}

func TestAProvisionerFindsTheKeysInItsEnvironment(t *testing.T) {
	t.Parallel()
	f := newFixture(t, "group")
	f.options.Provisioners = true
	f.options.Files["script.tf"] = []byte(`
resource "terraform_data" "script" {
  provisioner "local-exec" { command = "env | grep ^AWS_" }
}`)
	w := f.open()
	f.plan(w, PlanOptions{})
	require.NoError(t, w.Apply(t.Context()), f.log())
	require.Contains(t, f.log(), "AWS_SECRET_ACCESS_KEY=[hidden]")
	require.NotContains(t, w.launch("provider").Env, "AWS_ACCESS_KEY_ID", "a provider fetches")
}

func TestTheKeyringAnswersOnlyItsOwnRunAndPhase(t *testing.T) {
	t.Parallel()
	f := newFixture(t, "group")
	w, other := f.open(), f.open()
	ask := func(password string) int {
		request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, w.keyring.url, nil)
		require.NoError(t, err)
		request.Header.Set("Authorization", password)
		reply, err := http.DefaultClient.Do(request)
		if err != nil {
			return 0
		}
		require.NoError(t, reply.Body.Close())
		return reply.StatusCode
	}
	ofThePlan := w.keyring.passing
	require.Equal(t, http.StatusOK, ask(ofThePlan))
	for _, password := range []string{"", other.keyring.passing, other.keyring.lasting} {
		require.Equal(t, http.StatusForbidden, ask(password))
	}

	w.UseCredentials(fixed(f.keys))
	require.Equal(t, http.StatusForbidden, ask(ofThePlan))
	require.Equal(t, http.StatusOK, ask(w.keyring.passing))
	require.Equal(t, http.StatusOK, ask(w.keyring.lasting))

	w.Kill()
	require.Zero(t, ask(w.keyring.lasting), "nothing listens once the lease is lost")
}

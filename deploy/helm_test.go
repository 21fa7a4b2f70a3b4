package deploy_test

import (
	"context"
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/pem"
	"net"
	"path/filepath"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/sandbox"
	"github.com/rigger/rigger/sandbox/process"
)

func start(t *testing.T, program string, args ...string) *process.Process {
	server, err := process.Start(command(t, program, args...))
	require.NoError(t, err)
	t.Cleanup(server.Kill)
	return server
}

func freeAddress(t *testing.T) string {
	address, err := sandbox.FreeAddress()
	require.NoError(t, err)
	return address
}

// startKubernetes starts etcd and an API server, without nodes or controllers, and returns an administrator's kubectl.
func startKubernetes(t *testing.T) (kubectl func(args ...string) string) {
	etcd, peer := "http://"+freeAddress(t), "http://"+freeAddress(t)
	start(t, "etcd", "--data-dir", t.TempDir(), "--listen-client-urls", etcd, "--advertise-client-urls", etcd,
		"--listen-peer-urls", peer, "--initial-advertise-peer-urls", peer, "--initial-cluster", "default="+peer)

	key, err := rsa.GenerateKey(rand.Reader, 2048)
	require.NoError(t, err)
	keyFile := writeFile(t, "key.pem", string(pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(key)})))
	address, token, certificates := freeAddress(t), rand.Text(), t.TempDir()
	host, port, err := net.SplitHostPort(address)
	require.NoError(t, err)
	server := start(t, "kube-apiserver", "--etcd-servers", etcd, "--cert-dir", certificates,
		"--bind-address", host, "--advertise-address", host, "--secure-port", port, "--endpoint-reconciler-type", "none",
		"--service-cluster-ip-range", "10.0.0.0/24", "--service-account-issuer", "https://"+address,
		"--service-account-key-file", keyFile, "--service-account-signing-key-file", keyFile,
		"--token-auth-file", writeFile(t, "tokens.csv", token+",admin,admin,system:masters\n"))

	login := []string{
		"--server", "https://" + address, "--token", token, "--certificate-authority", filepath.Join(certificates, "apiserver.crt"),
		"--cache-dir", t.TempDir(), "--namespace", "rigger", "--warnings-as-errors",
	}
	require.NoError(t, server.Await(t.Context(), func(ctx context.Context) error {
		probe, err := net.Dial("tcp", address)
		if err != nil {
			return err
		}
		defer probe.Close()
		_, err = process.Output(ctx, command(t, "kubectl", append(login, "get", "--raw", "/readyz")...))
		return err
	}))
	return func(args ...string) string { return output(t, "kubectl", append(login, args...)...) }
}

func TestKubernetesAcceptsTheChart(t *testing.T) {
	chart := []string{"helm/rigger", "--values", "helm/example-values.yaml"}
	output(t, "helm", append([]string{"lint", "--strict"}, chart...)...)
	render := func(more ...string) string {
		return writeFile(t, "chart.yaml", output(t, "helm", append(append([]string{"template", "rigger"}, chart...), more...)...))
	}
	kubectl := startKubernetes(t)
	kubectl("create", "namespace", "rigger")
	kubectl("label", "namespace", "rigger", "pod-security.kubernetes.io/warn=restricted")
	kubectl("apply", "--validate=strict", "--filename", render())
	field := func(object, path string) string { return kubectl("get", object, "--output", "jsonpath={"+path+"}") }

	database := map[string]string{"DATABASE_URL": "postgres://rigger@postgres/rigger"}
	migration := load(t, writeFile(t, "rigger.yaml", field("configmap/rigger-migrate", `.data.rigger\.yaml`)), database)
	require.Equal(t, database["DATABASE_URL"], migration.Database.URL)
	settings := load(t, writeFile(t, "rigger.yaml", field("configmap/rigger", `.data.rigger\.yaml`)), database)
	require.NoError(t, settings.CheckAPI())
	require.NoError(t, settings.CheckWorker())
	require.EqualValues(t, 87654321, settings.Forge.App.InstallationID)

	const pod = ".spec.template.spec"
	// The module in vault-iam binds each Vault role to the service account of the same name.
	for role, listen := range map[string]string{settings.API.VaultAuth.Role: settings.API.Listen, settings.Worker.VaultAuth.Role: settings.Worker.Listen} {
		require.Equal(t, role, field("deployment/"+role, pod+".serviceAccountName"))
		require.Equal(t, role, field("deployment/"+role, pod+".volumes[*].secret.secretName"))
		require.Equal(t, listen, ":"+field("deployment/"+role, pod+".containers[0].ports[0].containerPort"))
		require.Equal(t, field("deployment/"+role, ".spec.selector"), field("poddisruptionbudget/"+role, ".spec.selector"))
	}
	grace, err := strconv.Atoi(field("deployment/rigger-worker", pod+".terminationGracePeriodSeconds"))
	require.NoError(t, err)
	require.GreaterOrEqual(t, time.Duration(grace)*time.Second-settings.Worker.Drain, 2*time.Minute, "Terraform has time to stop and save")

	// Helm deletes a hook before it makes the next.
	kubectl("delete", "job/rigger-migrate")
	kubectl("apply", "--validate=strict", "--filename", render("--values", "testdata/every-value.yaml"))
	require.Equal(t, "DATABASE_URL OTEL_EXPORTER_OTLP_ENDPOINT", field("deployment/rigger-worker", pod+".containers[0].env[*].name"))
	require.Equal(t, "4500", field("deployment/rigger-worker", pod+".terminationGracePeriodSeconds"))

	// A database's sslrootcert may be in any of these.
	for _, path := range []string{
		".containers[0].env", ".containers[0].envFrom[*].secretRef.name", ".volumes[*].secret.secretName", `.volumes[?(@.name=="blueprints")]`,
		`.containers[0].volumeMounts[?(@.name=="blueprints")]`, `.containers[0].volumeMounts[?(@.name=="secrets")]`,
	} {
		ofAPI := field("deployment/rigger-api", pod+path)
		require.NotEmpty(t, ofAPI, path)
		require.Equal(t, ofAPI, field("job/rigger-migrate", pod+path), path)
	}
	kubectl("delete", "job/rigger-migrate")
	kubectl("apply", "--validate=strict", "--filename",
		render("--values", "testdata/every-value.yaml", "--set-json", `migrate={"volumes": [], "volumeMounts": []}`))
	require.Equal(t, "config secrets", field("job/rigger-migrate", pod+".volumes[*].name"))
	require.Contains(t, field("deployment/rigger-api", pod+".volumes[*].name"), "blueprints")
}

package sandboxtest

import (
	"context"
	"crypto/rand"
	"crypto/rsa"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/sandbox"
	"github.com/rigger/rigger/sandbox/process"
)

// Kubernetes is etcd and an API server, without nodes or controllers.
type Kubernetes struct {
	// URL serves the API to an administrator in plain HTTP, so that a fault proxy can stand before it.
	URL string

	t   testing.TB
	dir string
}

// NewKubernetes starts one that ends with the test.
func NewKubernetes(t testing.TB) *Kubernetes {
	k := &Kubernetes{t: t, dir: t.TempDir()}
	etcd, peer := "http://"+k.freeAddress(), "http://"+k.freeAddress()
	k.start("etcd", "--data-dir", t.TempDir(), "--listen-client-urls", etcd, "--advertise-client-urls", etcd,
		"--listen-peer-urls", peer, "--initial-advertise-peer-urls", peer, "--initial-cluster", "default="+peer)

	key, err := rsa.GenerateKey(rand.Reader, 2048)
	require.NoError(t, err)
	block := &pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(key)}
	keyFile := k.write("key.pem", string(pem.EncodeToMemory(block)))
	address, token := k.freeAddress(), rand.Text()
	host, port, err := net.SplitHostPort(address)
	require.NoError(t, err)
	server := k.start("kube-apiserver", "--etcd-servers", etcd, "--cert-dir", k.dir,
		"--bind-address", host, "--advertise-address", host, "--secure-port", port,
		"--endpoint-reconciler-type", "none", "--service-cluster-ip-range", "10.0.0.0/24",
		"--service-account-issuer", "https://"+address,
		"--service-account-key-file", keyFile, "--service-account-signing-key-file", keyFile,
		"--token-auth-file", k.write("tokens.csv", token+",admin,admin,system:masters\n"))
	require.NoError(t, server.Await(t.Context(), func(context.Context) error {
		probe, err := net.Dial("tcp", address)
		if err != nil {
			return err
		}
		return probe.Close()
	}))

	k.serve(address, token)
	require.NoError(t, server.Await(t.Context(), func(ctx context.Context) error {
		_, err := process.Output(ctx, k.kubectl("get", "--raw", "/readyz"))
		return err
	}))
	return k
}

// Kubectl returns what the command printed. It must succeed.
func (k *Kubernetes) Kubectl(args ...string) string {
	k.t.Helper()
	out, err := process.Output(k.t.Context(), k.kubectl(args...))
	require.NoError(k.t, err)
	return out
}

// serve sets URL. The server has written its certificate by the time that it listens.
func (k *Kubernetes) serve(address, token string) {
	certificate, err := os.ReadFile(filepath.Join(k.dir, "apiserver.crt"))
	require.NoError(k.t, err)
	trusted := x509.NewCertPool()
	require.True(k.t, trusted.AppendCertsFromPEM(certificate))
	front := httptest.NewServer(&httputil.ReverseProxy{
		Transport: &http.Transport{TLSClientConfig: &tls.Config{RootCAs: trusted}},
		Rewrite: func(r *httputil.ProxyRequest) {
			r.SetURL(&url.URL{Scheme: "https", Host: address})
			r.Out.Header.Set("Authorization", "Bearer "+token)
		},
	})
	k.t.Cleanup(front.Close)
	k.URL = front.URL
}

func (k *Kubernetes) kubectl(args ...string) process.Spec {
	return k.command("kubectl", append([]string{"--server", k.URL}, args...)...)
}

func (k *Kubernetes) command(program string, args ...string) process.Spec {
	return process.Spec{
		Path: DeployTool(k.t, program), Args: args,
		Env: Tools(k.t).Env(k.dir), Log: filepath.Join(k.t.TempDir(), program+".log"),
	}
}

func (k *Kubernetes) start(program string, args ...string) *process.Process {
	server, err := process.Start(k.command(program, args...))
	require.NoError(k.t, err)
	k.t.Cleanup(server.Kill)
	return server
}

func (k *Kubernetes) freeAddress() string {
	address, err := sandbox.FreeAddress()
	require.NoError(k.t, err)
	return address
}

func (k *Kubernetes) write(name, text string) string {
	path := filepath.Join(k.dir, name)
	require.NoError(k.t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

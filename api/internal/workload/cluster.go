package workload

import (
	"cmp"
	"net/url"
	"os"
	"path/filepath"
	"slices"

	"github.com/rigger/rigger/internal/config"
)

// serviceAccountDir is where Kubernetes gives a pod its token, and the authority behind the API server.
const serviceAccountDir = "/var/run/secrets/kubernetes.io/serviceaccount"

// clusterHosts are the names under which a pod reaches its own API server.
var clusterHosts = []string{"kubernetes.default.svc", "kubernetes.default.svc.cluster.local"}

// inOwnCluster completes an entry whose keys are with the API server of Rigger's own pod, which shows them only to a
// service account. No other address gets the pod's token unless the entry says so.
func inOwnCluster(entry config.Workload, dir string) config.Workload {
	address, err := url.Parse(cmp.Or(entry.JWKSURL, entry.Issuer))
	if err != nil || !slices.Contains(clusterHosts, address.Hostname()) {
		return entry
	}
	token := filepath.Join(dir, "token")
	if _, err := os.Stat(token); err != nil {
		return entry
	}
	entry.JWKSURL = cmp.Or(entry.JWKSURL, "https://"+clusterHosts[0]+"/openid/v1/jwks")
	entry.TokenFile = cmp.Or(entry.TokenFile, token)
	entry.CACert = cmp.Or(entry.CACert, filepath.Join(dir, "ca.crt"))
	return entry
}

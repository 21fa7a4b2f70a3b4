package image

import (
	"crypto/rand"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/sandbox"
	"github.com/rigger/rigger/sandbox/sandboxtest"
)

const serviceAccountDir = "/var/run/secrets/kubernetes.io/serviceaccount"

// namespace is one of a cluster whose pods all have one image.
type namespace struct {
	t       *testing.T
	name    string
	cluster *sandboxtest.Kubernetes
	image   *image
}

type podSpec struct {
	ServiceAccountName string
	SecurityContext    struct {
		RunAsUser, RunAsGroup, FSGroup int
		SeccompProfile                 struct{ Type string }
	}
	Containers [1]container
	Volumes    []volume
}

type container struct {
	Args    []string
	EnvFrom []struct{ SecretRef struct{ Name string } }
	Env     []struct {
		Name, Value string
		ValueFrom   *struct{ SecretKeyRef struct{ Name, Key string } }
	}
	VolumeMounts []struct {
		Name, MountPath string
		ReadOnly        bool
	}
	SecurityContext struct {
		AllowPrivilegeEscalation, ReadOnlyRootFilesystem bool
		Capabilities                                     struct{ Drop []string }
	}
	Resources                                   struct{ Limits struct{ Memory string } }
	StartupProbe, LivenessProbe, ReadinessProbe httpProbe
}

type httpProbe struct {
	HTTPGet struct{ Scheme, Path string }
}

type volume struct {
	Name      string
	ConfigMap *struct{ Name string }
	Secret    *struct{ SecretName string }
}

func (n *namespace) kubectl(args ...string) string {
	n.t.Helper()
	return n.cluster.Kubectl(append([]string{"--namespace", n.name}, args...)...)
}

func (n *namespace) get(object, path string, into any) {
	n.t.Helper()
	require.NoError(n.t, json.Unmarshal([]byte(n.kubectl("get", object, "--output", "jsonpath={"+path+"}")), into))
}

func (n *namespace) secret(name string) (data map[string][]byte) {
	n.get("secret/"+name, ".data", &data)
	return data
}

// pod prepares the pod of a Deployment or a Job.
func (n *namespace) pod(object string) *pod {
	address, err := sandbox.FreeAddress()
	require.NoError(n.t, err)
	p := &pod{namespace: n, id: "rigger-" + rand.Text(), dir: n.t.TempDir(), address: address}
	n.get(object, ".spec.template.spec", &p.spec)
	p.syncVolumes()
	return p
}

// syncVolumes brings the volumes up to date with their ConfigMaps and Secrets.
func (p *pod) syncVolumes() {
	for _, v := range p.spec.Volumes {
		switch {
		case v.Secret != nil:
			p.project(v.Name, p.secret(v.Secret.SecretName))
		case v.ConfigMap != nil:
			var texts map[string]string
			p.get("configmap/"+v.ConfigMap.Name, ".data", &texts)
			files := map[string][]byte{}
			for name, text := range texts {
				files[name] = []byte(strings.ReplaceAll(text, "listen: :8080", "listen: "+p.address))
			}
			p.project(v.Name, files)
		default:
			p.makeVolume(v.Name, 0o777)
		}
	}
	if p.spec.ServiceAccountName != "" {
		p.project("service-account", map[string][]byte{"token": []byte(p.kubectl("create", "token", p.spec.ServiceAccountName))})
	}
}

// makeVolume returns a folder that belongs to root and the pod's group.
func (p *pod) makeVolume(name string, mode os.FileMode) string {
	dir := filepath.Join(p.dir, name)
	require.NoError(p.t, os.MkdirAll(dir, 0o700))
	require.NoError(p.t, os.Chown(dir, 0, p.spec.SecurityContext.FSGroup))
	require.NoError(p.t, os.Chmod(dir, mode|os.ModeSetgid))
	return dir
}

// project lays files out as the kubelet does: each is a link through ..data, which an update replaces.
func (p *pod) project(name string, files map[string][]byte) {
	dir, version := p.makeVolume(name, 0o755), ".."+rand.Text()
	p.makeVolume(filepath.Join(name, version), 0o755)
	for file, content := range files {
		require.NoError(p.t, os.WriteFile(filepath.Join(dir, version, file), content, 0o644))
		if err := os.Symlink("..data/"+file, filepath.Join(dir, file)); !os.IsExist(err) {
			require.NoError(p.t, err)
		}
	}
	require.NoError(p.t, os.Symlink(version, filepath.Join(dir, "..next")))
	require.NoError(p.t, os.Rename(filepath.Join(dir, "..next"), filepath.Join(dir, "..data")))
}

func (p *pod) environment() []string {
	c := p.spec.Containers[0]
	env := append([]string{}, p.image.Config.Env...)
	for _, source := range c.EnvFrom {
		for name, value := range p.secret(source.SecretRef.Name) {
			env = append(env, name+"="+string(value))
		}
	}
	for _, variable := range c.Env {
		if from := variable.ValueFrom; from != nil {
			variable.Value = string(p.secret(from.SecretKeyRef.Name)[from.SecretKeyRef.Key])
		}
		env = append(env, variable.Name+"="+variable.Value)
	}
	return env
}

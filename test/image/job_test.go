package image

import (
	"encoding/json"
	"net/http"
	"path/filepath"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/client"
	"github.com/rigger/rigger/sandbox/sandboxtest"
)

const region = "us-east-1"

func TestTheImageDoesTheMainJobAsTheChartRunsIt(t *testing.T) {
	i := install(t)
	require.Contains(t, i.api.exec("rigger", "doctor", "--only", "api"), "the certificate is for 127.0.0.1")
	i.api.exec("rigger-controller", "--help")

	worker := i.pod("deployment/rigger-worker").start().awaitProbes(http.DefaultClient)
	requireUnprivileged(t, worker)
	require.Contains(t, worker.exec("rigger", "doctor", "--only", "worker"), "runs are confined")
	instance := i.create("web-1")
	worker.stop()

	// The certificate is renewed under the running API.
	i.authority = sandboxtest.NewAuthority(t)
	i.issueCertificate()
	i.api.syncVolumes()
	i.api.awaitProbes(i.authority.Client())

	pooled := i.addPool().start().awaitProbes(http.DefaultClient)
	requireUnprivileged(t, pooled)
	require.Contains(t, pooled.exec("rigger", "doctor"), "gives it the work of main")
	require.NotContains(t, pooled.exec("env"), "DATABASE_URL")
	i.destroy("web-1", instance)
	i.rotateToken(pooled)
	i.destroy("web-2", i.create("web-2"))
	i.requireConfined(pooled)
	pooled.stop()
	i.api.stop()
}

// create returns the id of a running instance.
func (i *installation) create(name string) string {
	created := i.apply(name, "--type", "t3.micro")
	instance := created.Outputs["instance_id"].(string)
	require.Equal(i.t, types.InstanceStateNameRunning, i.stateOf(instance))
	return instance
}

func (i *installation) apply(name string, more ...string) *client.Resource {
	out := i.rigger(append([]string{"apply", name, "--region", region, "--owner", "platform", "--json"}, more...)...)
	var done client.Submission
	require.NoError(i.t, json.Unmarshal([]byte(out), &done))
	return done.Resource
}

func (i *installation) destroy(name, instance string) {
	i.rigger("destroy", name, "--yes")
	require.Equal(i.t, types.InstanceStateNameTerminated, i.stateOf(instance))
}

func (i *installation) stateOf(instance string) types.InstanceStateName {
	cloud := ec2.NewFromConfig(i.services.AWS.SDK(region))
	found, err := cloud.DescribeInstances(i.t.Context(), &ec2.DescribeInstancesInput{InstanceIds: []string{instance}})
	require.NoError(i.t, err)
	return found.Reservations[0].Instances[0].State.Name
}

// requireConfined publishes a module that looks for what the pod holds, all of which the pod's user can read.
func (i *installation) requireConfined(p *pod) {
	secrets := []string{"/etc/rigger/rigger.yaml", "/etc/rigger-secrets/POOL_TOKEN", serviceAccountDir + "/token", "/proc/1/environ"}
	p.exec(append([]string{"cat"}, secrets...)...)
	paths, err := json.Marshal(append([]string{"own.txt"}, secrets...))
	require.NoError(i.t, err)
	module, err := filepath.Abs("testdata/prying")
	require.NoError(i.t, err)
	i.rigger("blueprint", "publish", module)
	found := i.apply("prying", "--blueprint", "prying", "--set", "paths="+string(paths))
	want := []any{"its own\n", "nothing", "nothing", "nothing", "nothing"}
	require.Equal(i.t, fields{"by_file": want, "by_provisioner": want}, found.Outputs)
}

func requireUnprivileged(t *testing.T, p *pod) {
	status := p.exec("cat", "/proc/1/status")
	for _, line := range []string{`Uid:\s+10001`, `CapBnd:\s+0+\n`, `CapEff:\s+0+\n`, `NoNewPrivs:\s+1`, `Seccomp:\s+2`} {
		require.Regexp(t, line, status)
	}
	require.Regexp(t, `(?m)^\S+ / \S+ ro,`, p.exec("cat", "/proc/1/mounts"))
}

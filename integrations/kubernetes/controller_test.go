package main

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	kstatus "sigs.k8s.io/cli-utils/pkg/kstatus/status"
	"sigs.k8s.io/controller-runtime/pkg/envtest"

	"github.com/rigger/rigger/client"
	"github.com/rigger/rigger/integrations/harness"
)

// cluster is a real kube-apiserver with the chart's controller, beside a sandbox that trusts its tokens.
type cluster struct {
	*harness.Sandbox
	admin, own string
	controller *exec.Cmd
}

func startCluster(t *testing.T) *cluster {
	t.Setenv("KUBEBUILDER_ASSETS", harness.Tool("deploy/bin"))
	servers := &envtest.Environment{UseExistingCluster: new(false), ControlPlaneStartTimeout: harness.Patience}
	config, err := servers.Start()
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, servers.Stop()) })
	dir := t.TempDir()
	c := &cluster{admin: harness.Write(t, filepath.Join(dir, "admin"), string(servers.KubeConfig))}
	for _, namespace := range []string{"rigger", "shop", "billing", "unlisted"} {
		c.kubectl(t, "", "create", "namespace", namespace)
	}
	c.kubectl(t, "", "create", "serviceaccount", "rigger-api", "-n", "rigger")
	c.apply(t, harness.Output(t, exec.Command(harness.Tool("deploy/bin/helm"), "template", "rigger", harness.Root("deploy/helm/rigger"), "--namespace=rigger",
		"--values", harness.Root("deploy/helm/example-values.yaml"), "--set=controller.enabled=true,controller.namespaces={shop,billing}", "--show-only=templates/controller.yaml")))
	c.kubectl(t, "", "wait", "--for=condition=Established", "crd/cloudresources."+group)

	var discovery struct{ Issuer string }
	require.NoError(t, json.Unmarshal([]byte(c.kubectl(t, "", "get", "--raw=/.well-known/openid-configuration")), &discovery))
	authority, settings := harness.Write(t, filepath.Join(dir, "ca.pem"), string(config.CAData)), "oidc:\n"
	reader := harness.Write(t, filepath.Join(dir, "token"), c.kubectl(t, "", "create", "token", "rigger-api", "-n", "rigger"))
	for namespace, owner := range map[string]string{"shop": "team-a", "billing": "team-b"} {
		settings += fmt.Sprintf("  - {name: %s, owner: %s, audience: rigger, issuer: %q, jwks_url: %q, ca_cert: %q, token_file: %q, claims: {sub: 'system:serviceaccount:%[1]s:rigger'}}\n",
			namespace, owner, discovery.Issuer, strings.TrimSuffix(config.Host, "/")+"/openid/v1/jwks", authority, reader)
	}
	c.Sandbox = harness.Start(t, settings)
	c.PublishNote(t)
	c.PublishPair(t)

	// The controller has only the rights that the chart gives it.
	c.own = harness.Write(t, filepath.Join(dir, "own"), fmt.Sprintf(`{current-context: c, contexts: [{name: c, context: {cluster: c, user: u}}],
 clusters: [{name: c, cluster: {server: %q, certificate-authority: %q}}], users: [{name: u, user: {token: %q}}]}`,
		config.Host, authority, c.kubectl(t, "", "create", "token", "rigger-controller", "-n", "rigger")))
	c.startController(t)
	return c
}

func (c *cluster) startController(t *testing.T) {
	c.controller = harness.Daemon(t, exec.Command(harness.Root("bin/rigger-controller"), "--kubeconfig", c.own, "--url", c.URL, "--interval=3s"))
}

func (c *cluster) kubectl(t require.TestingT, stdin string, args ...string) string {
	cmd := exec.Command(harness.Tool("deploy/bin/kubectl"), append([]string{"--kubeconfig", c.admin, "--cache-dir", c.admin + ".cache"}, args...)...)
	cmd.Stdin = strings.NewReader(stdin)
	return strings.TrimSpace(harness.Output(t, cmd))
}

func (c *cluster) apply(t *testing.T, manifest string) { c.kubectl(t, manifest, "apply", "-f", "-") }

func (c *cluster) note(t *testing.T, namespace, name, more string) {
	c.apply(t, fmt.Sprintf("---\n{apiVersion: %s/v1alpha1, kind: CloudResource, metadata: {namespace: %s, name: %s}, spec: {blueprint: note, region: us-east-1, %s}}", group, namespace, name, more))
}

// reaches waits until an object has a reason, and holds it against the verdicts of kstatus and of Argo CD's own code.
func (c *cluster) reaches(t *testing.T, namespace, name, reason string, status kstatus.Status, health string) (text string) {
	t.Helper()
	var object unstructured.Unstructured
	harness.Eventually(t, func(t *assert.CollectT) {
		text = c.kubectl(t, "", "get", "cloudresource", name, "-n", namespace, "-o", "json")
		require.NoError(t, object.UnmarshalJSON([]byte(text)))
		require.Contains(t, text, reason)
		if reason != "" {
			require.Regexp(t, fmt.Sprintf(`"observedGeneration": %d,\s+"reason": %q`, object.GetGeneration(), reason), text)
		}
	})
	computed, err := kstatus.Compute(&object)
	require.NoError(t, err)
	require.Equal(t, status, computed.Status, text)
	argo := exec.Command(harness.Tool("integrations/bin/argocd-health"), harness.Root("deploy/helm/rigger/files/argocd-health.lua"))
	argo.Stdin = strings.NewReader(text)
	require.Regexp(t, "^"+health+": ", harness.Output(t, argo))
	return text
}

func (c *cluster) ready(t *testing.T, namespace, name string) string {
	t.Helper()
	return c.reaches(t, namespace, name, "Ready", kstatus.CurrentStatus, "Healthy")
}

func (c *cluster) stalled(t *testing.T, namespace, name, reason string) string {
	t.Helper()
	return c.reaches(t, namespace, name, reason, kstatus.FailedStatus, "Degraded")
}

func (c *cluster) output(t *testing.T, name, key string) string {
	return c.kubectl(t, "", "get", "secret", name, "-n", "shop", "-o", "go-template={{.data."+key+" | base64decode}}")
}

func TestTheController(t *testing.T) {
	c := startCluster(t)
	kill := func() { require.NoError(t, c.controller.Process.Kill()) }
	remove := func(t *testing.T, namespace, name string) {
		c.kubectl(t, "", "delete", "cloudresource", name, "-n", namespace, "--timeout=5m")
	}

	example := harness.Example(t, "integrations/kubernetes/examples/web.yaml")
	c.apply(t, example)
	c.reaches(t, "shop", "web", "Applying", kstatus.InProgressStatus, "Progressing")
	kill()
	c.startController(t)
	c.ready(t, "shop", "web")
	web := c.Get(t, "shop-web")
	require.Equal(t, []any{"t3.micro running", "group:default/team-a", "kubernetes:shop/web", web.Outputs["private_ip"]},
		[]any{c.Instances(t, web), web.Owner, web.ManagedBy, c.output(t, "web-outputs", "private_ip")})

	kill()
	c.apply(t, strings.Replace(example, "t3.micro", "t3.small", 1))
	c.reaches(t, "shop", "web", "", kstatus.InProgressStatus, "Progressing")
	c.startController(t)
	c.ready(t, "shop", "web")
	require.Equal(t, "t3.small running", c.Instances(t, web))

	c.kubectl(t, "", "delete", "cloudresource", "web", "-n", "shop", "--wait=false")
	c.reaches(t, "shop", "web", "Destroying", kstatus.TerminatingStatus, "Progressing")
	kill()
	c.startController(t)
	c.kubectl(t, "", "wait", "--for=delete", "cloudresource/web", "-n", "shop", "--timeout=5m")
	require.Equal(t, "t3.small terminated", c.Instances(t, web))
	runs, err := client.Collect(c.Admin.RunsOf(t.Context(), web.ID))
	require.NoError(t, err)
	require.Len(t, slices.DeleteFunc(runs, func(run client.Run) bool { return run.Background }), 3)
	require.Contains(t, c.kubectl(t, "", "get", "events", "-n", "shop"), "Applying")

	t.Run("secrets pass both ways, a change by hand is undone, and Keep keeps", func(t *testing.T) {
		t.Parallel()
		c.kubectl(t, "", "create", "secret", "generic", "given", "-n", "shop", "--from-literal=password=hush")
		c.note(t, "shop", "kept", "inputsSecret: given, deletionPolicy: Keep")
		require.NotContains(t, c.ready(t, "shop", "kept"), "hush")
		require.Equal(t, "user:hush", c.output(t, "kept-outputs", "login"))
		c.Do(t, client.Request{Action: client.Apply, Name: "shop-kept", Description: new("By hand")})
		harness.Eventually(t, func(e *assert.CollectT) { require.Empty(e, c.Get(t, "shop-kept").Description) })

		c.note(t, "billing", "thief", "name: shop-kept, takeOver: true")
		require.Contains(t, c.stalled(t, "billing", "thief", "Refused"), "belongs to group:default/team-a")
		c.note(t, "shop", "twin", "name: shop-kept")
		c.stalled(t, "shop", "twin", "NameTaken")
		remove(t, "billing", "thief")
		remove(t, "shop", "twin")
		remove(t, "shop", "kept")
		require.Equal(t, []any{client.Ready, ""}, []any{c.Get(t, "shop-kept").Status, c.Get(t, "shop-kept").ManagedBy})
	})

	t.Run("a review is awaited, and a rejection stands", func(t *testing.T) {
		t.Parallel()
		c.note(t, "shop", "held", "environment: prod")
		require.Contains(t, c.reaches(t, "shop", "held", "AwaitingApproval", kstatus.InProgressStatus, "Suspended"), "review by group:default/platform")
		c.note(t, "shop", "held", "environment: prod, description: Second")
		c.reaches(t, "shop", "held", "AwaitingApproval", kstatus.InProgressStatus, "Suspended")
		_, err := c.Admin.Reject(t.Context(), c.Get(t, "shop-held").ActiveRunID, client.Decision{Comment: "Not now."})
		require.NoError(t, err)
		c.stalled(t, "shop", "held", "Rejected")
		c.note(t, "shop", "held", "environment: prod, description: Third")
		c.Approve(t, "shop-held")
		c.ready(t, "shop", "held")

		c.note(t, "shop", "wrong", "inputs: {txet: a}")
		c.stalled(t, "shop", "wrong", "Refused")
		remove(t, "shop", "wrong")
		c.note(t, "unlisted", "any", "description: None")
		c.stalled(t, "unlisted", "any", "NotSignedIn")
	})

	t.Run("a stack is one object, whose Secret follows a member's rotation", func(t *testing.T) {
		t.Parallel()
		declare := func(text string) {
			c.apply(t, fmt.Sprintf("---\n{apiVersion: %s/v1alpha1, kind: CloudResource, metadata: {namespace: shop, name: pair}, "+
				"spec: {blueprint: pair, region: us-east-1, inputs: {text: %s}}}", group, text))
			c.ready(t, "shop", "pair")
			require.Equal(t, []any{text, text}, []any{c.Get(t, "shop-pair-app").Outputs["text"], c.output(t, "pair-outputs", "text")})
		}
		declare("first")
		declare("second")
		key := c.output(t, "pair-outputs", "key")
		c.Do(t, client.Request{Action: client.Apply, Name: "shop-pair-keys", Operation: "rotate"})
		harness.Eventually(t, func(e *assert.CollectT) { require.NotEqual(e, key, c.output(t, "pair-outputs", "key")) })

		pair := c.Get(t, "shop-pair")
		remove(t, "shop", "pair")
		for _, member := range pair.Members {
			require.Equal(t, client.Destroyed, c.Get(t, member.Name).Status)
		}
		runs, err := client.Collect(c.Admin.RunsOf(t.Context(), pair.ID))
		require.NoError(t, err)
		require.Len(t, runs, 3, "a look that finds no difference starts nothing")
	})

	t.Run("Crossplane composes one", func(t *testing.T) {
		t.Parallel()
		harness.Example(t, "integrations/kubernetes/examples/crossplane/server.yaml")
		dir := t.TempDir()
		socket := filepath.Join(os.TempDir(), fmt.Sprintf("rigger-function-%d", os.Getpid()))
		t.Cleanup(func() { _ = os.Remove(socket) })
		harness.Daemon(t, exec.Command(harness.Tool("integrations/bin/function-patch-and-transform"), "--insecure", "--network=unix", "--address="+socket))
		functions := harness.Write(t, filepath.Join(dir, "functions.yaml"), `apiVersion: pkg.crossplane.io/v1
kind: Function
metadata:
  name: function-patch-and-transform
  annotations: {render.crossplane.io/runtime: Development, render.crossplane.io/runtime-development-target: "unix://`+socket+`"}`)
		render := func(more ...string) []string {
			const from = "examples/crossplane/"
			return strings.Split(harness.Output(t, exec.Command(harness.Tool("integrations/bin/crank"),
				append([]string{"render", from + "server.yaml", from + "composition.yaml", functions, "--xrd", from + "definition.yaml"}, more...)...)), "---\n")[1:]
		}
		first := render()
		require.Contains(t, first[0], "Unready resources: instance")
		// The composite is in no cluster, so it has no uid to be an owner by.
		c.apply(t, strings.Replace(first[1], `uid: ""`, "uid: rendered", 1))
		observed := harness.Write(t, filepath.Join(dir, "observed.yaml"), c.ready(t, "shop", "cache"))
		cache := c.Get(t, "shop-cache")
		require.Equal(t, "t3.small running", c.Instances(t, cache))
		require.Regexp(t, fmt.Sprintf(`(?s)address: %s.*reason: Available`, cache.Outputs["private_ip"]), render("--observed-resources", observed)[0])
	})
}

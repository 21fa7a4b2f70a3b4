package e2e

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/client"
	"github.com/rigger/rigger/internal/config"
	"github.com/rigger/rigger/sandbox/faultproxy"
	"github.com/rigger/rigger/sandbox/sandboxtest"
)

// The Kubernetes provider speaks version 6 of the plugin protocol. The module has an object with blocks, one of no
// fixed type, and one with nested attributes, which only that version has.
const (
	clusterManifest = `
name: cluster-parts
recover:
  kubernetes_config_map_v1: {id: "{metadata.namespace}/{metadata.name}"}
  kubernetes_validating_admission_policy_v1: {id: "{metadata.name}"}
  kubernetes_manifest:
    id: apiVersion={manifest.apiVersion},kind={manifest.kind},namespace={manifest.metadata.namespace},name={manifest.metadata.name}
`
	clusterModule = `
		variable "name" {}
		variable "most" { default = "5" }
		resource "kubernetes_config_map_v1" "this" {
		  metadata {
		    name      = var.name
		    namespace = "default"
		  }
		  data = { most = var.most }
		}
		resource "kubernetes_manifest" "this" {
		  manifest = {
		    apiVersion = "v1"
		    kind       = "ResourceQuota"
		    metadata   = { name = var.name, namespace = "default" }
		    spec       = { hard = { pods = var.most } }
		  }
		  depends_on = [kubernetes_config_map_v1.this]
		}
		resource "kubernetes_validating_admission_policy_v1" "this" {
		  metadata = { name = var.name }
		  spec = {
		    failure_policy    = "Fail"
		    audit_annotations = [{ key = "replicas", value_expression = "string(object.spec.replicas)" }]
		    validations       = [{ expression = "object.spec.replicas <= 5", message = "Too many replicas." }]
		    match_constraints = {
		      resource_rules = [{ api_groups = ["apps"], api_versions = ["v1"], operations = ["CREATE"], resources = ["deployments"] }]
		    }
		  }
		  depends_on = [kubernetes_manifest.this]
		}`
)

func TestAProviderOfProtocolSixDoesTheWholeJob(t *testing.T) {
	cluster := sandboxtest.NewKubernetes(t)
	front := sandboxtest.Proxy(t, cluster.URL)
	mirror, installed := sandboxtest.Mirror(t), filepath.Join(string(sandboxtest.Tools(t)), "deploy", "plugins")
	require.NoError(t, os.CopyFS(mirror, os.DirFS(installed)))
	s := newStack(t, func(c *config.Config) {
		c.Engine.PluginDir = mirror
		c.Providers = map[string]config.Provider{"kubernetes": {Settings: map[string]any{"host": front.URL}}}
	})
	s.publish(folder(t, "blueprint.yaml", clusterManifest, "module/main.tf", clusterModule))
	objects := func(name string) []string {
		return strings.Fields(cluster.Kubectl("get", "configmaps,resourcequotas,validatingadmissionpolicies",
			"--field-selector", "metadata.name="+name, "--output", "name"))
	}

	require.Equal(t, 3, s.do(from("cluster-parts", "six", nil)).Plan.Add)
	require.True(t, s.do(action("six", client.Apply)).Plan.Empty())
	require.Equal(t, 2, s.do(change("six", "most", "7")).Plan.Change)
	require.Equal(t, "7", cluster.Kubectl("get", "resourcequota", "six", "--output", "jsonpath={.spec.hard.pods}"))
	s.do(action("six", client.Destroy))
	require.Empty(t, objects("six"))

	// The worker dies when the cluster has made an object and nobody has heard of it.
	for _, kind := range []string{"configmaps", "resourcequotas", "validatingadmissionpolicies"} {
		makes := func(call faultproxy.Call) bool {
			writes := call.Method == http.MethodPost || call.Method == http.MethodPatch
			return writes && strings.Contains(call.Path, "/"+kind) && !call.Query.Has("dryRun")
		}
		name := "six-" + kind
		held := front.Inject(makes, faultproxy.HoldReply(), 1)
		run := s.submit(s.a, from("cluster-parts", name, nil))
		struck(t, held)
		s.quickTakeover()
		require.Equal(t, 2, s.await(run, client.RunSucceeded).Attempt)
		require.Contains(t, s.log(run), "Recovered kubernetes_")
		require.Len(t, objects(name), 3)
		require.True(t, s.do(action(name, client.Apply)).Plan.Empty())
		s.do(action(name, client.Destroy))
		require.Empty(t, objects(name))
	}

	cluster.Kubectl("create", "quota", "six-taken", "--hard", "pods=1")
	failed := s.await(s.submit(s.a, from("cluster-parts", "six-taken", nil)), client.RunFailed)
	require.Equal(t, "already_exists", failed.Error.Code)
	require.Equal(t, []string{"resourcequota/six-taken"}, objects("six-taken"))
}

package deploy_test

import (
	"maps"
	"regexp"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/internal/config"
	"github.com/rigger/rigger/sandbox/process"
)

// requirePoolsStandApart takes a namespace that has the release already.
func requirePoolsStandApart(t *testing.T, kubectl func(...string) string) {
	objects := output(t, "helm", "template", "rigger", "helm/rigger", "--namespace", "rigger",
		"--values", "helm/example-values.yaml", "--values", "testdata/pools.yaml")
	require.NotContains(t, objects, "name: rigger-worker")
	kubectl("delete", "job/rigger-migrate")
	kubectl("apply", "--validate=strict", "--filename", writeFile(t, "chart.yaml", objects))
	field := func(object, path string) string { return kubectl("get", object, "--output", "jsonpath={"+path+"}") }
	const pod = ".spec.template.spec"

	settings := map[string]*config.Config{}
	for pool, secret := range map[string]string{"dev": "rigger-pool-dev", "prod": "production"} {
		name := "rigger-pool-" + pool
		require.Equal(t, name, field("deployment/"+name, pod+".serviceAccountName"))
		require.Equal(t, name, field("deployment/"+name, pod+".volumes[*].configMap.name"))
		require.Equal(t, secret, field("deployment/"+name, pod+".volumes[*].secret.secretName"))
		require.Equal(t, secret, field("deployment/"+name, pod+".containers[0].envFrom[*].secretRef.name"))
		require.Empty(t, field("deployment/"+name, pod+".containers[0].env"))
		require.Contains(t, field("configmap/"+name, `.data.api-ca\.crt`), "BEGIN CERTIFICATE")

		text := field("configmap/"+name, `.data.rigger\.yaml`)
		require.NotRegexp(t, `(?m)^(database|api|forge|backstage|administrators):`, text)
		own := load(t, writeFile(t, "rigger.yaml", text), map[string]string{"SECRET_ID": "secret"})
		require.NoError(t, own.CheckWorker())
		require.Equal(t, []string{pool}, slices.Collect(maps.Keys(own.Accounts)))
		require.Equal(t, "https://rigger-api", own.Worker.APIURL)
		require.Equal(t, 2*time.Hour, own.Worker.ApplyTimeout)
		settings[pool] = own
	}
	require.Equal(t, "rigger-pool-dev", settings["dev"].Worker.VaultAuth.Role)
	require.Equal(t, "approle", settings["prod"].Worker.VaultAuth.Method)
	require.Empty(t, settings["dev"].Providers)
	require.Equal(t, "prod", settings["prod"].Providers["postgresql"].Settings["host"])
	require.Equal(t, "platform", field("deployment/rigger-pool-dev", pod+".nodeSelector.pool"))
	require.Empty(t, field("deployment/rigger-pool-prod", pod+".nodeSelector"))
	require.Equal(t, "0", field("deployment/rigger-pool-prod", ".spec.replicas"))
	require.Equal(t, "4500", field("deployment/rigger-pool-prod", pod+".terminationGracePeriodSeconds"))

	require.Equal(t, "443", field("service/rigger-api", ".spec.ports[*].port"))
	require.Equal(t, "https https", field("ingress/rigger-api", "..backend.service.port.name"))
	require.Equal(t, "HTTPS HTTPS HTTPS", field("deployment/rigger-api", "..httpGet.scheme"))
	require.Contains(t, field("deployment/rigger-controller", pod+".containers[0].args"), "--url=https://rigger-api")
	require.Equal(t, "SSL_CERT_FILE", field("deployment/rigger-controller", pod+".containers[0].env[*].name"))
}

var onlyAPool = []string{"template", "rigger", "helm/rigger", "--values", "helm/example-pool-values.yaml"}

func TestAReleaseMayHoldOnlyPools(t *testing.T) {
	objects := output(t, "helm", onlyAPool...)
	kinds := regexp.MustCompile(`(?m)^kind: .*`).FindAllString(objects, -1)
	require.ElementsMatch(t, []string{"kind: ConfigMap", "kind: ServiceAccount", "kind: PodDisruptionBudget", "kind: Deployment"}, kinds)
	require.NotContains(t, objects, "DATABASE_URL")
}

func TestTheChartRefusesAPoolThatCannotWork(t *testing.T) {
	for values, message := range map[string]string{
		"apiUrl=":                   "set apiUrl",
		"apiUrl=,api.enabled=true":  "Set api.tlsSecret",
		"pools.dev.replicas=1":      "pools.dev.config.accounts",
		"pools.prod.accounts.a.id=": "go under pools.prod.config",
		"pools.Prod.replicas=1":     "lower-case",
	} {
		_, err := process.Output(t.Context(), command(t, "helm", slices.Concat(onlyAPool, []string{"--set", values})...))
		require.ErrorContains(t, err, message, values)
	}
}

// helm upgrade --reuse-values renders the chart with the values of the version before.
func TestValuesWithoutTheNewerKeysKeepTheAPIAndTheWorker(t *testing.T) {
	objects := output(t, "helm", "template", "rigger", "helm/rigger", "--values", "helm/example-values.yaml", "--set",
		"api.enabled=null,api.tlsSecret=null,worker.enabled=null,pools=null,poolDefaults=null,apiUrl=null,apiAuthority=null,controller.enabled=true")
	for _, want := range []string{"args: [api]", "args: [worker]", "args: [migrate]", "--url=http://rigger-api"} {
		require.Contains(t, objects, want)
	}
}

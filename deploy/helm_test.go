package deploy_test

import (
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/sandbox/sandboxtest"
)

func TestKubernetesAcceptsTheChart(t *testing.T) {
	chart := []string{"helm/rigger", "--values", "helm/example-values.yaml"}
	output(t, "helm", append([]string{"lint", "--strict"}, chart...)...)
	render := func(more ...string) string {
		return writeFile(t, "chart.yaml", output(t, "helm", append(append([]string{"template", "rigger"}, chart...), more...)...))
	}
	cluster := sandboxtest.NewKubernetes(t)
	kubectl := func(args ...string) string {
		return cluster.Kubectl(append([]string{"--namespace", "rigger", "--warnings-as-errors"}, args...)...)
	}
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

	requirePoolsStandApart(t, kubectl)
}

package pulumi

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/client"
	"github.com/rigger/rigger/integrations/harness"
)

func TestAProgramCreatesChangesAndDestroysAnInstance(t *testing.T) {
	s := harness.Start(t, "", "--hurry")
	s.PublishNote(t)
	dir, home, tools := t.TempDir(), t.TempDir(), harness.Tool("integrations/bin")
	pulumi := func(args ...string) string {
		cmd := exec.CommandContext(t.Context(), filepath.Join(tools, "pulumi"), append(args, "--non-interactive")...)
		cmd.Dir, cmd.Env = dir, []string{
			"PATH=" + tools, "HOME=" + home, "PULUMI_BACKEND_URL=file://" + home, "PULUMI_CONFIG_PASSPHRASE=test", "PULUMI_SKIP_UPDATE_CHECK=true",
			"PULUMI_DISABLE_AUTOMATIC_PLUGIN_ACQUISITION=true", "PULUMI_DISABLE_REGISTRY_RESOLVE=true", "RIGGER_URL=" + s.URL, "RIGGER_TOKEN=" + s.Tokens["team-a"],
		}
		return harness.Output(t, cmd)
	}
	program := filepath.Join(dir, "Pulumi.yaml")
	harness.Write(t, program, harness.Example(t, "integrations/pulumi/example/Pulumi.yaml"))
	// By its name alone, Pulumi would ask GitHub for the newest bridge.
	pulumi("package", "add", filepath.Join(tools, "pulumi-resource-terraform-provider"), harness.Root("bin/terraform-provider-rigger"))
	pulumi("stack", "init", "test")

	require.Contains(t, pulumi("preview"), "2 to create")
	pulumi("up", "--yes", "--skip-preview")
	web := s.Get(t, "shop-web")
	require.Equal(t, "t3.micro running", s.Instances(t, web))
	require.Contains(t, pulumi("stack", "output", "web"), web.Outputs["private_ip"])
	pulumi("preview", "--expect-no-changes")

	pulumi("config", "set", "instanceType", "T3.Small")
	pulumi("up", "--yes")
	require.Equal(t, "t3.small running", s.Instances(t, web))
	pulumi("refresh", "--yes", "--expect-no-changes")

	s.Do(t, client.Request{Action: client.Apply, Name: web.Name, Description: new("By hand")})
	require.Contains(t, pulumi("refresh", "--yes", "--skip-preview"), "1 updated")
	pulumi("up", "--yes", "--skip-preview")
	require.Empty(t, s.Get(t, web.Name).Description)

	s.Do(t, client.Request{Action: client.Apply, Name: "by-hand", Blueprint: "note", Region: "us-east-1", Owner: "team-a"})
	require.Contains(t, pulumi("import", "rigger:index/resource:Resource", "note", "by-hand", "--yes", "--protect=false"), "by-hand")
	pulumi("config", "set", "--secret", "password", "hush-1")
	harness.Write(t, program, strings.NewReplacer("config:\n", "config:\n  password: {type: string, secret: true}\n", "resources:\n", `resources:
  note:
    type: rigger:Resource
    properties: {name: by-hand, blueprint: note, region: us-east-1, owner: team-a, inputs: {password: "${password}"}}
`).Replace(harness.Read(t, program)))
	require.NotContains(t, pulumi("up", "--yes", "--diff")+pulumi("refresh", "--yes", "--diff")+pulumi("stack", "export"), "hush-1")
	secrets, err := s.Team.Secrets(t.Context(), "by-hand")
	require.NoError(t, err)
	require.Equal(t, "user:hush-1", secrets["login"])

	pulumi("destroy", "--yes")
	require.Equal(t, "t3.small terminated", s.Instances(t, web))
	require.Equal(t, client.Destroyed, s.Get(t, "by-hand").Status)
}

package e2e

import (
	"encoding/json"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/client"
	"github.com/rigger/rigger/internal/config"
)

type repository struct{ Private, Archived bool }

func TestMainPath(t *testing.T) {
	t.Parallel()
	for engine, binary := range map[string]string{"terraform": "terraform", "opentofu": "tofu"} {
		t.Run(engine, func(t *testing.T) {
			s := newStack(t, func(c *config.Config) { c.Engine.Name, c.Engine.Path = engine, servers.Engines.Bin(binary) })
			name := "main-" + engine

			stdout, stderr, code := s.cli(s.a, "apply", name, "--region", region, "--type", "t3.micro", "--owner", "team-a", "--json")
			require.Zero(t, code, stderr)
			var created client.Submission
			require.NoError(t, json.Unmarshal([]byte(stdout), &created))
			require.Contains(t, s.log(created.Run), map[string]string{"terraform": "Terraform 1.", "opentofu": "OpenTofu 1."}[engine])
			res := s.get(name)
			require.Equal(t, client.Ready, res.Status)
			launched := onlyInstance(t, res.ID, types.InstanceStateNameRunning)
			require.Equal(t, *launched.InstanceId, res.Outputs["instance_id"])
			require.Equal(t, repository{Private: true}, gitea[repository](t, name, ""))
			require.Contains(t, repoFile(t, name, "catalog-info.yaml"), res.ID)

			again := s.do(instance(name))
			require.True(t, again.Plan.Empty())
			require.Equal(t, 1, again.Revision)

			resized := s.do(change(name, "instance_type", "t3.small"))
			require.Equal(t, []int{0, 1, 0}, []int{resized.Plan.Add, resized.Plan.Change, resized.Plan.Destroy})
			require.Greater(t, resized.Plan.CostAfter.MonthlyUSD, resized.Plan.CostBefore.MonthlyUSD)
			after := onlyInstance(t, res.ID, types.InstanceStateNameRunning)
			require.Equal(t, types.InstanceTypeT3Small, after.InstanceType)
			require.Equal(t, *after.PublicIpAddress, s.get(name).Outputs["public_ip"])
			eventually(t, func(c *assert.CollectT) {
				require.Contains(c, repoFile(c, name, "terraform.tfvars"), `"t3.small"`)
				require.Len(c, gitea[[]any](c, name, "/commits"), 2)
				require.Equal(c, "success", gitea[struct{ State string }](c, name, "/commits/main/status").State)
			})

			_, stderr, code = s.cli(s.a, "destroy", name)
			require.Zero(t, code, stderr)
			onlyInstance(t, res.ID, types.InstanceStateNameTerminated)
			require.Equal(t, client.Destroyed, s.get(name).Status)
			eventually(t, func(c *assert.CollectT) { require.True(c, gitea[repository](c, name, "").Archived) })
			history, err := client.Collect(s.b.RunsOf(t.Context(), name))
			require.NoError(t, err)
			require.Len(t, history, 4)
		})
	}
}

package e2e

import (
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"

	"github.com/rigger/rigger/client"
	"github.com/rigger/rigger/internal/config"
)

const doorModule = `
variable "name" {}
variable "port" { default = 443 }
variable "late" { default = false }
variable "ranges" {
  type      = list(string)
  sensitive = true
  default   = null
}
resource "terraform_data" "range" { input = "0.0.0.0/0" }
resource "aws_security_group" "bare" { name = "${var.name}-bare" }
resource "aws_security_group" "this" {
  name = var.name
  tags = { Door = "yes" }
  ingress {
    protocol    = "tcp"
    from_port   = var.port
    to_port     = var.port
    cidr_blocks = var.late ? [terraform_data.range.output] : nonsensitive(var.ranges == null) ? ["0.0.0.0/0"] : var.ranges
  }
}
output "id" { value = aws_security_group.this.id }`

// sshRule is the manual's own.
func sshRule(t *testing.T) []config.Rule {
	page, err := os.ReadFile("../../docs/platform/recipes.md")
	require.NoError(t, err)
	var example struct{ Rules []config.Rule }
	require.NoError(t, yaml.Unmarshal(regexp.MustCompile("rules:\n  - name: no-ssh[^`]*").Find(page), &example))
	require.Len(t, example.Rules, 1)
	return example.Rules
}

func TestMainPathOfTheGate(t *testing.T) {
	rules := append(sshRule(t),
		config.Rule{Name: "sealed", Effect: config.EffectDeny, Message: "It is sealed.", When: `"sealed" in resource.tags`},
		config.Rule{Name: "whole", Effect: config.EffectDeny, Message: "An object is missing.", When: `size(plan.objects) != 3`},
		config.Rule{Name: "forgets", Effect: config.EffectReview, Message: "It forgets.", When: `plan.objects.exists(o, o.action == "forget")`})
	s := newStack(t, func(c *config.Config) { c.Rules = rules })
	s.publish(folder(t, "blueprint.yaml", "name: door", "module/main.tf", doorModule))
	s.do(from("door", "door", nil))

	t.Run("a rule sees whole objects, with what is sensitive or unknown", func(t *testing.T) {
		for _, inputs := range []map[string]any{{"port": 22}, {"port": 22, "ranges": []string{"0.0.0.0/0"}}} {
			denied := s.await(s.submit(s.a, from("door", "door", inputs)), client.RunFailed)
			require.Contains(t, denied.Error.Message, "SSH may not be open to the world.")
		}
		held := s.await(s.submit(s.a, from("door", "door-late", map[string]any{"port": 22, "late": true})), client.RunWaiting)
		require.Contains(t, held.Approval.Reasons[0], "only the apply will tell")
	})

	t.Run("a dry run says what a rule denies", func(t *testing.T) {
		file := filepath.Join(folder(t, "door.yaml", "{name: door, blueprint: door, owner: team-a, region: us-east-1, tags: [sealed]}"), "door.yaml")
		for _, args := range [][]string{{"apply", "door", "--tag", "sealed"}, {"apply", "-f", file}} {
			stdout, stderr, code := s.cli(s.a, append(args, "--dry-run")...)
			require.Equal(t, 3, code, stderr)
			require.Contains(t, stderr, "It is sealed.")
			require.NotContains(t, stdout+stderr, "accepted")
		}
	})

	t.Run("a revert asks before it does more than was listed", func(t *testing.T) {
		id := s.get("door").Outputs["id"].(string)
		_, err := cloud().CreateTags(t.Context(), &ec2.CreateTagsInput{Resources: []string{id}, Tags: []types.Tag{{Key: new("Door"), Value: new("no")}}})
		require.NoError(t, err)
		s.do(action("door", client.Check))
		_, err = cloud().AuthorizeSecurityGroupIngress(t.Context(), &ec2.AuthorizeSecurityGroupIngressInput{
			GroupId: &id, IpProtocol: new("tcp"), FromPort: new(int32(80)), ToPort: new(int32(80)), CidrIp: new("10.0.0.0/8"),
		})
		require.NoError(t, err)
		_, stderr, code := s.cli(s.a, "drift", "revert", "door")
		require.Equal(t, 7, code, stderr)
		require.Contains(t, stderr, "more than the drift listed: aws_security_group.this.ingress")
		_, err = s.a.Reject(t.Context(), s.get("door").ActiveRunID, client.Decision{})
		require.NoError(t, err)

		// A narrow run plans none of the objects here, and the rule whole still finds them all.
		s.do(client.Request{Action: client.Apply, Name: "door", SharedWith: []string{"team-b"}})
		s.settleDrift("door", "revert")
	})

	t.Run("a forget waits for its review", func(t *testing.T) {
		_, stderr, code := s.cli(s.a, "state", "forget", "door", "aws_security_group.bare", "--yes")
		require.Equal(t, 7, code, stderr)
		_, stderr, code = s.cli(s.admin, "approve", s.get("door").ActiveRunID, "--yes")
		require.Zero(t, code, stderr)
		res := s.get("door")
		require.Equal(t, []any{client.Failed, client.DriftMissing}, []any{res.Status, res.Drift.Status})
		state, _, _ := s.cli(s.admin, "state", "pull", "door")
		require.NotContains(t, state, "door-bare")
	})
}

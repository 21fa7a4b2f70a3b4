package e2e

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/client"
)

const twoPortsModule = `
variable "name" { type = string }
variable "port" { default = 7070 }
variable "note" { default = "first" }
resource "aws_security_group" "this" {
  name = var.name
  dynamic "ingress" {
    for_each = [8080, var.port]
    content {
      from_port   = ingress.value
      to_port     = ingress.value
      protocol    = "tcp"
      cidr_blocks = ["10.0.0.0/8"]
    }
  }
}
output "note" { value = var.note }
output "both" { value = "${aws_security_group.this.id}:${var.port}" }
`

func TestMainPathOfAnUpdateThatFailsHalfWay(t *testing.T) {
	s := sharedStack(t)
	s.publish(folder(t, "blueprint.yaml", "name: half-door", "module/main.tf", twoPortsModule))
	require.Empty(t, s.do(from("half-door", "half-door", nil)).Plan.Outputs)
	applied := s.get("half-door").Outputs

	request := change("half-door", "port", 88888)
	request.Inputs["note"] = "second"
	run := s.await(s.submit(s.a, request), client.RunFailed)
	require.Contains(t, run.Plan.Outputs, client.AttributeChange{Path: "note", Before: "first", After: "second"})
	shown := s.as(s.a, "show", run.ID)
	require.Regexp(t, `(?s)Inputs that change:.*port +7070 -> 88888.*Outputs that change:.*"first" -> "second"`, shown)
	require.Equal(t, []string{
		"It changed ingress of aws_security_group.this.", "It removed TCP port 7070 from 10.0.0.0/8.",
	}, run.Effects)
	require.Contains(t, run.Error.Hint, "The run left half-door half done.")
	require.Equal(t, applied, s.get("half-door").Outputs)

	require.Equal(t, client.DriftNone, s.checkDrift("half-door").Status)
	require.Equal(t, applied, s.get("half-door").Outputs)
	require.Contains(t, s.as(s.a, "drift", "show", "half-door"), "The run left half-door half done.")

	require.Equal(t, 1, s.do(action("half-door", client.Apply)).Plan.Change)
	require.Equal(t, client.Ready, s.get("half-door").Status)
}

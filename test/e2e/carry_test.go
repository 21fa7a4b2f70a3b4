package e2e

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/client"
	"github.com/rigger/rigger/sandbox/faultproxy"
)

const (
	goodJobs = `
variable "size" { type = string }
resource "terraform_data" "queue" { input = var.size }
resource "random_pet" "shard" { count = 1 }
output "ids" { value = "${terraform_data.queue.id} ${random_pet.shard[0].id}" }`
	// With the tier "broken", an upgrade fails once it has moved every object.
	badJobs = `
variable "tier" { type = string }
module "core" {
  source = "./core"
  tier   = var.tier
}
resource "random_pet" "shard" { for_each = toset(["east"]) }
resource "terraform_data" "probe" {
  count = var.tier == "broken" ? 1 : 0
  lifecycle {
    postcondition {
      condition     = self.id == "sound"
      error_message = "The probe has failed."
    }
  }
}
moved {
  from = terraform_data.queue
  to   = module.core.terraform_data.queue
}
moved {
  from = random_pet.shard[0]
  to   = random_pet.shard["east"]
}
output "ids" { value = "${module.core.id} ${random_pet.shard["east"].id}" }`
	badJobsCore = `
variable "tier" {}
resource "terraform_data" "this" { input = var.tier }
moved {
  from = terraform_data.queue
  to   = terraform_data.this
}
output "id" { value = terraform_data.this.id }`
)

func upgradeOf(name string) client.Request {
	return client.Request{Action: client.Apply, Name: name, Upgrade: true}
}

// publishBadJobs makes a resource of each size on v1, which bears the blueprint's name and its size, and publishes v2.
func (s *stack) publishBadJobs(blueprint string, sizes ...string) (said string) {
	s.publish(folder(s.t, "blueprint.yaml", "name: "+blueprint, "module/main.tf", goodJobs))
	for _, size := range sizes {
		s.do(from(blueprint, blueprint+"-"+size, map[string]any{"size": size}))
	}
	return s.publish(folder(s.t, "blueprint.yaml", "name: "+blueprint+"\ninputs: {tier: {renamed_from: size}}",
		"module/main.tf", badJobs, "module/core/main.tf", badJobsCore))
}

func TestMainPathOfTakingBackABadVersion(t *testing.T) {
	s := sharedStack(t)
	said := s.publishBadJobs("jobs", "small", "broken")
	require.Regexp(t, `input +tier +2 +was size`, said)
	require.Regexp(t, `address +module.core.terraform_data.this +2 +was terraform_data.queue`, said)
	require.NotContains(t, said, "warning")
	small, broken := s.get("jobs-small"), s.get("jobs-broken")

	s.as(s.a, "upgrade", "jobs-small", "--yes")
	upgraded := s.await(&client.Run{ID: s.get("jobs-small").LastRunID}, client.RunSucceeded)
	for _, input := range upgraded.Plan.Inputs {
		require.NotContains(t, []string{"size", "tier"}, input.Path, "the worker's gate knows of the rename")
	}
	require.Equal(t, map[string]any{"tier": "small"}, s.get("jobs-small").Inputs)
	eventually(t, func(c *assert.CollectT) {
		require.Regexp(c, `tier += "small"`, repoFile(c, "jobs-small", "terraform.tfvars"))
	})
	s.await(s.submit(s.a, upgradeOf("jobs-broken")), client.RunFailed)
	state, err := s.admin.State(t.Context(), "jobs-broken", 0)
	require.NoError(t, err)
	require.Contains(t, string(state), "module.core")
	require.Equal(t, client.DriftNone, s.checkDrift("jobs-broken").Status)
	require.True(t, s.do(action("jobs-broken", client.PlanOnly)).Plan.Empty())

	page, err := os.ReadFile("../../" + upgradesPage)
	require.NoError(t, err)
	_, recipe, _ := strings.Cut(string(page), "## Taking back a bad version")
	term := s.terminal(s.admin)
	for _, command := range commandsOf(t, shellFence.FindStringSubmatch(recipe)[1]) {
		term.run(command)
	}
	s.do(action("jobs-broken", client.Apply))
	for _, was := range []*client.Resource{small, broken} {
		is := s.get(was.Name)
		require.Equal(t, []any{client.Ready, was.BlueprintDigest, was.Inputs, was.Outputs},
			[]any{is.Status, is.BlueprintDigest, is.Inputs, is.Outputs})
		state, err := s.admin.State(t.Context(), was.Name, 0)
		require.NoError(t, err)
		require.NotContains(t, string(state), "module.core")
	}
}

func TestARollbackAndAReleaseFindTheirObjects(t *testing.T) {
	s := sharedStack(t)
	s.publishBadJobs("chores", "small", "broken")
	was := s.get("chores-small")
	s.do(upgradeOf(was.Name))
	back := s.do(client.Request{Action: client.Apply, Name: was.Name, Rollback: true})
	require.True(t, back.Plan.Empty())
	require.Equal(t, []any{was.Inputs, was.Outputs}, []any{s.get(was.Name).Inputs, s.get(was.Name).Outputs})
	s.await(s.submit(s.admin, action(was.Name, client.Release)), client.RunSucceeded)
	state, err := s.admin.State(t.Context(), was.ID, 0)
	require.NoError(t, err)
	require.NotContains(t, string(state), "module.core")

	s.await(s.submit(s.a, upgradeOf("chores-broken")), client.RunFailed)
	var deleted []string
	for _, change := range s.do(action("chores-broken", client.Destroy)).Plan.Changes {
		deleted = append(deleted, change.Address)
	}
	require.Equal(t, []string{"random_pet.shard[0]"}, deleted)
}

func TestAnUpgradeThatIsKilledAndCancelledLosesNoMovedObject(t *testing.T) {
	s := newStack(t)
	version := func(module string) {
		s.publish(folder(t, "blueprint.yaml", "name: doors", "module/main.tf", `variable "name" {}`+module))
	}
	version(`
		resource "aws_security_group" "front" { name = var.name }
		output "id" { value = aws_security_group.front.id }`)
	s.do(from("doors", "doors", nil))
	was := s.get("doors")
	version(`
		resource "aws_security_group" "main" { name = var.name }
		resource "aws_security_group" "back" { name = "${var.name}-back" }
		moved {
		  from = aws_security_group.front
		  to   = aws_security_group.main
		}
		output "id" { value = aws_security_group.main.id }`)
	held := s.aws.Inject(faultproxy.Action("CreateSecurityGroup"), faultproxy.HoldReply(), 1)
	run := s.submit(s.a, upgradeOf("doors"))
	struck(t, held)
	s.worker.Kill()
	s.as(s.a, "cancel", run.ID, "--no-wait")
	s.quickTakeover()
	s.await(run, client.RunCancelled)

	again := action("doors", client.Apply)
	again.AllowReplace = true
	plan := s.do(again).Plan
	require.Len(t, plan.Changes, 1)
	require.Equal(t, "aws_security_group.back", plan.Changes[0].Address)
	require.Equal(t, was.Outputs, s.get("doors").Outputs)
	require.Equal(t, client.DriftNone, s.checkDrift("doors").Status)
	s.do(action("doors", client.Destroy))
}

func TestAMoveToAnotherTypeIsNotTakenBack(t *testing.T) {
	s := sharedStack(t)
	version := func(module string) { s.publish(folder(t, "blueprint.yaml", "name: retyped", "module/main.tf", module)) }
	version(`resource "random_id" "a" { byte_length = 4 }`)
	version(`
		resource "terraform_data" "a" {}
		moved {
		  from = random_id.a
		  to   = terraform_data.a
		}`)
	s.do(from("retyped", "retyped", nil))
	s.as(s.admin, "blueprint", "retire", "retyped", "v2")
	back := upgradeOf("retyped")
	back.AllowReplace = true
	require.Equal(t, "irreversible_move", s.await(s.submit(s.a, back), client.RunFailed).Error.Code)
	require.True(t, s.do(action("retyped", client.Apply)).Plan.Empty())
}

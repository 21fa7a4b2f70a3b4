package e2e

import (
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/client"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/sandbox"
	"github.com/rigger/rigger/sandbox/faultproxy"
)

// keptModule is what team-a has.
const keptModule = `
variable "name" { type = string }
resource "aws_secretsmanager_secret" "this" { name = var.name }
resource "aws_secretsmanager_secret_version" "this" {
  secret_id     = aws_secretsmanager_secret.this.id
  secret_string = "only-for-a"
}
resource "aws_ssm_parameter" "this" {
  name  = "/${var.name}/password"
  type  = "SecureString"
  value = "only-for-a"
}
resource "aws_iam_user" "this" { name = var.name }
resource "aws_sns_topic" "this" { name = var.name }
output "secret" { value = aws_secretsmanager_secret.this.arn }
output "user" { value = aws_iam_user.this.name }
output "topic" { value = aws_sns_topic.this.arn }
`

// reachingModule does one thing, which its input how chooses, to what its input target names.
const reachingModule = `
variable "name" { type = string }
variable "how" { type = string }
variable "target" { type = string }
variable "note" { default = "" }
locals {
  hows = ["read", "path", "open", "key", "late", "later", "stop", "policy", "logs", "topic", "listed", "import", "write", "grant", "remake"]
  does = { for how in local.hows : how => var.how == how ? 1 : 0 }
}

data "aws_secretsmanager_secret_version" "read" {
  count     = local.does.read
  secret_id = var.target
}
data "aws_ssm_parameters_by_path" "path" {
  count = local.does.path
  path  = var.target
}
ephemeral "aws_secretsmanager_secret_version" "open" {
  count     = local.does.open
  secret_id = var.target
}
output "read" {
  value     = concat(data.aws_secretsmanager_secret_version.read[*].secret_string, flatten(data.aws_ssm_parameters_by_path.path[*].values))
  sensitive = true
}

resource "terraform_data" "late" { input = var.target }
resource "aws_cloudwatch_log_group" "later" {
  count = local.does.later
  name  = var.name
}
data "aws_secretsmanager_secret_version" "later" {
  count     = local.does.later
  secret_id = aws_cloudwatch_log_group.later[0].arn == "" ? "" : var.target
}
resource "aws_iam_access_key" "this" {
  count = local.does.key + local.does.late
  user  = var.how == "late" ? terraform_data.late.output : var.target
}

resource "aws_secretsmanager_secret_version" "write" {
  count         = local.does.write
  secret_id     = var.target
  secret_string = "from-b"
}
resource "aws_iam_user_policy" "grant" {
  count  = local.does.grant
  name   = var.name
  user   = var.target
  policy = jsonencode({ Version = "2012-10-17", Statement = [{ Effect = "Allow", Action = "s3:${var.note}*", Resource = "*" }] })
}

resource "terraform_data" "note" { input = var.note }
resource "aws_sns_topic" "remade" {
  count = local.does.remake
  name  = var.target
  lifecycle {
    create_before_destroy = true
    replace_triggered_by  = [terraform_data.note]
  }
}

action "aws_ec2_stop_instance" "this" {
  count = local.does.stop
  config { instance_id = var.target }
}
resource "terraform_data" "stop" {
  count = local.does.stop
  lifecycle {
    action_trigger {
      events  = [after_create]
      actions = [action.aws_ec2_stop_instance.this[0]]
    }
  }
}

data "aws_iam_policy_document" "this" {
  statement {
    actions   = ["sns:Publish"]
    resources = [var.target]
  }
}
resource "aws_iam_policy" "this" {
  count  = local.does.policy
  name   = var.name
  policy = data.aws_iam_policy_document.this.json
  tags   = { note = var.note }
}
resource "aws_cloudwatch_log_group" "this" {
  count = local.does.logs
  name  = var.target
}
resource "aws_sns_topic" "this" {
  count = local.does.topic
  name  = var.target
}
resource "aws_sns_topic" "listed" {
  count = local.does.listed
  name  = var.target
}
resource "aws_sns_topic" "imported" {
  count = local.does.import
  name  = split(":", var.target)[5]
}
import {
  for_each = range(local.does.import)
  to       = aws_sns_topic.imported[each.value]
  id       = var.target
}
`

func TestMainPathOfASecondTeamThatReachesForTheFirstsObjects(t *testing.T) {
	s := newStack(t, unbounded(t))
	s.offer("kept", keptModule)
	s.offer("reaching", reachingModule, "may_exist: [aws_sns_topic.listed]")
	const kept = "kept-a"
	s.do(from("kept", kept, nil))
	secret, topic := s.get(kept).Outputs["secret"].(string), s.get(kept).Outputs["topic"].(string)

	reach := func(name, how, target string) *client.Run {
		return s.submit(s.b, forB("reaching", name, map[string]any{"how": how, "target": target}))
	}
	waits := func(t *testing.T, run *client.Run, reason string) *client.Run {
		t.Helper()
		run = s.await(run, client.RunWaiting)
		require.Len(t, run.Approval.Reviews, 1)
		require.Equal(t, []any{teamA, true}, []any{run.Approval.Reviews[0].Owner, run.Approval.Reviews[0].Consent})
		require.Contains(t, run.Approval.Reasons[0], reason)
		return run
	}
	byHand := func(code string) string {
		return strings.TrimSpace(outside(t, t.TempDir(), "python", "-c", `import boto3; aws = boto3.Session(region_name="us-east-1").client; `+code))
	}
	s.aws.Reset()

	t.Run("a secret is read only after its owner's review, and from then on", func(t *testing.T) {
		run := waits(t, reach("b-reads", "read", secret), "read and use "+secret)
		waits(t, reach("b-opens", "open", kept), "read and use "+kept)
		require.Empty(t, s.aws.Calls(faultproxy.Action("GetSecretValue")))

		s.as(s.a, "approve", run.ID, "--yes")
		require.Contains(t, s.as(s.b, "secrets", "b-reads"), "only-for-a")
		s.await(s.submit(s.b, change("b-reads", "note", "again")), client.RunSucceeded)
		s.await(s.submit(s.b, action("b-reads", client.Destroy)), client.RunSucceeded)
	})

	t.Run("what is found without being named does not reach the module", func(t *testing.T) {
		run := waits(t, reach("b-lists", "path", "/"+kept), "an object of "+kept)
		require.NotContains(t, s.log(run), "only-for-a")
		s.as(s.a, "reject", run.ID)
	})

	t.Run("consent to a reference does not cover later changes to an attachment", func(t *testing.T) {
		request := forB("reaching", "b-grants", map[string]any{"how": "grant", "note": "Get"})
		request.References = map[string]string{"target": kept + ".user"}
		s.as(s.a, "approve", waits(t, s.submit(s.b, request), "use "+kept).ID, "--yes")
		waits(t, s.submit(s.b, change("b-grants", "note", "Put")), kept+" (user)")
	})

	t.Run("a read that fails does not hold up a destroy", func(t *testing.T) {
		byHand(`aws("secretsmanager").create_secret(Name="passing", SecretString="x")`)
		s.await(reach("b-outlives", "read", "passing"), client.RunSucceeded)
		s.await(reach("b-outopens", "open", "passing"), client.RunSucceeded)
		byHand(`aws("secretsmanager").delete_secret(SecretId="passing", ForceDeleteWithoutRecovery=True)`)
		for _, name := range []string{"b-outlives", "b-outopens"} {
			destroy := s.await(s.submit(s.b, action(name, client.Destroy)), client.RunSucceeded)
			require.Contains(t, s.log(destroy), "cannot be read now")
		}
	})

	t.Run("a replacement does not delete what it has just taken over", func(t *testing.T) {
		s.await(reach("b-remakes", "remake", "b-remakes"), client.RunSucceeded)
		refusal := s.await(s.submit(s.b, change("b-remakes", "note", "again")), client.RunFailed).Error
		require.Contains(t, refusal.Message, "which leaves neither")
	})

	t.Run("an object that moves to another address is there afterwards", func(t *testing.T) {
		s.await(reach("b-moves", "topic", "b-moves"), client.RunSucceeded)
		held := s.aws.Inject(faultproxy.Action("DeleteTopic"), faultproxy.HoldRequest(), 1)
		move := change("b-moves", "how", "listed")
		move.AllowReplace = true
		run := s.submit(s.b, move)
		struck(t, held)
		time.Sleep(time.Second)
		held.Remove()
		s.await(run, client.RunSucceeded)
		require.Contains(t, byHand(`print(aws("sns").list_topics())`), ":b-moves")
		s.aws.Reset()
	})

	t.Run("an object of the same name in another type changes nothing", func(t *testing.T) {
		s.await(reach("b-logs", "logs", kept), client.RunSucceeded)
		waits(t, reach("b-key", "key", strings.ToUpper(kept)), "(user)")
	})

	t.Run("a name that only the apply tells stops it there", func(t *testing.T) {
		run := waits(t, reach("b-late", "late", kept), kept+" (user)")
		require.Contains(t, run.Approval.Reasons[1], "only during the apply")
		require.Empty(t, s.aws.Calls(faultproxy.Action("CreateAccessKey")))
		s.as(s.a, "approve", run.ID, "--yes")
		require.Len(t, s.aws.Calls(faultproxy.Action("CreateAccessKey")), 1)
	})

	t.Run("a read that was refused half way does not hold up a destroy", func(t *testing.T) {
		s.as(s.a, "reject", waits(t, reach("b-refused", "later", kept), "read and use "+kept).ID)
		destroy := s.await(s.submit(s.b, action("b-refused", client.Destroy)), client.RunSucceeded)
		require.Contains(t, s.log(destroy), "cannot be read now")
	})

	t.Run("an ARN in a policy is a use, once", func(t *testing.T) {
		run := waits(t, reach("b-policy", "policy", topic), topic+" (policy)")
		s.as(s.a, "approve", run.ID, "--yes")
		s.await(s.submit(s.b, change("b-policy", "note", "again")), client.RunSucceeded)
		s.await(s.submit(s.b, action("b-policy", client.Release)), client.RunSucceeded)
	})

	t.Run("an action is in the plan, and waits", func(t *testing.T) {
		launched, err := cloud().RunInstances(t.Context(), &ec2.RunInstancesInput{
			ImageId: new(sandbox.Image), InstanceType: types.InstanceTypeT3Micro, MinCount: new(int32(1)), MaxCount: new(int32(1)),
			TagSpecifications: []types.TagSpecification{{ResourceType: types.ResourceTypeInstance, Tags: []types.Tag{{Key: new(resource.TagOwner), Value: new("team-a")}}}},
		})
		require.NoError(t, err)
		id := *launched.Instances[0].InstanceId
		run := waits(t, reach("b-stops", "stop", id), id+" (instance_id)")
		require.Equal(t, []client.Invocation{{
			Address: "action.aws_ec2_stop_instance.this[0]", Type: "aws_ec2_stop_instance", Trigger: "terraform_data.stop[0]",
			Values: map[string]any{"instance_id": id},
		}}, run.Plan.Actions)
		require.Contains(t, s.as(s.a, "show", run.ID), "! action.aws_ec2_stop_instance.this[0] (invoke)")
		require.Empty(t, s.aws.Calls(faultproxy.Action("StopInstances")))
	})

	t.Run("an owner's tag counts on any type", func(t *testing.T) {
		byHand(`aws("iam").create_user(UserName="tagged-a", Tags=[{"Key": "rigger:owner", "Value": "team-a"}])`)
		waits(t, reach("b-tagged", "key", "tagged-a"), "tagged-a (user)")

		const tags = `Tags=[{"Key": "rigger:owner", "Value": "team-a"}]`
		byHand(`aws("secretsmanager").create_secret(Name="tagged-a", SecretString="only-for-a", ` + tags + `); ` +
			`aws("ssm").put_parameter(Name="/tagged-a/password", Type="SecureString", Value="only-for-a", ` + tags + `)`)
		waits(t, reach("b-tagged-read", "read", "tagged-a"), "tagged-a (secret_id)")
		waits(t, reach("b-tagged-write", "write", "tagged-a"), "tagged-a (secret_id)")
		waits(t, reach("b-tagged-path", "path", "/tagged-a"), "an object of team-a")
	})

	t.Run("a hand-made object is taken only where the manifest says so", func(t *testing.T) {
		arn := byHand(`print(aws("sns").create_topic(Name="by-hand")["TopicArn"])`)
		for how, target := range map[string]string{"topic": "by-hand", "import": arn} {
			refusal := s.await(reach("b-takes", how, target), client.RunFailed).Error
			require.Equal(t, "already_exists", refusal.Code)
			require.Contains(t, refusal.Hint, "rigger adopt "+arn+" --type aws_sns_topic")
		}
		s.await(s.submit(s.b, action("b-takes", client.Destroy)), client.RunSucceeded)
		require.Empty(t, s.aws.Calls(faultproxy.Action("DeleteTopic")))

		require.Equal(t, "already_exists", s.await(reach("b-listed", "listed", kept), client.RunFailed).Error.Code)
		s.await(reach("b-listed", "listed", "by-hand"), client.RunSucceeded)
	})

	t.Run("of two runs that create one object, one does", func(t *testing.T) {
		held := s.aws.Inject(faultproxy.Action("CreateTopic"), faultproxy.HoldRequest(), 1)
		first := s.submit(s.a, from("reaching", "a-first", map[string]any{"how": "topic", "target": "contested"}))
		struck(t, held)
		require.Contains(t, s.await(reach("b-second", "topic", "contested"), client.RunFailed).Error.Message, "has begun to create")
		held.Remove()
		s.await(first, client.RunSucceeded)
	})
}

func TestMainPathBesideARegionsOnlyDatabase(t *testing.T) {
	s := sharedStack(t)
	const where = "sa-east-1"
	outside(t, t.TempDir(), "python", "-c", `import boto3; boto3.client("rds", region_name="`+where+`").create_db_instance(`+
		`DBInstanceIdentifier="alone", DBInstanceClass="db.t3.micro", Engine="postgres", AllocatedStorage=20, `+
		`MasterUsername="app", MasterUserPassword="not-a-real-one")`)

	// The provider's import of any other name returns that database.
	stdout, stderr, code := s.cli(s.admin, "adopt", "mistyped", "--type", "aws_db_instance", "--region", where, "--no-scan", "--owner", "team-a", "--yes")
	require.NotZero(t, code)
	require.Contains(t, stdout+stderr, "has no aws_db_instance mistyped")
	second := client.Request{Action: client.Apply, Name: "second-db", Owner: "team-a", Region: where, Blueprint: "aws-rds-postgres", Preview: true}
	require.Equal(t, 3, s.await(s.submit(s.a, second), client.RunWaiting).Plan.Add)
}

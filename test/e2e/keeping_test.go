package e2e

import (
	"encoding/base64"
	"encoding/json"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/client"
	"github.com/rigger/rigger/sandbox/faultproxy"
)

// boto runs a line of Python as an administrator of AWS, with a client of one service as c.
func boto(t *testing.T, service, code string) string {
	t.Helper()
	script := "import boto3; c = boto3.client('" + service + "', region_name='" + region + "'); " + code
	return strings.TrimSpace(outside(t, t.TempDir(), "python", "-B", "-c", script))
}

func hookModule(t *testing.T, sensitive, more string) string {
	return folder(t, "blueprint.yaml", "name: hook", "module/main.tf", `
		variable "name" {}
		variable "token" { sensitive = `+sensitive+` }
		resource "aws_sns_topic" "this" {
		  name         = var.name
		  display_name = base64encode(var.token)
		}
		resource "aws_vpc" "this" {
		  count      = nonsensitive(sensitive(strcontains(var.token, "/"))) ? 1 : 0
		  cidr_block = var.token
		}
		output "arn" { value = aws_sns_topic.this.arn }
		output "header" {
		  value     = "Bearer ${upper(var.token)}"
		  sensitive = `+sensitive+`
		}
		`+more)
}

func TestMainPathOfSecretsAndAdoptedData(t *testing.T) {
	s := newStack(t, widely(t))

	t.Run("a secret stays secret on a version that does not mark it", func(t *testing.T) {
		s.publish(hookModule(t, "false", `output "echo" { value = aws_sns_topic.this.display_name }`))
		s.publish(hookModule(t, "true", ""))
		s.do(from("hook", "kept-hook", map[string]any{"token": "hunter-one"}))
		s.as(s.admin, "blueprint", "retire", "hook", "v2")
		back := change("kept-hook", "token", "hunter-two")
		back.Upgrade = true
		run := s.do(back)

		res := s.get("kept-hook")
		require.Len(t, res.Outputs, 1, "only the ARN is not made of the secret")
		shown, err := json.Marshal([]any{res, run, s.log(run)})
		require.NoError(t, err)
		require.NotRegexp(t, "(?i)hunter|"+base64.StdEncoding.EncodeToString([]byte("hunter")), string(shown))
		secrets, err := s.a.Secrets(t.Context(), "kept-hook")
		require.NoError(t, err)
		require.Equal(t, "Bearer HUNTER-TWO", secrets["header"])
		eventually(t, func(c *assert.CollectT) { require.Contains(c, repoFile(c, "kept-hook", "main.tf"), `"echo"`) })
		require.NotContains(t, repoFile(t, "kept-hook", "terraform.tfvars"), "hunter")
	})

	t.Run("an error that quotes a secret is masked, and closed to others", func(t *testing.T) {
		run := s.await(s.submit(s.a, change("kept-hook", "token", "203.0.113.77/32\n")), client.RunFailed)
		require.Contains(t, run.Error.Message, "[hidden]")
		require.NotContains(t, run.Error.Message+s.log(run), "203.0.113")
		_, stderr, code := s.cli(s.b, "logs", run.ID)
		require.Equal(t, 3, code, stderr)
		seen, err := s.b.Resource(t.Context(), "kept-hook")
		require.NoError(t, err)
		require.NotContains(t, seen.Error.Message, "CIDR")
	})

	t.Run("an adopted secret is protected, and its placeholder is never written", func(t *testing.T) {
		boto(t, "ssm", "c.put_parameter(Name='kept-key', Value='real', Type='SecureString')")
		s.await(s.submit(s.admin, adoptByType("kept-key", "aws_ssm_parameter", "kept-key")), client.RunSucceeded)
		_, err := s.a.Submit(t.Context(), action("kept-key", client.Destroy))
		refused(t, err, http.StatusConflict, client.CodeProtected)

		boto(t, "ssm", "c.delete_parameter(Name='kept-key')")
		describe := client.Request{Action: client.Apply, Name: "kept-key", Description: new("The key.")}
		require.Equal(t, "value_withheld", s.await(s.submit(s.a, describe), client.RunFailed).Error.Code)
		s.unprotectAndDestroy("kept-key")
		require.Empty(t, s.aws.Calls(faultproxy.Action("PutParameter").Mentioning("kept-outside")))
	})
}

// unprotectAndDestroy takes both steps that end an adopted resource with data.
func (s *stack) unprotectAndDestroy(name string) *client.Run {
	s.t.Helper()
	require.True(s.t, s.get(name).Protected)
	require.Empty(s.t, s.do(client.Request{Action: client.Apply, Name: name, Protected: new(false)}).Plan.Changes)
	return s.do(action(name, client.Destroy))
}

func snapshotsOf(t *testing.T, prefix string) []string {
	return strings.Fields(boto(t, "rds", "print(*[s['DBSnapshotIdentifier'] for s in c.describe_db_snapshots(SnapshotType='manual')['DBSnapshots'] "+
		"if s['DBInstanceIdentifier'].startswith('"+prefix+"')])"))
}

func TestAnAdoptedDatabaseLeavesASnapshot(t *testing.T) {
	s := newStack(t, widely(t))
	boto(t, "rds", "c.create_db_instance(DBInstanceIdentifier='ledger', Engine='postgres', DBInstanceClass='db.t4g.micro', "+
		"AllocatedStorage=20, MasterUsername='owner', MasterUserPassword='do-not-write')")
	s.await(s.submit(s.admin, adoptByType("ledger", "aws_db_instance", "ledger")), client.RunSucceeded)
	require.Empty(t, s.do(action("ledger", client.Apply)).Plan.Changes)
	run := s.unprotectAndDestroy("ledger")
	snapshots := snapshotsOf(t, "ledger")
	require.Len(t, snapshots, 1)
	require.Contains(t, s.log(run), snapshots[0])
}

func TestADatabaseIsRecoveredReplacedAndDestroyedWithTwoSnapshots(t *testing.T) {
	s := newStack(t)
	ready := servers.AWS.CreateSlowly("twice")
	defer ready()
	created := s.aws.Inject(faultproxy.Action("CreateDBInstance"), faultproxy.HoldReply(), 1)
	run := s.submit(s.a, from("aws-rds-postgres", "twice", nil))
	struck(t, created)
	s.quickTakeover()
	eventually(t, func(c *assert.CollectT) { require.Regexp(c, "still creating|succeeded|cannot tell", s.log(run)) })
	ready()
	s.await(run, client.RunSucceeded)
	require.Contains(t, s.log(run), "still creating")
	require.Len(t, s.aws.Calls(faultproxy.Action("CreateDBInstance")), 1)
	require.NotEmpty(t, s.get("twice").Outputs["host"])

	replacing := s.await(s.submit(s.a, change("twice", "database_name", "other")), client.RunWaiting)
	s.as(s.a, "approve", replacing.ID)
	s.await(replacing, client.RunSucceeded)
	require.Empty(t, s.do(action("twice", client.Apply)).Plan.Changes)
	s.do(action("twice", client.Destroy))
	require.Len(t, snapshotsOf(t, "twice"), 2)
}

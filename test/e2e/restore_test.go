package e2e

import (
	"bytes"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/client"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/sandbox/faultproxy"
)

const postgres = "aws-rds-postgres"

func restoring(name, snapshot string) client.Request {
	return from(postgres, name, map[string]any{"restore_from": snapshot})
}

func (s *stack) snapshots(name string) []client.Snapshot {
	s.t.Helper()
	listed, err := s.admin.Snapshots(s.t.Context(), name)
	require.NoError(s.t, err)
	return listed.Items
}

// serverOf returns the name in RDS of a resource's database.
func (s *stack) serverOf(name string) string {
	full := s.get(name).Outputs["arn"].(string)
	return full[strings.LastIndex(full, ":")+1:]
}

// waitsForTeamA requires that a request of team-b waits for the consent of team-a, and withdraws it.
func (s *stack) waitsForTeamA(request client.Request) {
	s.t.Helper()
	request.Owner = "team-b"
	run := s.await(s.submit(s.b, request), client.RunWaiting)
	require.Contains(s.t, strings.Join(run.Approval.Reasons, " "), "team-a has not shared with team-b", request.Inputs)
	s.as(s.b, "cancel", run.ID)
}

// passwordInRDS returns the last one that a database was given.
func (s *stack) passwordInRDS(name string) (password string) {
	for _, call := range s.aws.Calls(faultproxy.Action("ModifyDBInstance").Mentioning(s.serverOf(name))) {
		form, err := url.ParseQuery(call.Body)
		require.NoError(s.t, err)
		if form.Has("MasterUserPassword") {
			password = form.Get("MasterUserPassword")
		}
	}
	return password
}

func TestMainPathADestroyedDatabaseIsRestoredByItsOwnerAlone(t *testing.T) {
	s := sharedStack(t)
	s.do(from(postgres, "invoices", map[string]any{"database_name": "billing", "storage_gb": 30}))
	s.do(action("invoices", client.Destroy))
	final := s.snapshots("invoices")
	require.Len(t, final, 1)
	require.Contains(t, s.as(s.a, "snapshots", "invoices"), final[0].Name)

	s.waitsForTeamA(from(postgres, "invoices-of-b", map[string]any{"restore_from": final[0].FullName, "storage_gb": 30}))

	// A restore that is refused hides no snapshot, and can be corrected.
	_, said, code := s.cli(s.a, "restore", "invoices", "--set", "storage_gb=20")
	require.Equal(t, 1, code, said)
	s.as(s.a, "restore", "invoices", "--set", "storage_gb=30")
	restored := s.get("invoices")
	require.Equal(t, final[0].Name, restored.Inputs["restore_from"])
	require.Contains(t, s.as(s.a, "runs", "invoices"), "Restore from a snapshot")
	require.Equal(t, []any{"billing", "owner"}, []any{restored.Outputs["database"], restored.Outputs["username"]})
}

func TestARestoreIsRefusedWholeRecoversAndIsNotUndoneByAccident(t *testing.T) {
	s := newStack(t)
	s.do(from(postgres, "wares", map[string]any{"database_name": "stock", "storage_gb": 30}))
	boto(t, "rds", "c.create_db_snapshot(DBInstanceIdentifier='"+s.serverOf("wares")+"', DBSnapshotIdentifier='wares-by-hand')")
	both := s.snapshots("wares")
	require.Len(t, both, 2)
	require.Equal(t, []bool{false, true}, []bool{both[0].Automated, both[1].Automated})

	s.aws.Reset()
	fails := func(request client.Request, text string) {
		t.Helper()
		run := s.await(s.submit(s.a, request), client.RunFailed)
		require.Equal(t, resource.CodeUnrestorable, run.Error.Code)
		require.Contains(t, run.Error.Message, text)
	}
	fails(restoring("wares-2", "wares-by-foot"), "has no snapshot")
	fails(restoring("wares-2", "wares-by-hand"), "has 30 GiB")
	fails(change("wares", "restore_from", both[1].Name), "is automated")
	require.Empty(t, s.aws.Calls(faultproxy.Action("CreateSecurityGroup", "DeleteDBInstance", "RestoreDBInstanceFromDBSnapshot")))

	// The worker dies before the provider can set the password.
	restored := s.aws.Inject(faultproxy.Action("RestoreDBInstanceFromDBSnapshot"), faultproxy.HoldReply(), 1)
	request := from(postgres, "wares-2", map[string]any{"restore_from": " " + strings.ToUpper(both[1].FullName), "storage_gb": 40})
	request.Deliver = &client.Deliver{VaultPath: "wares-2"}
	run := s.submit(s.a, request)
	struck(t, restored)
	s.quickTakeover()
	s.await(run, client.RunSucceeded)
	require.Len(t, s.aws.Calls(faultproxy.Action("RestoreDBInstanceFromDBSnapshot")), 1)
	secret, err := vaultAs(t, "team-a").KVv2("secret").Get(t.Context(), "rigger/apps/team-a/wares-2")
	require.NoError(t, err)
	require.NotEmpty(t, secret.Data["password"])
	require.Equal(t, s.passwordInRDS("wares-2"), secret.Data["password"])
	require.Contains(t, secret.Data["url"], "/stock?")
	require.Empty(t, s.do(action("wares-2", client.Apply)).Plan.Changes)

	// Neither the snapshot's end nor the input's replaces the database.
	s.do(action("wares", client.Destroy))
	fails(change("wares-2", "restore_from", nil), "db_name")
	cleared := change("wares-2", "restore_from", nil)
	cleared.Inputs["database_name"] = "stock"
	require.Empty(t, s.do(cleared).Plan.Changes)

	// Another snapshot does, once that is confirmed. Here the provider lives to tell that the password was not set.
	s.aws.Inject(faultproxy.Action("ModifyDBInstance"), faultproxy.AWSError(400, "InvalidParameterCombination", "No."), 1)
	replacing := s.await(s.submit(s.a, change("wares-2", "restore_from", "wares-by-hand")), client.RunWaiting)
	s.as(s.a, "approve", replacing.ID, "--no-wait")
	s.await(replacing, client.RunFailed)
	s.aws.Reset()
	s.do(change("wares-2", "restore_from", "wares-by-hand"))
	require.Equal(t, secret.Data["password"], s.passwordInRDS("wares-2"))
	require.Empty(t, s.aws.Calls(faultproxy.Action("DeleteDBInstance")))
	require.Empty(t, s.do(action("wares-2", client.Apply)).Plan.Changes)

	_, asked, code := s.cli(s.a, "restore", "wares-2")
	require.Equal(t, 1, code, asked)
	require.Contains(t, asked, "is automated")

	// Each bearer of a name leaves a snapshot of its own, and one that is deleted is offered no more.
	first := s.get("wares").ID
	s.as(s.a, "restore", "wares", "wares-by-hand")
	s.do(action("wares", client.Destroy))
	boto(t, "rds", "c.delete_db_snapshot(DBSnapshotIdentifier='wares-by-hand')")
	earlier, later := s.snapshots(first), s.snapshots("wares")
	require.Equal(t, []int{1, 2}, []int{len(earlier), len(later)})
	require.NotEqual(t, earlier[0].Name, later[0].Name)
}

func TestAHandMadeSnapshotOfALateReleaseKeepsItsNamesAndGetsAPassword(t *testing.T) {
	s := newStack(t)
	boto(t, "rds", "c.create_db_instance(DBInstanceIdentifier='patched', Engine='postgres', EngineVersion='17.9', "+
		"DBInstanceClass='db.t4g.micro', AllocatedStorage=20, StorageEncrypted=True, MasterUsername='admin1', "+
		"MasterUserPassword='the-old-one', DBName='old'); "+
		"c.delete_db_instance(DBInstanceIdentifier='patched', FinalDBSnapshotIdentifier='patched')")
	unowned := s.await(s.submit(s.a, restoring("patched-1", "patched")), client.RunWaiting)
	require.Contains(t, strings.Join(unowned.Approval.Reasons, " "), "nothing tells whose")
	s.as(s.admin, "approve", unowned.ID)
	s.await(unowned, client.RunSucceeded)
	boto(t, "rds", "c.add_tags_to_resource(Tags=[{'Key': 'rigger:owner', 'Value': 'team-a'}], "+
		"ResourceName=c.describe_db_snapshots(DBSnapshotIdentifier='patched')['DBSnapshots'][0]['DBSnapshotArn'])")

	restored := s.aws.Inject(faultproxy.Action("RestoreDBInstanceFromDBSnapshot"), faultproxy.HoldReply(), 1)
	run := s.submit(s.a, restoring("patched-2", "patched"))
	struck(t, restored)
	s.quickTakeover()
	s.await(run, client.RunSucceeded)

	for _, name := range []string{"patched-1", "patched-2"} {
		changes := s.aws.Calls(faultproxy.Action("ModifyDBInstance").Mentioning(s.serverOf(name)))
		require.NotContains(t, changes[len(changes)-1].Body, "EngineVersion", "RDS refuses that")
		secrets, err := s.a.Secrets(t.Context(), name)
		require.NoError(t, err)
		require.Contains(t, changes[len(changes)-1].Body, secrets["password"])
		require.Regexp(t, `^postgres://admin1:\w{40}@.*/old\?`, secrets["url"])
		require.Empty(t, s.do(action(name, client.Apply)).Plan.Changes)
	}
}

// snapshotModule does one thing, which its input how chooses, with what its input target names. Its snapshots get no tags.
const snapshotModule = `
variable "name" { type = string }
variable "how" { type = string }
variable "target" {
  type    = string
  default = ""
}
locals {
  does = { for how in ["new", "restore", "late", "moment", "copy", "find", "cluster"] : how => var.how == how ? 1 : 0 }
}
resource "terraform_data" "late" { input = var.target }
resource "aws_db_instance" "new" {
  count                     = local.does.new
  identifier                = var.name
  engine                    = "postgres"
  instance_class            = "db.t4g.micro"
  allocated_storage         = 20
  username                  = "owner"
  password                  = "long-enough"
  final_snapshot_identifier = var.name
}
resource "aws_db_instance" "restored" {
  count               = local.does.restore + local.does.late + local.does.moment
  identifier          = var.name
  engine              = "postgres"
  allocated_storage   = 20
  instance_class      = "db.t4g.micro"
  snapshot_identifier = var.how == "late" ? terraform_data.late.output : var.how == "restore" ? var.target : null
  dynamic "restore_to_point_in_time" {
    for_each = range(local.does.moment)
    content {
      source_dbi_resource_id     = var.target
      use_latest_restorable_time = true
    }
  }
}
resource "aws_db_snapshot_copy" "this" {
  count                         = local.does.copy
  source_db_snapshot_identifier = var.target
  target_db_snapshot_identifier = var.name
}
resource "aws_rds_cluster" "this" {
  count               = local.does.cluster
  cluster_identifier  = var.name
  engine              = "aurora-postgresql"
  snapshot_identifier = var.target
}
data "aws_db_snapshot" "this" {
  count                  = local.does.find
  db_instance_identifier = var.target
  most_recent            = true
}
output "id" { value = one(aws_db_instance.new[*].id) }
`

func TestASnapshotIsItsOwnersHoweverItIsNamed(t *testing.T) {
	s := newStack(t)
	s.publish(folder(t, "blueprint.yaml", "name: taker\ninputs: {name: {}, how: {}, target: {snapshot_of: aws_db_instance}}",
		"module/main.tf", snapshotModule))
	tries := 0
	taking := func(how, target string) client.Request {
		tries++
		return from("taker", fmt.Sprint("taker-", tries), map[string]any{"how": how, "target": target})
	}

	// The database begins as team-b's, and goes to team-a with its snapshots.
	made := from("taker", "payroll", map[string]any{"how": "new"})
	made.Owner = "team-b"
	s.await(s.submit(s.b, made), client.RunSucceeded)
	boto(t, "rds", "c.create_db_snapshot(DBInstanceIdentifier='payroll', DBSnapshotIdentifier='payroll-of-b', Tags=["+
		"{'Key': 'rigger:owner', 'Value': 'group:default/team-b'}, {'Key': 'rigger:id', 'Value': '"+s.get("payroll").ID+"'}])")
	s.await(s.submit(s.admin, client.Request{Action: client.Apply, Name: "payroll", Owner: "team-a"}), client.RunSucceeded)
	automated, id := s.snapshots("payroll")[1], s.get("payroll").Outputs["id"].(string)
	s.waitsForTeamA(taking("restore", strings.ToUpper(automated.Name)))
	s.waitsForTeamA(taking("copy", automated.FullName))

	old := s.get("payroll").ID
	s.do(action("payroll", client.Destroy))
	final := s.snapshots(old)[0]
	again := bucket("payroll")
	again.Owner = "team-b"
	s.await(s.submit(s.b, again), client.RunSucceeded)
	// Rigger never managed this one, so its tag decides.
	boto(t, "rds", "c.create_db_cluster(DBClusterIdentifier='wages', Engine='aurora-postgresql', MasterUsername='a', "+
		"MasterUserPassword='long-enough'); c.create_db_cluster_snapshot(DBClusterIdentifier='wages', "+
		"DBClusterSnapshotIdentifier='wages', Tags=[{'Key': 'rigger:owner', 'Value': 'team-a'}])")
	for how, target := range map[string]string{
		"cluster": "WAGES",
		"restore": strings.ToUpper(final.FullName), "late": final.Name, "copy": "Payroll-Of-B", "moment": id, "find": "payroll",
	} {
		s.waitsForTeamA(taking(how, target))
	}
	require.Empty(t, s.aws.Calls(faultproxy.Action(
		"RestoreDBInstanceFromDBSnapshot", "RestoreDBInstanceToPointInTime", "CopyDBSnapshot")))

	agreed := taking("restore", final.Name)
	agreed.Owner = "team-b"
	run := s.await(s.submit(s.b, agreed), client.RunWaiting)
	s.as(s.a, "approve", run.ID)
	s.await(run, client.RunSucceeded)
	s.await(s.submit(s.b, action(agreed.Name, client.Apply)), client.RunSucceeded)
}

func TestADatabaseOfTheReleasedBlueprintUpgradesUnchangedAndIsRestored(t *testing.T) {
	s := newStack(t)
	for i, version := range []string{"../../internal/blueprint/testdata/431cd78/", "../../templates/"} {
		dir := t.TempDir()
		require.NoError(t, os.CopyFS(dir, os.DirFS(version+postgres)))
		manifest := filepath.Join(dir, "blueprint.yaml")
		text, err := os.ReadFile(manifest)
		require.NoError(t, err)
		require.NoError(t, os.WriteFile(manifest, bytes.Replace(text, []byte(postgres), []byte("our-postgres"), 1), 0o644))
		s.publish(dir)
		request := from("our-postgres", "elder", nil)
		request.Upgrade = i > 0
		require.Equal(t, i > 0, len(s.do(request).Plan.Changes) == 0)
	}
	s.as(s.a, "restore", "elder", "--as", "Younger", "--set", "backup_days=2")
	require.Equal(t, s.snapshots("elder")[0].Name, s.get("younger").Inputs["restore_from"])
	require.Empty(t, s.do(action("younger", client.Apply)).Plan.Changes)

	// A second restore in place from one snapshot is as much a replacement as the first.
	boto(t, "rds", "c.create_db_snapshot(DBInstanceIdentifier='"+s.serverOf("elder")+"', DBSnapshotIdentifier='elder-kept')")
	s.as(s.a, "restore", "elder", "Elder-Kept", "--allow-replace")
	_, asked, code := s.cli(s.a, "restore", "elder", "elder-kept")
	require.Equal(t, 7, code, asked)
	require.Contains(t, asked, "aws_db_instance.this")
}
